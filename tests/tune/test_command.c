/* zcbuf tune, on a driver that can only copy. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checks.h"
#include "tests/cli/invoke.h"

TEST(the_json_has_costs_rankings_and_the_file)
{
    const json_t *document = ZCBUF(0, "tune", "--json")->json;
    assert_int_equal(number_at(document, "schema"), 1);
    const json_t *device = json_array_get(array_at(document, "devices"), 0);
    assert_string_equal(text_at(device, "id"), "opencl:0");
    assert_true(json_is_true(json_object_get(device, "stored")));
    assert_int_equal(access(text_at(device, "profile"), R_OK), 0);
    const json_t *methods = array_at(device, "methods");
    const json_t *mirror = json_array_get(methods, json_array_size(methods) - 1);
    assert_true(number_at(json_object_get(mirror, "costs"), "cold_ns_per_byte") > 0);
    assert_true(json_is_null(json_object_get(json_array_get(methods, 0), "costs")));
    const json_t *input = json_array_get(array_at(device, "rankings"), 0);
    const json_t *best = json_array_get(array_at(input, "methods"), 0);
    assert_string_equal(text_at(best, "name"), "opencl.mirror");
    assert_true(number_at(best, "predicted_us") > 0);
}

TEST(with_nowhere_to_store_it_prints_the_results_and_fails)
{
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    const outcome *result = ZCBUF(1, "tune", "--device", "opencl:0");
    assert_contains(result->err, "XDG_CACHE_HOME");
    assert_contains(result->out, "opencl.mirror");
    assert_contains(result->out, "not timed: copied");
    assert_null(strstr(result->out, "Stored in"));
}

TEST(bad_usage_is_named)
{
    assert_contains(ZCBUF(2, "tune", "--fast")->err, "--fast");
    assert_contains(ZCBUF(2, "tune", "--device")->err, "--device");
    assert_contains(ZCBUF(1, "tune", "--device", "opencl:9")->err, "opencl:9");
    assert_contains(ZCBUF(0, "tune", "--help")->out, "usage: zcbuf tune");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_json_has_costs_rankings_and_the_file),
        cmocka_unit_test(with_nowhere_to_store_it_prints_the_results_and_fails),
        cmocka_unit_test(bad_usage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
