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
static double run_stream(trial *contest)
{
    const size_t row = 0;
    double length_us = contest->rig->race_us;
    sample taken;
    for (unsigned i = 0; i < UNTIMED_FRAMES; i++)
        if (!trial_measure(contest, row, &taken))
            return 0;
    way *self = contest->ways[row];
    double others_start = other_threads_cpu_us();
    double start = wall_us();
    for (unsigned i = 0; i < LEAST_FRAMES || (i * PERIOD_US < length_us && i < SERIES_CAPACITY);
         i++) {
        rig_progress(contest->rig, "measuring", i * PERIOD_US / fmax(length_us, 1));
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

bool run_paced(bench_rig *rig, const job *work, bench_result *result)
{
    trial contest = {.rig = rig, .work = work, .result = result, .measure = run_frame};
    double others_us = 0;
    bool ready = trial_open(&contest);
    if (ready) {
        trial_enter(&contest, zcbuf_way_create((bench_methods){0}), BENCH_ZCBUF, "zcbuf");
        others_us = run_stream(&contest);
    }
    trial_close(&contest);
    const bench_row *own = bench_fastest(result, BENCH_ZCBUF);
    /* A CPU device's kernels are CPU time themselves, so it has no target. */
    if (own)
        add_figure(result,
                   (bench_figure){
                       "percent_of_core", .value = 100 * own->cpu_us / PERIOD_US, .unit = "%",
                       .bound = rig->info.kind == ZCB_DEVICE_CPU ? BENCH_NO_TARGET : BENCH_AT_MOST,
                       .limit = PERCENT_LIMIT},
                   "share of one core, with %.0f us a frame in the driver's threads", others_us);
    return ready;
}
