#ifndef TESTS_TRACE_OPENCL_CASES_H
#define TESTS_TRACE_OPENCL_CASES_H

#include "tests/trace_common/trace_invoke.h"
#include "tests/trace_opencl/programs/sizes.h"

/* Each list ends in a case with no name. */
extern const struct CMUnitTest counting_cases[];
extern const struct CMUnitTest finding_cases[];

#define CASE(name) static void name(__attribute__((unused)) void **state)

/* The latest run. */
extern const outcome *played;

/* Traces a scene, and gives the report. `how` is "mended" or NULL. */
const json_t *play(const char *scene, const char *how);

/* The number that the program printed after this name. */
uint64_t printed(const char *name);

/* The finding or site is at the line that the program marked with this name. */
void assert_marked(const json_t *item, const char *file, const char *name);

void assert_totals(const json_t *report, uint64_t to_device, uint64_t to_host);

#define assert_bytes(report, expected, ...)                                                        \
    assert_int_equal(SITE_SUM(report, "bytes", __VA_ARGS__), expected)

#endif
