/* A process that runs frames when asked, so that a traced one and a plain one can take turns. */
#ifndef BENCH_TRACE_OVERHEAD_WORKER_H
#define BENCH_TRACE_OVERHEAD_WORKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum frame_loop {
    LOOP_ZCBUF,  /* 1080p, through the library */
    LOOP_COPIES, /* 1080p, with a write and a read by hand */
    LOOP_TINY,   /* the same with so few pixels that only the calls count */
    FRAME_LOOPS
} frame_loop;

/* A write, a kernel and a read. What the other calls add is charged to these. */
#define CALLS_PER_TINY_FRAME 3

/* Requests arrive on standard input, and replies leave on standard output. */
typedef struct request {
    frame_loop loop;
    unsigned frames;
} request;

typedef struct reply {
    double median_us;
    size_t resident_bytes;
    uint64_t uploaded_bytes; /* by the hand-written loops */
} reply;

/* Until the input ends. False, with bench_error, on a failure or a wrong frame. */
bool serve_requests(const char *device_name, bool quick);

#endif
