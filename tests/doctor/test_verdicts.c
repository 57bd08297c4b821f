/* What the doctor says of each runtime, beside what that runtime is known to do. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/common/advice.h"
#include "tests/doctor/report.h"

typedef struct expectation {
    const char *method; /* without the API */
    const char *verdict;
    unsigned min_alignment;
    unsigned size_multiple;
} expectation;

#define SHARED(method, ...)                                                                        \
    {                                                                                              \
        method, "shared", __VA_ARGS__                                                              \
    }
#define IS(verdict, method)                                                                        \
    {                                                                                              \
        method, verdict, 0, 0                                                                      \
    }

#define MALI(import)                                                                               \
    .methods = {IS("copied", "use_host_ptr"), SHARED("alloc_host_ptr", 128, 1), import},           \
    .advice = {"alloc_host_ptr", "alloc_host_ptr", "alloc_host_ptr"}
#define WHOLE_LINES                                                                                \
    .file = "libstandin-opencl.so",                                                                \
    .methods = {SHARED("use_host_ptr", 64, 64), SHARED("alloc_host_ptr", 64, 1),                   \
                IS("unavailable", "arm_import")},                                                  \
    .advice = {"use_host_ptr", "use_host_ptr", "use_host_ptr"}
#define ONLY_COPIES                                                                                \
    .methods = {IS("copied", "use_host_ptr"), IS("copied", "alloc_host_ptr")},                     \
    .advice = {"mirror", "mirror", "mirror"}
#define OPENCL_CARD                                                                                \
    .methods = {SHARED("nv_host", 512, 1), IS("copied", "use_host_ptr"),                           \
                IS("copied", "alloc_host_ptr")},                                                   \
    .advice = {"nv_host", "nv_host", "mirror"}
#define CUDA_CARD                                                                                  \
    .file = "libcuda.so",                                                                          \
    .methods = {SHARED("registered", 16, 1), SHARED("mapped", 16, 1),                              \
                SHARED("write_combined", 16, 1), IS("migrated", "managed")},                       \
    .advice = {"registered", "registered", "mirror"}
/* The Vulkan stand-in answers with the name of the driver inside it. */
#define LAVAPIPE "libvulkan_lvp.so"

