/* Starting the program, with no driver. */
#include <pty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/trace_command/scratch.h"

static void the_status_is_the_programs(void **state)
{
    (void)state;
    TRACE(0, built(SUBJECT));
    TRACE(42, built(SUBJECT), "exit=42");
    TRACE(128 + SIGKILL, built(SUBJECT), "die=9");
    assert_contains(ZCBUF(127, "trace", "no-such-program")->err, "cannot run 'no-such-program'");
    ZCBUF(126, "trace", "/dev/null");
    assert_int_equal(
        SHELL("trap '' CHLD; exec \"$1\" trace \"$2\" exit=42", built("zcbuf"), built(SUBJECT)),
        42);
}

static void no_shell_is_involved(void **state)
{
    (void)state;
    assert_int_equal(SHELL("echo 'touch ran' >$1; chmod +x $1", "script"), 0);
    ZCBUF(126, "trace", "./script");
    ZCBUF(127, "trace", "touch ran");
    assert_int_not_equal(access("ran", F_OK), 0);
}

static void the_standard_streams_are_the_programs(void **state)
{
    (void)state;
    assert_int_equal(SHELL("echo through | \"$1\" trace cat >out", built("zcbuf")), 0);
    assert_string_equal(text_of("out"), "through\n");
    assert_int_equal(SHELL("\"$1\" trace --json report true <&- >&- 2>&-", built("zcbuf")), 0);
    assert_int_equal(text_of("report")[0], '{');
}

static void ctrl_c_arrives_once(void **state)
{
    (void)state;
    const char *command = built("zcbuf");
    const char *subject = built(SUBJECT);
    int terminal = -1;
    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0) {
        execl(command, command, "trace", "--json", "report", subject, "count-interrupts", NULL);
        _exit(SUBJECT_FAILED);
    }
    char text[256];
    assert_int_equal(read(terminal, text, 1), 1);
    assert_int_equal(write(terminal, "\003", 1), 1);
    while (read(terminal, text, sizeof text) > 0)
        continue;
    int how = 0;
    assert_int_equal(waitpid(child, &how, 0), child);
    close(terminal);
    assert_true(WIFEXITED(how));
    assert_int_equal(WEXITSTATUS(how), 1);
    assert_contains(text_of("report"), "\"schema\"");
}

static void the_users_lists_are_kept(void **state)
{
    (void)state;
    assert_int_equal(SHELL("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=libm.so.6 "
                           "OPENCL_LAYERS=a:b \"$1\" trace "
                           "printenv LD_PRELOAD OPENCL_LAYERS >out",
                           built("zcbuf")),
                     0);
    assert_contains(text_of("out"), "/libzcbuf-trace.so:libm.so.6\na:b:/");
}

static void another_cuda_tool_stays_and_is_a_gap(void **state)
{
    (void)state;
    assert_contains(TRACE(0, "printenv", "CUDA_INJECTION64_PATH")->out, "/libzcbuf-trace.so\n");
    setenv("CUDA_INJECTION64_PATH", "/profiler.so", 1);
    const outcome *run = TRACE(0, "printenv", "CUDA_INJECTION64_PATH");
    unsetenv("CUDA_INJECTION64_PATH");
    assert_string_equal(run->out, "/profiler.so\n");
    assert_true(mentions(run->json, "gaps", "/profiler.so"));
}

static void a_trace_inside_a_trace_is_refused(void **state)
{
    (void)state;
    assert_contains(TRACE(1, built("zcbuf"), "trace", "true")->err, "cannot run inside itself");
}

static void any_prefix_works(void **state)
{
    (void)state;
    static const char *const install =
        "mkdir -p \"$2/bin\" \"$2/bin/" INSTALLED_LAYERS "\" && cp \"$1/zcbuf\" \"$2/bin\"";
    static const char *const add_tracer = "cp \"$1\" \"$2/bin/" INSTALLED_LAYERS "\"";
    static const char *const run =
        "LD_LIBRARY_PATH=$1 TMPDIR=$2 \"$2/bin/zcbuf\" trace cat /proc/self/maps >out 2>err";
    const char *prefix = "a b:[c]*$LIB";
    assert_int_equal(SHELL(install, built(""), prefix), 0);
    assert_int_equal(SHELL(run, built(""), prefix), 1);
    assert_contains(text_of("err"), "cannot find libzcbuf-trace.so");
    assert_int_equal(SHELL(add_tracer, built("libzcbuf-trace.so"), prefix), 0);
    assert_int_equal(SHELL(run, built(""), prefix), 0);
    assert_contains(text_of("out"), "/zcbuf/libzcbuf-trace.so");
}

static void a_static_program_is_a_gap(void **state)
{
    (void)state;
    if (access(built("trace_command_static"), X_OK) != 0)
        skip();
    assert_true(
        mentions(TRACE(0, built("trace_command_static"))->json, "gaps", "statically linked"));
    assert_false(mentions(TRACE(0, "true")->json, "gaps", "statically linked"));
}

static void a_setuid_program_is_a_gap(void **state)
{
    (void)state;
    assert_int_equal(SHELL("cp /bin/true $1", "other"), 0);
    if (chown("other", getuid() + 1, getgid()) != 0)
        skip();
    assert_int_equal(chmod("other", S_ISUID | S_IRWXU | S_IXGRP | S_IXOTH), 0);
    assert_true(mentions(TRACE(0, "./other")->json, "gaps", "setuid"));
}

static void a_program_with_address_sanitizer_starts_and_ends(void **state)
{
    (void)state;
    if (access(built("trace_command_sanitized"), X_OK) != 0)
        skip();
    TRACE(0, built("trace_command_sanitized"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_status_is_the_programs),
        TEST(no_shell_is_involved),
        TEST(the_standard_streams_are_the_programs),
        TEST(ctrl_c_arrives_once),
        TEST(the_users_lists_are_kept),
        TEST(another_cuda_tool_stays_and_is_a_gap),
        TEST(a_trace_inside_a_trace_is_refused),
        TEST(any_prefix_works),
        TEST(a_static_program_is_a_gap),
        TEST(a_setuid_program_is_a_gap),
        TEST(a_program_with_address_sanitizer_starts_and_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
