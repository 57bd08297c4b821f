/* Timing for ways that have threads of their own. Those spin for a while after a job, which slows
 * the next way down, and the system books their time late. So a turn lasts until they rest. */
#ifndef BENCH_RACE_TURNS_H
#define BENCH_RACE_TURNS_H

#include "bench/trial.h"

/* A trial's `measure`. Its CPU time is that of the calling thread alone. */
bool measure_on_this_thread(way *self, sample *taken);

/* Gives every way the same number of turns, in a new order each round, until the time is up. */
void take_equal_turns(trial *contest);

#endif
