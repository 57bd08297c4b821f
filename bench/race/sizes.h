/* The race at each frame size. */
#ifndef BENCH_RACE_SIZES_H
#define BENCH_RACE_SIZES_H

#include "bench/bench.h"

#define WAY_ONE_THREAD "cvtColor-one-thread"
#define WAY_ALL_THREADS "cvtColor-all-threads"
#define WAY_AWAKE "cvtColor-threads-awake"

enum {
    RACE_SIZES = 10
};

/* For bench_run, smallest first. */
extern const bench_workload race_sizes[RACE_SIZES];

#endif
