/* The verdicts on hand-overs. */
#include <stdlib.h>

#include "tests/trace_command/scratch.h"

static void assert_unmap_is(const outcome *run, const char *verdict)
{
    assert_string_equal(text_at(SITE(run->json, .action = "hand_to_device"), "verdict"), verdict);
}

static void a_cpu_driver_shares_at_any_alignment(void **state)
{
    (void)state;
    const outcome *run = TRACE(0, "--fail-on-copy", built(SUBJECT), "map-host-ptr=16",
                               "map-host-ptr=1", "map-plain");
    assert_int_equal(SITE_SUM(run->json, "count", .action = "hand_to_device", .verdict = "shared"),
                     3);
}

static void run_and_trace_nest_either_way(void **state)
{
    (void)state;
    const outcome *run =
        TRACE(0, "--fail-on-copy", built("zcbuf"), "run", built(SUBJECT), "import");
    assert_int_equal(SITE_SUM(run->json, "count", .action = "import", .verdict = "shared"), 1);
    ZCBUF(0, "run", built("zcbuf"), "trace", "--fail-on-copy", built(SUBJECT), "import");

    run = ZCBUF(1, "run", "--allow-copy", built("zcbuf"), "trace", "--fail-on-copy",
                "--json=/dev/stdout", built(SUBJECT), "import");
    assert_true(mentions(run->json, "gaps", "Swap the two"));
}

static void a_card_copies(void **state)
{
    (void)state;
    const outcome *run = TRACE(1, "--fail-on-copy", built(SUBJECT), "map-host-ptr=0", "map-plain");
    assert_int_equal(SITE_SUM(run->json, "count", .action = "hand_to_device", .verdict = "copied"),
                     2);
}

static void the_verdict_follows_the_alignment(void **state)
{
    (void)state;
    assert_unmap_is(TRACE(0, "--fail-on-copy", built(SUBJECT), "map-host-ptr=64"), "shared");
    const outcome *run = TRACE(1, "--fail-on-copy", built(SUBJECT), "map-host-ptr=16");
    assert_unmap_is(run, "copied");
    assert_contains(text_at(assert_finding(run->json, "misaligned"), "advice"), "64");
}

static void a_plain_buffer_on_an_integrated_gpu_is_unknown(void **state)
{
    (void)state;
    assert_unmap_is(TRACE(1, "--fail-on-copy", built(SUBJECT), "map-plain"), "unknown");
}

static void the_programs_own_driver_is_tried_without_overrides(void **state)
{
    (void)state;
    const outcome *run = TRACE(0, "env", "ZCBUF_STANDIN_OPENCL=vivante", "ZCBUF_POLICY=must-copy",
                               built(SUBJECT), "write=1000000", "map-host-ptr=0");
    assert_unmap_is(run, "shared");
    const json_t *device = json_array_get(array_at(run->json, "devices"), 0);
    assert_string_equal(text_at(device, "sharing_method"), "opencl.use_host_ptr");
}

static void a_prover_that_fails_leaves_unknown(void **state)
{
    (void)state;
    bool hangs = runtime_is("standin-opencl-hang");
    const outcome *run = TRACE(1, "--fail-on-copy", "--time-limit", hangs ? "1" : "500",
                               built(SUBJECT), "map-host-ptr=0");
    assert_unmap_is(run, "unknown");
    assert_true(
        mentions(run->json, "remarks", hangs ? "no answer for 1 s" : "crashed with signal 11"));
}

static void an_interrupt_ends_only_the_prover(void **state)
{
    (void)state;
    static const char *const script =
        "\"$1\" trace --json report --time-limit 100 \"$2\" write=100 &\n"
        "while [ ! -e report ] && kill -0 $!; do\n"
        "    for child in $(grep -ls \"^PPid:.$!$\" /proc/[0-9]*/status); do\n"
        "        grep -qs prove-in-child ${child%status}cmdline && kill $! && break 2\n"
        "    done\n"
        "done\n"
        "wait $!";
    assert_int_equal(SHELL(script, built("zcbuf"), built(SUBJECT)), 0);
    assert_contains(text_of("report"), "was interrupted");
    assert_contains(text_of("report"), "clEnqueueWriteBuffer");
}

static void nothing_is_tried_without_need(void **state)
{
    (void)state;
    const outcome *run = TRACE(0, "--fail-on-copy", built("zcbuf"), "devices");
    assert_false(mentions(run->json, "remarks", "not found out"));
}

int main(void)
{
    const struct CMUnitTest cpu[] = {
        TEST(a_cpu_driver_shares_at_any_alignment),
        TEST(run_and_trace_nest_either_way),
    };
    const struct CMUnitTest card[] = {TEST(a_card_copies)};
    const struct CMUnitTest intel[] = {
        TEST(the_verdict_follows_the_alignment),
        TEST(a_plain_buffer_on_an_integrated_gpu_is_unknown),
        TEST(the_programs_own_driver_is_tried_without_overrides),
    };
    const struct CMUnitTest hang[] = {
        TEST(a_prover_that_fails_leaves_unknown),
        TEST(an_interrupt_ends_only_the_prover),
    };
    const struct CMUnitTest crash[] = {
        TEST(a_prover_that_fails_leaves_unknown),
        TEST(nothing_is_tried_without_need),
    };
    if (runtime_is("pocl"))
        return cmocka_run_group_tests(cpu, NULL, NULL);
    if (runtime_is("nvidia-opencl"))
        return cmocka_run_group_tests(card, NULL, NULL);
    if (runtime_is("standin-opencl-intel"))
        return cmocka_run_group_tests(intel, NULL, NULL);
    setenv("ZCBUF_STANDIN_OPENCL_TROUBLE_AT", "kernel", 1);
    setenv("ASAN_OPTIONS", "handle_segv=0", 1);
    if (runtime_is("standin-opencl-hang"))
        return cmocka_run_group_tests(hang, NULL, NULL);
    return cmocka_run_group_tests(crash, NULL, NULL);
}
