#ifndef BENCH_TUNE_H
#define BENCH_TUNE_H

#include "bench/trial.h"

/* Gives each way the grid, and the number of bands, that it is fastest with. */
bool tune(trial *contest);

#endif
