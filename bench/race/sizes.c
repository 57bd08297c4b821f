#include "bench/race/sizes.h"

#include <string.h>

#include "bench/figures.h"
#include "bench/race/cpu_way.h"
#include "bench/race/opencv.h"
#include "bench/race/turns.h"
#include "bench/race/verdict.h"
#include "bench/tune.h"

#define TARGET_OVER_ONE_THREAD 7
#define TARGETS_FROM_BYTES ((size_t)1280 * 720 * 3)

static void add_speedups(const bench_rig *rig, bench_result *result)
{
    static const struct {
        const char *name, *way;
        double target;
    } speedups[] = {
        {"speedup_over_one_thread", WAY_ONE_THREAD, TARGET_OVER_ONE_THREAD},
        {"speedup_over_all_threads", WAY_ALL_THREADS, 1},
        {"speedup_over_awake_threads", WAY_AWAKE, 0},
    };
    bool has_targets = strcmp(rig->info.api, "cuda") == 0 &&
                       rig->info.kind == ZCB_DEVICE_DISCRETE && result->bytes >= TARGETS_FROM_BYTES;
    for (size_t i = 0; i < sizeof speedups / sizeof *speedups; i++) {
        bench_figure figure = {
            .name = speedups[i].name,
            .value = race_speedup(result, speedups[i].way),
            .unit = "x",
            .bound = has_targets && speedups[i].target > 0 ? BENCH_AT_LEAST : BENCH_NO_TARGET,
            .limit = speedups[i].target,
        };
        if (figure.value > 0)
            add_figure(result, figure, "zcbuf's speed over %s", speedups[i].way);
    }
}

static bool run(bench_rig *rig, const job *work, bench_result *result)
{
    unsigned threads = opencv_default_threads();
    trial contest = {.rig = rig, .work = work, .result = result, .measure = measure_on_this_thread};
    bool ready = trial_open(&contest);
    if (ready) {
        trial_enter(&contest, zcbuf_way_create((bench_methods){0}), BENCH_ZCBUF, "zcbuf");
        ready = tune(&contest);
    }
    if (ready) {
        trial_enter(&contest, cpu_way_create(1, false), BENCH_HAND, WAY_ONE_THREAD);
        trial_enter(&contest, cpu_way_create(threads, false), BENCH_HAND, WAY_ALL_THREADS);
        trial_enter(&contest, cpu_way_create(threads, true), BENCH_HAND, WAY_AWAKE);
        take_equal_turns(&contest);
    }
    trial_close(&contest);
    if (ready)
        add_speedups(rig, result);
    return ready;
}

const bench_workload race_sizes[RACE_SIZES] = {
    {"45p", "race", describe_gray_by_opencv, 45, run, .seconds = 0.3},
    {"90p", "race", describe_gray_by_opencv, 90, run, .seconds = 0.3},
    {"135p", "race", describe_gray_by_opencv, 135, run, .seconds = 0.3},
    {"180p", "race", describe_gray_by_opencv, 180, run, .seconds = 0.3},
    {"270p", "race", describe_gray_by_opencv, 270, run, .seconds = 0.4},
    {"360p", "race", describe_gray_by_opencv, 360, run, .seconds = 0.4},
    {"540p", "race", describe_gray_by_opencv, 540, run, .seconds = 0.5},
    {"720p", "race", describe_gray_by_opencv, 720, run, .seconds = 1.2},
    {"1080p", "race", describe_gray_by_opencv, 1080, run, .seconds = 1.6},
    {"4k", "race", describe_gray_by_opencv, 2160, run, .seconds = 3.5},
};
