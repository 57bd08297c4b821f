/* Applies the rules, makes one finding of those that are alike, and ranks them. */
#include <stdlib.h>
#include <string.h>

#include "tools/trace/report/rules.h"

static void judge_sites(trace_report *report, rule_cause cause)
{
    for (size_t i = 0; i < report->run->site_count; i++) {
        const trace_site *site = &report->run->sites[i];
        const rule *broken = rule_for_site(report, site, cause);
        const frame_loop *loop = context_of(report, site)->loop;
        if (!broken)
            continue;
        finding *found = &report->findings[report->finding_count++];
        *found = (finding){.rule = broken,
                           .site = site,
                           .frames = loop ? loop->frames : 0,
                           .inferred = broken->from_proof || site->kind.flags & TRACE_ESTIMATED};
        tally_add(&found->tally, &site->tally);
        if (!site_succeeded(site) || cause == CAUSE_SUBMISSIONS)
            found->tally.bytes = 0;
    }
}

static bool judge_loops(trace_report *report)
{
    const run_context *context = &report->context;
    loop_stalls *stalls = calloc(context->loop_count + 1, sizeof *stalls);
    if (!stalls)
        return false;
    for (size_t i = 0; i < report->run->site_count; i++) {
        const frame_loop *loop = context->sites[i].loop;
        if (loop)
            stalls_add(&stalls[loop - context->loops], report, &report->run->sites[i]);
    }
    for (size_t i = 0; i < context->loop_count; i++) {
        finding found = {.site = stalls[i].first_to_mend, .frames = context->loops[i].frames};
        found.rule = rule_for_stalls(&stalls[i], found.frames, &found.tally);
        if (found.rule)
            report->findings[report->finding_count++] = found;
    }
    free(stalls);
    return true;
}

static int compare_causes(const finding *one, const finding *other, const trace_report *report)
{
    int order = strcmp(one->rule->name, other->rule->name);
    if (!order)
        order = COMPARE(context_of(report, one->site)->call, context_of(report, other->site)->call);
    order = order ? order : COMPARE(one->site->kind.device, other->site->kind.device);
    return order ? order : COMPARE(one->site->kind.memory, other->site->kind.memory);
}

static int compare_for_merging(const void *left, const void *right, void *report)
{
    const finding *one = left, *other = right;
    int order = compare_causes(one, other, report);
    order = order ? order : COMPARE(one->site->process, other->site->process);
    return order ? order : COMPARE(one->site, other->site);
}

static void merge(trace_report *report)
{
    finding *all = report->findings;
    qsort_r(all, report->finding_count, sizeof *all, compare_for_merging, report);
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < report->finding_count; start = end) {
        finding sum = all[end++];
        for (; end < report->finding_count && !compare_causes(&sum, &all[end], report); end++) {
            const finding *more = &all[end];
            if (more->site->process != all[end - 1].site->process)
                sum.frames = plus(sum.frames, more->frames);
            if (more->site->tally.bytes > sum.site->tally.bytes)
                sum.site = more->site;
            tally_add(&sum.tally, &more->tally);
            sum.inferred |= more->inferred;
        }
        all[kept++] = sum;
    }
    report->finding_count = kept;
}

static int compare_ranks(const void *left, const void *right)
{
    const finding *one = left, *other = right;
    int order = COMPARE(other->rule->wrong_results, one->rule->wrong_results);
    order = order ? order : COMPARE(other->saving.ns, one->saving.ns);
    order = order ? order : COMPARE(other->tally.bytes, one->tally.bytes);
    order = order ? order : COMPARE(one->site, other->site);
    return order ? order : strcmp(one->rule->name, other->rule->name);
}

bool report_make_findings(trace_report *report)
{
    size_t most = CAUSES * report->run->site_count + report->context.loop_count;
    report->findings = calloc(most + 1, sizeof *report->findings);
    if (!report->findings || !judge_loops(report))
        return false;
    for (rule_cause cause = 0; cause < CAUSES; cause++)
        judge_sites(report, cause);
    merge(report);
    for (size_t i = 0; i < report->finding_count; i++) {
        finding *found = &report->findings[i];
        found->saving = found->rule->estimate(report, found);
    }
    qsort(report->findings, report->finding_count, sizeof *report->findings, compare_ranks);
    return true;
}
