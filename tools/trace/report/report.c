/* The totals, the gaps, and the verdict that follows from them. */
#include <stdlib.h>
#include <string.h>

#include "tools/trace/report/rules.h"
#include "tools/trace/report/words.h"

static bool is_unproved(const trace_site *site)
{
    return is_hand_over(&site->kind) && site_succeeded(site) && site->tally.bytes &&
           site->proof.verdict != ZCB_SHARED && site->proof.verdict != ZCB_COPIED;
}

static void add_to(uint64_t *sum, uint64_t more)
{
    *sum = plus(*sum, more);
}

static void count_copy(run_totals *totals, const trace_site *site)
{
    direction_totals *way = is_outbound(&site->kind) ? &totals->to_device : &totals->to_host;
    add_to(is_transfer(&site->kind) ? &way->explicit_bytes : &way->hidden_bytes, site->tally.bytes);
    add_to(&way->bytes, site->tally.bytes);
    add_to(&totals->copied_bytes, site->tally.bytes);
    add_to(&totals->copy_ns, site->tally.copy_ns);
    add_to(&totals->copy_cost_ns, copy_cost_ns(&site->tally));
}

static void count_site(run_totals *totals, const trace_site *site)
{
    const trace_tally *tally = &site->tally;
    add_to(&totals->wait_ns, tally->wait_ns);
    if (site_copies(site))
        count_copy(totals, site);
    else if (is_hand_over(&site->kind))
        add_to(is_unproved(site) ? &totals->unproved_bytes : &totals->shared_bytes, tally->bytes);
    else if (site->kind.action == TRACE_COPY_ON_DEVICE)
        add_to(&totals->on_device_bytes, tally->bytes);
    else if (site->kind.action == TRACE_COPY_ON_HOST)
        add_to(&totals->on_host_bytes, tally->bytes);
    else if (is_launch(site))
        add_to(&totals->kernels, tally->count);
}

static void count_totals(trace_report *report)
{
    trace_tally work = {0};
    for (size_t i = 0; i < report->run->site_count; i++) {
        const trace_site *site = &report->run->sites[i];
        if (!site_succeeded(site)) {
            add_to(&report->totals.failed_calls, site->tally.count);
            continue;
        }
        count_site(&report->totals, site);
        if (site_copies(site) || site->kind.action == TRACE_KERNEL)
            tally_add(&work, &site->tally);
    }
    report->totals.working_ns = tally_span(&work);
}

static int compare_doubts(const void *left, const void *right)
{
    const trace_site *one = left, *other = right;
    int order = COMPARE(one->kind.device, other->kind.device);
    order = order ? order : COMPARE(one->kind.memory, other->kind.memory);
    return order ? order : COMPARE(one->proof.verdict, other->proof.verdict);
}

static int compare_doubt_pointers(const void *left, const void *right)
{
    return compare_doubts(*(const trace_site *const *)left, *(const trace_site *const *)right);
}

static bool add_doubt(trace_report *report, const trace_site *site, uint64_t bytes)
{
    const trace_run_device *device = device_of(report, site);
    const char *reason = site->proof.reason;
    char *gap;
    if (asprintf(&gap,
                 "%s of %s changed sides uncounted, since the proof on %s says \"%s\"%s%s%s. "
                 "`zcbuf doctor` may tell more.",
                 bytes_amount(bytes).text, memory_phrase(site->kind.memory),
                 device ? device->facts.name : "its device", zcb_verdict_name(site->proof.verdict),
                 *reason ? " (" : "", reason, *reason ? ")" : "") < 0)
        return false;
    report->gaps[report->gap_count++] = gap;
    return true;
}

/* One for each device, kind of memory and verdict. */
static bool add_doubts(trace_report *report)
{
    const trace_run *run = report->run;
    const trace_site **doubts = calloc(run->site_count + 1, sizeof(const trace_site *));
    if (!doubts)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < run->site_count; i++) {
        if (is_unproved(&run->sites[i]))
            doubts[count++] = &run->sites[i];
    }
    qsort(doubts, count, sizeof(const trace_site *), compare_doubt_pointers);
    bool added = true;
    for (size_t start = 0, end = 0; added && start < count; start = end) {
        uint64_t bytes = 0;
        for (; end < count && !compare_doubts(doubts[start], doubts[end]); end++)
            add_to(&bytes, doubts[end]->tally.bytes);
        added = add_doubt(report, doubts[start], bytes);
    }
    free(doubts);
    return added;
}

static bool gather_gaps(trace_report *report)
{
    const trace_run *run = report->run;
    report->gaps = calloc(run->note_count + run->site_count + 1, sizeof *report->gaps);
    if (!report->gaps)
        return false;
    for (size_t i = 0; i < run->note_count; i++) {
        if (!run->notes[i].is_gap)
            continue;
        report->gaps[report->gap_count] = strdup(run->notes[i].text);
        if (!report->gaps[report->gap_count++])
            return false;
    }
    return add_doubts(report);
}

static bool note_attached(trace_report *report)
{
    bool any = false;
    for (size_t i = 0; i < report->run->process_count; i++) {
        for (size_t api = 0; api < TRACE_APIS; api++) {
            report->attached[api] |= report->run->processes[i].attached[api];
            any |= report->attached[api];
        }
    }
    return any;
}

static run_verdict judge(const trace_report *report)
{
    if (report->totals.copied_bytes)
        return VERDICT_COPIES;
    if (report->gap_count)
        return VERDICT_INCOMPLETE;
    if (report->finding_count || report->run->signal || report->run->exit_status)
        return VERDICT_NO_COPIES;
    return VERDICT_CLEAN;
}

trace_report *trace_report_create(const trace_run *run)
{
    trace_report *report = calloc(1, sizeof *report);
    if (!report)
        return NULL;
    report->run = run;
    count_totals(report);
    if (!context_create(run, &report->context) || !gather_gaps(report) ||
        !report_make_findings(report)) {
        trace_report_destroy(report);
        return NULL;
    }
    report->verdict = note_attached(report) ? judge(report) : VERDICT_NOT_ATTACHED;
    return report;
}

void trace_report_destroy(trace_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->gap_count; i++)
        free(report->gaps[i]);
    free(report->gaps);
    free(report->findings);
    context_free(&report->context);
    free(report);
}

bool trace_report_gate(trace_report *report, uint64_t allowed_bytes)
{
    /* A sum that has stopped at its limit stands for any number above it. */
    uint64_t copied = report->totals.copied_bytes;
    report->is_gate = true;
    report->allowed_bytes = allowed_bytes;
    report->passes = report->verdict != VERDICT_NOT_ATTACHED && !report->gap_count &&
                     !report->run->signal && copied <= allowed_bytes && copied < MOST_COUNTED;
    return report->passes;
}
