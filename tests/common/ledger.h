/* What the process that runs the tests shares with the one that watches it. */
#ifndef COMMON_LEDGER_H
#define COMMON_LEDGER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_TESTS = 512,
    MAX_SKIP_REASONS = 128,
    TEXT_SIZE = 400,
};

typedef struct skip_tally {
    char reason[TEXT_SIZE];
    unsigned count;
} skip_tally;

typedef struct run_ledger {
    /* The case that runs now, or else the next one. */
    size_t test;
    size_t configuration;
    char name[TEXT_SIZE];
    atomic_uint heartbeat;
    atomic_bool opening_device;
    bool running;

    /* How far it has come. The workers are forks, so the file's name is valid in all. */
    _Atomic(const char *) file;
    atomic_int line;
    char note[TEXT_SIZE];

    bool hung[MAX_TESTS];
    unsigned passed;
    unsigned failed;
    unsigned skipped;
    skip_tally skips[MAX_SKIP_REASONS];
} run_ledger;

extern run_ledger *ledger;

/* Makes the ledger, and keeps standard output back until a failure needs it. */
bool ledger_open(void);

/* Prints to the real standard output. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

void ledger_start_case(const char *test, const char *configuration);

/* Each of these ends the case and moves on to the next. */
void ledger_pass(void);
void ledger_skip(const char *reason);
void ledger_fail(const char *how);

void ledger_report_totals(void);

#endif
