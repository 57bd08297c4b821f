/* What is counted, however the program ends and whatever surrounds it. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/trace_command/scratch.h"

static uint64_t uploaded(const outcome *run)
{
    return total_of(run->json, "to_device_bytes");
}

static void the_allowance_is_exact(void **state)
{
    (void)state;
    TRACE(1, "--fail-on-copy", built(SUBJECT), "write=1");
    TRACE(0, "--fail-on-copy=1KiB", built(SUBJECT), "write=1024");
    TRACE(1, "--fail-on-copy=1K", built(SUBJECT), "write=1025");
    TRACE(1, "--fail-on-copy=1MB", built(SUBJECT), "write=1000001");
}

static void a_crash_keeps_the_counts(void **state)
{
    (void)state;
    assert_int_equal(uploaded(TRACE(128 + SIGSEGV, built(SUBJECT), "write=100", "die=11")), 100);
}

static void a_crash_behind_a_script_is_told(void **state)
{
    (void)state;
    const char *script = "\"$0\" write=100 $1; true";
    const outcome *run = TRACE(0, "sh", "-c", script, built(SUBJECT), "die=9");
    assert_true(mentions(run->json, "remarks", "ended by a signal"));
    run = TRACE(0, "sh", "-c", script, built(SUBJECT));
    assert_false(mentions(run->json, "remarks", "ended by a signal"));
}

static void a_signal_ends_the_program_and_keeps_the_counts(void **state)
{
    (void)state;
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        char step[16];
        snprintf(step, sizeof step, "await=%d", numbers[i]);
        assert_int_equal(uploaded(TRACE(128 + numbers[i], built(SUBJECT), "write=100", step)), 100);
    }
}

static void children_count_in_any_folder(void **state)
{
    (void)state;
    setenv("TMPDIR", "temporary", 1);
    const outcome *run =
        TRACE(0, "sh", "-c", "cd /; \"$0\" write=100 & \"$0\" write=20; wait", built(SUBJECT));
    assert_int_equal(uploaded(run), 120);
    assert_false(mentions(run->json, "gaps", ""));
    assert_false(mentions(run->json, "remarks", "outlived"));
}

/* The daemon lasts until the command has returned, so waiting for it would hang. */
static const json_t *trace_daemon(int status, const char *first, const char *second)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(fcntl(ends[0], F_SETFD, FD_CLOEXEC), 0);
    char linger[32];
    snprintf(linger, sizeof linger, "linger=%d", ends[1]);
    const outcome *run =
        TRACE(status, "--fail-on-copy=1K", "sh", "-c", "\"$0\" $1; \"$0\" detach $2 $3",
              built(SUBJECT), first, second, linger);
    close(ends[0]);
    close(ends[1]);
    assert_int_equal(uploaded(run), 100);
    return run->json;
}

static void a_daemon_is_a_gap_if_it_is_traced(void **state)
{
    (void)state;
    assert_true(mentions(trace_daemon(1, "", "write=100"), "gaps", "still running"));
    assert_true(mentions(trace_daemon(0, "write=100", ""), "remarks", "outlived"));
}

static void the_users_layer_runs_beneath_the_tracer(void **state)
{
    (void)state;
    assert_int_equal(symlink(built("libtrace_command_layer.so"), "layer.so"), 0);
    setenv("OPENCL_LAYERS", "./layer.so", 1);
    const outcome *run = TRACE(0, built(SUBJECT), "write=100", "child-write=20");
    unsetenv("OPENCL_LAYERS");
    assert_contains(run->out, "the layer saw 100 bytes");
    /* ocl-icd cuts OPENCL_LAYERS at its first colon, so the child has only the user's. */
    assert_contains(run->out, "the layer saw 20 bytes");
    assert_int_equal(uploaded(run), 120);
    assert_false(mentions(run->json, "gaps", ""));
}

static void a_hostile_name_stays_text(void **state)
{
    (void)state;
    const char *name = "./%s%n \"$(touch ran)\"\033[2J\xff\n";
    assert_int_equal(
        SHELL("cp \"$1\" \"$2\" && ln -s \"$3\" .", built(SUBJECT), name, built("libzcbuf.so.0")),
        0);
    const outcome *run = TRACE(0, "--timeline", "timeline", name, "write=100");
    assert_int_equal(uploaded(run), 100);
    assert_null(strpbrk(run->err, "\033\xff"));
    json_t *timeline = json_load_file("timeline", 0, NULL);
    assert_non_null(timeline);
    json_decref(timeline);
    assert_contains(text_of("timeline"), "clEnqueueWriteBuffer");
    assert_int_not_equal(access("ran", F_OK), 0);
    assert_null(strpbrk(ZCBUF(127, "trace", name + 2)->err, "\033\xff"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_allowance_is_exact),
        TEST(a_crash_keeps_the_counts),
        TEST(a_crash_behind_a_script_is_told),
        TEST(a_signal_ends_the_program_and_keeps_the_counts),
        TEST(children_count_in_any_folder),
        TEST(a_daemon_is_a_gap_if_it_is_traced),
        TEST(the_users_layer_runs_beneath_the_tracer),
        TEST(a_hostile_name_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
