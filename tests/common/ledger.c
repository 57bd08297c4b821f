#include "ledger.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

run_ledger *ledger;
static int real_output = STDOUT_FILENO;

bool ledger_open(void)
{
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int kept = memfd_create("test output", MFD_CLOEXEC);
    real_output = dup(STDOUT_FILENO);
    return ledger != MAP_FAILED && kept >= 0 && real_output >= 0 &&
           fcntl(kept, F_SETFL, O_APPEND) == 0 && dup2(kept, STDOUT_FILENO) >= 0 &&
           setvbuf(stdout, NULL, _IONBF, 0) == 0;
}

void report(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vdprintf(real_output, format, args);
    va_end(args);
}

void ledger_start_case(const char *test, const char *configuration)
{
    snprintf(ledger->name, sizeof ledger->name, "%s [%s]", test, configuration);
    ledger->file = NULL;
    ledger->note[0] = '\0';
    ledger->running = true;
    ledger->heartbeat++;
    if (ftruncate(STDOUT_FILENO, 0) != 0)
        report("cannot drop the last test's output\n");
}

static void next_case(void)
{
    ledger->running = false;
    ledger->configuration++;
    ledger->heartbeat++;
}

void ledger_pass(void)
{
    ledger->passed++;
    next_case();
}

void ledger_skip(const char *reason)
{
    skip_tally *tally = ledger->skips;
    skip_tally *last = &ledger->skips[MAX_SKIP_REASONS - 1];
    while (tally < last && tally->count && strcmp(tally->reason, reason) != 0)
        tally++;
    snprintf(tally->reason, sizeof tally->reason, "%s", tally < last ? reason : "other reasons");
    tally->count++;
    ledger->skipped++;
    next_case();
}

/* cmocka's own lines that only repeat the test's name, or the place of a check that has spoken. */
static bool is_framing(const char *line)
{
    return strncmp(line, "test: ", 6) == 0 || strncmp(line, "failure: ", 9) == 0 ||
           strncmp(line, "success: ", 9) == 0 || strcmp(line, "]") == 0 ||
           strstr(line, "error: Failure!");
}

static void report_kept_output(void)
{
    char text[4096];
    ssize_t size = pread(STDOUT_FILENO, text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (!is_framing(line))
            report("    %s\n", line);
}

void ledger_fail(const char *how)
{
    report("%s %s\n", how, ledger->name);
    report_kept_output();
    if (ledger->note[0])
        report("    with %s\n", ledger->note);
    if (ledger->file)
        report("    at or after %s:%d\n", ledger->file, ledger->line);
    ledger->failed++;
    next_case();
}

void ledger_report_totals(void)
{
    for (size_t i = 0; i < MAX_SKIP_REASONS && ledger->skips[i].count; i++)
        report("skipped %3u: %s\n", ledger->skips[i].count, ledger->skips[i].reason);
    report("%u passed, %u failed, %u skipped\n", ledger->passed, ledger->failed, ledger->skipped);
}
