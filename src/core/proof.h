/* Whether a method shares, shown by experiment and remembered. */
#ifndef ZCB_CORE_PROOF_H
#define ZCB_CORE_PROOF_H

#include "core/backend.h"
#include "os/mappings.h"

/* Memory that a driver can be expected to treat alike. All zero for zcbuf's own. */
typedef struct zcb_memory_class {
    zcb_memory_kind kind;
    bool read_only;
    bool dma_buf;             /* the mapping of one, which a heap can give scratch memory for */
    size_t address_alignment; /* a power of two, at most the page size */
    size_t size_alignment;    /* likewise; zcb_classify gives 1, 64 or the page size */
} zcb_memory_class;

struct zcb_proof {
    zcb_memory_class of;
    zcb_verdict verdict;
    bool needs_upkeep;
    bool chains_hand_overs; /* one may be queued while the one before has yet to run */
    bool stored;            /* the profile stood in for the large trial */
    int driver_code;
    char reason[256];
    zcb_proof *next;
};

zcb_memory_class zcb_classify(const zcb_memory *memory, zcb_memory_kind kind, size_t page);

/* The result lives as long as the device. Fails only for want of memory, and may be tried again. */
zcb_status zcb_proof_for(zcb_device *device, zcb_method *method, zcb_memory_class of,
                         const zcb_proof **proof);

/* The same by a new experiment, with no regard to the profile. It is remembered from then on. */
zcb_status zcb_proof_afresh(zcb_device *device, zcb_method *method, zcb_memory_class of,
                            const zcb_proof **proof);

void zcb_forget_proofs(zcb_method *method);

#endif
