/* The CPU time of a stream that comes at a camera's pace, beyond filling and reading its frames. */
#include <math.h>
#include <string.h>

#include "bench/failure.h"
#include "bench/figures.h"
#include "bench/meters.h"
#include "bench/workloads.h"

#define PERIOD_US (US_PER_SECOND / 30)
#define PERCENT_LIMIT 1.0

enum {
    UNTIMED_FRAMES = 3,
    LEAST_FRAMES = 2
};

/* Its cpu_us is the time that this thread spent on the pixels themselves. */
static bool run_frame(way *self, sample *taken)
{
    const way_steps *steps = self->steps;
    const trial *contest = self->trial;
    double cycle_start = wall_us();
    void *input = NULL;
    if (!steps->begin_fill(self, &input))
        return false;
    taken->cpu_us = -thread_cpu_us();
    memcpy(input, contest->inputs[self->frames % SCENES], contest->work->input.size);
    taken->cpu_us += thread_cpu_us();

    double start = wall_us();
    if (!steps->work(self))
        return false;
    taken->span_us = wall_us() - start;

    taken->cpu_us -= thread_cpu_us();
    memcpy(contest->received, steps->output(self), contest->work->output.size);
    taken->cycle_us = wall_us() - cycle_start;
    bool right = trial_check(self);
    taken->cpu_us += thread_cpu_us();
    return right && steps->end_read(self);
}

static double other_threads_cpu_us(void)
{
    return cpu_us() - thread_cpu_us();
}

/* Gives the CPU time of the driver's threads, for each frame. The way's includes it, and leaves out
 * only the producer's own part: the pixels, and its sleep until the next frame is due. */
static double run_stream(trial *contest, size_t row, double length_us)
{
    sample taken;
    for (unsigned i = 0; i < UNTIMED_FRAMES; i++)
        if (!trial_measure(contest, row, &taken))
            return 0;
    way *self = contest->ways[row];
    double others_start = other_threads_cpu_us();
    double start = wall_us();
    for (unsigned i = 0; i < LEAST_FRAMES || (i * PERIOD_US < length_us && i < SERIES_CAPACITY);
         i++) {
        sleep_until_us(start + (i + 1) * PERIOD_US);
        double own_start = thread_cpu_us();
        if (!trial_measure(contest, row, &taken))
            return 0;
        self->total_cpu_us += thread_cpu_us() - own_start - taken.cpu_us;
        series_add(&self->spans, taken.span_us);
        series_add(&self->cycles, taken.cycle_us);
    }
    double others_us = fmax(0, other_threads_cpu_us() - others_start);
    self->total_cpu_us += others_us;
    return others_us / (double)self->spans.count;
}

static bool run_with(const bench_rig *first, zcb_wait_mode wait, const job *work,
                     bench_result *result)
{
    bool sleeps = wait == ZCB_WAIT_SLEEP;
    zcb_device *device = NULL;
    if (!zcbuf_ok(zcb_open(first->info.id, ZCB_OPTIONS(.wait = wait), &device)))
        return false;
    bench_rig *rig = bench_open(device, first->options);
    trial contest = {.rig = rig, .work = work, .result = result, .measure = run_frame};
    size_t row = result->row_count;
    double others_us = 0;
    bool ready = rig && trial_open(&contest);
    if (ready) {
        rig_progress(rig, "measuring", sleeps ? 0 : 0.5);
        trial_enter(&contest, zcbuf_way_create((bench_methods){0}),
                    sleeps ? BENCH_ZCBUF : BENCH_FORCED, sleeps ? "zcbuf" : "zcbuf:fast-wait");
        others_us = run_stream(&contest, row, first->race_us);
    }
    trial_close(&contest);
    bench_close(rig);
    zcb_close(device);
    if (!ready || result->rows[row].outcome != BENCH_MEASURED)
        return ready;

    /* A CPU device's kernels are CPU time themselves. */
    bool has_target = sleeps && first->info.kind != ZCB_DEVICE_CPU;
    add_figure(result,
               (bench_figure){sleeps ? "percent_of_core" : "percent_of_core_fast",
                              .value = 100 * result->rows[row].cpu_us / PERIOD_US, .unit = "%",
                              .bound = has_target ? BENCH_AT_MOST : BENCH_NO_TARGET,
                              .limit = PERCENT_LIMIT},
               "share of one core with %s waits (%.0f us a frame in other threads)",
               sleeps ? "sleeping" : "fast", others_us);
    return true;
}

bool run_paced(bench_rig *rig, const job *work, bench_result *result)
{
    return run_with(rig, ZCB_WAIT_SLEEP, work, result) &&
           run_with(rig, ZCB_WAIT_FAST, work, result);
}
