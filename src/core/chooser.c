#include "core/chooser.h"

#include "core/prediction.h"
#include "util/numbers.h"

/* Lower is better. */
typedef enum rank {
    RANK_BEST,
    RANK_SHARE_DMA_BUF,
    RANK_SHARE_HUGE_PAGES,
    RANK_SHARE,
    RANK_SHARE_WITH_UPKEEP,
    RANK_SHARE_WITH_UPKEEP_AT_FLUSH,
    RANK_COPY,
    RANK_WORSE_THAN_COPY,
    RANK_LAST_RESORT,
    RANK_RULED_OUT,
} rank;

typedef struct judgement {
    rank rank;
    const char *reason;
} judgement;

/* Below this, a hand-over costs more than uncached reads by the GPU. */
#define SMALL_BUFFER (64 * ZCB_KIB)

static const char *obstacle_to_sharing(const zcb_need *need, const zcb_method *method)
{
    if (need->policy == ZCB_MUST_COPY)
        return "the policy is must-copy";
    if (method->missing)
        return method->missing;
    if (method->traits & ZCB_TRAIT_DMA_BUF && !need->dma_buf)
        return "it takes only dma-bufs";
    if (need->wrapped && !method->import)
        return "it cannot wrap the caller's memory";
    if (need->flags & ZCB_FIXED_ADDRESS && method->traits & ZCB_TRAIT_MOVES)
        return "its CPU address may move, and a fixed one is required";
    if (need->flags & ZCB_CONCURRENT_READS && method->traits & ZCB_TRAIT_ONE_SIDE)
        return "the CPU cannot read it while the GPU does";
    if (method->traits & ZCB_TRAIT_POINTER_ONLY && !(need->flags & ZCB_ACCEPT_POINTER))
        return "it gives kernels a pointer, which takes ZCB_ACCEPT_POINTER";
    if (need->pointer_twin && !(method->traits & ZCB_TRAIT_POINTER_ONLY))
        return "it gives kernels a handle, and a pointer is required";
    if (need->misaligned && !(need->flags & ZCB_ACCEPT_OFFSET))
        return "the address is less aligned than kernels need (align it, or pass "
               "ZCB_ACCEPT_OFFSET)";
    return NULL;
}

static bool gpu_may_return(const zcb_need *need)
{
    if (need->gpu_use == ZCB_USE_MANY)
        return need->gpu_passes != 1;
    return need->gpu_use == ZCB_USE_UNKNOWN || need->flow == ZCB_GPU_ONLY;
}

static judgement judge_mirror(const zcb_need *need, zcb_device_kind kind)
{
    if (need->policy == ZCB_MUST_SHARE)
        return (judgement){RANK_RULED_OUT, "it copies, and the policy is must-share"};
    if (need->pointer_twin && need->pointer_twin->missing)
        return (judgement){RANK_RULED_OUT, need->pointer_twin->missing};
    if (need->policy == ZCB_MUST_COPY)
        return (judgement){RANK_BEST, "the policy is must-copy"};
    if (need->flow == ZCB_GPU_ONLY && !need->wrapped)
        return (judgement){RANK_BEST, "a temporary belongs in the GPU's own memory"};
    if (kind == ZCB_DEVICE_DISCRETE && need->gpu_use == ZCB_USE_UNKNOWN)
        return (judgement){RANK_BEST, "with gpu_use unknown a copy is the safer guess, since "
                                      "repeated use across the link is far slower"};
    if (kind == ZCB_DEVICE_DISCRETE && gpu_may_return(need))
        return (judgement){RANK_BEST, "the GPU returns to the bytes, so one copy beats crossing "
                                      "the link each time"};
    return (judgement){RANK_COPY, "no method that shares is both usable and faster"};
}

static judgement judge_sharing(const zcb_need *need, zcb_device_kind kind, unsigned traits)
{
    if (traits & ZCB_TRAIT_DMA_BUF)
        return (judgement){RANK_SHARE_DMA_BUF, "the driver takes the descriptor itself"};
    if (traits & ZCB_TRAIT_MIGRATES)
        return (judgement){RANK_LAST_RESORT, "its pages move on every change of side"};
    if (traits & ZCB_TRAIT_WRITE_COMBINED && !zcb_cpu_only_fills(need))
        return (judgement){RANK_LAST_RESORT, "the CPU reads it slowly"};
    if (traits & ZCB_TRAIT_CPU_UNCACHED && !zcb_cpu_only_fills(need))
        return (judgement){RANK_WORSE_THAN_COPY, "the CPU does not cache it"};
    /* Even for sparse use: on an H100 the CPU fills such memory faster than it does RAM. */
    if (traits & ZCB_TRAIT_GPU_LOCAL)
        return (judgement){RANK_BEST, "the bytes cross the link once, as the CPU writes them, and "
                                      "kernels find them in the GPU's own memory"};
    if (traits & ZCB_TRAIT_GPU_UNCACHED && gpu_may_return(need) && need->size > SMALL_BUFFER)
        return (judgement){RANK_WORSE_THAN_COPY, "the GPU does not cache it"};
    if (traits & ZCB_TRAIT_UPKEEP_AT_FLUSH)
        return (judgement){RANK_SHARE_WITH_UPKEEP_AT_FLUSH,
                           "it saves the copy, though the driver cleans caches at each flush"};
    if (traits & ZCB_TRAIT_COSTLY_HANDOVER)
        return (judgement){RANK_SHARE_WITH_UPKEEP, "both sides cache it, which is worth the upkeep "
                                                   "at each hand-over"};
    if (kind != ZCB_DEVICE_DISCRETE)
        return (judgement){RANK_SHARE,
                           "both sides use the same RAM, so a copy would only add work"};
    if (need->gpu_use == ZCB_USE_SPARSE)
        return (judgement){RANK_SHARE, "only the bytes that kernels touch cross the link"};
    if (gpu_may_return(need))
        return (judgement){RANK_SHARE, "it shares, though each pass crosses the link"};
    return (judgement){RANK_SHARE, "each byte crosses the link once, while the kernel runs"};
}

