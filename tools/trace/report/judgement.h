/* What the report holds, for the files that make it and those that show it. */
#ifndef TRACE_REPORT_JUDGEMENT_H
#define TRACE_REPORT_JUDGEMENT_H

#include "tools/trace/report/context.h"
#include "tools/trace/report/report.h"

typedef struct finding finding;

/* Why a copy is best left as it is. */
typedef enum excuse {
    NO_EXCUSE,
    EXCUSE_REUSED,         /* uploaded once to a discrete card, for many kernels */
    EXCUSE_NOTHING_SHARES, /* on this device */
    EXCUSE_TRIFLING,       /* all copies together, of its loop if it has one */
} excuse;

typedef struct saving {
    uint64_t ns;
    const char *basis;
    excuse excuse;
} saving;

/* What a call can get wrong, each whatever it does about the others. */
typedef enum rule_cause {
    CAUSE_BYTES, /* how they get to the other side */
    CAUSE_PAGES,
    CAUSE_ALLOCATIONS,
    CAUSE_SUBMISSIONS,
    CAUSES
} rule_cause;

typedef struct rule {
    const char *name;
    rule_cause cause;
    bool wrong_results;
    bool from_proof;
    /* NULL for the rule that judges a loop as a whole. */
    bool (*applies)(const trace_report *report, const trace_site *site);
    saving (*estimate)(const trace_report *report, const finding *found);
    void (*advise)(FILE *text, const trace_report *report, const finding *found);
} rule;

struct finding {
    const rule *rule;
    const trace_site *site; /* stands for all that were merged */
    trace_tally tally;
    uint64_t frames; /* in every one of which it happens, or 0 */
    bool inferred;
    saving saving;
};

typedef struct direction_totals {
    uint64_t bytes;
    uint64_t explicit_bytes;
    uint64_t hidden_bytes;
} direction_totals;

typedef struct run_totals {
    direction_totals to_device;
    direction_totals to_host;
    uint64_t copied_bytes; /* both of those */
    uint64_t on_device_bytes;
    uint64_t on_host_bytes;
    uint64_t shared_bytes;   /* handed over, and proved not to be copied */
    uint64_t unproved_bytes; /* handed over, with no such proof either way */
    uint64_t copy_ns;
    uint64_t wait_ns;
    uint64_t copy_cost_ns; /* copy_ns, with estimates for what was not timed */
    uint64_t working_ns;   /* from the first kernel or copy to the last */
    uint64_t kernels;
    uint64_t failed_calls;
} run_totals;

typedef enum run_verdict {
    VERDICT_NOT_ATTACHED,
    VERDICT_COPIES,
    VERDICT_INCOMPLETE, /* no copy was counted, but there is a gap */
    VERDICT_NO_COPIES,  /* but there is a finding, or the program did not end well */
    VERDICT_CLEAN,
} run_verdict;

struct trace_report {
    const trace_run *run;
    run_context context;
    run_totals totals;
    bool attached[TRACE_APIS];
    finding *findings; /* ranked */
    size_t finding_count;
    char **gaps;
    size_t gap_count;
    run_verdict verdict;
    bool is_gate;
    bool passes;
    uint64_t allowed_bytes;
};

static inline const site_context *context_of(const trace_report *report, const trace_site *site)
{
    return &report->context.sites[site - report->run->sites];
}

/* NULL if the site has none. */
static inline const trace_run_device *device_of(const trace_report *report, const trace_site *site)
{
    const trace_run *run = report->run;
    return site->kind.device < run->device_count ? &run->devices[site->kind.device] : NULL;
}

/* A device that does not say is taken for a card, where the least is promised. */
static inline bool is_across_link(const trace_report *report, const trace_site *site)
{
    const trace_run_device *device = device_of(report, site);
    return !device ||
           (device->facts.kind != ZCB_DEVICE_INTEGRATED && device->facts.kind != ZCB_DEVICE_CPU);
}

/* Needs the context and the totals. False if memory ran out. */
bool report_make_findings(trace_report *report);

#endif
