/* The command line and the output files. */
#include <string.h>
#include <unistd.h>

#include "tests/trace_command/scratch.h"

static void usage_errors_name_their_cause(void **state)
{
    (void)state;
    static const struct {
        const char *arguments[5];
        const char *cause;
    } mistakes[] = {
        {{"trace"}, "a program to run is needed"},
        {{"trace", "--"}, "a program to run is needed"},
        {{"trace", "--json"}, "--json needs a value"},
        {{"trace", "--json", "--", "true"}, "--json needs a file's name"},
        {{"trace", "--timeline=", "true"}, "--timeline needs a file's name"},
        {{"trace", "--fast", "true"}, "unknown option '--fast'"},
        {{"trace", "--fail-on-copy=", "true"}, "whole number of bytes"},
        {{"trace", "--fail-on-copy", "64K", "true"}, "--fail-on-copy=64K"},
        {{"trace", "--fail-on-copy=-1", "true"}, "not '-1'"},
        {{"trace", "--fail-on-copy=1.5M", "true"}, "not '1.5M'"},
        {{"trace", "--fail-on-copy=4X", "true"}, "not '4X'"},
        {{"trace", "--fail-on-copy=99999999999G", "true"}, "not '99999999999G'"},
        {{"trace", "--fail-on-copy=99999999999999999999", "true"}, "whole number of bytes"},
        {{"trace", "--time-limit", "nan", "true"}, "--time-limit takes seconds"},
        {{"trace", "--prove-in-child"}, "own child processes"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        assert_contains(invoke(2, mistakes[i].arguments)->err, mistakes[i].cause);
    assert_contains(ZCBUF(0, "trace", "--help")->out, "--fail-on-copy");
}

static void the_programs_arguments_are_its_own(void **state)
{
    (void)state;
    assert_string_equal(TRACE(0, "printf", "%s|", "--json", "$HOME", "a b", "", "*")->out,
                        "--json|$HOME|a b||*|");
}

static void a_bad_output_path_stops_the_run_early(void **state)
{
    (void)state;
    assert_contains(ZCBUF(1, "trace", "--json", "no/such", "touch", "ran")->err, "'no/such'");
    assert_contains(ZCBUF(1, "trace", "--json", "a", "--timeline", ".", "touch", "ran")->err,
                    "'.'");
    assert_contains(ZCBUF(1, "trace", "--json", "a", "--timeline", "./a", "touch", "ran")->err,
                    "the same file");
    assert_int_not_equal(access("ran", F_OK), 0);
    assert_int_not_equal(access("a", F_OK), 0);
}

static void files_change_only_if_the_program_ran(void **state)
{
    (void)state;
    assert_int_equal(SHELL("seq 9000 >\"$1\"", "old"), 0);
    ZCBUF(127, "trace", "--json", "old", "--timeline", "new", "./missing");
    assert_contains(text_of("old"), "\n9000\n");
    assert_int_not_equal(access("new", F_OK), 0);

    ZCBUF(0, "trace", "--json", "old", "--timeline", "new", "true");
    json_t *report = json_load_file("old", 0, NULL);
    assert_int_equal(number_at(report, "schema"), 1);
    json_decref(report);
    assert_contains(text_of("new"), "traceEvents");
}

static void a_report_on_stdout_follows_the_programs_output(void **state)
{
    (void)state;
    const char *out = ZCBUF(0, "trace", "--json", "/dev/stdout", "echo", "first")->out;
    assert_memory_equal(out, "first\n{", 7);
}

static void a_failed_write_is_an_error(void **state)
{
    (void)state;
    assert_contains(ZCBUF(1, "trace", "--json", "/dev/full", "true")->err,
                    "cannot write '/dev/full'");
    ZCBUF(7, "trace", "--timeline", "/dev/full", built(SUBJECT), "exit=7");
}

static void the_gate_never_passes_unattached(void **state)
{
    (void)state;
    const json_t *report = TRACE(1, "--fail-on-copy=1G", "true")->json;
    assert_int_equal(json_array_size(array_at(report, "attached")), 0);
    TRACE(7, "--fail-on-copy", built(SUBJECT), "exit=7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(usage_errors_name_their_cause),
        TEST(the_programs_arguments_are_its_own),
        TEST(a_bad_output_path_stops_the_run_early),
        TEST(files_change_only_if_the_program_ran),
        TEST(a_report_on_stdout_follows_the_programs_output),
        TEST(a_failed_write_is_an_error),
        TEST(the_gate_never_passes_unattached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