static judgement judge(const zcb_need *need, zcb_device_kind kind, const zcb_method *method)
{
    if (need->unmappable && !(method->traits & ZCB_TRAIT_DMA_BUF))
        return (judgement){RANK_RULED_OUT, "the dma-buf cannot be mapped"};
    if (method->traits & ZCB_TRAIT_MIRROR)
        return judge_mirror(need, kind);
    const char *obstacle = obstacle_to_sharing(need, method);
    if (obstacle)
        return (judgement){RANK_RULED_OUT, obstacle};
    judgement judged = judge_sharing(need, kind, method->traits);
    if (judged.rank == RANK_SHARE && method->quickest_from && need->size >= method->quickest_from)
        judged.rank = RANK_SHARE_HUGE_PAGES;
    return judged;
}

/* The timed kernel moves whole vectors, which says nothing of narrow accesses across a link. */
static bool timings_apply(const zcb_need *need, zcb_device_kind kind)
{
    return need->timings && need->flow != ZCB_GPU_ONLY &&
           !(kind == ZCB_DEVICE_DISCRETE && need->gpu_width == ZCB_NARROW);
}

/* Goes through them in the order of the rules, so that a near tie stays with the earlier one. */
static size_t find_fastest(const zcb_need *need, const zcb_method *methods,
                           const zcb_candidate *timed, size_t first, size_t count)
{
    size_t best = first;
    for (size_t i = first + 1; i < count; i++) {
        if (zcb_clearly_faster(need, methods, timed[i].method, timed[best].method))
            best = i;
    }
    return best;
}

/* Methods with no timings keep their places. */
static void reorder_by_timings(const zcb_need *need, const zcb_method *methods,
                               zcb_ranking *ranking)
{
    zcb_candidate timed[ZCB_MAX_METHODS];
    size_t places[ZCB_MAX_METHODS];
    size_t count = 0;
    for (size_t i = 0; i < ranking->usable; i++) {
        if (need->timings->known[ranking->candidates[i].method]) {
            places[count] = i;
            timed[count++] = ranking->candidates[i];
        }
    }
    for (size_t next = 0; next < count; next++) {
        size_t best = find_fastest(need, methods, timed, next, count);
        zcb_candidate winner = timed[best];
        if (best != next) {
            winner.measured = true;
            winner.reason = "timings show it to be faster for this use than what the rules prefer";
            if (methods[winner.method].traits & ZCB_TRAIT_MIRROR)
                ranking->copy_is_a_fallback = false;
        }
        for (; best > next; best--) {
            timed[best] = timed[best - 1];
            timed[best].measured = true;
            timed[best].reason = "timings show another method to be faster for this use";
        }
        ranking->candidates[places[next]] = winner;
    }
}

void zcb_choose(const zcb_need *need, zcb_device_kind kind, const zcb_method *methods,
                size_t method_count, zcb_ranking *ranking)
{
    rank ranks[ZCB_MAX_METHODS];
    ranking->usable = ranking->count = 0;
    ranking->copy_is_a_fallback = false;
    for (size_t i = 0; i < method_count; i++) {
        if (need->named && need->named != &methods[i])
            continue;
        judgement judged = judge(need, kind, &methods[i]);
        ranking->copy_is_a_fallback |= judged.rank == RANK_COPY;
        if (judged.rank != RANK_RULED_OUT) {
            ranking->usable++;
            if (need->named)
                judged.reason = "it was asked for by name";
        }
        size_t at = ranking->count++;
        for (; at && ranks[at - 1] > judged.rank; at--) {
            ranks[at] = ranks[at - 1];
            ranking->candidates[at] = ranking->candidates[at - 1];
        }
        ranks[at] = judged.rank;
        ranking->candidates[at] = (zcb_candidate){.method = i, .reason = judged.reason};
    }
    if (timings_apply(need, kind))
        reorder_by_timings(need, methods, ranking);
}
