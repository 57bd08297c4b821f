/* The screen's list of findings. */
#ifndef TRACE_REPORT_SCREEN_FINDINGS_H
#define TRACE_REPORT_SCREEN_FINDINGS_H

#include "tools/trace/report/judgement.h"
#include "tools/trace/report/page.h"

/* The first, those that fit after it up to the last line, and how many more there are. */
void screen_put_findings(page *out, const trace_report *report, size_t last_line);

#endif
