/* Judges a run, and shows it. */
#ifndef TRACE_REPORT_H
#define TRACE_REPORT_H

#include <stdio.h>

#include "tools/trace/run.h"

typedef struct trace_report trace_report;

/* Applies the rules. The run must outlive the report. NULL if memory ran out. */
trace_report *trace_report_create(const trace_run *run);
void trace_report_destroy(trace_report *report);

/* Makes the report a gate, which its outputs then show. It passes if the tracer attached, has no
 * gap, and found at most so many bytes copied between host and device, and no signal ended the
 * program. */
bool trace_report_gate(trace_report *report, uint64_t allowed_bytes);

void trace_report_print(const trace_report *report, FILE *stream);
bool trace_report_write_json(const trace_report *report, FILE *stream);
bool trace_report_write_timeline(const trace_report *report, FILE *stream);

#endif
