/* What the tracer makes of a CUPTI that misbehaves, which takes the stand-in. */
#include "expectations.h"

#define SOURCE "driver_program.c"

static const outcome *trace_with(const char *setting, const char *program)
{
    return TRACE(0, "--", "env", setting, built("trace_cuda_driver"), program);
}

static void another_tool_is_a_gap(void **state)
{
    (void)state;
    const json_t *report = trace_with("STANDIN_CUPTI_FAULT=busy", "copies")->json;
    assert_false(has_attached(report, "cuda"));
    assert_true(mentions(report, "gaps", "Nsight"));
    report = trace_with("STANDIN_CUPTI_FAULT=finalized", "copies")->json;
    assert_true(mentions(report, "gaps", "shut down"));
}

static void lost_records_cost_plain_copies_only_their_time(void **state)
{
    (void)state;
    static const char *const settings[] = {"STANDIN_CUPTI_FAULT=drop", "STANDIN_CUPTI_FAULT=future",
                                           "STANDIN_CUPTI_FAULT=stolen"};
    for (size_t i = 0; i < 3; i++) {
        const outcome *traced = trace_with(settings[i], "copies");
        assert_as_announced(traced, SOURCE);
        assert_no_gap(traced->json);
        assert_true(mentions(traced->json, "remarks", "time is missing"));
    }
}

static void lost_records_that_hold_bytes_are_a_gap(void **state)
{
    (void)state;
    assert_true(mentions(trace_with("STANDIN_CUPTI_FAULT=drop", "graph")->json, "gaps", "dropped"));
    assert_true(mentions(trace_with("STANDIN_CUPTI_FAULT=future", "managed")->json, "gaps",
                         "cannot be read"));
}

static void missing_counters_are_a_gap_only_where_pages_may_move(void **state)
{
    (void)state;
    const char *fault = "STANDIN_CUPTI_FAULT=no-counters";
    assert_true(mentions(trace_with(fault, "managed_at_rest")->json, "gaps", "UM_PROFILING"));
    assert_no_gap(trace_with(fault, "copies")->json);
    assert_clean(TRACE(0, "--", "env", fault, "STANDIN_CUDA_MODEL=orin", built("trace_cuda_driver"),
                       "managed_at_rest")
                     ->json);
}

static void copies_that_raise_no_callback_still_count(void **state)
{
    (void)state;
    const json_t *report = trace_with("STANDIN_CUPTI_FAULT=silent", "copies")->json;
    assert_int_equal(total_of(report, "to_device_bytes"), 3 * (4 << 20) + 1002 + 1005 + 700);
    assert_int_equal(SITE_SUM(report, "bytes", .action = "copy_to_host", .function = "driver copy"),
                     1001 + 1003 + 900);
}

static void records_that_outrun_their_calls_count_once(void **state)
{
    (void)state;
    const outcome *traced = trace_with("STANDIN_CUPTI_FAULT=early", "copies");
    assert_as_announced(traced, SOURCE);
    assert_true(number_at(SITE(traced->json, .function = "cuMemcpyDtoH"), "copy_ms") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_tool_is_a_gap),
        cmocka_unit_test(lost_records_cost_plain_copies_only_their_time),
        cmocka_unit_test(lost_records_that_hold_bytes_are_a_gap),
        cmocka_unit_test(missing_counters_are_a_gap_only_where_pages_may_move),
        cmocka_unit_test(copies_that_raise_no_callback_still_count),
        cmocka_unit_test(records_that_outrun_their_calls_count_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
