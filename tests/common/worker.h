/* Runs test cases in a process of its own, so that a crash or a hang costs one case. */
#ifndef COMMON_WORKER_H
#define COMMON_WORKER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct run_settings {
    char **filters;
    size_t filter_count;
    bool verbose;
} run_settings;

size_t worker_test_count(void);

/* Goes on from the ledger's case, until all are done or a fresh process is needed. */
_Noreturn void worker_run(const run_settings *settings);

#endif
