#include "worker.h"

#include "configuration.h"
#include "harness.h"
#include "ledger.h"
#include "rig.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct registered_test {
    char name[128];
    test_scope scope;
    const char *api;
    void (*body)(void);
} registered_test;

static registered_test tests[MAX_TESTS];
static size_t test_count;

static char skip_reason[TEXT_SIZE];
static bool body_returned;

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGSYS};
static struct sigaction crash_actions[COUNT(crash_signals)];

void test_register(const char *file, const char *name, test_scope scope, const char *api,
                   void (*body)(void))
{
    if (test_count == MAX_TESTS)
        abort();
    /* Those that need no driver come first, before one is loaded. */
    size_t at = scope == SCOPE_NO_DRIVER ? 0 : test_count;
    memmove(&tests[at + 1], &tests[at], (test_count++ - at) * sizeof *tests);
    const char *topic = basename(file);
    tests[at] = (registered_test){.scope = scope, .api = api, .body = body};
    snprintf(tests[at].name, sizeof tests[at].name, "%.*s/%s", (int)strcspn(topic, "."), topic,
             name);
}

size_t worker_test_count(void)
{
    return test_count;
}

void skip_because(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(skip_reason, sizeof skip_reason, format, args);
    va_end(args);
    skip();
    abort();
}

/* cmocka would jump out of a crash, perhaps with a driver's lock held. */
static void let_crashes_through(void)
{
    for (size_t i = 0; i < COUNT(crash_signals); i++)
        sigaction(crash_signals[i], &crash_actions[i], NULL);
}

static void run_body(void **state)
{
    const registered_test *test = *state;
    let_crashes_through();
    if (test->scope == SCOPE_EACH)
        require_usable_configuration();
    test->body();
    body_returned = true;
}

static int tidy_up(void **state)
{
    (void)state;
    let_crashes_through();
    if (body_returned || skip_reason[0])
        rig_tidy();
    return 0;
}

static bool passes(const struct CMUnitTest *unit)
{
    for (size_t i = 0; i < COUNT(crash_signals); i++)
        sigaction(crash_signals[i], NULL, &crash_actions[i]);
    return _cmocka_run_group_tests("conformance", unit, 1, NULL, NULL) == 0;
}

static void open_rig(void **state)
{
    (void)state;
    let_crashes_through();
    rig_open();
    configurations_list();
}

static void need_rig(void)
{
    if (rig.device)
        return;
    ledger_start_case("opening the device", "ZCBUF_DEVICE");
    ledger->opening_device = true;
    if (!passes(&(struct CMUnitTest)cmocka_unit_test(open_rig)))
        _exit(EXIT_FAILURE);
    ledger->opening_device = false;
    ledger->running = false;
}

/* A filter is words with commas between them, all of which the case's name must have. */
static bool matches(const char *filter, const char *name)
{
    char words[TEXT_SIZE];
    snprintf(words, sizeof words, "%s", filter);
    char *rest = NULL;
    for (char *word = strtok_r(words, ",", &rest); word; word = strtok_r(NULL, ",", &rest))
        if (word[0] == '!' ? mentions(name, word + 1) : !mentions(name, word))
            return false;
    return true;
}

static bool is_selected(const run_settings *settings)
{
    for (size_t i = 0; i < settings->filter_count; i++)
        if (matches(settings->filters[i], ledger->name))
            return true;
    return settings->filter_count == 0;
}

static void run_case(registered_test *test, const run_settings *settings)
{
    skip_reason[0] = '\0';
    body_returned = false;
    struct CMUnitTest unit = {test->name, run_body, NULL, tidy_up, test};
    if (!passes(&unit)) {
        ledger_fail("FAILED");
        if (!rig_abandon())
            _exit(EXIT_SUCCESS);
        return;
    }
    if (settings->verbose)
        report("%s %s %s\n", skip_reason[0] ? "skipped" : "passed", ledger->name, skip_reason);
    if (skip_reason[0])
        ledger_skip(skip_reason);
    else
        ledger_pass();
}

static void run_configurations(registered_test *test, const run_settings *settings)
{
    for (;;) {
        if (test->scope != SCOPE_NO_DRIVER)
            need_rig();
        if (test->api && strcmp(test->api, rig.info.api) != 0)
            return;
        if (ledger->configuration >= (test->scope == SCOPE_EACH ? configuration_count() : 1))
            return;
        configuration_select(ledger->configuration);
        ledger_start_case(test->name, test->scope == SCOPE_EACH ? configured.name : "once");
        if (!is_selected(settings)) {
            ledger->running = false;
            ledger->configuration++;
        } else if (ledger->hung[ledger->test]) {
            ledger_skip("the test has hung in another configuration");
        } else {
            run_case(test, settings);
            if (test->scope == SCOPE_NO_DRIVER)
                exit(EXIT_SUCCESS);
        }
    }
}

void worker_run(const run_settings *settings)
{
    unsetenv("CMOCKA_MESSAGE_OUTPUT");
    cmocka_set_message_output(CM_OUTPUT_SUBUNIT);
    for (; ledger->test < test_count; ledger->test++, ledger->configuration = 0)
        run_configurations(&tests[ledger->test], settings);

    /* Failed tests leave their memory behind, which a leak check need not repeat. */
    if (ledger->failed)
        _exit(EXIT_SUCCESS);
    ledger_start_case("closing the device and exiting", "once");
    rig_close();
    exit(EXIT_SUCCESS);
}
