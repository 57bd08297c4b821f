/* What is counted, the verdict, and the gate. */
#include "tests/trace_report/scene.h"

static const json_t *totals(void)
{
    return json_object_get(read_json(), "totals");
}

static const char *verdict(void)
{
    return text_at(read_json(), "verdict");
}

static void each_byte_has_one_total(void **state)
{
    (void)state;
    add_once(TRACE_COPY_TO_DEVICE, 1);
    add_once(TRACE_COPY_TO_HOST, 2);
    add_once(TRACE_MIGRATE_TO_DEVICE, 4);
    add_once(TRACE_MIGRATE_TO_HOST, 8);
    proved(add_once(TRACE_HAND_TO_DEVICE, 16), ZCB_COPIED, ZCB_COPIED);
    proved(add_once(TRACE_HAND_TO_HOST, 32), ZCB_COPIED, ZCB_SHARED);
    proved(add_once(TRACE_HAND_TO_HOST, 64), ZCB_SHARED, ZCB_SHARED);
    add_once(TRACE_COPY_ON_DEVICE, 128);
    add_once(TRACE_COPY_ON_HOST, 256);
    flagged(add_once(TRACE_COPY_TO_DEVICE, 512), TRACE_FAILED);
    proved(add_once(TRACE_IMPORT, 1024), ZCB_COPIED, ZCB_COPIED);
    add_once(TRACE_HAND_TO_HOST, 2048);
    for (size_t i = 0; i < scene.site_count; i++) {
        scene.sites[i].tally.copy_ns = scene.sites[i].tally.bytes * US;
        scene.sites[i].tally.wait_ns = scene.sites[i].tally.bytes * US;
    }
    const json_t *sums = totals();
    assert_int_equal(count_at(sums, "to_device_bytes"), 1 + 4 + 16);
    assert_int_equal(count_at(sums, "to_host_bytes"), 2 + 8 + 32);
    assert_int_equal(count_at(sums, "explicit_to_device_bytes"), 1);
    assert_int_equal(count_at(sums, "explicit_to_host_bytes"), 2);
    assert_int_equal(count_at(sums, "hidden_to_device_bytes"), 4 + 16);
    assert_int_equal(count_at(sums, "hidden_to_host_bytes"), 8 + 32);
    assert_int_equal(count_at(sums, "shared_bytes"), 64);
    assert_int_equal(count_at(sums, "on_device_bytes"), 128);
    assert_int_equal(count_at(sums, "on_host_bytes"), 256);
    assert_int_equal(count_at(sums, "unproved_bytes"), 2048);
    assert_int_equal(count_at(sums, "failed_calls"), 1);
    assert_int_equal(us_at(sums, "copy_ms"), 63);
    assert_int_equal(us_at(sums, "wait_ms"), 4095 - 512);
}

static void a_kernel_that_is_noted_again_counts_once(void **state)
{
    (void)state;
    add_once(TRACE_KERNEL, 0);
    flagged(add_once(TRACE_KERNEL, 0), TRACE_NEVER_MAPPED);
    flagged(add_once(TRACE_KERNEL, 0), TRACE_NEVER_MAPPED)->tally.call_ns = 0;
    assert_int_equal(count_at(totals(), "kernels"), 2);
}

static void a_site_is_given_in_full(void **state)
{
    (void)state;
    trace_site *site = proved(add_per_frame(TRACE_HAND_TO_HOST, 1, 7), ZCB_COPIED, ZCB_COPIED);
    flagged(site, TRACE_BLOCKING | TRACE_AT_CREATION)->place.through = "libopencv_core.so.406";
    add_once(TRACE_KERNEL, 0)->place = (trace_place){.module = "/bin/video", .offset = 0x1f};
    add_once(TRACE_MIGRATE_TO_HOST, 1)->place = (trace_place){0};

    const json_t *document = read_json();
    const json_t *sites = json_object_get(document, "sites");
    const json_t *first = json_array_get(sites, 0);
    const json_t *flags = json_object_get(first, "flags");
    assert_int_equal(count_at(document, "schema"), 1);
    assert_string_equal(text_at(first, "site"),
                        "/src/main.c:1 in process, through libopencv_core.so.406");
    assert_string_equal(text_at(first, "api"), "opencl");
    assert_string_equal(text_at(first, "function"), "clEnqueueMapBuffer");
    assert_string_equal(text_at(first, "action"), "hand_to_host");
    assert_string_equal(text_at(first, "memory"), "use_host_ptr");
    assert_string_equal(text_at(first, "verdict"), "copied");
    assert_int_equal(count_at(first, "count"), FRAMES);
    assert_int_equal(count_at(first, "bytes"), 7 * FRAMES);
    assert_int_equal(us_at(first, "call_ms"), 100 * FRAMES);
    assert_int_equal(json_array_size(flags), 2);
    assert_string_equal(json_string_value(json_array_get(flags, 0)), "blocking");
    assert_string_equal(json_string_value(json_array_get(flags, 1)), "at_creation");
    assert_string_equal(text_at(json_array_get(sites, 1), "site"), "/bin/video+0x1f");
    assert_string_equal(text_at(json_array_get(sites, 2), "site"), "(no call site)");
}

