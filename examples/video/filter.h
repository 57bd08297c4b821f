/* The GPU's part: a frame to gray, and gray to edges. */
#ifndef VIDEO_FILTER_H
#define VIDEO_FILTER_H

#include "failure.h"
#include "format.h"
#include "support/runner.h"

typedef struct edge_filter {
    video_format format;
    runner *gpu;
    void *queue;
    runner_kernel *to_gray;
    runner_kernel *sobel;
    zcb_buffer *gray; /* between the two kernels */
} edge_filter;

/* Call filter_close whether or not this works. */
bool filter_open(edge_filter *filter, zcb_device *device, const video_format *format, failure *why);
void filter_close(edge_filter *filter);

/* Queues the work on one frame, and does not wait for it. */
bool filter_submit(edge_filter *filter, const zcb_frame *frame, failure *why);

#endif
