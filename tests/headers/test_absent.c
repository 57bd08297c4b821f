/* The functions that stand for back ends which were left out, built here as if all were. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>
#include <zcbuf/bulk.h>
#include <zcbuf/level_zero.h>

static void assert_refused(zcb_status status, const char *words)
{
    assert_int_equal(status, ZCB_ERR_NO_DEVICE);
    assert_non_null(strstr(zcb_error(), words));
}

static void calls_say_what_is_missing(void **state)
{
    zcb_device *device = (zcb_device *)state;
    assert_refused(zcb_cuda_adopt(NULL, NULL, &device), "built without CUDA");
    assert_null(device);
    assert_refused(zcb_opencl_adopt(NULL, NULL, NULL, NULL), "built without OpenCL");
    assert_refused(zcb_level_zero_begin(NULL, NULL, 0), "built without Level Zero");
    assert_refused(zcb_cuda_upload(NULL, NULL, 0, NULL, 0), "built without CUDA");
#ifdef ZCBUF_VULKAN_H
    assert_refused(zcb_vulkan_begin(NULL, NULL, 0), "built without Vulkan");
#endif
}

static void getters_answer_as_for_another_api(void **state)
{
    (void)state;
    assert_null(zcb_cuda_context(NULL));
    assert_int_equal(zcb_cuda_address(NULL), 0);
    assert_null(zcb_opencl_mem(NULL));
    assert_int_equal(zcb_level_zero_ordinal(NULL), UINT32_MAX);
#ifdef ZCBUF_VULKAN_H
    assert_null(zcb_vulkan_queue(NULL, 0));
    assert_true(zcb_vulkan_buffer(NULL) == VK_NULL_HANDLE);
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_say_what_is_missing),
        cmocka_unit_test(getters_answer_as_for_another_api),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
