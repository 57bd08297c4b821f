/* The entry point: starts workers, and names the case in which one hangs or crashes. */
#include "ledger.h"
#include "worker.h"

#include <getopt.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    TICKS_PER_SECOND = 50,
    DEFAULT_LIMIT_SECONDS = 10,
    OPENING_SECONDS = 60, /* on top of the limit: drivers start slowly, and compile */
    EXIT_USAGE = 2,
};

static const char usage[] =
    "Usage: %s [--verbose] [--limit SECONDS] [FILTER]...\n"
    "Tests the device that ZCBUF_DEVICE names, under each policy and with each method.\n\n"
    "A case is named 'topic/test [configuration]', and runs if any FILTER fits. A FILTER is\n"
    "words between commas, all of which the name must have, or after ! must lack:\n"
    "  ring/   waits/,mirror   'pool/,!managed'\n\n"
    "  --verbose  name each case\n"
    "  --limit    how long one case may take before it counts as hung (10)\n";

/* False if the worker had to be killed. */
static bool await_worker(pid_t worker, long limit_seconds, int *status)
{
    unsigned heartbeat = ledger->heartbeat;
    long quiet_ticks = 0;
    while (waitpid(worker, status, WNOHANG) == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_PER_SECOND}, NULL);
        unsigned now = ledger->heartbeat;
        quiet_ticks = now == heartbeat ? quiet_ticks + 1 : 0;
        heartbeat = now;
        long allowed = limit_seconds + (ledger->opening_device ? OPENING_SECONDS : 0);
        if (quiet_ticks / TICKS_PER_SECOND >= allowed) {
            kill(worker, SIGKILL);
            waitpid(worker, status, 0);
            return false;
        }
    }
    return true;
}

/* A worker that dies between cases has not begun the next, which must still run. */
static void blame_worker(const char *how)
{
    size_t configuration = ledger->configuration;
    bool was_running = ledger->running;
    ledger_fail(how);
    if (!was_running)
        ledger->configuration = configuration;
}

static void run_worker(const run_settings *settings, long limit_seconds)
{
    pid_t worker = fork();
    if (worker < 0) {
        perror("fork");
        exit(EXIT_FAILURE);
    }
    if (worker == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        worker_run(settings);
    }
    int status = 0;
    char how[TEXT_SIZE];
    if (!await_worker(worker, limit_seconds, &status)) {
        if (ledger->running && ledger->test < MAX_TESTS)
            ledger->hung[ledger->test] = true;
        blame_worker("HUNG");
    } else if (WIFSIGNALED(status)) {
        snprintf(how, sizeof how, "CRASHED (%s)", strsignal(WTERMSIG(status)));
        blame_worker(how);
    } else if (WEXITSTATUS(status) != 0 ||
               (ledger->running && ledger->test < worker_test_count())) {
        snprintf(how, sizeof how, "FAILED (exit status %d)", WEXITSTATUS(status));
        blame_worker(how);
    }
}

static bool parse_arguments(int argc, char **argv, run_settings *settings, long *limit_seconds)
{
    static const struct option options[] = {
        {"verbose", no_argument, NULL, 'v'}, {"limit", required_argument, NULL, 'l'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "v", options, NULL)) != -1;) {
        char *end = NULL;
        if (option == 'v') {
            settings->verbose = true;
            continue;
        }
        if (option != 'l')
            return false;
        *limit_seconds = strtol(optarg, &end, 10);
        if (*end || *limit_seconds < 1 || *limit_seconds > INT32_MAX)
            return false;
    }
    settings->filters = argv + optind;
    settings->filter_count = (size_t)(argc - optind);
    return true;
}

int main(int argc, char **argv)
{
    run_settings settings = {0};
    long limit_seconds = DEFAULT_LIMIT_SECONDS;
    if (!parse_arguments(argc, argv, &settings, &limit_seconds)) {
        fprintf(stderr, usage, argv[0]);
        return EXIT_USAGE;
    }
    if (!ledger_open()) {
        perror("cannot set up the record of results");
        return EXIT_FAILURE;
    }
    /* These would replace the configuration under test. */
    unsetenv("ZCBUF_POLICY");
    unsetenv("ZCBUF_METHOD");
    unsetenv("ZCBUF_WAIT");

    while (ledger->test < worker_test_count() && !ledger->opening_device)
        run_worker(&settings, limit_seconds);

    bool none_ran = ledger->passed + ledger->failed + ledger->skipped == 0;
    if (none_ran)
        report("No test fits the filters.\n");
    ledger_report_totals();
    return ledger->failed || none_ran ? EXIT_FAILURE : EXIT_SUCCESS;
}
