/* What is known of each runtime apart from zcbuf. The other tests go by the proofs, so only these
 * would notice a proof that says too little. */
#include "suite.h"

typedef struct known_runtime {
    const char *name;
    zcb_device_kind kind;
    bool wraps_anywhere; /* shares the caller's memory at any address and size */
    const char *shared;
    const char *migrated;
    const char *copied;
    const char *unavailable;
} known_runtime;

#define HOST_POINTERS "use_host_ptr|alloc_host_ptr"
#define SVM_BUFFERS "svm_coarse|svm_fine"
#define PINNED "mapped|write_combined|registered"

static const known_runtime runtimes[] = {
    {"pocl", ZCB_DEVICE_CPU, true, HOST_POINTERS "|" SVM_BUFFERS, "", "", "nv_host|arm_import"},
    {"pocl-basic", ZCB_DEVICE_CPU, true, HOST_POINTERS "|" SVM_BUFFERS, "", "", "nv_host"},
    {"pocl-usm", ZCB_DEVICE_CPU, true, HOST_POINTERS "|svm|usm", "", "", "nv_host|arm_import"},
    {"pocl-remote", ZCB_DEVICE_CPU, false, "", "", HOST_POINTERS, "nv_host"},
    {"oclgrind", ZCB_DEVICE_CPU, true, HOST_POINTERS, "", "", "nv_host"},
    {"rusticl", ZCB_DEVICE_CPU, false, "", "", "", "nv_host"},
    {"clover", ZCB_DEVICE_CPU, false, "", "", "", "nv_host"},
    {"nvidia-opencl", ZCB_DEVICE_DISCRETE, false, "nv_host", "", HOST_POINTERS, ""},
    {"standin-opencl-discrete", ZCB_DEVICE_DISCRETE, false, "nv_host", "",
     HOST_POINTERS "|svm_coarse", "svm_fine|svm_system|usm"},
    {"standin-opencl-shadow", ZCB_DEVICE_INTEGRATED, false, "", "", HOST_POINTERS, "nv_host"},
    {"standin-opencl-intel", ZCB_DEVICE_INTEGRATED, false, HOST_POINTERS, "", "", "nv_host"},
    {"standin-opencl-vivante", ZCB_DEVICE_INTEGRATED, false, HOST_POINTERS, "", "", "nv_host"},
    {"standin-opencl-mali-r14", ZCB_DEVICE_INTEGRATED, false, "alloc_host_ptr", "", "use_host_ptr",
     "nv_host|arm_import|svm|usm"},
    {"standin-opencl-mali-coherent", ZCB_DEVICE_INTEGRATED, false, SVM_BUFFERS, "", "use_host_ptr",
     "nv_host|usm"},
    {"standin-opencl-mali-", ZCB_DEVICE_INTEGRATED, false, "alloc_host_ptr|arm_import", "",
     "use_host_ptr", "nv_host|usm"},
    {"nvidia-cuda", ZCB_DEVICE_DISCRETE, true, PINNED, "managed", "", ""},
    {"standin-cuda-discrete", ZCB_DEVICE_DISCRETE, true, PINNED, "managed", "", "pageable"},
    {"standin-cuda-tx2", ZCB_DEVICE_INTEGRATED, false, "mapped|managed", "", "",
     "registered|pageable"},
    {"standin-cuda-orin", ZCB_DEVICE_INTEGRATED, true, PINNED "|managed", "", "", "pageable"},
    {"standin-cuda-thor", ZCB_DEVICE_INTEGRATED, true, PINNED "|managed|pageable", "", "", ""},
    {"lavapipe", ZCB_DEVICE_CPU, true, "vulkan.cached|host_pointer", "", "",
     "non_coherent|uncached|device_local"},
    {"nvidia-vulkan", ZCB_DEVICE_DISCRETE, true, "cached|host_pointer", "", "", "non_coherent"},
    {"standin-vulkan-discrete", ZCB_DEVICE_DISCRETE, true,
     "cached|host_pointer|device_local|dma_buf", "", "", "non_coherent"},
    {"standin-vulkan-noncoherent", ZCB_DEVICE_INTEGRATED, false, "non_coherent|uncached|dma_buf",
     "", "", "vulkan.cached|host_pointer|device_local"},
    {"standin-vulkan-snooping", ZCB_DEVICE_INTEGRATED, false, "cached|host_pointer", "", "",
     "non_coherent|device_local|dma_buf"},
    {"standin-vulkan-plain", ZCB_DEVICE_INTEGRATED, false, "uncached", "", "",
     "vulkan.cached|host_pointer|non_coherent|device_local|dma_buf"},
    {"standin-level-zero-integrated", ZCB_DEVICE_INTEGRATED, true, "usm|imported|dma_buf", "", "",
     ""},
    {"standin-level-zero-discrete", ZCB_DEVICE_DISCRETE, true, "usm_host|imported|dma_buf",
     "usm_shared", "", ""},
    {"standin-level-zero-integrated-old", ZCB_DEVICE_INTEGRATED, false, "usm|dma_buf", "", "",
     "imported"},
    {"standin-level-zero-discrete-old", ZCB_DEVICE_DISCRETE, false, "usm_host|dma_buf",
     "usm_shared", "", "imported"},
};

