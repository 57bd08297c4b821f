/* Each saving is a share of a measured time where there is one. The shares are on the low side of
 * what a 1080p frame showed on a PCIe card. */
#include "tools/trace/report/rules.h"

/* Pinned transfers were four to six times as fast as pageable ones, and ten times as fast as
 * migration. A slower link gains less. */
#define PINNING_SAVES_ONE_IN 2

/* A kernel that reads across the link moves the same bytes, but works meanwhile: 177 us for 215. */
#define LINK_SHARING_SAVES_ONE_IN 6

/* Huge pages, faulted in at once and then registered, took 1.7 ms where untouched pages took 4. */
#define TOUCHING_SAVES_ONE_IN 2

/* From submitting to waking up again, with nothing to do in between. */
#define ROUND_TRIP_NS 10000

#define TRIFLING_IS_ONE_IN 100

static bool is_trifling(const trace_report *report, const finding *found)
{
    const frame_loop *loop = context_of(report, found->site)->loop;
    if (found->frames && loop)
        return loop->copy_cost_ns < loop->steady_ns / TRIFLING_IS_ONE_IN;
    return report->totals.copy_cost_ns < report->totals.working_ns / TRIFLING_IS_ONE_IN;
}

static saving share_of_copy(const trace_report *report, const finding *found, uint64_t one_in,
                            const char *if_measured, const char *if_assumed)
{
    return (saving){copy_cost_ns(&found->tally) / one_in,
                    found->tally.copy_ns ? if_measured : if_assumed,
                    is_trifling(report, found) ? EXCUSE_TRIFLING : NO_EXCUSE};
}

/* An upload outside any loop, with most of many kernels still to come. */
static bool is_reused(const trace_report *report, const finding *found)
{
    const trace_site *site = found->site;
    const trace_tally *kernels = &report->context.processes[site->process].kernels;
    return is_across_link(report, site) && is_outbound(&site->kind) && !found->frames &&
           kernels->count >= FEWEST_FRAMES &&
           site->tally.last_ns <= kernels->first_ns + tally_span(kernels) / 2;
}

static const saving reused = {0, "none: the upload serves many kernels", EXCUSE_REUSED};

static bool nothing_shares(const trace_report *report, const trace_site *site)
{
    const trace_run_device *device = device_of(report, site);
    return device && device->examined && !*device->sharing_method &&
           site->proof.aligned_verdict != ZCB_SHARED;
}

saving saving_none(const trace_report *report, const finding *found)
{
    (void)report;
    (void)found;
    return (saving){.basis = "none: this is about right results, not time"};
}

saving saving_by_sharing(const trace_report *report, const finding *found)
{
    if (is_reused(report, found))
        return reused;
    if (nothing_shares(report, found->site))
        return (saving){0, "none: no method shares on this device", EXCUSE_NOTHING_SHARES};
    if (is_across_link(report, found->site))
        return share_of_copy(report, found, LINK_SHARING_SAVES_ONE_IN,
                             "a sixth of the measured copy time: the bytes still cross the link",
                             "a sixth of a copy at 10 GB/s: the bytes still cross the link");
    return share_of_copy(report, found, 1, "the measured copy time", "a copy at 10 GB/s");
}

saving saving_by_pinning(const trace_report *report, const finding *found)
{
    if (is_reused(report, found))
        return reused;
    return share_of_copy(report, found, PINNING_SAVES_ONE_IN, "half of the measured copy time",
                         "half of a copy at 10 GB/s");
}

/* The calls' own time, less that of the few that are needed. */
static uint64_t surplus_ns(const trace_tally *tally, uint64_t needed)
{
    uint64_t own_ns = minus(tally->call_ns, plus(tally->wait_ns, tally->copy_ns));
    return own_ns / tally->count * minus(tally->count, needed);
}

saving saving_by_recycling(const trace_report *report, const finding *found)
{
    (void)report;
    return (saving){.ns = surplus_ns(&found->tally, greater(1, found->tally.count / found->frames)),
                    .basis = "the measured time of the calls after the first frame"};
}

saving saving_by_touching(const trace_report *report, const finding *found)
{
    (void)report;
    if (found->frames)
        return (saving){
            .ns = found->tally.call_ns / found->frames / TOUCHING_SAVES_ONE_IN,
            .basis = "half of one frame's measured imports; allocation-per-frame has the rest"};
    return (saving){.ns = found->tally.call_ns / TOUCHING_SAVES_ONE_IN,
                    .basis = "half of the measured time of the import"};
}

static uint64_t round_trips_ns(const finding *found)
{
    uint64_t trips = minus(found->tally.count, greater(1, found->frames));
    return lesser(trips, MOST_COUNTED / ROUND_TRIP_NS) * ROUND_TRIP_NS;
}

saving saving_by_batching(const trace_report *report, const finding *found)
{
    (void)report;
    return (saving){
        .ns = greater(surplus_ns(&found->tally, greater(1, found->frames)), round_trips_ns(found)),
        .basis = "the measured time of the surplus submissions, and at least 10 us "
                 "each; cache upkeep comes on top"};
}

saving saving_by_waiting_once(const trace_report *report, const finding *found)
{
    (void)report;
    return (saving){.ns = lesser(round_trips_ns(found), found->tally.call_ns),
                    .basis = "10 us for each surplus round trip; work that could overlap comes on "
                             "top"};
}
