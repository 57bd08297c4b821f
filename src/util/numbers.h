#ifndef ZCB_UTIL_NUMBERS_H
#define ZCB_UTIL_NUMBERS_H

#include <stddef.h>

#define ZCB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ZCB_KIB ((size_t)1 << 10)
#define ZCB_MIB ((size_t)1 << 20)

static inline size_t zcb_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t zcb_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t zcb_round_down(size_t value, size_t step)
{
    return value - value % step;
}

static inline size_t zcb_round_up(size_t value, size_t step)
{
    return zcb_round_down(value + step - 1, step);
}

/* The largest power of two that divides the value; 0 for 0. */
static inline size_t zcb_alignment_of(size_t value)
{
    return value & (~value + 1);
}

#endif
