/* Ranks a device's methods for a buffer. Pure: it asks no driver, and runs no experiment. */
#ifndef ZCB_CORE_CHOOSER_H
#define ZCB_CORE_CHOOSER_H

#include "core/device.h"

/* The description, with what is known of the memory. */
typedef struct zcb_need {
    size_t size;
    const zcb_method *named;    /* the only one to consider, or NULL */
    const zcb_timings *timings; /* NULL leaves it to the rules */
    /* What a mirror is made of if kernels must have a pointer and the API has a choice, or NULL. */
    const zcb_method *pointer_twin;
    zcb_flow flow;
    zcb_gpu_use gpu_use;
    uint32_t gpu_passes;
    zcb_gpu_width gpu_width;
    zcb_cpu_use cpu_use;
    uint32_t flags;
    zcb_policy policy;
    bool wrapped;
    bool misaligned; /* for the device's kernels */
    bool dma_buf;
    bool unmappable;
    bool in_flight; /* among other frames, whose work an early upload would overlap */
} zcb_need;

typedef struct zcb_candidate {
    size_t method;      /* an index into the device's */
    const char *reason; /* for its rank, or against it; static */
    bool measured;      /* timings moved it from where the rules had it */
} zcb_candidate;

typedef struct zcb_ranking {
    zcb_candidate candidates[ZCB_MAX_METHODS]; /* the usable ones, best first; then the rest */
    size_t usable;
    size_t count;
    bool copy_is_a_fallback; /* sharing would have been better */
} zcb_ranking;

static inline bool zcb_cpu_only_fills(const zcb_need *need)
{
    return need->cpu_use == ZCB_CPU_FILLS && need->flow == ZCB_TO_GPU;
}

void zcb_choose(const zcb_need *need, zcb_device_kind kind, const zcb_method *methods,
                size_t method_count, zcb_ranking *ranking);

#endif
