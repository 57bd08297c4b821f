/* A set of address ranges that may overlap, searched in logarithmic time. It never allocates. */
#ifndef ZCB_UTIL_INTERVALS_H
#define ZCB_UTIL_INTERVALS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct zcb_interval {
    uintptr_t begin;
    uintptr_t end;
    uintptr_t furthest_end; /* in this subtree */
    struct zcb_interval *children[2];
} zcb_interval;

typedef struct zcb_intervals {
    zcb_interval *root;
} zcb_intervals;

void zcb_intervals_add(zcb_intervals *set, zcb_interval *interval, uintptr_t begin, uintptr_t end);
void zcb_intervals_remove(zcb_intervals *set, zcb_interval *interval);

typedef bool zcb_interval_test(zcb_interval *interval, void *context);

/* The lowest interval that meets [begin, end) and passes the test, if there is one; or NULL. */
zcb_interval *zcb_intervals_find(const zcb_intervals *set, uintptr_t begin, uintptr_t end,
                                 zcb_interval_test *test, void *context);

#endif
