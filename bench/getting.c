/* Getting a buffer: from the system, and from the pool. */
#include <stdio.h>
#include <string.h>

#include "bench/failure.h"
#include "bench/figures.h"
#include "bench/meters.h"
#include "bench/race.h"
#include "bench/workloads.h"

/* Pairs of get and release to one reading of the clock. */
enum {
    WARM_BATCH = 1000
};

#define WARM_PERCENT_LIMIT 0.1

static bool is_library(const way *self)
{
    return self->row->role != BENCH_HAND;
}

/* To the system, so that the next one is cold. */
static bool give_back_input(way *self)
{
    if (!self->steps->put_input(self) || (is_library(self) && !rig_empty_pool(self->trial->rig)))
        return false;
    trim_heap();
    return true;
}

/* Drivers put allocation off until first use, so the span ends only when the CPU has written to
 * every page and a kernel has run on the buffer. Freeing is in the cycle, and not in the span. */
static bool measure_cold(way *self, sample *taken)
{
    const way_steps *steps = self->steps;
    const trial *contest = self->trial;
    if (self->frames == 0 && !give_back_input(self))
        return false;

    double cpu_start = cpu_us();
    double start = wall_us();
    void *input = NULL;
    if (!steps->get_input(self) || !steps->begin_fill(self, &input))
        return false;
    write_each_page(input, contest->work->input.size);
    memcpy(input, contest->inputs[self->frames % SCENES], contest->work->output.size);
    if (!steps->work(self))
        return false;
    taken->span_us = wall_us() - start;
    taken->cpu_us = cpu_us() - cpu_start;

    memcpy(contest->received, steps->output(self), contest->work->output.size);
    if (!steps->end_read(self) || !give_back_input(self))
        return false;
    taken->cycle_us = wall_us() - start;
    return trial_check(self);
}

static bool recycle(way *self)
{
    for (unsigned i = 0; i < WARM_BATCH; i++)
        if (!self->steps->put_input(self) || !self->steps->get_input(self))
            return false;
    return true;
}

static bool measure_warm(way *self, sample *taken)
{
    if (!is_library(self))
        return measure_cold(self, taken);
    double cpu_start = cpu_us();
    double start = wall_us();
    if (!recycle(self))
        return false;
    taken->span_us = taken->cycle_us = (wall_us() - start) / WARM_BATCH;
    taken->cpu_us = (cpu_us() - cpu_start) / WARM_BATCH;
    return true;
}

bool run_cold_buffer(bench_rig *rig, const job *work, bench_result *result)
{
    snprintf(result->title, sizeof result->title,
             "a new buffer, until both sides have used it; only the cycle includes freeing");
    trial contest = {.rig = rig, .work = work, .result = result, .measure = measure_cold};
    bool ready = trial_open(&contest);
    if (ready) {
        trial_enter_all(&contest, FOR_COLD);
        race(&contest);
    }
    trial_close(&contest);
    if (ready)
        add_ratios(rig, result);
    return ready;
}

typedef struct side_effects {
    long page_faults;
    uint64_t driver_allocations;
} side_effects;

static bool watch_recycling(way *self, side_effects *seen)
{
    zcb_device *device = self->trial->rig->device;
    zcb_counters before = ZCB_INIT(zcb_counters);
    zcb_counters after = ZCB_INIT(zcb_counters);
    if (!zcbuf_ok(zcb_device_get_counters(device, &before)))
        return false;
    long faults = thread_page_faults();
    if (!recycle(self))
        return false;
    seen->page_faults = thread_page_faults() - faults;
    if (!zcbuf_ok(zcb_device_get_counters(device, &after)))
        return false;
    seen->driver_allocations = after.pool_misses - before.pool_misses;
    return true;
}

static void add_warm_figures(bench_result *result, side_effects seen)
{
    const bench_row *own = bench_fastest(result, BENCH_ZCBUF);
    const bench_row *cold = find_row(result, WAY_DRIVER_ALLOCATION);
    if (!own)
        return;
    if (cold)
        add_figure(result,
                   (bench_figure){"percent_of_cold",
                                  .value = 100 * own->median_us / cold->median_us, .unit = "%",
                                  .bound = BENCH_AT_MOST, .limit = WARM_PERCENT_LIMIT},
                   "time over " WAY_DRIVER_ALLOCATION);
    add_figure(result,
               (bench_figure){"page_faults", .value = (double)seen.page_faults, .unit = "",
                              .bound = BENCH_AT_MOST},
               "page faults in %d gets and releases", WARM_BATCH);
    add_figure(result,
               (bench_figure){"driver_allocations", .value = (double)seen.driver_allocations,
                              .unit = "", .bound = BENCH_AT_MOST},
               "driver allocations in as many");
}

bool run_warm_buffer(bench_rig *rig, const job *work, bench_result *result)
{
    snprintf(result->title, sizeof result->title,
             "get and release from the pool, beside a new buffer from the driver");
    trial contest = {.rig = rig, .work = work, .result = result, .measure = measure_warm};
    side_effects seen = {0};
    bool ready = trial_open(&contest);
    if (ready) {
        trial_enter_all(&contest, FOR_WARM);
        race(&contest);
        ready = !contest.ways[0] || watch_recycling(contest.ways[0], &seen);
    }
    trial_close(&contest);
    if (ready)
        add_warm_figures(result, seen);
    return ready;
}
