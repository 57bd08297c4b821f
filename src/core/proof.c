#include "core/proof.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/abi.h"
#include "core/device.h"
#include "core/error.h"
#include "core/experiment.h"
#include "core/profile.h"
#include "util/numbers.h"

zcb_memory_class zcb_classify(const zcb_memory *memory, zcb_memory_kind kind, size_t page)
{
    size_t size_alignment = memory->size % 64 ? 1 : 64;
    return (zcb_memory_class){
        .kind = kind,
        .read_only = memory->read_only,
        .address_alignment = zcb_alignment_of((uintptr_t)memory->cpu | page),
        .size_alignment = memory->size % page ? size_alignment : page,
    };
}

static const zcb_proof *recall(zcb_method *method, zcb_memory_class of)
{
    const zcb_proof *proof = atomic_load(&method->proofs);
    while (proof && !(proof->of.kind == of.kind && proof->of.read_only == of.read_only &&
                      proof->of.dma_buf == of.dma_buf &&
                      proof->of.address_alignment == of.address_alignment &&
                      proof->of.size_alignment == of.size_alignment))
        proof = proof->next;
    return proof;
}

static void conclude(zcb_proof *proof, zcb_verdict verdict, const char *reason)
{
    proof->verdict = verdict;
    snprintf(proof->reason, sizeof proof->reason, "%s", reason);
}

static void interpret(const zcb_method *method, zcb_outcome outcome, zcb_proof *proof)
{
    switch (outcome) {
    case ZCB_SAW_ALL:
        proof->needs_upkeep = method->traits & (ZCB_TRAIT_UPKEEP_AT_FLUSH | ZCB_TRAIT_DMA_BUF);
        if (method->traits & ZCB_TRAIT_MIGRATES)
            conclude(proof, ZCB_MIGRATED,
                     "both sides see each other's writes, but the pages move between them");
        else if (method->traits & ZCB_TRAIT_DMA_BUF)
            conclude(proof, ZCB_SHARED,
                     "each side saw the other's writes to a dma-buf, with only the kernel's cache "
                     "upkeep in between");
        else if (proof->needs_upkeep)
            conclude(proof, ZCB_SHARED,
                     "writes were seen with no call in between but the flush, at which the driver "
                     "cleans the caches");
        else
            conclude(proof, ZCB_SHARED,
                     proof->of.read_only
                         ? "a kernel saw each of the CPU's writes with no call in between"
                         : "each side saw the other's writes with no call in between");
        break;
    case ZCB_SAW_PAST_CACHES:
        proof->needs_upkeep = true;
        conclude(proof, ZCB_SHARED,
                 "writes larger than the caches were seen with no call in between; hand-overs "
                 "clean the caches");
        break;
    case ZCB_SAW_NONE:
        conclude(proof, ZCB_COPIED,
                 "the driver keeps a shadow copy: writes get across only through its calls");
        break;
    case ZCB_SAW_SOME:
        conclude(proof, ZCB_UNKNOWN,
                 "small writes got across with no call in between, but large ones did not");
        break;
    case ZCB_HAD_NO_SCRATCH:
        conclude(proof, ZCB_UNKNOWN,
                 "there is no dma-buf to experiment on: neither /dev/dma_heap/system nor "
                 "/dev/udmabuf gives one");
        break;
    case ZCB_SAW_WRONG_DATA:
        conclude(proof, ZCB_UNAVAILABLE, "it gives wrong data even when used by the rules");
        break;
    }
}

static zcb_status prove(zcb_device *device, const zcb_method *method, zcb_verdict stored,
                        zcb_proof *proof)
{
    if (method->missing) {
        conclude(proof, ZCB_UNAVAILABLE, method->missing);
    } else if (method->traits & ZCB_TRAIT_MIRROR) {
        conclude(proof, ZCB_COPIED, "zcbuf copies the bytes that changed, and counts them");
    } else if (proof->of.kind == ZCB_MEMORY_DEVICE && !proof->of.dma_buf) {
        conclude(proof, ZCB_UNKNOWN, "a device mapping has no scratch memory to experiment on");
    } else {
        zcb_findings findings;
        zcb_status status = zcb_experiment(device, method, proof->of, stored, &findings);
        if (status == ZCB_ERR_NO_MEMORY)
            return status;
        if (status == ZCB_OK) {
            interpret(method, findings.outcome, proof);
            proof->chains_hand_overs = findings.chains_hand_overs;
            proof->stored = findings.stored;
            if (proof->stored)
                zcb_append(proof->reason, sizeof proof->reason, " (as the profile records)");
        } else {
            conclude(proof, ZCB_UNAVAILABLE, zcb_error());
            proof->driver_code = zcb_driver_error();
        }
    }
    return ZCB_OK;
}

