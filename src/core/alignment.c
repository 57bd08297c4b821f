#include "core/alignment.h"

#include "core/device.h"
#include "core/error.h"
#include "util/numbers.h"

typedef struct search {
    zcb_device *device;
    zcb_method *method;
    zcb_prover *prove;
    zcb_memory_class of;
} search;

/* A refusal counts as "no" whatever its code: Mali refuses a misaligned import as out of memory. */
static bool shares(const search *trial)
{
    const zcb_proof *proof;
    return trial->prove(trial->device, trial->method, trial->of, &proof) == ZCB_OK &&
           proof->verdict == ZCB_SHARED;
}

/* Lowers one field of the class to the least power of two, from `least` on, that still shares.
 * False if none below its present value does. Most drivers take the least, so that goes first. */
static bool lower(search *trial, size_t *field, size_t least)
{
    size_t most = *field;
    size_t works = most;
    for (size_t next = least; least < works;) {
        *field = next;
        if (shares(trial))
            works = next;
        else
            least = 2 * next;
        /* Half way between the two, in bits. */
        next = least;
        for (size_t span = works / least; span >= 4; span /= 4)
            next *= 2;
    }
    *field = works;
    return works < most;
}

zcb_status zcb_find_alignment(zcb_device *device, zcb_method *method, zcb_prover *prove,
                              zcb_alignment *found)
{
    size_t page = zcb_page_size();
    size_t least = device->info.alignment;
    if (least > page || least != zcb_alignment_of(least))
        return ZCB_FAIL(ZCB_ERR_NO_METHOD,
                        "the device asks for an alignment of %zu, which scratch pages cannot have",
                        least);
    search trial = {
        device,
        method,
        prove,
        {.kind = ZCB_MEMORY_ANONYMOUS, .address_alignment = page, .size_alignment = page},
    };
    bool seen_to_share = lower(&trial, &trial.of.address_alignment, least);
    if (!seen_to_share && !shares(&trial))
        return ZCB_FAIL(ZCB_ERR_NO_METHOD,
                        "it shares none of the caller's memory, even whole pages");
    lower(&trial, &trial.of.size_alignment, 1);
    *found = (zcb_alignment){trial.of.address_alignment, trial.of.size_alignment};
    return ZCB_OK;
}
