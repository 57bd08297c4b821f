/* With no timings, each stand-in gets the methods that its vendor's documents recommend. */
#include <stdlib.h>

#include "checks.h"
#include "tests/common/advice.h"

enum {
    INPUT,
    OUTPUT,
    REUSED,
    FIXED, /* as for a container */
    USES
};

static const zcb_desc descs[USES] = {
    {.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE, .cpu_use = ZCB_CPU_FILLS},
    {.flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE},
    {.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_MANY},
    {.gpu_use = ZCB_USE_ONCE, .flags = ZCB_FIXED_ADDRESS},
};

static const struct advice {
    const char *runtime;
    const char *methods[USES];
} all_advice[] = {
    /* Zero-copy pays only for bytes that cross the link once. */
    {"standin-cuda-discrete", {"registered", "registered", "mirror", "registered"}},
    {"standin-opencl-discrete", {"nv_host", "nv_host", "mirror", "mirror"}},
    /* Pinned memory is uncached on both sides, then on the GPU's alone; on Thor malloc is best. */
    {"standin-cuda-tx2", {"mapped", "managed", "managed", "managed"}},
    {"standin-cuda-orin", {"registered", "registered", "managed", "registered"}},
    {"standin-cuda-thor", {"pageable", "pageable", "pageable", "pageable"}},
    /* Let Mali's driver allocate, and import only what must stay put. */
    {"standin-opencl-mali-r14", {"alloc_host_ptr", "alloc_host_ptr", "alloc_host_ptr", "mirror"}},
    {"standin-opencl-mali-unlisted",
     {"alloc_host_ptr", "alloc_host_ptr", "alloc_host_ptr", "arm_import"}},
    {"standin-opencl-mali-g610",
     {"alloc_host_ptr", "alloc_host_ptr", "alloc_host_ptr", "arm_import"}},
    {"standin-opencl-mali-no-loader",
     {"alloc_host_ptr", "alloc_host_ptr", "alloc_host_ptr", "arm_import"}},
    /* Where it is fully coherent, fine-grained SVM needs no maps. */
    {"standin-opencl-mali-coherent", {"svm_fine", "svm_fine", "svm_fine", "svm_fine"}},
    /* Aligned host memory is shared. */
    {"standin-opencl-intel", {"use_host_ptr", "use_host_ptr", "use_host_ptr", "use_host_ptr"}},
    {"standin-opencl-vivante", {"use_host_ptr", "use_host_ptr", "use_host_ptr", "use_host_ptr"}},
    {"standin-opencl-shadow", {"mirror", "mirror", "mirror", "mirror"}},
    /* Host USM is made for sharing, and on a card only pays for one crossing. */
    {"standin-level-zero-integrated", {"usm_host", "usm_host", "usm_host", "usm_host"}},
    {"standin-level-zero-integrated-old", {"usm_host", "usm_host", "usm_host", "usm_host"}},
    {"standin-level-zero-discrete", {"usm_host", "usm_host", "mirror", "usm_host"}},
    {"standin-level-zero-discrete-old", {"usm_host", "usm_host", "mirror", "usm_host"}},
    /* What the CPU reads is cached; what it only fills may go straight to the card. */
    {"standin-vulkan-discrete", {"device_local", "cached", "mirror", "cached"}},
    {"standin-vulkan-noncoherent", {"uncached", "non_coherent", "non_coherent", "non_coherent"}},
    {"standin-vulkan-snooping", {"cached", "cached", "cached", "cached"}},
    {"standin-vulkan-plain", {"uncached", "mirror", "mirror", "mirror"}},
    {0},
};

TEST(the_rules_follow_the_vendor)
{
    const char *runtime = getenv("ZCBUF_TEST_RUNTIME");
    const struct advice *advice = all_advice;
    while (advice->runtime && (!runtime || strcmp(advice->runtime, runtime) != 0))
        advice++;
    assert_non_null(advice->runtime);

    zcb_device *device;
    assert_ok(zcb_open(NULL, NULL, &device));
    for (size_t use = 0; use < USES; use++) {
        zcb_desc desc = descs[use];
        desc.struct_size = sizeof desc;
        desc.size = 2 * MIB;
        zcb_buffer *buffer;
        zcb_buffer_info got = ZCB_INIT(zcb_buffer_info);
        zcb_rank_info first = ZCB_INIT(zcb_rank_info);
        assert_ok(zcb_alloc(device, &desc, &buffer));
        assert_ok(zcb_buffer_get_info(buffer, &got));
        assert_ok(zcb_release(buffer));
        assert_string_equal(strchr(as_without_huge_pages(advice->runtime, got.method), '.') + 1,
                            advice->methods[use]);
        assert_ok(zcb_rank(device, &desc, 0, &first));
        assert_string_equal(first.method, got.method);
        assert_true(first.usable && !first.measured && first.predicted_ns == 0);
        assert_has(got.reason, first.reason);
    }
    zcb_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rules_follow_the_vendor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