/* A name that ends with a dash stands for all that start so. */
static const known_runtime *this_runtime(void)
{
    const char *name = getenv("ZCBUF_TEST_RUNTIME");
    for (size_t i = 0; name && i < COUNT(runtimes); i++) {
        size_t length = strlen(runtimes[i].name);
        if (strncmp(name, runtimes[i].name, length + (runtimes[i].name[length - 1] != '-')) == 0)
            return &runtimes[i];
    }
    skip_because("ZCBUF_TEST_RUNTIME names no runtime whose behaviour is known");
}

static void check_verdict(const char *method, const char *known_methods, zcb_verdict verdict)
{
    zcb_method_info info = proof_of(method);
    if (mentions(method, known_methods) && info.verdict != verdict)
        FAIL("%s is %s, not %s: %s", method, zcb_verdict_name(info.verdict),
             zcb_verdict_name(verdict), info.reason);
}

TEST_ONCE(the_proofs_agree_with_what_the_runtime_is_known_to_do)
{
    const known_runtime *known = this_runtime();
    CHECK(rig.info.kind == known->kind);
    const char *method = NULL;
    for (size_t i = 0; (method = zcb_method_name(rig.device, i)); i++) {
        check_verdict(method, known->shared, ZCB_SHARED);
        check_verdict(method, known->migrated, ZCB_MIGRATED);
        check_verdict(method, known->copied, ZCB_COPIED);
        check_verdict(method, known->unavailable, ZCB_UNAVAILABLE);
    }
}

TEST_ONCE(odd_memory_is_shared_where_the_runtime_allows)
{
    if (!this_runtime()->wraps_anywhere)
        skip_because("the runtime is not known to share memory at any address");
    const size_t offsets[] = {0, 1, 16, 736};
    for (size_t i = 0; i < COUNT(offsets); i++) {
        note("offset %zu", offsets[i]);
        uint8_t *memory = pages(page_size()) + offsets[i];
        zcb_buffer *buffer = WRAP(memory, .size = 333, .flags = offsets[i] ? ZCB_ACCEPT_OFFSET : 0,
                                  .policy = ZCB_MUST_SHARE);
        ON_GPU(buffer, ZCB_WRITE);
        release_into(buffer, memory);
    }
    note("a region of an image");
    uint8_t *image = pages(page_size());
    zcb_buffer *region = WRAP(image, .planes = {{40, 8, 128, 0}}, .policy = ZCB_MUST_SHARE);
    ON_GPU(region, ZCB_WRITE);
    release_into(region, image);
}

/* The check that the proof stands for, made here with nothing of zcbuf's in between. */
TEST_EACH(a_kernels_result_is_in_shared_memory_without_a_cpu_bracket)
{
    zcb_buffer *buffer = FILLED(.size = SMALL, .flags = ZCB_FIXED_ADDRESS);
    zcb_buffer_info info = info_of(buffer);
    if (info.verdict != ZCB_SHARED || proof_of(info.method).needs_upkeep)
        skip_because("%s does not claim to share without upkeep", info.method);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_GPU(buffer, ZCB_WRITE);
        witness_check();
        check_bytes(zcb_buffer_data(buffer), model_of(buffer), SMALL, "the shared memory", 0);
    }
}
