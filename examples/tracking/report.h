/* What a run came to. */
#ifndef TRACKING_REPORT_H
#define TRACKING_REPORT_H

#include <stdio.h>
#include <zcbuf/zcbuf.h>

#include "agreement.h"
#include "examples/video/format.h"

/* Drivers build the kernels in these, so they are timed apart. */
#define WARM_UP_FRAMES 2

enum {
    WAY_ZCBUF,
    WAY_BLOCKING,
    WAY_CPU, /* only with --check */
    WAYS
};

extern const char *const way_names[WAYS];

typedef struct frame_times {
    double analysis_ms[WAYS];
    double rest_ms; /* reading, finding new points, drawing and writing */
} frame_times;

typedef struct named_buffer {
    const char *name;
    zcb_buffer *buffer;
} named_buffer;

typedef struct run_report {
    zcb_device *device;
    const video_format *format;
    const named_buffer *buffers;
    size_t buffer_count;
    const frame_times *times;
    size_t frames;
    uint64_t points_followed, people_seen;
    size_t ways;
    agreement agreements[WAY_CPU];
    uint64_t frames_disagreeing;
} run_report;

bool report_print(FILE *stream, const run_report *run, failure *why);

#endif
