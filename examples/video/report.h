#ifndef VIDEO_REPORT_H
#define VIDEO_REPORT_H

#include "pipeline.h"

/* Says what ran and how, on standard output, or on standard error if the video goes there. */
bool report_print(const pipeline_parts *parts, const pipeline_result *result, failure *why);

#endif
