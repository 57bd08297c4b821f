/* The rules: when each applies (rules.c), what it would save (savings.c), and how (advice.c). */
#ifndef TRACE_REPORT_RULES_H
#define TRACE_REPORT_RULES_H

#include "tools/trace/report/judgement.h"

/* The first that applies, so that one cause gives one finding; or NULL. */
const rule *rule_for_site(const trace_report *report, const trace_site *site, rule_cause cause);

/* The calls of one loop that stop its thread. */
typedef struct loop_stalls {
    trace_tally certain;
    trace_tally maps; /* those that wait for a measurable time */
    bool has_copy;
    const trace_site *first_to_mend;
} loop_stalls;

void stalls_add(loop_stalls *stalls, const trace_report *report, const trace_site *site);

/* The rule that they break, or NULL. Sets the tally of those that count. */
const rule *rule_for_stalls(const loop_stalls *stalls, uint64_t frames, trace_tally *tally);

saving saving_none(const trace_report *report, const finding *found);
saving saving_by_sharing(const trace_report *report, const finding *found);
saving saving_by_pinning(const trace_report *report, const finding *found);
saving saving_by_touching(const trace_report *report, const finding *found);
saving saving_by_recycling(const trace_report *report, const finding *found);
saving saving_by_batching(const trace_report *report, const finding *found);
saving saving_by_waiting_once(const trace_report *report, const finding *found);

void advise_forbidden(FILE *text, const trace_report *report, const finding *found);
void advise_never_mapped(FILE *text, const trace_report *report, const finding *found);
void advise_misaligned(FILE *text, const trace_report *report, const finding *found);
void advise_hidden(FILE *text, const trace_report *report, const finding *found);
void advise_migration(FILE *text, const trace_report *report, const finding *found);
void advise_pageable(FILE *text, const trace_report *report, const finding *found);
void advise_explicit(FILE *text, const trace_report *report, const finding *found);
void advise_untouched(FILE *text, const trace_report *report, const finding *found);
void advise_allocation(FILE *text, const trace_report *report, const finding *found);
void advise_flush(FILE *text, const trace_report *report, const finding *found);
void advise_blocking(FILE *text, const trace_report *report, const finding *found);

/* To be freed. NULL if memory ran out. */
char *finding_advice(const trace_report *report, const finding *found);

#endif
