/* One device, set up for all the ways to share. */
#ifndef BENCH_RIG_H
#define BENCH_RIG_H

#include "bench/bench.h"
#include "support/runner.h"

#define MAX_BANDS 6
#define RING_DEPTH 3

struct bench_rig {
    const bench_options *options;
    zcb_device *device;
    zcb_device_info info;
    runner *gpu;
    void *queues[MAX_BANDS]; /* only bands and rings by hand use more than the first */
    size_t queue_count;
    const struct driver *driver;
    void *driver_state;
    const char *wait_name; /* how the hand-written ways wait, where there was a choice */
    double race_us;        /* the running workload's time limit */
};

void rig_progress(const bench_rig *rig, const char *stage, double done);

/* Waits for all the queues. */
bool rig_finish(bench_rig *rig);

/* Gives all that the pool holds back to the system. */
bool rig_empty_pool(bench_rig *rig);

#endif
