/* The doctor's verdicts on the imports of dma-bufs, with the kernel stand-in preloaded into it. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/doctor/report.h"

#define ARM "opencl.arm_dma_buf"
#define EXTERNAL "opencl.external_dma_buf"
#define CUDA "cuda.dma_buf"
#define VULKAN "vulkan.dma_buf"

static const struct expectation {
    const char *runtime;
    const char *method;
    const char *verdict;
    const char *reason;
    const char *remedy;
} expectations[] = {
    {"standin-opencl-mali-r14", ARM, "unavailable", "(-64)", "built without"},
    {"standin-opencl-mali-r14", EXTERNAL, "unavailable", "does not report", NULL},
    {"standin-opencl-mali-unlisted", ARM, "shared", "cache upkeep", NULL},
    {"standin-opencl-mali-g310", ARM, "shared", "cache upkeep", NULL},
    {"standin-opencl-mali-g310", EXTERNAL, "shared", "cache upkeep", NULL},
    {"standin-opencl-intel", ARM, "unavailable", "lacks clImportMemoryARM", NULL},
    {"standin-opencl-intel", EXTERNAL, "shared", "cache upkeep", NULL},
    {"standin-cuda-orin", CUDA, "unavailable", "Thor", NULL},
    {"standin-cuda-discrete", CUDA, "unavailable", "Thor", NULL},
    {"standin-cuda-thor", CUDA, "shared", "cache upkeep", NULL},
    {"standin-vulkan-noncoherent", VULKAN, "shared", "cache upkeep", NULL},
    {"standin-vulkan-plain", VULKAN, "unavailable", "lacks VK_EXT_external_memory_dma_buf", NULL},
};

static const json_t *examine(const char *heaps)
{
    setenv("ZCBUF_STANDIN_HEAPS", heaps, 1);
    char id[32];
    snprintf(id, sizeof id, "%s:0", getenv("ZCBUF_DEVICE"));
    return only_device(
        ZCBUF(0, "doctor", "--json", "--device", id, "--time-limit", "500", "--untimed"));
}

static void each_import_has_its_verdict(void **state)
{
    (void)state;
    const json_t *device = examine("system");
    size_t checked = 0;
    for (size_t i = 0; i < sizeof expectations / sizeof *expectations; i++) {
        const struct expectation *each = &expectations[i];
        if (strcmp(each->runtime, runtime_name()) != 0)
            continue;
        const json_t *method = method_of(device, each->method);
        assert_string_equal(text_at(method, "verdict"), each->verdict);
        assert_contains(text_at(method, "reason"), each->reason);
        if (each->remedy)
            assert_contains(text_at(method, "remedy"), each->remedy);
        checked++;
    }
    assert_true(checked > 0);
}

static void a_refusal_has_a_remedy_and_no_heap_no_verdict(void **state)
{
    (void)state;
    bool is_thor = strcmp(runtime_name(), "standin-cuda-thor") == 0;
    if (!is_thor && strcmp(runtime_name(), "standin-opencl-intel") != 0)
        skip();
    const char *name = is_thor ? CUDA : EXTERNAL;
    assert_string_equal(text_at(method_of(examine("udmabuf:denied"), name), "verdict"), "unknown");

    setenv("STANDIN_CUDA_FAIL", "cuImportExternalMemory:1:999", 1);
    setenv("ZCBUF_STANDIN_OPENCL_FAIL", "clCreateBufferWithProperties:1:-6", 1);
    const json_t *method = method_of(examine("system"), name);
    assert_string_equal(text_at(method, "verdict"), "unavailable");
    assert_contains(text_at(method, "remedy"), "dmesg");
}

int main(void)
{
    setenv("LD_PRELOAD", built("libstandin_kernel.so"), 1);
    /* AddressSanitizer would refuse to come second. */
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_import_has_its_verdict),
        cmocka_unit_test(a_refusal_has_a_remedy_and_no_heap_no_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
