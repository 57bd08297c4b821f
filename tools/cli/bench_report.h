/* The two forms of the benchmarks' results. */
#ifndef CLI_BENCH_REPORT_H
#define CLI_BENCH_REPORT_H

#include "bench/bench.h"
#include "tools/cli/json.h"

void print_bench_table(const bench_result *result);

/* These give NULL or false when out of memory. */
json_t *bench_json_create(bool quick);
bool bench_json_add_device(json_t *document, const zcb_device_info *info);
bool bench_json_add_result(json_t *document, const char *device, const bench_result *result);

/* For what kept a whole device, or with a name one workload, from running. */
bool bench_json_add_failure(json_t *document, const char *device, const char *workload,
                            const char *reason);

#endif
