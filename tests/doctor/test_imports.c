/* zcb_prove_import, against what each runtime is known to do. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>
#include <zcbuf/diagnose.h>

#define HOST_PTR "opencl.use_host_ptr"
#define WHOLE ((size_t)1 << 20)

static const struct known {
    const char *runtime;
    const char *method;
    size_t address, size;
    zcb_verdict verdict, page_verdict;
    size_t min_alignment, size_multiple;
} facts[] = {
    {"pocl", HOST_PTR, 16, 64, ZCB_SHARED, ZCB_SHARED, 0, 0},
    {"pocl", HOST_PTR, 1, 1, ZCB_SHARED, ZCB_SHARED, 0, 0},
    {"pocl", "opencl.mirror", 16, 1, ZCB_COPIED, ZCB_COPIED, 0, 0},
    {"standin-opencl-intel", HOST_PTR, 16, WHOLE, ZCB_COPIED, ZCB_SHARED, 64, 64},
    {"standin-opencl-intel", HOST_PTR, WHOLE, 32, ZCB_COPIED, ZCB_SHARED, 64, 64},
    {"standin-opencl-intel", HOST_PTR, 64, 64, ZCB_SHARED, ZCB_SHARED, 0, 0},
    {"standin-opencl-shadow", HOST_PTR, WHOLE, WHOLE, ZCB_COPIED, ZCB_COPIED, 0, 0},
    {"standin-opencl-mali-g610", "opencl.arm_import", 16, 64, ZCB_UNAVAILABLE, ZCB_SHARED, 128, 64},
    {"standin-cuda-orin", "cuda.registered", 1, 1, ZCB_SHARED, ZCB_SHARED, 0, 0},
    {"nvidia-cuda", "cuda.registered", 1, 1, ZCB_SHARED, ZCB_SHARED, 0, 0},
    {"nvidia-opencl", HOST_PTR, 16, 64, ZCB_COPIED, ZCB_COPIED, 0, 0},
};

static int open_device(void **state)
{
    return zcb_open(NULL, NULL, (zcb_device **)state) == ZCB_OK ? 0 : -1;
}

static int close_device(void **state)
{
    zcb_close(*state);
    return 0;
}

static void verdicts_follow_the_alignment(void **state)
{
    const char *runtime = getenv("ZCBUF_TEST_RUNTIME");
    size_t checked = 0;
    for (const struct known *fact = facts; fact < facts + sizeof facts / sizeof *facts; fact++) {
        if (!runtime || strcmp(fact->runtime, runtime) != 0)
            continue;
        zcb_import_report report = ZCB_INIT(zcb_import_report);
        assert_int_equal(zcb_prove_import(*state, fact->method, fact->address, fact->size, &report),
                         ZCB_OK);
        assert_int_equal(report.verdict, fact->verdict);
        assert_int_equal(report.page_verdict, fact->page_verdict);
        assert_int_equal(report.min_alignment, fact->min_alignment);
        assert_int_equal(report.size_multiple, fact->size_multiple);
        assert_string_not_equal(report.reason, "");
        checked++;
    }
    assert_int_not_equal(checked, 0);
}

static void bad_arguments_are_refused(void **state)
{
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    assert_int_equal(zcb_device_get_info(*state, &info), ZCB_OK);
    bool is_cuda = strcmp(info.api, "cuda") == 0;
    const char *wraps = is_cuda ? "cuda.registered" : HOST_PTR;
    const char *allocates = is_cuda ? "cuda.managed" : "opencl.alloc_host_ptr";
    zcb_import_report report = ZCB_INIT(zcb_import_report);
    assert_int_equal(zcb_prove_import(NULL, wraps, 64, 64, &report), ZCB_ERR_INVALID);
    assert_int_equal(zcb_prove_import(*state, NULL, 64, 64, &report), ZCB_ERR_INVALID);
    assert_int_equal(zcb_prove_import(*state, "none", 64, 64, &report), ZCB_ERR_INVALID);
    assert_int_equal(zcb_prove_import(*state, wraps, 64, 64, NULL), ZCB_ERR_INVALID);
    assert_int_equal(zcb_prove_import(*state, wraps, 0, 64, &report), ZCB_ERR_INVALID);
    assert_int_equal(zcb_prove_import(*state, wraps, 64, 48, &report), ZCB_ERR_INVALID);
    assert_non_null(strstr(zcb_error(), "size_alignment is 48"));
    assert_int_equal(zcb_prove_import(*state, allocates, 64, 64, &report), ZCB_ERR_INVALID);
    assert_non_null(strstr(zcb_error(), "cannot wrap"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_follow_the_alignment),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
