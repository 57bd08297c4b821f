/* The size from which zcbuf is said to win, on made-up medians. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "bench/race/verdict.h"

/* A letter for each size: the winner is zcbuf, the CPU's threads, or even one thread. */
static void expect(const char winners[RACE_SIZES], const char *one_thread, const char *best_of_cpu)
{
    static const char *const names[RACE_SIZES] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    static bench_result results[RACE_SIZES];
    for (size_t i = 0; i < RACE_SIZES; i++)
        results[i] = (bench_result){
            .workload = names[i],
            .row_count = 3,
            .rows = {{"zcbuf", BENCH_ZCBUF, .median_us = 10},
                     {WAY_ONE_THREAD, BENCH_HAND, .median_us = winners[i] == '1' ? 9 : 50},
                     {WAY_AWAKE, BENCH_HAND, .median_us = winners[i] == 't' ? 9 : 20}},
        };
    json_t *expected =
        json_pack("{s:s?, s:s?}", "one_thread", one_thread, "best_of_cpu", best_of_cpu);
    json_t *verdict = verdict_json(results);
    assert_true(json_equal(verdict, expected));
    json_decref(verdict);
    json_decref(expected);
}

static void each_rival_has_its_own_size(void **state)
{
    (void)state;
    expect("11tttzzzzz", "2", "5");
}

static void a_win_below_a_loss_does_not_count(void **state)
{
    (void)state;
    expect("1zzzzztzzz", "1", "7");
}

static void either_side_may_win_at_the_end(void **state)
{
    (void)state;
    expect("zzzzzzzzzz", "0", "0");
    expect("zzzzzzzzz1", NULL, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rival_has_its_own_size),
        cmocka_unit_test(a_win_below_a_loss_does_not_count),
        cmocka_unit_test(either_side_may_win_at_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
