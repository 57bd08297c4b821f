/* Frames from host memory to host memory, in buffers that already exist. */
#include <math.h>
#include <string.h>

#include "bench/failure.h"
#include "bench/figures.h"
#include "bench/meters.h"
#include "bench/race.h"
#include "bench/tune.h"
#include "bench/workloads.h"

/* A way that is slower than this at filling and reading cannot win, and would take minutes. */
#define LEAST_BYTES_PER_US 1000
#define NOTICEABLE_US 10000

/* The second frame is the first with all pages in place, and with an output to read. */
static bool is_on_probation(const way *self)
{
    bench_role role = self->row->role;
    return self->frames == 1 && self->trial->rig->driver->hands_out_uncached &&
           (role == BENCH_HAND || role == BENCH_FORCED);
}

static bool cpu_keeps_up(const job *work, double spent_us)
{
    double bytes = (double)(work->input.size + work->output.size);
    return spent_us < NOTICEABLE_US || bytes / spent_us > LEAST_BYTES_PER_US ||
           fail("the CPU fills and reads its buffers at only %.0f MB/s", bytes / spent_us);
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
    /* Wall time has other programs' turns in it, and CPU time may come in coarse ticks. */
    if (on_probation &&
        !cpu_keeps_up(contest->work, fmin(wall_us() - cycle_start, cpu_us() - cycle_cpu_start)))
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
