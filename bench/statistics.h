#ifndef BENCH_STATISTICS_H
#define BENCH_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

#define SERIES_CAPACITY 2048

/* Measurements, kept sorted. */
typedef struct series {
    double values[SERIES_CAPACITY];
    size_t count;
} series;

/* A full series ignores the value. */
void series_add(series *all, double value);

/* These need at least one value. */
double series_median(const series *all);

/* Half of the median's 95% confidence interval. */
double series_error(const series *all);

/* The same sequence for the same seed, on every machine. */
uint64_t random_next(uint64_t *state);
void random_fill(void *bytes, size_t size, uint64_t seed);

/* The numbers below `count`, shuffled. */
void random_order(size_t *order, size_t count, uint64_t *seed);

#endif
