/* The command on a driver that misbehaves. */
#include <stdlib.h>

#include "tests/cli/invoke.h"

static const outcome *bench_with(const char *fault, int status)
{
    setenv("ZCBUF_TEST_FAULT", fault, 1);
    return ZCBUF(status, "bench", "--quick", "--json", "--workload", "gray-720p");
}

static void stale_input_fails_the_run(void **state)
{
    (void)state;
    const outcome *run = bench_with("lost-writes", 1);
    assert_contains(run->err, "pageable-copies gave a wrong result");
    assert_int_equal(json_array_size(array_at(run->json, "wrong")), 1);
    assert_null(find_item(run->json, "results", "gray-720p", "way", "pageable-copies"));
    assert_non_null(find_item(run->json, "results", "gray-720p", "way", "zcbuf"));
}

static void one_wrong_pixel_fails_every_way(void **state)
{
    (void)state;
    const outcome *run = bench_with("last-pixel", 1);
    assert_non_null(find_item(run->json, "wrong", "gray-720p", "way", "zcbuf"));
    assert_int_equal(json_array_size(array_at(run->json, "results")), 0);
    assert_int_equal(json_array_size(array_at(run->json, "figures")), 0);
}

static void a_failing_way_is_reported_and_the_rest_go_on(void **state)
{
    (void)state;
    const outcome *run = bench_with("refused-writes", 0);
    const json_t *skip = find_item(run->json, "skipped", "gray-720p", "way", "pageable-copies");
    assert_contains(text_at(skip, "reason"), "clEnqueueWriteBuffer failed: CL_OUT_OF_RESOURCES");
    assert_contains(run->err, "pageable-copies was skipped");
    assert_non_null(find_item(run->json, "results", "gray-720p", "way", "pinned-copies"));
}

static void the_run_fails_if_zcbuf_cannot_do_the_work(void **state)
{
    (void)state;
    assert_contains(bench_with("refused-launches", 1)->err, "zcbuf failed: clSetKernelArg");
}

static void a_device_name_stays_text(void **state)
{
    (void)state;
    setenv("ZCBUF_TEST_FAULT", "odd-name", 1);
    assert_contains(ZCBUF(0, "devices")->out, "GPU\\xae\\x1b[2J");
    const json_t *devices = array_at(ZCBUF(0, "devices", "--json")->json, "devices");
    assert_string_equal(text_at(json_array_get(devices, 0), "name"), "GPU\xEF\xBF\xBD\033[2J");
}

int main(void)
{
    setenv("ZCBUF_OPENCL_LIBRARY", FAULTY_OPENCL, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stale_input_fails_the_run),
        cmocka_unit_test(one_wrong_pixel_fails_every_way),
        cmocka_unit_test(a_failing_way_is_reported_and_the_rest_go_on),
        cmocka_unit_test(the_run_fails_if_zcbuf_cannot_do_the_work),
        cmocka_unit_test(a_device_name_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
