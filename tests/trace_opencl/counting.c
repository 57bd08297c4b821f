/* Bytes, places and times, which are the same on every driver. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/trace_opencl/cases.h"

static void check_buffers(const json_t *report)
{
    assert_bytes(report, BLOCK, .action = "copy_to_device", .flag = "at_creation");
    assert_bytes(report, 3003, .function = "clEnqueueWriteBuffer", .memory = "pageable");
    assert_bytes(report, 1004, .function = "clEnqueueWriteBuffer", .memory = "pinned");
    assert_bytes(report, 210, .function = "clEnqueueWriteBufferRect", .flag = "blocking");
    assert_bytes(report, BLOCK + 3003 + 1004 + 210, .action = "copy_to_device");
    assert_bytes(report, 1003 + 110, .action = "copy_to_host");
    assert_int_equal(total_of(report, "on_device_bytes"), 1002 + 210);
    assert_bytes(report, 3 * BLOCK, .action = "allocate");
    assert_int_equal(SITE_SUM(report, "count", .flag = "failed"), 4);
    assert_bytes(report, 0, .flag = "failed");
    assert_int_equal(json_array_size(array_at(report, "gaps")), 0);

    assert_marked(SITE(report, .flag = "at_creation"), "counting.c", "create");
    assert_marked(SITE(report, .function = "clEnqueueReadBuffer"), "counting.c", "read");
}

CASE(buffers)
{
    check_buffers(play("buffers", NULL));
}

CASE(layer_alone)
{
    played = TRACE(0, "--", "env", "-u", "LD_PRELOAD", built("traced-opencl"), "buffers");
    check_buffers(played->json);
}

CASE(preloading_alone)
{
    played = TRACE(0, "--", "env", "-u", "OPENCL_LAYERS", built("traced-opencl"), "buffers");
    check_buffers(played->json);
}

CASE(no_loader)
{
    played = TRACE(0, "--", built("traced-without-loader"), "libmali.so");
    assert_totals(played->json, 1001, 0);
    assert_marked(assert_finding(played->json, "explicit-copy"), "without_loader.c", "create");
}

CASE(images)
{
    /* PoCL 3.1 leaks a few bytes of these images. */
    const json_t *report =
        TRACE(0, "--", "env", "LSAN_OPTIONS=detect_leaks=0", built("traced-opencl"), "images")
            ->json;
    const size_t pixel = 4;
    assert_bytes(report, pixel * 20 * 10, .flag = "at_creation");
    assert_bytes(report, pixel * 5 * 3 * 2, .function = "clEnqueueWriteImage");
    assert_bytes(report, pixel * 9 * 3, .action = "copy_to_host");
    assert_bytes(report, pixel * (6 + 7 + 2) * 3, .action = "copy_on_device");
    assert_bytes(report, pixel * 11 * 3, .function = "clEnqueueMapImage");
    assert_bytes(report, pixel * 11 * 3, .function = "clEnqueueUnmapMemObject");
    assert_bytes(report, pixel * 13, .action = "hand_to_host", .memory = "use_host_ptr");
    assert_bytes(report, pixel * (20 * 10 + 16 * 8 * 3) + BLOCK, .action = "allocate");
}

CASE(threads)
{
    const json_t *report = play("threads", NULL);
    assert_int_equal(SITE_SUM(report, "count", .action = "copy_to_device"), 2000);
    assert_totals(report, UINT64_C(2000) * 33, 0);
}

CASE(coarse_svm)
{
    const json_t *report = play("coarse-svm", NULL);
    assert_bytes(report, 1001, .action = "copy_to_device", .memory = "pageable");
    assert_bytes(report, 1002, .action = "copy_on_device");
    assert_bytes(report, 903, .action = "copy_to_host", .memory = "pageable");
    assert_bytes(report, 1004, .action = "copy_on_host");
    assert_bytes(report, 4096, .action = "hand_to_host", .memory = "svm_coarse");
    assert_bytes(report, 4096, .action = "hand_to_device", .memory = "svm_coarse");
}

CASE(usm)
{
    const json_t *report = play("usm", NULL);
    assert_bytes(report, 1005, .action = "copy_on_host");
    assert_bytes(report, 1004, .action = "copy_to_device", .memory = "pinned");
    assert_bytes(report, 1003, .action = "copy_on_device");
    assert_bytes(report, 1002, .action = "copy_to_host", .memory = "managed");
    assert_bytes(report, 1001, .action = "copy_to_host", .memory = "pageable");
    assert_bytes(report, 3 * BLOCK, .action = "allocate");
}

CASE(nv_host)
{
    const json_t *report = play("nv-host", NULL);
    assert_bytes(report, BLOCK, .action = "hand_to_device", .memory = "nv_host",
                 .verdict = "shared");
    assert_bytes(report, 1001 + 902, .memory = "pinned");
    assert_totals(report, 1001, 902);
}

