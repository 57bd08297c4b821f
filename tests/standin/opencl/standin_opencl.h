/* What a test may ask of an OpenCL stand-in driver. Look the functions up by name with
 * clGetExtensionFunctionAddressForPlatform; a real driver gives NULL. */
#ifndef STANDIN_OPENCL_H
#define STANDIN_OPENCL_H

#include <stdbool.h>
#include <stddef.h>

/* The exit status of a process that broke a rule or leaked an object. */
#define STANDIN_OPENCL_EXIT_STATUS 70

/* A count for this process so far, or -1 for an unknown name. The names are:
 *   clFlush, ...    calls of that entry point, failed ones included
 *   live_objects    objects that the program has not released
 *   live_buffers    buffers that still exist, released or not
 *   live_mappings   maps whose unmap has not run
 *   hidden_bytes    bytes copied between a buffer's host memory and its shadow
 *   upkeep_flushes  flushes that did cache upkeep for imported memory
 *   violations      broken rules that no test has taken */
#define STANDIN_OPENCL_COUNT "clStandinCount"
typedef long long (*standin_opencl_count_fn)(const char *name);

/* Makes the nth call from now (1 is the next) of an entry point do nothing and give `error`.
 * 0 disarms it. False for an unknown name or an error that is not negative. */
#define STANDIN_OPENCL_FAIL "clStandinFail"
typedef bool (*standin_opencl_fail_fn)(const char *name, unsigned nth, int error);

/* For tests that break a rule on purpose: returns the number of violations and forgets them.
 * `last`, which may be NULL, gets the text of the latest. */
#define STANDIN_OPENCL_TAKE_VIOLATIONS "clStandinTakeViolations"
typedef unsigned (*standin_opencl_take_violations_fn)(char *last, size_t size);

#endif
