/* Costs from made-up samples. */
#include "checks.h"
#include "core/fit.h"

static zcb_samples on_lines(size_t bytes)
{
    static const double per_byte[ZCB_LAPS] = {[ZCB_LAP_CPU_WRITE] = 1,
                                              [ZCB_LAP_CPU_READ] = 2,
                                              [ZCB_LAP_INPUT] = 3,
                                              [ZCB_LAP_REUSE] = 3 + 5 * ZCB_EXTRA_PASSES,
                                              [ZCB_LAP_OUTPUT] = 4};
    zcb_samples samples = {.bytes = bytes, .rounds = 5};
    for (size_t lap = 0; lap < ZCB_LAPS; lap++) {
        for (size_t round = 0; round < samples.rounds; round++)
            samples.ns[lap][round] = 700 + per_byte[lap] * (double)bytes;
    }
    return samples;
}

TEST(outliers_leave_the_costs_alone)
{
    zcb_samples small = on_lines(100);
    zcb_samples large = on_lines(1000);
    for (size_t lap = 0; lap < ZCB_LAPS; lap++)
        small.ns[lap][2] = large.ns[lap][0] = 1e9;
    zcb_costs costs = zcb_fit_costs(&small, &large);
    const zcb_costs expected = {0, 700, 1, 2, 3, 4, 5, 0, 0};
    assert_memory_equal(&costs, &expected, sizeof costs);
}

TEST(unsteady_frames_show_in_the_spread)
{
    zcb_samples small = on_lines(100);
    zcb_samples large = on_lines(1000);
    large.ns[ZCB_LAP_OUTPUT][0] = large.ns[ZCB_LAP_OUTPUT][3] = 3 * large.ns[ZCB_LAP_OUTPUT][1];
    zcb_costs costs = zcb_fit_costs(&small, &large);
    assert_true(costs.gpu_write_ns_per_byte == 4 && costs.spread == .5);
}

TEST(no_cost_is_negative)
{
    zcb_samples small = on_lines(100);
    zcb_samples large = on_lines(1000);
    for (size_t round = 0; round < small.rounds; round++) {
        small.ns[ZCB_LAP_REUSE][round] = small.ns[ZCB_LAP_CPU_READ][round] = 1e6;
        small.ns[ZCB_LAP_INPUT][round] = small.ns[ZCB_LAP_OUTPUT][round] = 1;
    }
    zcb_costs costs = zcb_fit_costs(&small, &large);
    assert_true(costs.fixed_ns == 0 && costs.cpu_read_ns_per_byte == 0 &&
                costs.gpu_pass_ns_per_byte == 0);
    assert_float_equal(costs.gpu_read_ns_per_byte, 3.7F, 1e-4F);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outliers_leave_the_costs_alone),
        cmocka_unit_test(unsteady_frames_show_in_the_spread),
        cmocka_unit_test(no_cost_is_negative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