static const struct runtime {
    const char *name;
    const char *file;    /* part of the library's name */
    const char *release; /* NULL if it is not pinned here */
    expectation methods[6];
    const char *advice[3];
    const char *import_remedy;
    bool timed; /* only a few, since timing takes most of the time */
} runtimes[] = {
    {"pocl", .file = "libpocl.so",
     .methods = {SHARED("use_host_ptr", 128, 1), SHARED("alloc_host_ptr", 128, 1),
                 IS("unavailable", "arm_import"), IS("unavailable", "nv_host")},
     .advice = {"use_host_ptr", "use_host_ptr", "use_host_ptr"}},
    {"pocl-usm", .file = "libpocl.so",
     .methods = {SHARED("svm_system", 128, 1), SHARED("usm_host", 128, 1),
                 SHARED("svm_fine", 128, 1)},
     .advice = {"use_host_ptr", "use_host_ptr", "use_host_ptr"}},
    {"pocl-remote", .file = "libpocl.so", ONLY_COPIES},
    {"nvidia-cuda", CUDA_CARD, .timed = true},
    {"nvidia-opencl", .file = "libnvidia-opencl.so", OPENCL_CARD, .timed = true},
    {"standin-cuda-discrete", CUDA_CARD},
    {"standin-cuda-tx2", .file = "10.2/libcuda.so.1",
     .methods = {IS("unavailable", "registered"), IS("unavailable", "pageable"),
                 SHARED("mapped", 16, 1), SHARED("managed", 16, 1)},
     .advice = {"managed", "managed", "managed"}},
    {"standin-cuda-orin", .file = "libcuda.so.1",
     .methods = {SHARED("registered", 16, 1), IS("unavailable", "pageable"),
                 SHARED("mapped", 16, 1), SHARED("managed", 16, 1)},
     .advice = {"registered", "registered", "managed"}},
    {"standin-cuda-thor", .file = "libcuda.so.1",
     .methods = {SHARED("pageable", 16, 1), SHARED("registered", 16, 1), SHARED("managed", 16, 1)},
     .advice = {"pageable", "pageable", "pageable"}},
    {"standin-opencl-mali-r14", .file = "libstandin-opencl.so", .release = "r14p0",
     MALI(IS("unavailable", "arm_import")), .import_remedy = "newer libmali"},
    {"standin-opencl-mali-unlisted", .file = "libstandin-opencl.so", .release = "r18p0",
     MALI(SHARED("arm_import", 128, 64))},
    {"standin-opencl-mali-g610", .file = "libstandin-opencl.so", .release = "r32p1",
     MALI(SHARED("arm_import", 128, 64))},
    {"standin-opencl-mali-no-loader", .file = "no-loader/libmali.so", .release = "r32p1",
     MALI(SHARED("arm_import", 128, 64))},
    {"standin-opencl-mali-coherent", .file = "libstandin-opencl.so",
     .methods = {SHARED("svm_fine", 128, 1), SHARED("svm_coarse", 128, 1),
                 IS("copied", "use_host_ptr")},
     .advice = {"svm_fine", "svm_fine", "svm_fine"}},
    {"standin-opencl-intel", WHOLE_LINES, .timed = true},
    {"standin-opencl-vivante", WHOLE_LINES},
    {"standin-opencl-shadow", .file = "libstandin-opencl.so", ONLY_COPIES},
    {"standin-opencl-discrete", .file = "libstandin-opencl.so", OPENCL_CARD},
    {"standin-level-zero-integrated", .file = "libstandin-level-zero.so",
     .methods = {SHARED("usm_host", 16, 1), SHARED("imported", 16, 1), SHARED("usm_shared", 16, 1)},
     .advice = {"usm_host", "usm_host", "usm_host"}},
    {"standin-level-zero-discrete-old", .file = "libstandin-level-zero.so",
     .methods = {SHARED("usm_host", 16, 1), IS("unavailable", "imported"),
                 IS("migrated", "usm_shared")},
     .advice = {"usm_host", "usm_host", "mirror"}},
    {"lavapipe", .file = LAVAPIPE,
     .methods = {SHARED("cached", 64, 1), SHARED("host_pointer", 64, 1),
                 IS("unavailable", "non_coherent"), IS("unavailable", "uncached")},
     .advice = {"cached", "cached", "cached"}},
    /* It claims to be NVIDIA's driver, whose file is not loaded. */
    {"standin-vulkan-discrete", .timed = true,
     .methods = {SHARED("cached", 64, 1), SHARED("host_pointer", 64, 1), SHARED("uncached", 64, 1),
                 SHARED("device_local", 64, 1), IS("unavailable", "non_coherent")},
     .advice = {"cached", "cached", "mirror"}},
    {"standin-vulkan-noncoherent", .file = LAVAPIPE,
     .methods = {SHARED("non_coherent", 64, 1), SHARED("uncached", 64, 1),
                 IS("unavailable", "cached"), IS("unavailable", "host_pointer")},
     .advice = {"non_coherent", "non_coherent", "non_coherent"}},
    {"standin-vulkan-snooping", .file = LAVAPIPE,
     .methods = {SHARED("cached", 64, 1), SHARED("host_pointer", 64, 1)},
     .advice = {"cached", "cached", "cached"}},
    {"standin-vulkan-plain", .file = LAVAPIPE,
     .methods = {SHARED("uncached", 256, 1), IS("unavailable", "cached"),
                 IS("unavailable", "host_pointer"), IS("unavailable", "dma_buf")},
     .advice = {"mirror", "mirror", "mirror"}},
};

