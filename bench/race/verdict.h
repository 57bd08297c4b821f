/* From which size the GPU is the better place. */
#ifndef BENCH_RACE_VERDICT_H
#define BENCH_RACE_VERDICT_H

#include <jansson.h>

#include "bench/race/sizes.h"

/* A way's median over zcbuf's, or 0 if either is missing. NULL names the CPU's fastest way. */
double race_speedup(const bench_result *result, const char *rival);

void print_verdict(const bench_result results[RACE_SIZES]);

/* NULL when out of memory. */
json_t *verdict_json(const bench_result results[RACE_SIZES]);

#endif
