/* Filling, GPU work and writing, overlapped on a frame ring with a thread for each stage. */
#ifndef VIDEO_PIPELINE_H
#define VIDEO_PIPELINE_H

#include "filter.h"
#include "sink.h"

/* A frame in each of the three stages, and one to absorb their jitter. */
#define RING_DEPTH 4

typedef struct pipeline_result {
    uint64_t frames; /* written in full */
    uint64_t wrong_frames;
    double seconds;
    /* A frame's time runs from when its input is complete until its result is readable. */
    double total_frame_seconds;
    double worst_frame_seconds;
    uint64_t worst_frame;
    zcb_buffer_info input;
    zcb_buffer_info output;
} pipeline_result;

typedef struct pipeline_parts {
    const options *chosen;
    zcb_device *device;
    video_source *source;
    edge_filter *filter;
    const video_sink *sink;
} pipeline_parts;

/* The result covers the frames that got through, even after a failure. Bad input stops the filling
 * alone, so the frames before it are still written. */
bool pipeline_run(const pipeline_parts *parts, pipeline_result *result, failure *why);

#endif