static const struct runtime *runtime;
static const json_t *device;

static int examine(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++) {
        if (strcmp(runtimes[i].name, runtime_name()) == 0)
            runtime = &runtimes[i];
    }
    if (!runtime) {
        print_error("nothing is known of the runtime %s\n", runtime_name());
        return -1;
    }
    char id[32];
    snprintf(id, sizeof id, "%s:0", getenv("ZCBUF_DEVICE"));
    device = only_device(ZCBUF(0, "doctor", "--json", "--device", id, "--time-limit", "500",
                               runtime->timed ? NULL : "--untimed"));
    assert_string_equal(text_at(device, "id"), id);
    return 0;
}

static const char *full_name(const char *method)
{
    static char name[64];
    snprintf(name, sizeof name, "%s.%s", text_at(device, "api"), method);
    return name;
}

static void the_vendors_library_is_named(void **state)
{
    (void)state;
    assert_true(json_is_true(json_object_get(device, "complete")));
    if (runtime->file)
        assert_contains(text_at(device, "driver_file"), runtime->file);
    else
        assert_null(json_string_value(json_object_get(device, "driver_file")));
    if (runtime->release)
        assert_string_equal(text_at(device, "driver_release"), runtime->release);
}

static void verdicts_and_alignments_are_right(void **state)
{
    (void)state;
    for (const expectation *each = runtime->methods; each->method; each++) {
        const json_t *method = method_of(device, full_name(each->method));
        print_message("%s: %s\n", each->method, text_at(method, "reason"));
        assert_string_equal(text_at(method, "verdict"), each->verdict);
        assert_int_equal(json_integer_value(json_object_get(method, "min_alignment")),
                         each->min_alignment);
        assert_int_equal(json_integer_value(json_object_get(method, "size_multiple")),
                         each->size_multiple);
        assert_null(json_object_get(method, "trouble"));
    }
    assert_string_equal(text_at(method_of(device, full_name("mirror")), "verdict"), "copied");
    if (!runtime->import_remedy)
        return;
    const json_t *import = method_of(device, "opencl.arm_import");
    assert_int_equal(json_integer_value(json_object_get(import, "driver_code")), -6);
    assert_contains(text_at(import, "remedy"), "-64");
    assert_contains(text_at(import, "remedy"), runtime->import_remedy);
}

static void the_advice_follows_the_verdicts(void **state)
{
    (void)state;
    static const char *const purposes[] = {"input", "output", "reused"};
    for (size_t i = 0; i < 3; i++) {
        const json_t *choice = json_object_get(json_object_get(device, "advice"), purposes[i]);
        assert_string_equal(as_without_huge_pages(runtime->name, text_at(choice, "method")),
                            full_name(runtime->advice[i]));
        assert_true(strlen(text_at(choice, "reason")) > 0);
    }
}

static void only_methods_that_work_have_costs(void **state)
{
    (void)state;
    const json_t *methods = array_at(device, "methods");
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *method = json_array_get(methods, i);
        bool allocates = !strstr(text_at(method, "name"), "dma_buf");
        if (runtime->timed && allocates && strcmp(text_at(method, "verdict"), "unavailable") != 0)
            assert_true(number_at(method, "cold_us") >= number_at(method, "warm_us"));
        else
            assert_null(json_object_get(method, "warm_us"));
    }
    assert_int_equal(json_object_get(device, "plain_memory") != NULL, runtime->timed);
    bool says_where = json_object_get(json_object_get(device, "advice"), "cpu_always_faster");
    assert_int_equal(says_where, runtime->timed || strcmp(text_at(device, "kind"), "cpu") == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vendors_library_is_named),
        cmocka_unit_test(verdicts_and_alignments_are_right),
        cmocka_unit_test(the_advice_follows_the_verdicts),
        cmocka_unit_test(only_methods_that_work_have_costs),
    };
    return cmocka_run_group_tests(tests, examine, NULL);
}
