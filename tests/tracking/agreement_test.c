/* The edges of --check's tolerances. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* the examples have a function of that name */

#include "examples/tracking/agreement.h"

#define LIVE_POINTS 100

/* Whether a frame passes in which the GPU moved `count` points by `shift`, and had this score. */
static bool agrees(size_t count, float shift, float score)
{
    float cpu_scores[] = {-2, 1};
    float gpu_scores[] = {-2, score};
    findings cpu = {.scores = cpu_scores, .windows = 2};
    findings gpu = {.scores = gpu_scores, .windows = 2};
    for (size_t i = 0; i < POINT_SLOTS; i++) {
        cpu.points[i] = i < LIVE_POINTS ? (point){10, 20} : (point){NOWHERE, NOWHERE};
        gpu.points[i] = cpu.points[i];
        if (i < count)
            gpu.points[i].y += shift;
    }
    agreement total = {0};
    failure why = {""};
    bool passed = agreement_add(&total, cpu.points, &gpu, &cpu, &why);
    assert_int_equal(total.points, LIVE_POINTS);
    assert_int_equal(passed, why.text[0] == '\0');
    return passed;
}

static void a_few_points_may_stray(void **state)
{
    (void)state;
    assert_true(agrees(LIVE_POINTS, 0.2F, 1));
    assert_true(agrees(10, NOWHERE, 1));
    assert_false(agrees(11, 0.3F, 1));
    assert_false(agrees(11, NAN, 1));
}

static void no_score_may(void **state)
{
    (void)state;
    assert_true(agrees(0, 0, 1.015F));
    assert_false(agrees(0, 0, 1.025F));
    assert_false(agrees(0, 0, 0.975F));
    assert_false(agrees(0, 0, NAN));
}

static void between_the_gpus_ways_no_point_may(void **state)
{
    (void)state;
    findings before = {0};
    before.points[0] = (point){NOWHERE, NOWHERE};
    findings moved = before;
    failure why = {""};
    moved.points[0].x = 5;
    moved.points[POINT_SLOTS - 1].x = 0.2F;
    assert_true(same_points(before.points, &before, &moved, &why));
    moved.points[POINT_SLOTS - 1].x = 0.3F;
    assert_false(same_points(before.points, &before, &moved, &why));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_points_may_stray),
        cmocka_unit_test(no_score_may),
        cmocka_unit_test(between_the_gpus_ways_no_point_may),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
