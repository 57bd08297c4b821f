/* Frames from host memory to host memory, in buffers that already exist. */
#include <math.h>
#include <string.h>

#include "bench/failure.h"
#include "bench/figures.h"
#include "bench/meters.h"
#include "bench/race.h"
#include "bench/tune.h"
#include "bench/workloads.h"

/* A way that fills and reads this much slower than another cannot win, and could take minutes. */
#define HOPELESS_FACTOR 8
#define NOTICEABLE_US 10000

/* The second frame is the first with all pages in place, and with an output to read. */
static bool is_on_probation(const way *self)
{
    return self->frames == 1 && self->trial->rig->driver->hands_out_uncached;
}

/* Wall time has other programs' turns in it, and CPU time may come in coarse ticks. */
static bool cpu_keeps_up(way *self, double wall_spent_us, double cpu_spent_us)
{
    double spent_us = fmin(wall_spent_us, cpu_spent_us);
    double *least_us = &self->trial->least_copying_us;
    if (*least_us == 0 || wall_spent_us < *least_us)
        *least_us = wall_spent_us;
    bool must_stay = self->row->role != BENCH_HAND && self->row->role != BENCH_FORCED;
    return must_stay || spent_us < NOTICEABLE_US || spent_us <= HOPELESS_FACTOR * *least_us ||
           fail("the CPU takes %.0f us to fill and read its buffers, and %.0f us for another way's",
                spent_us, *least_us);
}

bool measure_frame(way *self, sample *taken)
{
    const way_steps *steps = self->steps;
    const trial *contest = self->trial;
    bool on_probation = is_on_probation(self);
    double cycle_cpu_start = on_probation ? cpu_us() : 0;
    double cycle_start = wall_us();
    void *input = NULL;
    if (!steps->begin_fill(self, &input))
        return false;
    memcpy(input, contest->inputs[self->frames % SCENES], contest->work->input.size);
    if (self->holds_output) {
        memcpy(contest->received, steps->output(self), contest->work->output.size);
        self->holds_output = false;
        if (!steps->end_read(self))
            return false;
    }
    if (on_probation && !cpu_keeps_up(self, wall_us() - cycle_start, cpu_us() - cycle_cpu_start))
        return false;
    if (steps->before_work && !steps->before_work(self))
        return false;

    /* Reading the CPU clock is a system call, so it stays outside the span. */
    double cpu_start = cpu_us();
    double start = wall_us();
    if (!steps->work(self))
        return false;
    taken->span_us = wall_us() - start;
    taken->cpu_us = cpu_us() - cpu_start;

    if (steps->after_work && !steps->after_work(self))
        return false;
    taken->cycle_us = wall_us() - cycle_start;
    self->holds_output = true;
    memcpy(contest->received, steps->output(self), contest->work->output.size);
    return trial_check(self);
}

static void enter_floor(trial *contest)
{
    const bench_rig *rig = contest->rig;
    if (contest->work->reads_all && rig->info.kind == ZCB_DEVICE_DISCRETE)
        trial_enter(contest, upload_floor_create(rig->driver), BENCH_FLOOR, "input-dma-alone");
    else
        trial_enter(contest, kernel_floor_create(rig->driver), BENCH_FLOOR, "kernels-alone");
}

bool run_frames(bench_rig *rig, const job *work, bench_result *result)
{
    trial contest = {.rig = rig, .work = work, .result = result, .measure = measure_frame};
    bool ready = trial_open(&contest);
    if (ready) {
        trial_enter_all(&contest, work->can_band ? FOR_FRAMES | FOR_BANDS : FOR_FRAMES);
        enter_floor(&contest);
        ready = tune(&contest);
    }
    if (ready) {
        trial_enter_learner(&contest);
        race(&contest);
    }
    trial_close(&contest);
    if (ready)
        add_ratios(rig, result);
    return ready;
}
