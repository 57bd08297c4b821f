/* The CPU writes scratch memory, a kernel turns it into its complement, and the CPU looks, with no
 * call in between that could copy. This is the one place that steps outside an API's protocol. */
#ifndef ZCB_CORE_EXPERIMENT_H
#define ZCB_CORE_EXPERIMENT_H

#include "core/proof.h"

typedef enum zcb_outcome {
    ZCB_SAW_ALL,
    ZCB_SAW_PAST_CACHES, /* only writes too large for the caches got across */
    ZCB_SAW_SOME,
    ZCB_SAW_NONE,
    ZCB_SAW_WRONG_DATA, /* even with the method's own hand-overs */
    ZCB_HAD_NO_SCRATCH, /* it takes a dma-buf, and the machine gives none */
} zcb_outcome;

typedef struct zcb_findings {
    zcb_outcome outcome;
    bool chains_hand_overs;
    bool stored; /* the large trial was left out */
} zcb_findings;

/* A stored verdict of shared or copied stands in for the large trial, which is slow, and only tells
 * apart two ways of giving right data. The trial that finds wrong data always runs. */
zcb_status zcb_experiment(zcb_device *device, const zcb_method *method, zcb_memory_class of,
                          zcb_verdict stored, zcb_findings *findings);

#endif
