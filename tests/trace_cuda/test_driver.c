/* `zcbuf trace` on driver API programs, on a discrete GPU or its stand-in. */
#include <signal.h>

#include "expectations.h"

#define SOURCE "driver_program.c"

static const outcome *trace(int status, const char *program)
{
    return TRACE(status, "--", built("trace_cuda_driver"), program);
}

static const json_t *trace_exactly(const char *program)
{
    const outcome *traced = trace(0, program);
    assert_true(has_attached(traced->json, "cuda"));
    assert_as_announced(traced, SOURCE);
    assert_no_gap(traced->json);
    assert_false(mentions(traced->json, "remarks", "time is missing"));
    return traced->json;
}

static bool blocks(const json_t *report, const char *function, const char *memory)
{
    return mentions(SITE(report, .function = function, .memory = memory), "flags", "blocking");
}

static void each_copy_counts_once_at_its_line(void **state)
{
    (void)state;
    const json_t *report = trace_exactly("copies");
    assert_int_equal(total_of(report, "to_device_bytes"), 3 * (4 << 20) + 1002 + 1005 + 700);
    assert_int_equal(total_of(report, "to_host_bytes"), 1001 + 1003 + 900);
    assert_int_equal(total_of(report, "on_device_bytes"), 1004);
    assert_int_equal(SITE_SUM(report, "count", .flag = "failed"), 1);
    assert_int_equal(SITE_SUM(report, "count", .action = "kernel"), 1);
    assert_true(blocks(report, "cuMemcpyDtoH", "pinned"));
    assert_true(blocks(report, "cuMemcpyDtoHAsync", "pageable"));
    assert_false(blocks(report, "cuMemcpyHtoDAsync", "pinned"));
}

static void a_graph_counts_when_it_is_launched(void **state)
{
    (void)state;
    const json_t *report = trace_exactly("graph");
    assert_int_equal(SITE_SUM(report, "count", .action = "kernel"), 5);
}

static void migration_is_laid_at_its_allocation(void **state)
{
    (void)state;
    assert_site_is(assert_finding(trace_exactly("managed"), "managed-migration"), SOURCE, 0);
}

static void registering_fresh_pages_is_found(void **state)
{
    (void)state;
    const json_t *report = trace_exactly("register_untouched");
    assert_string_equal(text_at(assert_finding(report, "untouched-pages"), "site"),
                        text_at(SITE(report, .action = "import"), "site"));
}

static void registering_in_each_frame_is_found(void **state)
{
    (void)state;
    const json_t *report = trace_exactly("register_touched");
    assert_string_equal(text_at(assert_finding(report, "allocation-per-frame"), "site"),
                        text_at(SITE(report, .action = "import"), "site"));
    assert_null(finding_of(report, "untouched-pages"));
}

static void registering_touched_pages_once_is_clean(void **state)
{
    (void)state;
    const outcome *traced =
        TRACE(0, "--fail-on-copy", "--", built("trace_cuda_driver"), "register_once");
    assert_as_announced(traced, SOURCE);
    assert_clean(traced->json);
}

static void pageable_and_blocking_transfers_are_found(void **state)
{
    (void)state;
    const json_t *report = trace_exactly("stream_frames");
    assert_site_is(assert_finding(report, "pageable-transfer"), SOURCE, 0);
    assert_finding(report, "blocking-calls");
}

static void waiting_is_kept_apart_from_copying(void **state)
{
    (void)state;
    const json_t *site = SITE(trace_exactly("copy_behind_work"), .function = "cuMemcpyDtoH");
    assert_true(number_at(site, "copy_ms") > 0);
    assert_true(number_at(site, "wait_ms") > 0);
    assert_true(number_at(site, "wait_ms") < number_at(site, "call_ms"));
}

static void threads_and_a_forked_child_change_no_count(void **state)
{
    (void)state;
    trace_exactly("threads_and_child");
}

static void a_crash_loses_no_bytes(void **state)
{
    (void)state;
    assert_as_announced(trace(128 + SIGKILL, "crash"), SOURCE);
}

static void records_that_were_never_collected_are_a_gap(void **state)
{
    (void)state;
    const json_t *report = trace(0, "leave_at_once")->json;
    assert_true(mentions(report, "gaps", "_exit"));
}

static void a_missing_cupti_is_a_gap(void **state)
{
    (void)state;
    static const char *const settings[] = {"ZCBUF_CUPTI=/nowhere/libcupti.so",
                                           "ZCBUF_CUPTI=libm.so.6"};
    for (size_t i = 0; i < 2; i++) {
        const json_t *report =
            TRACE(0, "--", "env", settings[i], built("trace_cuda_driver"), "copies")->json;
        assert_false(has_attached(report, "cuda"));
        assert_true(mentions(report, "gaps", "ZCBUF_CUPTI"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_copy_counts_once_at_its_line),
        cmocka_unit_test(a_graph_counts_when_it_is_launched),
        cmocka_unit_test(migration_is_laid_at_its_allocation),
        cmocka_unit_test(registering_fresh_pages_is_found),
        cmocka_unit_test(registering_in_each_frame_is_found),
        cmocka_unit_test(registering_touched_pages_once_is_clean),
        cmocka_unit_test(pageable_and_blocking_transfers_are_found),
        cmocka_unit_test(waiting_is_kept_apart_from_copying),
        cmocka_unit_test(threads_and_a_forked_child_change_no_count),
        cmocka_unit_test(a_crash_loses_no_bytes),
        cmocka_unit_test(records_that_were_never_collected_are_a_gap),
        cmocka_unit_test(a_missing_cupti_is_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
