#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "bench/trial.h"

/* Measures all the ways in turn, in a new order each round, until the medians that matter are
 * steady or the time is up. */
void race(trial *contest);

/* Whether a way that takes own_us deserves full attention, beside the best hand-written way. */
bool is_contender(const way *entrant, double own_us, double best_us);

/* Whether others are measured against this way, which may be NULL. */
bool sets_the_pace(const way *entrant);

#endif
