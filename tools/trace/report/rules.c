#include "tools/trace/report/rules.h"

#include <string.h>

/* Faulting in less than this takes about 0.1 ms. */
#define SMALLEST_SLOW_IMPORT (UINT64_C(256) << 10)

/* A shorter wait may be no more than the driver's thread waking up. */
#define MEASURABLE_WAIT_NS 100000

/* OpenCL's protocol needs a blocking map for a frame's input, and one for its output. */
#define UNAVOIDABLE_MAPS 2

static bool is_forbidden(const trace_report *report, const trace_site *site)
{
    (void)report;
    return site->kind.flags & TRACE_FORBIDDEN;
}

/* A kernel that follows a wait carries the flag even if the frame ends with a map. Memory that is
 * never mapped flags the frame's first kernel too. */
static bool is_chained(const trace_report *report, const trace_site *site)
{
    const frame_loop *loop = context_of(report, site)->loop;
    return loop && loop->returns_data && fills_frames(loop->mapped_launches, loop->frames);
}

static bool is_never_mapped(const trace_report *report, const trace_site *site)
{
    return site->kind.action == TRACE_KERNEL && site->kind.flags & TRACE_NEVER_MAPPED &&
           site->proof.verdict == ZCB_COPIED && !is_chained(report, site);
}

static bool is_hidden_copy(const trace_report *report, const trace_site *site)
{
    (void)report;
    return is_hand_over(&site->kind) && site_copies(site);
}

static bool is_misaligned(const trace_report *report, const trace_site *site)
{
    return is_hidden_copy(report, site) && site->proof.aligned_verdict == ZCB_SHARED;
}

static bool migrates(const trace_report *report, const trace_site *site)
{
    (void)report;
    return is_migration(&site->kind) && site_copies(site);
}

static bool is_explicit_copy(const trace_report *report, const trace_site *site)
{
    (void)report;
    return is_transfer(&site->kind) && site_copies(site);
}

/* On the CPU's own RAM the remedy is to share, not to pin. */
static bool is_pageable(const trace_report *report, const trace_site *site)
{
    return is_explicit_copy(report, site) && site->kind.memory == TRACE_PAGEABLE &&
           is_across_link(report, site);
}

static bool is_untouched(const trace_report *report, const trace_site *site)
{
    (void)report;
    return site->kind.action == TRACE_IMPORT && site->kind.flags & TRACE_UNTOUCHED &&
           site->tally.bytes / site->tally.count >= SMALLEST_SLOW_IMPORT;
}

/* CUDA's stream-ordered allocator is a pool, and made for use in every frame. */
static bool is_pooled(const trace_site *site)
{
    return site->function && (strstr(site->function, "Async") || strstr(site->function, "Pool"));
}

static bool allocates_per_frame(const trace_report *report, const trace_site *site)
{
    return (site->kind.action == TRACE_ALLOCATE || site->kind.action == TRACE_IMPORT) &&
           context_of(report, site)->loop && !is_pooled(site);
}

/* A frame of one kernel cannot do with less than one submission. */
static bool flushes_per_kernel(const trace_report *report, const trace_site *site)
{
    if (!(site->kind.flags & TRACE_SUBMITS_ONE_KERNEL))
        return false;
    const frame_loop *loop = context_of(report, site)->loop;
    if (loop)
        return fills_frames(loop->lone_submissions / 2, loop->frames);
    return site->tally.count >= FEWEST_FRAMES &&
           site->tally.count / 2 >= report->context.processes[site->process].blocking_calls;
}

enum {
    ONLY_SLOW = false,
    WRONG_RESULTS = true,
    SEEN = false,
    FROM_PROOF = true,
};

