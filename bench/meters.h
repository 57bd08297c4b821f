/* Readings of time and memory. */
#ifndef BENCH_METERS_H
#define BENCH_METERS_H

#include <stdbool.h>
#include <stddef.h>

#define US_PER_SECOND 1e6

double wall_us(void);

/* Of all the process's threads, so a driver's helpers count too. */
double cpu_us(void);

double thread_cpu_us(void);

/* Returns at once if that reading of wall_us is past. */
void sleep_until_us(double wall);

long process_page_faults(void);
long thread_page_faults(void);
bool resident_bytes(size_t *bytes);

#endif
