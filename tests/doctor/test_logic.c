/* The doctor's pure parts. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "backends/opencl/specialist.h"
#include "core/crossover.h"
#include "core/specialist.h"
#include "util/numbers.h"

static const zcb_costs plain = {.cpu_write_ns_per_byte = 0.25, .cpu_read_ns_per_byte = 0.25};
static const zcb_costs quick = {.fixed_ns = 10000,
                                .cpu_write_ns_per_byte = 0.25,
                                .cpu_read_ns_per_byte = 0.25,
                                .gpu_read_ns_per_byte = 0.125,
                                .gpu_write_ns_per_byte = 0.125};

static void the_crossover_is_where_the_saving_pays_the_fixed_cost(void **state)
{
    (void)state;
    assert_int_equal(zcb_crossover(&quick, &quick, &plain), 40000);
    zcb_costs late = quick;
    late.fixed_ns = 30000;
    assert_int_equal(zcb_crossover(&late, &quick, &plain), 120000);
}

static void a_slow_link_never_pays(void **state)
{
    (void)state;
    zcb_costs slow = quick;
    slow.gpu_read_ns_per_byte = 0.375;
    assert_int_equal(zcb_crossover(&slow, &quick, &plain), SIZE_MAX);
}

static void slow_reads_count_against_the_output_alone(void **state)
{
    (void)state;
    zcb_costs uncached = quick;
    uncached.cpu_read_ns_per_byte = 30;
    assert_int_equal(zcb_crossover(&uncached, &quick, &plain), 40000);
    assert_int_equal(zcb_crossover(&quick, &uncached, &plain), SIZE_MAX);
}

#ifdef ZCB_HAVE_OPENCL
static void mali_releases_are_decoded(void **state)
{
    (void)state;
    static const char *const samples[][3] = {
        {"OpenCL 2.0 v1.r9p0-01rel0.37c1", "r9p0", "Mali DDK r9p0, build 01rel0 (full release)"},
        {"3.0; OpenCL 3.0 v1.r32p1-01eac0.b89", "r32p1",
         "Mali DDK r32p1, build 01eac0 (early access)"},
        {"OpenCL 2.1 v1.g6p0-01eac0.efb7", "g6p0", "Mali DDK g6p0, build 01eac0 (early access)"},
        {"OpenCL 3.0 r54p1-11eac0.1234.ab", "r54p1", "Mali DDK r54p1, build 11eac0 (early access)"},
        {"OpenCL 1.2 v1.r14p0-01xyz0", "r14p0", "Mali DDK r14p0, build 01xyz0"},
        {"Mali-G610 r0p0", "", ""},
        {"OpenCL 1.2 PoCL HSTR: pthread-x86_64-pc-linux-gnu", "", ""},
        {"OpenCL 3.0 v1.r32p", "", ""},
        {"OpenCL 3.0 server2p1-01", "", ""},
        {"", "", ""},
    };
    for (size_t i = 0; i < ZCB_COUNT(samples); i++) {
        zcb_driver_info driver = {0};
        zcb_decode_mali_release(samples[i][0], &driver);
        assert_string_equal(driver.release, samples[i][1]);
        assert_string_equal(driver.release_text, samples[i][2]);
    }
}

static const char *remedy_for(const char *method, int code)
{
    zcb_method_report report = {.name = method, .driver_code = code};
    return zcb_specialist_for("opencl")->method_remedy(&report);
}

static void import_codes_are_explained_only_for_import(void **state)
{
    (void)state;
    assert_memory_equal(remedy_for("opencl.arm_import", -6), "-6 ", 3);
    assert_memory_equal(remedy_for("opencl.arm_import", -64), "-64 ", 4);
    assert_null(remedy_for("opencl.arm_import", 0));
    assert_null(remedy_for("opencl.use_host_ptr", -6));
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_crossover_is_where_the_saving_pays_the_fixed_cost),
        cmocka_unit_test(a_slow_link_never_pays),
        cmocka_unit_test(slow_reads_count_against_the_output_alone),
#ifdef ZCB_HAVE_OPENCL
        cmocka_unit_test(mali_releases_are_decoded),
        cmocka_unit_test(import_codes_are_explained_only_for_import),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
