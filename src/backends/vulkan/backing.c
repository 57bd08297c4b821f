/* Device memory: counted against the driver's limit, and for small buffers divided into slots. */
#include <stdlib.h>

#include "backends/vulkan/memory.h"
#include "os/pages.h"
#include "util/numbers.h"

#define LARGEST_SLOT (256 * ZCB_KIB)
#define LARGEST_SLAB (2 * ZCB_MIB)
enum {
    /* No non-coherent atom or cache line is larger, so slots never share one. */
    SLOT_UNIT = 256,
    MOST_SLOTS = 64
};

struct zcb_slab {
    zcb_link link;
    zcb_backing whole;
    uint32_t type;
    size_t slot_size;
    uint64_t all_slots; /* as bits */
    uint64_t free_slots;
};

zcb_status zcb_vulkan_back_alone(zcb_vulkan *vulkan, uint32_t type, size_t size, const void *chain,
                                 zcb_backing *backing)
{
    VkMemoryAllocateFlagsInfo addressable = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .pNext = chain,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    bool addressed = vulkan->context.buffer_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .pNext = addressed ? &addressable : chain,
                                 .allocationSize = size,
                                 .memoryTypeIndex = type};
    size_t heap = vulkan->memory.memoryHeaps[vulkan->memory.memoryTypes[type].heapIndex].size;
    if (size > heap || size > vulkan->physical.largest_allocation)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "%zu bytes are more than memory type %u has to give",
                        size, type);

    /* Past the limit a driver need not even fail. */
    uint32_t limit = vulkan->physical.properties.limits.maxMemoryAllocationCount;
    if (atomic_fetch_add(&vulkan->allocations, 1) >= limit) {
        atomic_fetch_sub(&vulkan->allocations, 1);
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY,
                        "the device allows %u allocations (maxMemoryAllocationCount), and zcbuf "
                        "holds them all",
                        limit);
    }
    VkDeviceMemory memory;
    zcb_status status = ZCB_VK_DEVICE(vulkan, vkAllocateMemory, &info, NULL, &memory);
    if (status == ZCB_OK)
        *backing = (zcb_backing){.memory = memory, .size = size};
    else
        atomic_fetch_sub(&vulkan->allocations, 1);
    return status;
}

static void free_alone(zcb_vulkan *vulkan, VkDeviceMemory memory)
{
    ZCB_VK_DESTROY(vulkan, vkFreeMemory, memory);
    atomic_fetch_sub(&vulkan->allocations, 1);
}

static zcb_status back_mapped(zcb_vulkan *vulkan, uint32_t type, size_t size, zcb_backing *backing)
{
    zcb_backing made;
    ZCB_TRY(zcb_vulkan_back_alone(vulkan, type, size, NULL, &made));
    void *mapped = NULL;
    zcb_status status = ZCB_OK;
    if (vulkan->memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
        status = ZCB_VK_DEVICE(vulkan, vkMapMemory, made.memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    made.mapped = mapped;
    /* Drivers map on demand, often in ways that the kernel cannot be asked to fault in. */
    for (size_t at = 0; status == ZCB_OK && mapped && at < size; at += zcb_page_size())
        ((volatile unsigned char *)mapped)[at] = 0;
    if (status == ZCB_OK)
        *backing = made;
    else
        free_alone(vulkan, made.memory);
    return status;
}

/* Full slabs are not in the list. */
static zcb_slab *find_slab(zcb_vulkan *vulkan, uint32_t type, size_t slot_size)
{
    for (zcb_link *link = vulkan->slabs.next; link != &vulkan->slabs; link = link->next) {
        zcb_slab *slab = ZCB_OWNER(link, zcb_slab, link);
        if (slab->type == type && slab->slot_size == slot_size)
            return slab;
    }
    return NULL;
}

static zcb_status add_slab(zcb_vulkan *vulkan, uint32_t type, size_t slot_size, zcb_slab **added)
{
    zcb_slab *slab = malloc(sizeof *slab);
    if (!slab)
        return ZCB_OUT_OF_MEMORY();
    size_t count = zcb_min(MOST_SLOTS, LARGEST_SLAB / slot_size);
    uint64_t all = UINT64_MAX >> (MOST_SLOTS - count);
    *slab = (zcb_slab){.type = type, .slot_size = slot_size, .all_slots = all, .free_slots = all};
    zcb_status status = back_mapped(vulkan, type, count * slot_size, &slab->whole);
    if (status != ZCB_OK) {
        free(slab);
        return status;
    }
    zcb_list_append(&vulkan->slabs, &slab->link);
    *added = slab;
    return ZCB_OK;
}

static zcb_status take_slot(zcb_vulkan *vulkan, uint32_t type, size_t size, zcb_backing *backing)
{
    zcb_slab *slab = find_slab(vulkan, type, size);
    if (!slab)
        ZCB_TRY(add_slab(vulkan, type, size, &slab));
    size_t offset = size * (size_t)__builtin_ctzll(slab->free_slots);
    slab->free_slots &= slab->free_slots - 1;
    if (!slab->free_slots)
        zcb_list_remove(&slab->link);
    *backing = (zcb_backing){.memory = slab->whole.memory,
                             .offset = offset,
                             .size = size,
                             .mapped = slab->whole.mapped ? slab->whole.mapped + offset : NULL,
                             .slab = slab};
    return ZCB_OK;
}

zcb_status zcb_vulkan_back(zcb_vulkan *vulkan, uint32_t type, const VkMemoryRequirements *needed,
                           zcb_backing *backing)
{
    size_t size = zcb_round_up(needed->size, zcb_max(needed->alignment, SLOT_UNIT));
    if (size > LARGEST_SLOT)
        return back_mapped(vulkan, type, size, backing);
    pthread_mutex_lock(&vulkan->slab_lock);
    zcb_status status = take_slot(vulkan, type, size, backing);
    pthread_mutex_unlock(&vulkan->slab_lock);
    return status;
}

static void give_slot(zcb_vulkan *vulkan, zcb_slab *slab, size_t offset)
{
    if (!slab->free_slots)
        zcb_list_append(&vulkan->slabs, &slab->link);
    slab->free_slots |= UINT64_C(1) << offset / slab->slot_size;
    if (slab->free_slots != slab->all_slots)
        return;
    zcb_list_remove(&slab->link);
    free_alone(vulkan, slab->whole.memory);
    free(slab);
}

void zcb_vulkan_unback(zcb_vulkan *vulkan, const zcb_backing *backing)
{
    if (backing->slab) {
        pthread_mutex_lock(&vulkan->slab_lock);
        give_slot(vulkan, backing->slab, backing->offset);
        pthread_mutex_unlock(&vulkan->slab_lock);
    } else if (backing->memory) {
        free_alone(vulkan, backing->memory);
    }
}
