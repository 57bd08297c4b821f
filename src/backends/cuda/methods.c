/* The ways to get memory that both sides can reach, and the parts of a mirror. */
#include "backends/cuda/backend.h"

static zcb_status host_alloc(zcb_memory *memory, unsigned flags)
{
    void *cpu;
    CUdeviceptr address;
    ZCB_TRY(ZCB_CU(cuMemHostAlloc, &cpu, memory->size,
                   flags | CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    zcb_status status = ZCB_CU(cuMemHostGetDevicePointer_v2, &address, cpu, 0);
    if (status != ZCB_OK) {
        zcb_cu.cuMemFreeHost(cpu);
        return status;
    }
    memory->cpu = cpu;
    memory->address = address;
    return ZCB_OK;
}

static zcb_status mapped(zcb_device *device, zcb_memory *memory)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(device, host_alloc(memory, 0));
}

static zcb_status write_combined(zcb_device *device, zcb_memory *memory)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(device, host_alloc(memory, CU_MEMHOSTALLOC_WRITECOMBINED));
}

static void free_host(zcb_device *device, zcb_memory *memory)
{
    ZCB_CUDA_DO_IN_CONTEXT(device, zcb_cu.cuMemFreeHost(memory->cpu));
}

static zcb_status alloc_managed(zcb_memory *memory, unsigned attachment)
{
    /* The driver would promise more than the card has, and can hang on it later. */
    size_t available;
    size_t total;
    ZCB_TRY(ZCB_CU(cuMemGetInfo_v2, &available, &total));
    if (memory->size > available)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "the GPU has only %zu bytes of memory free", available);
    CUdeviceptr address;
    ZCB_TRY(ZCB_CU(cuMemAllocManaged, &address, memory->size, attachment));
    memory->address = address;
    memory->cpu = (unsigned char *)(uintptr_t)address;
    memory->view = ZCB_VIEW_CPU_WRITE;
    return ZCB_OK;
}

static zcb_status managed(zcb_device *device, zcb_memory *memory)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(device, alloc_managed(memory, CU_MEM_ATTACH_GLOBAL));
}

static zcb_status managed_for_host(zcb_device *device, zcb_memory *memory)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(device, alloc_managed(memory, CU_MEM_ATTACH_HOST));
}

static zcb_status attach(zcb_queue *queue, const zcb_memory *memory, unsigned to)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(
        queue->device, ZCB_CU(cuStreamAttachMemAsync, queue->native, memory->address, 0, to));
}

static zcb_status attach_to_host(zcb_queue *queue, zcb_memory *memory, bool writable)
{
    (void)writable;
    return attach(queue, memory, CU_MEM_ATTACH_HOST);
}

/* Not to the one stream, since others may come to read it. */
static zcb_status attach_to_gpu(zcb_queue *queue, zcb_memory *memory)
{
    return attach(queue, memory, CU_MEM_ATTACH_GLOBAL);
}

/* The CPU may touch such memory whenever that stream is idle, whatever else the GPU is doing. */
static zcb_status attach_to_stream(zcb_queue *queue, zcb_memory *memory)
{
    return attach(queue, memory, CU_MEM_ATTACH_SINGLE);
}

static zcb_status alloc_device(zcb_memory *memory)
{
    CUdeviceptr address;
    ZCB_TRY(ZCB_CU(cuMemAlloc_v2, &address, memory->size));
    memory->address = address;
    return ZCB_OK;
}

static zcb_status device_memory(zcb_device *device, zcb_memory *memory)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(device, alloc_device(memory));
}

static void free_device(zcb_device *device, zcb_memory *memory)
{
    ZCB_CUDA_DO_IN_CONTEXT(device, zcb_cu.cuMemFree_v2(memory->address));
}

static zcb_status pageable(zcb_device *device, zcb_memory *memory)
{
    (void)device;
    memory->address = (uintptr_t)memory->cpu;
    return ZCB_OK;
}

static const zcb_method pageable_row = {
    .name = "cuda.pageable",
    .traits = ZCB_TRAIT_CARVABLE,
    .import = pageable,
};

static const zcb_method registered_row = {
    .name = "cuda.registered",
    .traits = ZCB_TRAIT_CARVABLE | ZCB_TRAIT_PINS,
    .import = zcb_cuda_pin,
    .destroy = zcb_cuda_unpin,
};

