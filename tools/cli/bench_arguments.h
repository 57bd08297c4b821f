/* The command line of `zcbuf bench`. */
#ifndef CLI_BENCH_ARGUMENTS_H
#define CLI_BENCH_ARGUMENTS_H

#include "bench/bench.h"
#include "tools/cli/devices.h"

typedef struct bench_arguments {
    bool help;
    bool json;
    const char *output; /* a file for the JSON document */
    const char *devices[MAX_DEVICES];
    size_t device_count;
    uint64_t workloads;    /* a bit for each index of bench_workload_at */
    bench_options options; /* with the methods as they were typed */
} bench_arguments;

/* Gives an exit status, and has reported a failure. The result points into argv. */
int parse_bench_arguments(int argc, char **argv, bench_arguments *arguments);

void print_bench_help(void);

#endif
