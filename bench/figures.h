/* The ratios and counts that sum a workload up, with their targets. */
#ifndef BENCH_FIGURES_H
#define BENCH_FIGURES_H

#include "bench/rig.h"

/* Adds a figure, and gives it its label. */
__attribute__((format(printf, 3, 4))) void add_figure(bench_result *result, bench_figure figure,
                                                      const char *label, ...);

/* The measured row of that name, or NULL. */
const bench_row *find_row(const bench_result *result, const char *name);

/* Compares zcbuf with the best hand-written way, the floor, and the ways that targets name. */
void add_ratios(const bench_rig *rig, bench_result *result);

#endif
