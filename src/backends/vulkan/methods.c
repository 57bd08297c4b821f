/* The ways to get memory, by the device's memory types and enabled extensions. */
#include "backends/vulkan/lane.h"
#include "backends/vulkan/memory.h"
#include "os/pages.h"

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    COHERENT = VISIBLE | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
};

static uint32_t find(const zcb_device *device, unsigned with, unsigned without)
{
    const zcb_vulkan *vulkan = zcb_vulkan_of(device);
    return zcb_vulkan_find_type(vulkan, vulkan->usable_types, with, without);
}

static uint32_t first_of(uint32_t type, uint32_t otherwise)
{
    return type != ZCB_VULKAN_NO_TYPE ? type : otherwise;
}

/* On a card, device-local memory is not the host's. */
static uint32_t host_type(const zcb_device *device, unsigned with, unsigned without)
{
    uint32_t apart = find(device, with, without | LOCAL);
    bool card = device->info.kind == ZCB_DEVICE_DISCRETE;
    return card ? apart : first_of(apart, find(device, with, without));
}

static uint32_t cached_type(const zcb_device *device)
{
    return host_type(device, COHERENT | CACHED, 0);
}

static uint32_t non_coherent_type(const zcb_device *device)
{
    return host_type(device, VISIBLE | CACHED, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
}

static uint32_t uncached_type(const zcb_device *device)
{
    return host_type(device, COHERENT, CACHED);
}

/* Where all memory is device-local, that says nothing of a type. */
static uint32_t device_local_type(const zcb_device *device)
{
    bool special = find(device, VISIBLE, LOCAL) != ZCB_VULKAN_NO_TYPE;
    return special ? find(device, COHERENT | LOCAL, CACHED) : ZCB_VULKAN_NO_TYPE;
}

/* Vulkan promises a coherent type, and a device-local one. */
static uint32_t staging_type(const zcb_device *device)
{
    return first_of(cached_type(device),
                    first_of(uncached_type(device), find(device, COHERENT, 0)));
}

static zcb_status cached(zcb_device *device, zcb_memory *memory)
{
    return zcb_vulkan_allocate(device, memory, cached_type(device));
}

/* The caches may hold lines of the slot's last user, which the first hand-over flushes. */
static zcb_status non_coherent(zcb_device *device, zcb_memory *memory)
{
    memory->view = ZCB_VIEW_CPU_WRITE;
    return zcb_vulkan_allocate(device, memory, non_coherent_type(device));
}

static zcb_status uncached(zcb_device *device, zcb_memory *memory)
{
    return zcb_vulkan_allocate(device, memory, uncached_type(device));
}

static zcb_status device_local(zcb_device *device, zcb_memory *memory)
{
    return zcb_vulkan_allocate(device, memory, device_local_type(device));
}

static zcb_status staging(zcb_device *device, zcb_memory *memory)
{
    return zcb_vulkan_allocate(device, memory, staging_type(device));
}

static zcb_status twin(zcb_device *device, zcb_memory *memory)
{
    ZCB_TRY(zcb_vulkan_allocate(device, memory,
                                first_of(find(device, LOCAL, VISIBLE), find(device, LOCAL, 0))));
    memory->cpu = NULL;
    return ZCB_OK;
}

/* Vulkan copies only between buffers, so other memory gets one to pass its bytes through. */
static zcb_status add_shadow(zcb_device *device, zcb_memory *memory)
{
    zcb_memory shadow = {.size = memory->size};
    uint32_t type =
        first_of(cached_type(device), first_of(non_coherent_type(device), staging_type(device)));
    ZCB_TRY(zcb_vulkan_allocate(device, &shadow, type));
    zcb_store *store = memory->state = shadow.state;
    store->origin = memory->cpu;
    store->is_shadow = true;
    return ZCB_OK;
}

static zcb_status flush_caches(zcb_queue *queue, zcb_memory *memory)
{
    if (memory->view == ZCB_VIEW_CPU_READ)
        return ZCB_OK;
    return zcb_vulkan_keep_up(zcb_vulkan_of(queue->device), memory->state, true, 0, memory->size);
}

static zcb_status invalidate_caches(zcb_queue *queue, zcb_memory *memory, bool writable)
{
    (void)writable;
    return zcb_vulkan_keep_up(zcb_vulkan_of(queue->device), memory->state, false, 0, memory->size);
}

static zcb_status acquire(zcb_queue *queue, zcb_memory *memory)
{
    return zcb_vulkan_queue_transfer(queue, ZCB_STEP_ACQUIRE, memory);
}

static zcb_status release(zcb_queue *queue, zcb_memory *memory, bool writable)
{
    (void)writable;
    return zcb_vulkan_queue_transfer(queue, ZCB_STEP_RELEASE, memory);
}

static const zcb_method cached_row = {.name = "vulkan.cached", .allocate = cached};

static const zcb_method host_pointer_row = {
    .name = "vulkan.host_pointer",
    .traits = ZCB_TRAIT_PINS,
    .objection = zcb_vulkan_pointer_objection,
    .import = zcb_vulkan_import_pointer,
};

static const zcb_method non_coherent_row = {
    .name = "vulkan.non_coherent",
    .traits = ZCB_TRAIT_COSTLY_HANDOVER | ZCB_TRAIT_CPU_HANDS_OVER | ZCB_TRAIT_COPIES_BLOCK,
    .allocate = non_coherent,
    .to_cpu = invalidate_caches,
    .to_gpu = flush_caches,
};

static const zcb_method uncached_row = {
    .name = "vulkan.uncached", .traits = ZCB_TRAIT_WRITE_COMBINED, .allocate = uncached};

static const zcb_method device_local_row = {
    .name = "vulkan.device_local", .traits = ZCB_TRAIT_WRITE_COMBINED, .allocate = device_local};

static const zcb_method dma_buf_row = {
    .name = "vulkan.dma_buf",
    .traits = ZCB_TRAIT_DMA_BUF | ZCB_TRAIT_ONE_SIDE,
    .import = zcb_vulkan_import_dma_buf,
    .to_cpu = release,
    .to_gpu = acquire,
};

static const zcb_method mirror_row = {.name = "vulkan.mirror", .traits = ZCB_TRAIT_MIRROR};

static zcb_method *offer(zcb_device *device, const zcb_method *row, const char *missing)
{
    zcb_method *method = zcb_device_offer(device, row);
    method->missing = missing;
    method->destroy = zcb_vulkan_destroy_store;
    return method;
}

static const char *unless_found(uint32_t type, const char *missing)
{
    return type == ZCB_VULKAN_NO_TYPE ? missing : NULL;
}

/* Supported, enabled and working are three facts, and each has its own remedy. */
#define WHY_NOT(vulkan, extension, name, function)                                                 \
    (!zcb_vulkan_has((vulkan)->physical.extensions, extension) ? "the device lacks " name          \
     : !zcb_vulkan_has((vulkan)->enabled, extension)           ? "the device has " name            \
                                                       ", but the VkDevice was made without it"    \
     : !(vulkan)->calls.function ? name " is enabled, but the driver has no " #function            \
                                 : NULL)

void zcb_vulkan_offer_methods(zcb_device *device)
{
    const zcb_vulkan *vulkan = zcb_vulkan_of(device);
    offer(device, &cached_row,
          unless_found(cached_type(device), "no memory type is both cached and coherent"));
    zcb_method *host_pointer =
        offer(device, &host_pointer_row,
              WHY_NOT(vulkan, ZCB_VULKAN_HOST_POINTER, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
                      vkGetMemoryHostPointerPropertiesEXT));
    host_pointer->granule = vulkan->physical.import_alignment;
    /* This driver pins an import once, and huge pages sooner than it allocates its own. Others may
     * look at the pages again in every submission. */
    if (zcb_vulkan_is_nvidias(&vulkan->physical) && device->info.kind == ZCB_DEVICE_DISCRETE)
        host_pointer->quickest_from = zcb_huge_page_size();
    offer(device, &non_coherent_row,
          unless_found(non_coherent_type(device), "no memory type is cached but not coherent"));
    offer(device, &uncached_row,
          unless_found(uncached_type(device), "no type of host memory is uncached"));
    zcb_method *local =
        offer(device, &device_local_row,
              unless_found(device_local_type(device),
                           "the GPU has no memory of its own that the CPU can map"));
    local->traits |= device->info.kind == ZCB_DEVICE_DISCRETE ? ZCB_TRAIT_GPU_LOCAL : 0;
    offer(device, &dma_buf_row,
          WHY_NOT(vulkan, ZCB_VULKAN_DMA_BUF, VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME,
                  vkGetMemoryFdPropertiesKHR));
    zcb_device_offer(device, &mirror_row);

    device->twin = (zcb_method){.name = "device memory",
                                .traits = ZCB_TRAIT_NO_CPU_VIEW,
                                .allocate = twin,
                                .destroy = zcb_vulkan_destroy_store};
    device->staging = (zcb_method){
        .name = "staging memory",
        .traits = cached_type(device) == ZCB_VULKAN_NO_TYPE ? ZCB_TRAIT_CPU_UNCACHED : 0,
        .allocate = staging,
        .import = host_pointer->missing ? NULL : zcb_vulkan_import_for_copies,
        .destroy = zcb_vulkan_destroy_store};
    device->plain.traits |= ZCB_TRAIT_COPIES_BLOCK | ZCB_TRAIT_DETOUR;
    device->plain.import = add_shadow;
    device->plain.destroy = zcb_vulkan_destroy_store;
}
