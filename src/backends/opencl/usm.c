/* cl_intel_unified_shared_memory. A cl_mem over it may be a copy, so kernels get the pointer. */
#include "backends/opencl/backend.h"
#include "core/error.h"

enum {
    DEVICE_HOST_MEM_CAPABILITIES = 0x4190,
    DEVICE_DEVICE_MEM_CAPABILITIES = 0x4191,
    DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES = 0x4192,
    USM_ACCESS = 1 << 0,
    USM_CONCURRENT_ACCESS = 1 << 2,
    /* That of the largest type. To ask for more is an error. */
    DEFAULT_ALIGNMENT = 0
};

static void destroy(zcb_device *device, zcb_memory *memory)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    /* The call that may not wait, since the core has waited for this block's own work. */
    opencl->usm.free(opencl->context, (void *)(uintptr_t)memory->address);
}

static zcb_status take(zcb_device *device, zcb_memory *memory, const char *call, cl_int code)
{
    ZCB_TRY(zcb_opencl_check(call, code));
    memory->state = &zcb_opencl_of(device)->usm;
    zcb_status status = zcb_opencl_take_address(device, memory, call);
    if (status == ZCB_OK)
        zcb_prefault(memory->cpu, memory->size, true);
    else
        destroy(device, memory);
    return status;
}

static zcb_status allocate_host(zcb_device *device, zcb_memory *memory)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    cl_int code;
    memory->cpu =
        opencl->usm.host_alloc(opencl->context, NULL, memory->size, DEFAULT_ALIGNMENT, &code);
    return take(device, memory, "clHostMemAllocINTEL", code);
}

static zcb_status allocate_shared(zcb_device *device, zcb_memory *memory)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    cl_int code;
    memory->cpu = opencl->usm.shared_alloc(opencl->context, opencl->id, NULL, memory->size,
                                           DEFAULT_ALIGNMENT, &code);
    return take(device, memory, "clSharedMemAllocINTEL", code);
}

static zcb_status allocate_twin(zcb_device *device, zcb_memory *memory)
{
    zcb_opencl *opencl = zcb_opencl_of(device);
    cl_int code;
    memory->address = (uintptr_t)opencl->usm.device_alloc(opencl->context, opencl->id, NULL,
                                                          memory->size, DEFAULT_ALIGNMENT, &code);
    memory->state = &opencl->usm;
    return zcb_opencl_check("clDeviceMemAllocINTEL", code);
}

static const zcb_method twin_row = {
    .name = "device USM",
    .traits = ZCB_TRAIT_NO_CPU_VIEW | ZCB_TRAIT_POINTER_ONLY,
    .allocate = allocate_twin,
    .destroy = destroy,
};

static const zcb_method host_row = {
    .name = "opencl.usm_host",
    .traits = ZCB_TRAIT_POINTER_ONLY,
    .allocate = allocate_host,
    .destroy = destroy,
};

static const zcb_method shared_row = {
    .name = "opencl.usm_shared",
    .traits = ZCB_TRAIT_POINTER_ONLY,
    .allocate = allocate_shared,
    .destroy = destroy,
};

static bool find_calls(zcb_opencl *opencl)
{
    if (!zcb_opencl_lists(opencl, "cl_intel_unified_shared_memory"))
        return false;
    zcb_opencl_usm *usm = &opencl->usm;
#define FIND(member, name)                                                                         \
    (usm->member = (__typeof__(usm->member))zcb_opencl_extension_function(opencl, name))
    FIND(host_alloc, "clHostMemAllocINTEL");
    FIND(shared_alloc, "clSharedMemAllocINTEL");
    FIND(device_alloc, "clDeviceMemAllocINTEL");
    FIND(copy, "clEnqueueMemcpyINTEL");
    FIND(free, "clMemFreeINTEL");
    FIND(set_arg, "clSetKernelArgMemPointerINTEL");
#undef FIND
    return usm->host_alloc && usm->shared_alloc && usm->free && usm->set_arg;
}

static zcb_method *offer(zcb_device *device, const zcb_method *row, bool has_calls,
                         cl_device_info query)
{
    cl_bitfield capabilities =
        has_calls ? zcb_opencl_capabilities(zcb_opencl_of(device), query) : 0;
    zcb_method *method = zcb_device_offer(device, row);
    if (!(capabilities & USM_ACCESS))
        method->missing = has_calls ? "the device lacks this kind of USM" : "the driver lacks USM";
    else if (!(capabilities & USM_CONCURRENT_ACCESS))
        method->traits |= ZCB_TRAIT_ONE_SIDE;
    return method;
}

void zcb_opencl_offer_usm(zcb_device *device)
{
    bool has_calls = find_calls(zcb_opencl_of(device));
    offer(device, &host_row, has_calls, DEVICE_HOST_MEM_CAPABILITIES);
    zcb_method *shared =
        offer(device, &shared_row, has_calls, DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES);
    if (device->info.kind == ZCB_DEVICE_DISCRETE)
        shared->traits |= ZCB_TRAIT_MIGRATES;

    const zcb_opencl *opencl = zcb_opencl_of(device);
    device->pointer_twin = twin_row;
    if (!has_calls || !opencl->usm.device_alloc || !opencl->usm.copy ||
        !(zcb_opencl_capabilities(opencl, DEVICE_DEVICE_MEM_CAPABILITIES) & USM_ACCESS))
        device->pointer_twin.missing =
            "a pointer is required, and the device has no USM for a twin";
}
