/* Readings of time and memory. */
#ifndef BENCH_METERS_H
#define BENCH_METERS_H

#include <stdbool.h>
#include <stddef.h>

#define US_PER_SECOND 1e6

double wall_us(void);

/* Of all the process's threads, so a driver's helpers count too. */
double cpu_us(void);

long process_page_faults(void);
long thread_page_faults(void);
bool resident_bytes(size_t *bytes);

#endif
