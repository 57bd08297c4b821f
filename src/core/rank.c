/* The chooser's ranking as zcb_alloc would go through it, with the proofs' word on each method. */
#include <stdio.h>

#include "core/abi.h"
#include "core/buffer.h"
#include "core/error.h"
#include "core/prediction.h"

static bool proof_allows(const zcb_need *need, const zcb_method *method, zcb_verdict verdict)
{
    if (verdict == ZCB_SHARED || method->traits & ZCB_TRAIT_MIRROR)
        return true;
    return need->policy != ZCB_MUST_SHARE && verdict != ZCB_UNAVAILABLE &&
           (need->named || verdict == ZCB_UNKNOWN);
}

static zcb_status describe(zcb_device *device, const zcb_need *need, const zcb_ranking *ranking,
                           size_t at, zcb_rank_info *info)
{
    const zcb_candidate *candidate = &ranking->candidates[at];
    zcb_method *method = &device->methods[candidate->method];
    const zcb_proof *proof;
    ZCB_TRY(zcb_proof_for(device, method, (zcb_memory_class){0}, &proof));
    bool refused = at < ranking->usable && !proof_allows(need, method, proof->verdict);
    *info = (zcb_rank_info){.method = method->name,
                            .usable = at < ranking->usable && !refused,
                            .measured = candidate->measured && !refused,
                            .verdict = proof->verdict};
    if (need->timings && need->timings->known[candidate->method])
        info->predicted_ns = zcb_predict(need, method, &need->timings->costs[candidate->method]);
    snprintf(info->reason, sizeof info->reason, "%s", refused ? proof->reason : candidate->reason);
    return ZCB_OK;
}

zcb_status zcb_rank(zcb_device *device, const zcb_desc *desc, size_t place, zcb_rank_info *info)
{
    ZCB_TRY(zcb_check_device(device));
    ZCB_REQUIRE(info);
    zcb_need need;
    zcb_ranking ranking;
    ZCB_TRY(zcb_need_from_desc(device, desc, &need));
    zcb_choose(&need, device->info.kind, device->methods, device->method_count, &ranking);
    size_t passed = 0;
    for (int usable = 1; usable >= 0; usable--) {
        for (size_t at = 0; at < ranking.count; at++) {
            zcb_rank_info ours;
            ZCB_TRY(describe(device, &need, &ranking, at, &ours));
            if (ours.usable == usable && passed++ == place)
                return zcb_write_struct(info, &ours, sizeof ours, "zcb_rank_info");
        }
    }
    return ZCB_FAIL(ZCB_END, "the ranking has %zu places", ranking.count);
}
