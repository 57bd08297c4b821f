#ifndef TRACE_CUDA_EXPECTATIONS_H
#define TRACE_CUDA_EXPECTATIONS_H

#include "tests/trace_common/trace_invoke.h"

/* Fails unless the report has each site that the program announced (see expect.h) with its count
 * and bytes, and no copy besides. The function "any" matches all. */
void assert_as_announced(const outcome *traced, const char *file);

void assert_no_gap(const json_t *report);

#endif