static const zcb_method mapped_row = {
    .name = "cuda.mapped",
    .traits = ZCB_TRAIT_CARVABLE,
    .allocate = mapped,
    .destroy = free_host,
};

static const zcb_method write_combined_row = {
    .name = "cuda.write_combined",
    .traits = ZCB_TRAIT_CARVABLE | ZCB_TRAIT_WRITE_COMBINED,
    .allocate = write_combined,
    .destroy = free_host,
};

static const zcb_method managed_row = {
    .name = "cuda.managed",
    .allocate = managed,
    .destroy = free_device,
};

/* Without concurrent access, any running kernel takes all managed memory that is not attached. */
static const zcb_method attached_managed_row = {
    .name = "cuda.managed",
    .traits = ZCB_TRAIT_ONE_SIDE | ZCB_TRAIT_COSTLY_HANDOVER,
    .allocate = managed_for_host,
    .destroy = free_device,
    .to_cpu = attach_to_host,
    .to_gpu = attach_to_gpu,
    .expose = attach_to_stream,
};

static const zcb_method mirror_row = {.name = "cuda.mirror", .traits = ZCB_TRAIT_MIRROR};

static const zcb_method twin_row = {
    .name = "device memory",
    .traits = ZCB_TRAIT_CARVABLE | ZCB_TRAIT_NO_CPU_VIEW,
    .allocate = device_memory,
    .destroy = free_device,
};

static bool has(const zcb_device *device, int attribute)
{
    return zcb_cuda_attribute(zcb_cuda_of(device)->id, attribute) != 0;
}

static const zcb_method *offer(zcb_device *device, const zcb_method *row, unsigned traits,
                               bool present, const char *otherwise)
{
    zcb_method *method = zcb_device_offer(device, row);
    method->traits |= traits;
    method->missing = present ? NULL : otherwise;
    return method;
}

/* No attribute tells: those that name dma-buf are about exporting one. */
static bool imports_dma_bufs(bool integrated, int capability)
{
    return integrated && capability >= 110 && zcb_cu.version >= 13000 &&
           zcb_cu.cuImportExternalMemory && zcb_cu.cuExternalMemoryGetMappedBuffer &&
           zcb_cu.cuDestroyExternalMemory;
}

void zcb_cuda_offer_methods(zcb_device *device)
{
    zcb_cuda *cuda = zcb_cuda_of(device);
    cuda->pins_read_only = has(device, ZCB_CUDA_READ_ONLY_HOST_REGISTER_SUPPORTED);
    int capability =
        10 * zcb_cuda_attribute(cuda->id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
        zcb_cuda_attribute(cuda->id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    bool integrated = device->info.kind == ZCB_DEVICE_INTEGRATED;
    bool can_map = has(device, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
    bool concurrent = has(device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
    bool host_page_tables =
        has(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES);

    /* Tegra's caches: the CPU's cover pinned memory from Xavier on, and the GPU's cover ordinary
     * pages, but no longer managed ones, once it walks the host's page tables. */
    unsigned pinned = integrated ? ZCB_TRAIT_GPU_UNCACHED : 0;
    pinned |= integrated && capability < 72 ? ZCB_TRAIT_CPU_UNCACHED : 0;
    unsigned managed_traits = host_page_tables ? ZCB_TRAIT_GPU_UNCACHED : 0;

    offer(device, &pageable_row, host_page_tables ? 0 : ZCB_TRAIT_MIGRATES,
          has(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS),
          "the GPU cannot reach pageable memory");
    const zcb_method *registered =
        offer(device, &registered_row, host_page_tables ? 0 : pinned,
              can_map && has(device, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED),
              "the device cannot register host memory");
    const zcb_method *driver_pinned =
        offer(device, &mapped_row, pinned, can_map, "the device cannot map host memory");
    offer(device, &write_combined_row, pinned, can_map, "the device cannot map host memory");
    offer(device, concurrent ? &managed_row : &attached_managed_row,
          integrated ? managed_traits : ZCB_TRAIT_MIGRATES,
          has(device, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY), "the device has no managed memory");
    offer(device, &zcb_cuda_dma_buf_row, 0, imports_dma_bufs(integrated, capability),
          "CUDA imports dma-bufs only on Jetson Thor and later, from 13.0");
    zcb_device_offer(device, &mirror_row);

    device->twin = twin_row;
    device->staging = registered->missing ? *driver_pinned : *registered;
    device->plain.traits |= ZCB_TRAIT_COPIES_BLOCK;
}
