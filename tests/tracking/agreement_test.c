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
    assert_true(agrees(5, NOWHERE, 1));
    assert_false(agrees(6, 0.3F, 1));
    assert_false(agrees(6, NAN, 1));
}

static void no_score_may(void **state)
{
    (void)state;
    assert_true(agrees(0, 0, 1.015F));
    assert_false(agrees(0, 0, 1.025F));
    assert_false(agrees(0, 0, 0.975F));
    assert_false(agrees(0, 0, NAN));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_points_may_stray),
        cmocka_unit_test(no_score_may),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
