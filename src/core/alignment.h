/* How well the caller's memory must be aligned for a method to share it, by experiment. */
#ifndef ZCB_CORE_ALIGNMENT_H
#define ZCB_CORE_ALIGNMENT_H

#include "core/proof.h"

typedef struct zcb_alignment {
    size_t address;
    size_t size;
} zcb_alignment;

/* zcb_proof_for or zcb_proof_afresh. */
typedef zcb_status zcb_prover(zcb_device *device, zcb_method *method, zcb_memory_class of,
                              const zcb_proof **proof);

/* For a method that imports. No kernel runs below the device's own alignment. Gives
 * ZCB_ERR_NO_METHOD if not even whole pages are shared. */
zcb_status zcb_find_alignment(zcb_device *device, zcb_method *method, zcb_prover *prove,
                              zcb_alignment *found);

#endif
