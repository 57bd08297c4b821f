/* The ways to get memory that both sides can reach, and the parts of a mirror. */
#include "backends/level_zero/backend.h"
#include "os/pages.h"

/* The CPU reads results from it, so it asks for the caches. */
static const ze_host_mem_alloc_desc_t host_desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                                   .flags = ZE_HOST_MEM_ALLOC_FLAG_BIAS_CACHED};
static const ze_device_mem_alloc_desc_t device_desc = {.stype =
                                                           ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};

static zcb_status seen_by_both(zcb_memory *memory, void *address)
{
    memory->cpu = address;
    memory->address = (uintptr_t)address;
    return ZCB_OK;
}

static zcb_status allocate_host(zcb_device *device, zcb_memory *memory)
{
    void *address = NULL;
    ZCB_TRY(ZCB_ZE(zeMemAllocHost, zcb_level_zero_of(device)->context, &host_desc, memory->size,
                   zcb_page_size(), &address));
    return seen_by_both(memory, address);
}

static zcb_status allocate_shared(zcb_device *device, zcb_memory *memory)
{
    const zcb_level_zero *ze = zcb_level_zero_of(device);
    void *address = NULL;
    ZCB_TRY(ZCB_ZE(zeMemAllocShared, ze->context, &device_desc, &host_desc, memory->size,
                   zcb_page_size(), ze->id, &address));
    return seen_by_both(memory, address);
}

static zcb_status allocate_device(zcb_device *device, zcb_memory *memory)
{
    const zcb_level_zero *ze = zcb_level_zero_of(device);
    void *address = NULL;
    ZCB_TRY(ZCB_ZE(zeMemAllocDevice, ze->context, &device_desc, memory->size, zcb_page_size(),
                   ze->id, &address));
    memory->address = (uintptr_t)address;
    return ZCB_OK;
}

static void free_usm(zcb_device *device, zcb_memory *memory)
{
    zcb_ze.zeMemFree(zcb_level_zero_of(device)->context, (void *)(uintptr_t)memory->address);
}

static const char *object_to_import(const zcb_device *device, const zcb_memory *memory,
                                    zcb_memory_kind kind)
{
    (void)device;
    (void)memory;
    return kind == ZCB_MEMORY_DEVICE ? "a kernel driver's mapping is not system memory" : NULL;
}

static const zcb_method host_row = {
    .name = "level_zero.usm_host",
    .traits = ZCB_TRAIT_CARVABLE,
    .allocate = allocate_host,
    .destroy = free_usm,
};

static const zcb_method system_row = {
    .name = "level_zero.imported",
    .traits = ZCB_TRAIT_CARVABLE | ZCB_TRAIT_PINS,
    .objection = object_to_import,
    .import = zcb_level_zero_import,
    .destroy = zcb_level_zero_release_import,
};

/* Never carved, since it migrates as a whole. */
static const zcb_method shared_row = {
    .name = "level_zero.usm_shared",
    .allocate = allocate_shared,
    .destroy = free_usm,
};

static const zcb_method dma_buf_row = {
    .name = "level_zero.dma_buf",
    .traits = ZCB_TRAIT_DMA_BUF,
    .import = zcb_level_zero_import_dma_buf,
    .destroy = zcb_level_zero_release_dma_buf,
};

static const zcb_method mirror_row = {.name = "level_zero.mirror", .traits = ZCB_TRAIT_MIRROR};

static const zcb_method twin_row = {
    .name = "device memory",
    .traits = ZCB_TRAIT_CARVABLE | ZCB_TRAIT_NO_CPU_VIEW,
    .allocate = allocate_device,
    .destroy = free_usm,
};

/* Without concurrent access, a whole allocation is one side's at a time. */
static zcb_method *offer(zcb_device *device, const zcb_method *row,
                         ze_memory_access_cap_flags_t access)
{
    zcb_method *method = zcb_device_offer(device, row);
    if (!(access & ZE_MEMORY_ACCESS_CAP_FLAG_RW))
        method->missing = "the device lacks this kind of USM";
    if (!(access & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT))
        method->traits = (method->traits & ~(unsigned)ZCB_TRAIT_CARVABLE) | ZCB_TRAIT_ONE_SIDE;
    return method;
}

static bool imports_dma_bufs(ze_device_handle_t id)
{
    ze_device_external_memory_properties_t external = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES};
    return zcb_ze.zeDeviceGetExternalMemoryProperties(id, &external) == ZE_RESULT_SUCCESS &&
           external.memoryAllocationImportTypes & ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF;
}

zcb_status zcb_level_zero_offer_methods(zcb_device *device)
{
    const zcb_level_zero *ze = zcb_level_zero_of(device);
    ze_device_memory_access_properties_t access = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
    ZCB_TRY(ZCB_ZE(zeDeviceGetMemoryAccessProperties, ze->id, &access));

    const zcb_method *host = offer(device, &host_row, access.hostAllocCapabilities);
    zcb_method *system = offer(device, &system_row, access.hostAllocCapabilities);
    if (!zcb_level_zero_can_import(ze->driver))
        system->missing = "the driver lacks ZE_extension_external_memmap_sysmem, which Intel's has "
                          "from release 25.40";
    zcb_method *shared = offer(device, &shared_row, access.sharedSingleDeviceAllocCapabilities);
    if (device->info.kind == ZCB_DEVICE_DISCRETE)
        shared->traits |= ZCB_TRAIT_MIGRATES;
    zcb_method *dma_buf = zcb_device_offer(device, &dma_buf_row);
    if (!imports_dma_bufs(ze->id))
        dma_buf->missing = "the device does not import dma-bufs";
    zcb_device_offer(device, &mirror_row);

    device->twin = twin_row;
    if (!host->missing)
        device->staging = system->missing ? *host : *system;
    device->plain.traits |= ZCB_TRAIT_COPIES_BLOCK;
    return ZCB_OK;
}