static zcb_status prove_and_remember(zcb_device *device, zcb_method *method, zcb_memory_class of,
                                     zcb_verdict stored, const zcb_proof **result)
{
    zcb_proof *proof = calloc(1, sizeof *proof);
    if (!proof)
        return ZCB_OUT_OF_MEMORY();
    proof->of = of;
    zcb_status status = prove(device, method, stored, proof);
    if (status != ZCB_OK) {
        free(proof);
        return status;
    }
    proof->next = atomic_load(&method->proofs);
    atomic_store(&method->proofs, proof);
    *result = proof;
    return ZCB_OK;
}

zcb_status zcb_proof_for(zcb_device *device, zcb_method *method, zcb_memory_class of,
                         const zcb_proof **proof)
{
    *proof = recall(method, of);
    if (*proof)
        return ZCB_OK;
    pthread_mutex_lock(&device->proof_lock);
    *proof = recall(method, of);
    /* A wrong verdict on the caller's memory could let a driver write to read-only pages or to
     * bytes between the rows, so those never come from a file. */
    zcb_verdict stored =
        of.kind == ZCB_MEMORY_OWN ? zcb_stored_verdict(device, method) : ZCB_UNKNOWN;
    zcb_status status = *proof ? ZCB_OK : prove_and_remember(device, method, of, stored, proof);
    pthread_mutex_unlock(&device->proof_lock);
    return status;
}

zcb_status zcb_proof_afresh(zcb_device *device, zcb_method *method, zcb_memory_class of,
                            const zcb_proof **proof)
{
    pthread_mutex_lock(&device->proof_lock);
    zcb_status status = prove_and_remember(device, method, of, ZCB_UNKNOWN, proof);
    pthread_mutex_unlock(&device->proof_lock);
    return status;
}

void zcb_forget_proofs(zcb_method *method)
{
    zcb_proof *proof = atomic_exchange(&method->proofs, NULL);
    while (proof) {
        zcb_proof *next = proof->next;
        free(proof);
        proof = next;
    }
}

zcb_status zcb_prove(zcb_device *device, const char *method, zcb_method_info *info)
{
    ZCB_TRY(zcb_check_device(device));
    ZCB_REQUIRE(method);
    ZCB_REQUIRE(info);
    zcb_method *found;
    const zcb_proof *proof;
    ZCB_TRY(zcb_find_method(device, method, &found));
    ZCB_TRY(zcb_proof_for(device, found, (zcb_memory_class){0}, &proof));
    zcb_method_info ours = {
        .verdict = proof->verdict,
        .can_wrap = zcb_can_wrap(found),
        .fixed_address = !(found->traits & ZCB_TRAIT_MOVES),
        .reads_at_once = !(found->traits & (ZCB_TRAIT_MOVES | ZCB_TRAIT_ONE_SIDE)),
        .needs_upkeep = proof->needs_upkeep,
        .pointer_only = found->traits & ZCB_TRAIT_POINTER_ONLY,
        .stored = proof->stored,
        .dma_buf_only = found->traits & ZCB_TRAIT_DMA_BUF,
    };
    snprintf(ours.reason, sizeof ours.reason, "%s", proof->reason);
    return zcb_write_struct(info, &ours, sizeof ours, "zcb_method_info");
}

const char *zcb_verdict_name(zcb_verdict verdict)
{
    static const char *const names[] = {
        [ZCB_UNKNOWN] = "unknown", [ZCB_SHARED] = "shared",           [ZCB_MIGRATED] = "migrated",
        [ZCB_COPIED] = "copied",   [ZCB_UNAVAILABLE] = "unavailable",
    };
    return names[(size_t)verdict < ZCB_COUNT(names) ? verdict : ZCB_UNKNOWN];
}
