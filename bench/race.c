#include "bench/race.h"

#include <math.h>

#include "bench/meters.h"

enum {
    BURST = 4,            /* timed frames in a visit, after one that is not */
    ROUNDS_FOR_ALL = 2,   /* whatever the time limit */
    ROUNDS_TO_STEADY = 40 /* the least, as frames of one visit resemble each other */
};

#define CONTENDER_REACH 1.5
#define STEADY_ERROR 0.003

/* Any other way gets this much of the time that the fastest one gets. */
#define OUTSIDER_SHARE 0.25

bool is_contender(const way *entrant, double own_us, double best_us)
{
    bench_role role = entrant->row->role;
    return role == BENCH_ZCBUF || role == BENCH_LEARNED || own_us <= best_us * CONTENDER_REACH;
}

bool sets_the_pace(const way *entrant)
{
    return entrant && entrant->row->role == BENCH_HAND && !entrant->row->transfer_in_fill;
}

static void visit(trial *contest, size_t row)
{
    double start = wall_us();
    sample taken;
    /* This frame pays for whatever the way before left in the caches, the queue or the driver. */
    if (!trial_measure(contest, row, &taken))
        return;
    for (unsigned i = 0; i < BURST; i++) {
        if (!trial_measure(contest, row, &taken))
            return;
        way *entrant = contest->ways[row];
        series_add(&entrant->spans, taken.span_us);
        series_add(&entrant->cycles, taken.cycle_us);
        entrant->total_cpu_us += taken.cpu_us;
    }
    contest->ways[row]->spent_us += wall_us() - start;
}

/* Marks the rows that run in the next round, and gives whether all the contenders are steady. */
static bool plan_round(const trial *contest, bool *runs)
{
    size_t rows = contest->result->row_count;
    double best_us = INFINITY;
    double best_spent_us = 0;
    for (size_t row = 0; row < rows; row++) {
        const way *entrant = contest->ways[row];
        if (sets_the_pace(entrant) && series_median(&entrant->spans) < best_us) {
            best_us = series_median(&entrant->spans);
            best_spent_us = entrant->spent_us;
        }
    }

    bool steady = true;
    for (size_t row = 0; row < rows; row++) {
        const way *entrant = contest->ways[row];
        if (!entrant)
            continue;
        double median = series_median(&entrant->spans);
        bool contender = is_contender(entrant, median, best_us);
        runs[row] = contender || entrant->spent_us < best_spent_us * OUTSIDER_SHARE;
        if (contender && series_error(&entrant->spans) > median * STEADY_ERROR)
            steady = false;
    }
    return steady;
}

void race(trial *contest)
{
    size_t rows = contest->result->row_count;
    double limit = contest->rig->race_us;
    double start = wall_us();
    uint64_t seed = 0;
    bool runs[BENCH_MAX_ROWS] = {0};
    for (unsigned round = 0; round < SERIES_CAPACITY / BURST; round++) {
        double elapsed = wall_us() - start;
        bool for_all = round < ROUNDS_FOR_ALL;
        bool steady = !for_all && plan_round(contest, runs);
        if (!for_all && (elapsed >= limit || (steady && round >= ROUNDS_TO_STEADY)))
            break;
        rig_progress(contest->rig, "measuring", limit > 0 ? elapsed / limit : 0);

        size_t order[BENCH_MAX_ROWS];
        random_order(order, rows, &seed);
        for (size_t i = 0; i < rows; i++)
            if (for_all || runs[order[i]])
                visit(contest, order[i]);
    }
}
