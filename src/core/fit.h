/* From samples of frames at two sizes to a method's costs. Pure. */
#ifndef ZCB_CORE_FIT_H
#define ZCB_CORE_FIT_H

#include <zcbuf/tune.h>

enum {
    ZCB_MAX_ROUNDS = 21,
    ZCB_EXTRA_PASSES = 3,
};

/* The parts of a round. */
typedef enum zcb_lap {
    ZCB_LAP_CPU_WRITE,
    ZCB_LAP_CPU_READ,
    ZCB_LAP_INPUT,
    ZCB_LAP_REUSE, /* as the input, with the extra passes */
    ZCB_LAP_OUTPUT,
    ZCB_LAPS
} zcb_lap;

typedef struct zcb_samples {
    size_t bytes;
    size_t rounds;
    double ns[ZCB_LAPS][ZCB_MAX_ROUNDS];
} zcb_samples;

/* Sorts the values, of which there must be one at least. */
double zcb_median(double *values, size_t count);

/* Draws lines through the medians, with no cost below zero. Leaves cold_ns_per_byte at zero. */
zcb_costs zcb_fit_costs(zcb_samples *small, zcb_samples *large);

#endif
