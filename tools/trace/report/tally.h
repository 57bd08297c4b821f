/* Sums of tallies, and what a site's kind means for them. */
#ifndef TRACE_REPORT_TALLY_H
#define TRACE_REPORT_TALLY_H

#include "tools/trace/run.h"

/* Sums stop here, since many readers of JSON refuse a larger integer. */
#define MOST_COUNTED ((uint64_t)INT64_MAX)

/* For a copy that was not timed: 10 GB/s, about what one core or a PCIe 3 link moves. */
#define ASSUMED_BYTES_PER_NS 10

#define COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

static inline uint64_t lesser(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static inline uint64_t greater(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static inline uint64_t plus(uint64_t one, uint64_t other)
{
    return lesser(lesser(one, MOST_COUNTED) + lesser(other, MOST_COUNTED), MOST_COUNTED);
}

static inline uint64_t minus(uint64_t one, uint64_t other)
{
    return one > other ? one - other : 0;
}

static inline void tally_add(trace_tally *sum, const trace_tally *more)
{
    if (!more->count)
        return;
    sum->first_ns = sum->count ? lesser(sum->first_ns, more->first_ns) : more->first_ns;
    sum->last_ns = greater(sum->last_ns, more->last_ns);
    sum->count = plus(sum->count, more->count);
    sum->bytes = plus(sum->bytes, more->bytes);
    sum->call_ns = plus(sum->call_ns, more->call_ns);
    sum->copy_ns = plus(sum->copy_ns, more->copy_ns);
    sum->wait_ns = plus(sum->wait_ns, more->wait_ns);
}

static inline uint64_t tally_span(const trace_tally *tally)
{
    return minus(tally->last_ns, tally->first_ns);
}

/* As measured, or else estimated from the bytes. */
static inline uint64_t copy_cost_ns(const trace_tally *tally)
{
    return tally->copy_ns ? tally->copy_ns : tally->bytes / ASSUMED_BYTES_PER_NS;
}

static inline bool site_succeeded(const trace_site *site)
{
    return !(site->kind.flags & TRACE_FAILED) && site->tally.count;
}

/* A buffer that ends unmapped adds a record of its last kernel, which takes no time. */
static inline bool is_launch(const trace_site *site)
{
    return site->kind.action == TRACE_KERNEL &&
           (site->tally.call_ns || !(site->kind.flags & TRACE_NEVER_MAPPED));
}

/* The next three cross between host and device. */
static inline bool is_transfer(const trace_kind *kind)
{
    return kind->action == TRACE_COPY_TO_DEVICE || kind->action == TRACE_COPY_TO_HOST;
}

static inline bool is_hand_over(const trace_kind *kind)
{
    return kind->action == TRACE_HAND_TO_DEVICE || kind->action == TRACE_HAND_TO_HOST;
}

static inline bool is_migration(const trace_kind *kind)
{
    return kind->action == TRACE_MIGRATE_TO_DEVICE || kind->action == TRACE_MIGRATE_TO_HOST;
}

static inline bool is_outbound(const trace_kind *kind)
{
    return kind->action == TRACE_COPY_TO_DEVICE || kind->action == TRACE_HAND_TO_DEVICE ||
           kind->action == TRACE_MIGRATE_TO_DEVICE;
}

static inline bool is_inbound(const trace_kind *kind)
{
    return kind->action == TRACE_COPY_TO_HOST || kind->action == TRACE_HAND_TO_HOST ||
           kind->action == TRACE_MIGRATE_TO_HOST;
}

/* A wait that runs out of time is not. */
static inline bool is_blocking(const trace_kind *kind)
{
    return kind->flags & TRACE_BLOCKING;
}

/* Whether its bytes are among those copied between host and device. */
static inline bool site_copies(const trace_site *site)
{
    return site_succeeded(site) && site->tally.bytes &&
           (is_transfer(&site->kind) || is_migration(&site->kind) ||
            (is_hand_over(&site->kind) && site->proof.verdict == ZCB_COPIED));
}

#endif
