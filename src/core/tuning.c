/* The calls that measure, and the one that gives their results. */
#include "core/abi.h"
#include "core/error.h"
#include "core/measure.h"
#include "core/profile.h"
#include "core/proof.h"

static zcb_status find_index(zcb_device *device, const char *method, size_t *index)
{
    ZCB_TRY(zcb_check_device(device));
    ZCB_REQUIRE(method);
    zcb_method *found;
    ZCB_TRY(zcb_find_method(device, method, &found));
    *index = (size_t)(found - device->methods);
    return ZCB_OK;
}

static zcb_status give_costs(zcb_costs *theirs, const zcb_costs *ours)
{
    return zcb_write_struct(theirs, ours, sizeof *ours, "zcb_costs");
}

zcb_status zcb_measure(zcb_device *device, const char *method, zcb_costs *costs)
{
    size_t index;
    zcb_timings timings = {0};
    ZCB_TRY(find_index(device, method, &index));
    ZCB_TRY(give_costs(costs, &timings.costs[index]));
    timings.known[index] = true;
    ZCB_TRY(zcb_time_methods(device, &timings));
    return give_costs(costs, &timings.costs[index]);
}

static zcb_status measure_all(zcb_device *device, zcb_verdict verdicts[ZCB_MAX_METHODS])
{
    ZCB_TRY(zcb_check_device(device));
    zcb_timings timings = {0};
    for (size_t i = 0; i < device->method_count; i++) {
        zcb_method *method = &device->methods[i];
        const zcb_proof *proof;
        ZCB_TRY(zcb_proof_for(device, method, (zcb_memory_class){0}, &proof));
        if (proof->stored)
            ZCB_TRY(zcb_proof_afresh(device, method, (zcb_memory_class){0}, &proof));
        verdicts[i] = proof->verdict;
        bool allocates = !(method->traits & ZCB_TRAIT_DMA_BUF);
        timings.known[i] =
            (proof->verdict == ZCB_SHARED && allocates) || method->traits & ZCB_TRAIT_MIRROR;
    }
    ZCB_TRY(zcb_time_methods(device, &timings));
    return zcb_adopt_timings(device, &timings);
}

zcb_status zcb_tune(zcb_device *device)
{
    zcb_verdict verdicts[ZCB_MAX_METHODS];
    ZCB_TRY(measure_all(device, verdicts));
    return zcb_profile_store(device, verdicts);
}

zcb_status zcb_tuned_costs(zcb_device *device, const char *method, zcb_costs *costs)
{
    size_t index;
    ZCB_TRY(find_index(device, method, &index));
    const zcb_timings *timings = atomic_load(&device->timings);
    if (!timings || !timings->known[index])
        return ZCB_FAIL(ZCB_END, "%s has no timings", method);
    return give_costs(costs, &timings->costs[index]);
}
