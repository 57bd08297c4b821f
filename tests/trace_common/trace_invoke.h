/* Runs `zcbuf trace` and looks things up in its report, for tests. */
#ifndef TESTS_TRACE_INVOKE_H
#define TESTS_TRACE_INVOKE_H

#include <stdbool.h>

#include "tests/cli/invoke.h"

/* As ZCBUF(status, "trace", "--json", FILE, ...), but the outcome's `json` is the report. `out` is
 * the program's, and the screen is in `err`. For example:
 *     const json_t *report = TRACE(0, "--fail-on-copy", "--", built("program"), "mended")->json; */
const outcome *trace_invoke(int status, const char *const *arguments);
#define TRACE(status, ...) trace_invoke(status, (const char *const[]){__VA_ARGS__, NULL})

bool has_attached(const json_t *report, const char *api);

/* A member of `totals`, such as "to_device_bytes". */
uint64_t total_of(const json_t *report, const char *key);

/* The first finding of that rule, or NULL. */
const json_t *finding_of(const json_t *report, const char *rule);

/* The same, but the test fails without one. */
const json_t *assert_finding(const json_t *report, const char *rule);

/* No finding and no gap, from a tracer that attached. */
void assert_clean(const json_t *report);

/* Whether a string in the array under that key ("gaps", "remarks", "flags") holds this part. */
bool mentions(const json_t *object, const char *key, const char *part);

/* Picks among `sites[]`. What is left out matches all. */
typedef struct site_filter {
    const char *action;
    const char *function;
    const char *memory;
    const char *flag;
    const char *verdict;
} site_filter;

/* As SITE_SUM(report, "bytes", .action = "copy_to_device"). */
uint64_t site_sum(const json_t *report, const char *key, site_filter filter);
#define SITE_SUM(report, key, ...) site_sum(report, key, (site_filter){__VA_ARGS__})

/* The first that matches; the test fails without one. */
const json_t *site_of(const json_t *report, site_filter filter);
#define SITE(report, ...) site_of(report, (site_filter){__VA_ARGS__})

/* For a finding or a site. `file` has no folder. A line of 0 stands for any. */
void assert_site_is(const json_t *item, const char *file, int line);

#endif
