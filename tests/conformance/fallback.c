/* A method that the driver refuses gives way to the next. Only stand-in drivers fail on request. */
#include "suite.h"

/* The first driver call of a method that wraps, and the error that it is made to give. */
typedef struct refusal {
    const char *method;
    const char *call;
    int code;
    const char *code_name;
} refusal;

static const refusal refusals[] = {
    {"cuda.registered", "cuMemHostRegister", 800, "CUDA_ERROR_NOT_PERMITTED"},
    {"level_zero.imported", "zeMemAllocHost", 0x70000002, "ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY"},
    {"opencl.use_host_ptr", "clCreateBuffer", -6, "CL_OUT_OF_HOST_MEMORY"},
    {"opencl.use_host_ptr", "clCreateBuffer", -64, "CL_INVALID_PROPERTY"},
    {"vulkan.host_pointer", "vkGetMemoryHostPointerPropertiesEXT", -1000072003,
     "VK_ERROR_INVALID_EXTERNAL_HANDLE"},
    {"vulkan.host_pointer", "vkAllocateMemory", -1000072003, "VK_ERROR_INVALID_EXTERNAL_HANDLE"},
    {"vulkan.host_pointer", "vkBindBufferMemory", -2, "VK_ERROR_OUT_OF_DEVICE_MEMORY"},
};

static void arm(const refusal *planned)
{
    if (!rig.native->fail_next(planned->call, planned->code))
        skip_because("only a stand-in driver fails on request");
}

static void check_fallback(const refusal *planned)
{
    uint8_t *memory = pages(page_size());
    arm(planned);
    zcb_buffer *buffer = WRAP(memory, .size = page_size(), .gpu_use = ZCB_USE_SPARSE);
    zcb_buffer_info info = info_of(buffer);
    CHECK(strcmp(info.method, planned->method) != 0);
    if (!mentions(info.reason, planned->call) || !mentions(info.reason, planned->code_name))
        FAIL("the reason lacks the driver's call or code: %s", info.reason);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, memory);

    arm(planned);
    zcb_desc *named = ZCB_DESC(.size = page_size(), .method = planned->method);
    CHECK(zcb_wrap(rig.device, memory, named, &buffer) != ZCB_OK && !buffer);
    CHECK(mentions(zcb_error(), planned->code_name) && zcb_driver_error() == planned->code);

    /* One refusal says nothing of the next range. */
    ON_GPU(wrap_on(rig.device, memory, named), ZCB_READ, .size = SMALL);
}

TEST_ONCE(a_refused_wrap_falls_back_and_keeps_the_drivers_code)
{
    zcb_buffer *sample = WRAP(pages(page_size()), .size = page_size(), .gpu_use = ZCB_USE_SPARSE);
    const char *first_choice = info_of(sample).method;
    size_t tried = 0;
    for (size_t i = 0; i < COUNT(refusals); i++) {
        if (strcmp(refusals[i].method, first_choice) == 0) {
            note("%s from %s", refusals[i].code_name, refusals[i].call);
            check_fallback(&refusals[i]);
            tried++;
        }
    }
    if (!tried)
        skip_because("wrapping starts with %s, which imports nothing", first_choice);
}

/* Calls that any method of an API may make when it allocates. */
static const refusal allocation_refusals[] = {
    {"cuda", "cuMemHostAlloc", 2, "CUDA_ERROR_OUT_OF_MEMORY"},
    {"cuda", "cuMemHostRegister", 2, "CUDA_ERROR_OUT_OF_MEMORY"},
    {"cuda", "cuMemAllocManaged", 2, "CUDA_ERROR_OUT_OF_MEMORY"},
    {"cuda", "cuMemAlloc", 2, "CUDA_ERROR_OUT_OF_MEMORY"},
    {"level_zero", "zeMemAllocHost", 0x70000002, "ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY"},
    {"level_zero", "zeMemAllocShared", 0x70000003, "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"},
    {"level_zero", "zeMemAllocDevice", 0x70000003, "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"},
    {"opencl", "clCreateBuffer", -4, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
    {"opencl", "clEnqueueMapBuffer", -12, "CL_MAP_FAILURE"},
    {"vulkan", "vkCreateBuffer", -1, "VK_ERROR_OUT_OF_HOST_MEMORY"},
    {"vulkan", "vkAllocateMemory", -2, "VK_ERROR_OUT_OF_DEVICE_MEMORY"},
    {"vulkan", "vkMapMemory", -5, "VK_ERROR_MEMORY_MAP_FAILED"},
};

TEST_EACH(a_refused_allocation_falls_back_or_names_the_drivers_code)
{
    for (size_t i = 0; i < COUNT(allocation_refusals); i++) {
        const refusal *planned = &allocation_refusals[i];
        if (strcmp(planned->method, rig.info.api) != 0)
            continue;
        note("%s from %s", planned->code_name, planned->call);
        zcb_buffer *buffer = NULL;
        arm(planned);
        zcb_status status = zcb_alloc(rig.device, CONFIGURED(.size = MIB), &buffer);
        bool named =
            mentions(zcb_error(), planned->code_name) && zcb_driver_error() == planned->code;
        rig.native->fail_next(planned->call, 0);
        if (status != ZCB_OK) {
            CHECK(!buffer && named);
            OK(zcb_alloc(rig.device, CONFIGURED(.size = MIB), &buffer));
        }
        model_add(buffer, NULL);
        ON_CPU(buffer, ZCB_OVERWRITE, .size = SMALL);
        ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
        ON_CPU(buffer, ZCB_READ, .size = SMALL);
        release(buffer);
        OK(zcb_trim(rig.device, 0));
    }
}
