#include "bench/race/turns.h"

#include <string.h>
#include <time.h>

#include "bench/meters.h"

enum {
    UNTIMED_FRAMES = 2,
    TIMED_FRAMES = 8,
    LEAST_ROUNDS = 2,
    NAP_US = 5000,
    MOST_NAPS = 60, /* OpenMP's threads spin for 200 ms in some runtimes */
    RESTING_US = 50 /* of CPU time in a nap */
};

static double this_thread_us(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * US_PER_SECOND + (double)now.tv_nsec / 1e3;
}

static double other_threads_us(void)
{
    double own = this_thread_us();
    return cpu_us() - own;
}

/* Gives other_threads_us once it has stopped growing. */
static double let_threads_rest(void)
{
    double spent = other_threads_us();
    for (unsigned nap = 0; nap < MOST_NAPS; nap++) {
        double before = spent;
        nanosleep(&(struct timespec){.tv_nsec = NAP_US * 1000L}, NULL);
        spent = other_threads_us();
        if (spent - before < RESTING_US)
            break;
    }
    return spent;
}

bool measure_on_this_thread(way *self, sample *taken)
{
    const way_steps *steps = self->steps;
    const trial *contest = self->trial;
    double cycle_start = wall_us();
    void *input = NULL;
    if (!steps->begin_fill(self, &input))
        return false;
    memcpy(input, contest->inputs[self->frames % SCENES], contest->work->input.size);
    if (steps->before_work && !steps->before_work(self))
        return false;

    double cpu_start = this_thread_us();
    double start = wall_us();
    if (!steps->work(self))
        return false;
    taken->span_us = wall_us() - start;
    taken->cpu_us = this_thread_us() - cpu_start;

    memcpy(contest->received, steps->output(self), contest->work->output.size);
    if (steps->end_read && !steps->end_read(self))
        return false;
    taken->cycle_us = wall_us() - cycle_start;
    return trial_check(self);
}

static void take_turn(trial *contest, size_t row)
{
    for (unsigned frame = 0; frame < UNTIMED_FRAMES + TIMED_FRAMES; frame++) {
        sample taken;
        if (!trial_measure(contest, row, &taken))
            return;
        if (frame < UNTIMED_FRAMES)
            continue;
        way *entrant = contest->ways[row];
        series_add(&entrant->spans, taken.span_us);
        series_add(&entrant->cycles, taken.cycle_us);
        entrant->total_cpu_us += taken.cpu_us;
    }
}

void take_equal_turns(trial *contest)
{
    const double timed_share = (double)TIMED_FRAMES / (UNTIMED_FRAMES + TIMED_FRAMES);
    size_t rows = contest->result->row_count;
    double others_us = let_threads_rest();
    double end = wall_us() + contest->rig->race_us;
    uint64_t seed = 0;
    for (unsigned round = 0; round < SERIES_CAPACITY / TIMED_FRAMES; round++) {
        if (round >= LEAST_ROUNDS && wall_us() >= end)
            break;
        size_t order[BENCH_MAX_ROWS];
        random_order(order, rows, &seed);
        for (size_t i = 0; i < rows; i++) {
            take_turn(contest, order[i]);
            double before_us = others_us;
            others_us = let_threads_rest();
            if (contest->ways[order[i]])
                contest->ways[order[i]]->total_cpu_us += (others_us - before_us) * timed_share;
        }
    }
}