CASE(host_pointer)
{
    const json_t *report = play("host-pointer", NULL);
    assert_bytes(report, BLOCK, .action = "import", .memory = "use_host_ptr");
    assert_bytes(report, BLOCK, .action = "hand_to_device", .function = "clEnqueueNDRangeKernel");
    assert_bytes(report, 902, .action = "hand_to_device", .function = "clEnqueueWriteBuffer");
    assert_bytes(report, 1001 + 30, .action = "hand_to_host", .memory = "use_host_ptr");
    assert_bytes(report, 103, .action = "copy_to_host");
    assert_int_equal(SITE_SUM(report, "count", .action = "kernel"), 2);
    assert_int_equal(SITE_SUM(report, "count", .flag = "never_mapped"), 0);
}

CASE(reused_handles)
{
    assert_bytes(play("reused-handles", NULL), FRAMES * 1001, .action = "copy_to_device");
}

CASE(clones_and_migrations)
{
    const json_t *report = play("clones-and-migrations", NULL);
    assert_bytes(report, BLOCK, .action = "hand_to_device", .function = "clEnqueueNDRangeKernel");
    assert_bytes(report, BLOCK + 4096, .action = "hand_to_host", .flag = "estimated");
    assert_bytes(report, 4096, .action = "hand_to_device", .flag = "estimated");
}

static void assert_mostly_waited(const json_t *site)
{
    assert_true(number_at(site, "wait_ms") > number_at(site, "copy_ms"));
    assert_true(number_at(site, "wait_ms") <= number_at(site, "call_ms"));
}

static const json_t *play_behind_a_kernel(void)
{
    const json_t *report = play("behind-a-kernel", NULL);
    assert_mostly_waited(SITE(report, .function = "clEnqueueReadBuffer"));
    assert_mostly_waited(SITE(report, .function = "clEnqueueMapBuffer"));
    return report;
}

CASE(waiting_is_not_copying)
{
    const json_t *report = play_behind_a_kernel();
    const json_t *upload = SITE(report, .function = "clEnqueueWriteBuffer");
    assert_true(number_at(upload, "copy_ms") > 0);
    assert_true(number_at(upload, "wait_ms") == 0);
}

/* On a driver that starts nothing before the flush, the whole copy lies within the wait. */
CASE(a_copy_that_is_waited_for_counts_once)
{
    const json_t *report = play("wait-for-a-copy", NULL);
    const json_t *wait = SITE(report, .function = "clWaitForEvents");
    double copy_ms = number_at(SITE(report, .function = "clEnqueueWriteBuffer"), "copy_ms");
    assert_true(copy_ms > 0);
    assert_true(number_at(wait, "wait_ms") < number_at(wait, "call_ms"));
}

CASE(protected_memory_rules_profiling_out)
{
    assert_true(mentions(play_behind_a_kernel(), "remarks", "CL_QUEUE_PROFILING_ENABLE"));
    play("really-profiled", NULL);
    assert_string_equal(played->out, "plain\n");
}

CASE(nothing_observable_changes)
{
    played = TRACE(0, "--", "env", "-u", "LD_PRELOAD", "-u", "OPENCL_LAYERS",
                   built("traced-opencl"), "observant");
    assert_false(has_attached(played->json, "opencl"));
    char untraced[1024];
    snprintf(untraced, sizeof untraced, "%s", played->out);
    assert_contains(untraced, "profiling -7");
    assert_totals(play("observant", NULL), UINT64_C(8) * 64, 0);
    assert_string_equal(played->out, untraced);
}

CASE(out_of_order)
{
    assert_totals(play("overtake", NULL), UINT64_C(2) * 64, 0);
}

CASE(memory_stays_bounded)
{
    assert_bytes(play("long-run", NULL), UINT64_C(4500) * 64, .action = "copy_to_device");
}

CASE(command_buffers_are_a_gap_when_used)
{
    assert_true(mentions(play("command-buffer", NULL), "gaps", "clEnqueueCommandBufferKHR"));
    assert_clean(play("command-buffer", "mended"));
}

const struct CMUnitTest counting_cases[] = {
    cmocka_unit_test(buffers),
    cmocka_unit_test(layer_alone),
    cmocka_unit_test(preloading_alone),
    cmocka_unit_test(no_loader),
    cmocka_unit_test(images),
    cmocka_unit_test(threads),
    cmocka_unit_test(coarse_svm),
    cmocka_unit_test(usm),
    cmocka_unit_test(nv_host),
    cmocka_unit_test(host_pointer),
    cmocka_unit_test(reused_handles),
    cmocka_unit_test(clones_and_migrations),
    cmocka_unit_test(waiting_is_not_copying),
    cmocka_unit_test(a_copy_that_is_waited_for_counts_once),
    cmocka_unit_test(protected_memory_rules_profiling_out),
    cmocka_unit_test(nothing_observable_changes),
    cmocka_unit_test(out_of_order),
    cmocka_unit_test(memory_stays_bounded),
    cmocka_unit_test(command_buffers_are_a_gap_when_used),
    {0},
};