/* clang-format off */
static const rule site_rules[] = {
    {"forbidden-call",       CAUSE_BYTES,       WRONG_RESULTS, SEEN,       is_forbidden,        saving_none,         advise_forbidden},
    {"never-mapped",         CAUSE_BYTES,       WRONG_RESULTS, FROM_PROOF, is_never_mapped,     saving_none,         advise_never_mapped},
    {"misaligned",           CAUSE_BYTES,       ONLY_SLOW,     FROM_PROOF, is_misaligned,       saving_by_sharing,   advise_misaligned},
    {"hidden-copy",          CAUSE_BYTES,       ONLY_SLOW,     FROM_PROOF, is_hidden_copy,      saving_by_sharing,   advise_hidden},
    {"managed-migration",    CAUSE_BYTES,       ONLY_SLOW,     SEEN,       migrates,            saving_by_pinning,   advise_migration},
    {"pageable-transfer",    CAUSE_BYTES,       ONLY_SLOW,     SEEN,       is_pageable,         saving_by_pinning,   advise_pageable},
    {"explicit-copy",        CAUSE_BYTES,       ONLY_SLOW,     SEEN,       is_explicit_copy,    saving_by_sharing,   advise_explicit},
    {"untouched-pages",      CAUSE_PAGES,       ONLY_SLOW,     SEEN,       is_untouched,        saving_by_touching,  advise_untouched},
    {"allocation-per-frame", CAUSE_ALLOCATIONS, ONLY_SLOW,     SEEN,       allocates_per_frame, saving_by_recycling, advise_allocation},
    {"flush-per-kernel",     CAUSE_SUBMISSIONS, ONLY_SLOW,     SEEN,       flushes_per_kernel,  saving_by_batching,  advise_flush},
};
/* clang-format on */

static const rule blocking_rule = {
    "blocking-calls",       CAUSE_SUBMISSIONS, ONLY_SLOW, SEEN, NULL,
    saving_by_waiting_once, advise_blocking,
};

const rule *rule_for_site(const trace_report *report, const trace_site *site, rule_cause cause)
{
    if (!site_succeeded(site) && !(cause == CAUSE_BYTES && is_forbidden(report, site)))
        return NULL;
    for (size_t i = 0; i < sizeof site_rules / sizeof *site_rules; i++) {
        if (site_rules[i].cause == cause && site_rules[i].applies(report, site))
            return &site_rules[i];
    }
    return NULL;
}

/* An upload need never block. Else the commonest call is the likeliest to be one too many. */
static bool is_easier_to_mend(const trace_site *one, const trace_site *other)
{
    int order = COMPARE(one->kind.action == TRACE_COPY_TO_DEVICE,
                        other->kind.action == TRACE_COPY_TO_DEVICE);
    order = order ? order : COMPARE(one->tally.count, other->tally.count);
    return order ? order > 0 : one->tally.last_ns < other->tally.last_ns;
}

void stalls_add(loop_stalls *stalls, const trace_report *report, const trace_site *site)
{
    const trace_tally *tally = &site->tally;
    /* A call's further records take no time, and a buffer's creation cannot help blocking. */
    if (!is_blocking(&site->kind) || !tally->call_ns || site->kind.flags & TRACE_AT_CREATION ||
        flushes_per_kernel(report, site))
        return;
    bool is_map = is_hand_over(&site->kind);
    if (is_map && tally->wait_ns / tally->count < MEASURABLE_WAIT_NS)
        return;
    tally_add(is_map ? &stalls->maps : &stalls->certain, tally);
    stalls->has_copy |= is_transfer(&site->kind);
    if (!stalls->first_to_mend || is_easier_to_mend(site, stalls->first_to_mend))
        stalls->first_to_mend = site;
}

const rule *rule_for_stalls(const loop_stalls *stalls, uint64_t frames, trace_tally *tally)
{
    *tally = stalls->certain;
    if (fills_frames(stalls->maps.count / (UNAVOIDABLE_MAPS + 1), frames))
        tally_add(tally, &stalls->maps);
    /* The bytes belong to the findings about copies. */
    tally->bytes = tally->copy_ns = 0;
    /* Two bare waits may be those of two threads, or stand either side of the CPU's own step. */
    uint64_t several = stalls->has_copy ? 2 : 3;
    return fills_frames(tally->count / several, frames) ? &blocking_rule : NULL;
}