static void an_unproved_hand_over_is_a_gap(void **state)
{
    (void)state;
    static const zcb_verdict doubtful[] = {ZCB_UNKNOWN, ZCB_UNAVAILABLE, ZCB_MIGRATED};
    for (size_t i = 0; i < 3; i++) {
        scene.site_count = 0;
        proved(add_once(TRACE_HAND_TO_HOST, MB), doubtful[i], ZCB_SHARED);
        proved(add_once(TRACE_HAND_TO_DEVICE, MB), doubtful[i], ZCB_SHARED);
        assert_string_equal(verdict(), "incomplete");
        assert_string_equal(rules_found(), "");
        assert_int_equal(count_at(totals(), "to_host_bytes"), 0);
        const json_t *gaps = json_object_get(read_json(), "gaps");
        assert_int_equal(json_array_size(gaps), 1);
        assert_holds(json_string_value(json_array_get(gaps, 0)), "2 MB of CL_MEM_USE_HOST_PTR");
        assert_false(set_gate(UINT64_MAX));
    }
}

static void a_hand_over_of_nothing_needs_no_proof(void **state)
{
    (void)state;
    add_once(TRACE_HAND_TO_HOST, 0);
    flagged(add_once(TRACE_HAND_TO_HOST, MB), TRACE_FAILED);
    assert_string_equal(verdict(), "clean");
}

static void the_gate_allows_exactly_its_bytes(void **state)
{
    (void)state;
    add_once(TRACE_COPY_ON_DEVICE, MB);
    assert_true(json_is_null(json_object_get(read_json(), "gate")));
    assert_true(set_gate(0));
    add_once(TRACE_COPY_TO_DEVICE, 60);
    add_once(TRACE_MIGRATE_TO_HOST, 40);
    assert_true(set_gate(100));
    assert_holds(read_screen(), "passed: 100 bytes copied, 100 allowed");
    assert_true(json_is_true(json_object_get(json_object_get(read_json(), "gate"), "passed")));
    assert_false(set_gate(99));
    assert_holds(read_screen(), "failed: 100 bytes copied, 99 allowed");
    assert_true(json_is_false(json_object_get(json_object_get(read_json(), "gate"), "passed")));
}

static void a_gap_fails_the_gate_and_a_remark_does_not(void **state)
{
    (void)state;
    add_note(false, "A time is missing.");
    assert_string_equal(verdict(), "clean");
    assert_true(set_gate(0));
    add_note(true, "A queue is out of sight.");
    assert_string_equal(verdict(), "incomplete");
    assert_false(set_gate(UINT64_MAX));
    const json_t *document = read_json();
    assert_int_equal(json_array_size(json_object_get(document, "gaps")), 1);
    assert_int_equal(json_array_size(json_object_get(document, "remarks")), 1);
    assert_lacks(read_screen(), "clean");
}

static void nothing_attached_is_never_clean(void **state)
{
    (void)state;
    scene.processes[0].attached[TRACE_OPENCL] = false;
    for (int round = 0; round < 2; round++) {
        assert_string_equal(verdict(), "not_attached");
        assert_int_equal(json_array_size(json_object_get(read_json(), "attached")), 0);
        assert_false(set_gate(UINT64_MAX));
        assert_holds(read_screen(), "did not attach");
        assert_lacks(read_screen(), "clean");
        assert_int_equal(json_array_size(json_object_get(read_timeline(), "traceEvents")),
                         scene.process_count);
        scene = (trace_run){0};
    }
}

static void huge_counts_are_exact_and_never_wrap(void **state)
{
    (void)state;
    const uint64_t beyond_doubles = (UINT64_C(1) << 62) + 1;
    add_once(TRACE_COPY_TO_DEVICE, beyond_doubles);
    assert_int_equal(count_at(totals(), "to_device_bytes"), beyond_doubles);
    assert_int_equal(count_at(finding_at(0), "bytes"), beyond_doubles);
    assert_false(set_gate(beyond_doubles - 1));

    for (trace_action action = 0; action < TRACE_ACTIONS; action++) {
        for (int i = 0; i < 2; i++) {
            trace_site *site = proved(add_once(action, 0), ZCB_COPIED, ZCB_COPIED);
            flagged(site, i ? TRACE_BLOCKING : TRACE_SUBMITS_ONE_KERNEL)->tally = (trace_tally){
                UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, 0, UINT64_MAX};
        }
    }
    assert_int_equal(count_at(totals(), "to_device_bytes"), INT64_MAX);
    assert_false(set_gate(INT64_MAX));
    assert_holds(read_screen(), "9.22 EB");
}

static void a_failed_write_is_reported(void **state)
{
    (void)state;
    trace_report *report = trace_report_create(&scene);
    FILE *full = fopen("/dev/full", "w");
    assert_non_null(full);
    assert_false(trace_report_write_json(report, full));
    clearerr(full);
    assert_false(trace_report_write_timeline(report, full));
    (void)fclose(full);
    trace_report_destroy(report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_byte_has_one_total),
        SCENE_TEST(a_kernel_that_is_noted_again_counts_once),
        SCENE_TEST(a_site_is_given_in_full),
        SCENE_TEST(an_unproved_hand_over_is_a_gap),
        SCENE_TEST(a_hand_over_of_nothing_needs_no_proof),
        SCENE_TEST(the_gate_allows_exactly_its_bytes),
        SCENE_TEST(a_gap_fails_the_gate_and_a_remark_does_not),
        SCENE_TEST(nothing_attached_is_never_clean),
        SCENE_TEST(huge_counts_are_exact_and_never_wrap),
        SCENE_TEST(a_failed_write_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
