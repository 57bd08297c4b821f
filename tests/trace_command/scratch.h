/* Gives each test a working folder of its own, and checks that the command leaves nothing in
 * TMPDIR. */
#ifndef TESTS_TRACE_COMMAND_SCRATCH_H
#define TESTS_TRACE_COMMAND_SCRATCH_H

#include "tests/trace_command/subject.h"
#include "tests/trace_common/trace_invoke.h"

int enter_scratch(void **state);
int leave_scratch(void **state);
#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

/* Runs a script with these as $1 and so on, and gives its exit status. */
int shell(const char *script, const char *const *arguments);
#define SHELL(script, ...) shell(script, (const char *const[]){__VA_ARGS__, NULL})

/* A small file's text, until the next call. */
const char *text_of(const char *path);

bool runtime_is(const char *name);

#endif
