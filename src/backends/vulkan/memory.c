#include "backends/vulkan/memory.h"

#include <stdlib.h>

#include "backends/vulkan/lane.h"
#include "util/numbers.h"

static zcb_status create_buffer(const zcb_vulkan *vulkan, size_t size,
                                VkExternalMemoryHandleTypeFlags external, VkBuffer *buffer,
                                zcb_demands *demands)
{
    VkExternalMemoryBufferCreateInfo imported = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = external};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = external ? &imported : NULL,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | vulkan->context.buffer_usage};
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkCreateBuffer, &info, NULL, buffer));

    VkBufferMemoryRequirementsInfo2 question = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2, .buffer = *buffer};
    VkMemoryDedicatedRequirements dedicated = {.sType =
                                                   VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 answer = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2,
                                    .pNext = &dedicated};
    vulkan->calls.vkGetBufferMemoryRequirements2(vulkan->context.device, &question, &answer);
    *demands = (zcb_demands){answer.memoryRequirements, dedicated.requiresDedicatedAllocation};
    return ZCB_OK;
}

/* Drivers that have no limit of their own say UINT64_MAX, which no VkBuffer may be near. */
static size_t largest_allocation(const zcb_vulkan *vulkan)
{
    size_t heap = 0;
    for (uint32_t i = 0; i < vulkan->memory.memoryHeapCount; i++)
        heap = zcb_max(heap, vulkan->memory.memoryHeaps[i].size);
    return zcb_round_down(zcb_min(heap, vulkan->physical.largest_allocation), 64 * ZCB_KIB);
}

/* Buffers of one usage all have the same types and alignment, so one sample tells. */
zcb_status zcb_vulkan_survey_memory(zcb_device *device)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    vulkan->calls.vkGetPhysicalDeviceMemoryProperties(vulkan->context.physical_device,
                                                      &vulkan->memory);
    VkBuffer sample;
    zcb_demands demands;
    ZCB_TRY(create_buffer(vulkan, ZCB_KIB, 0, &sample, &demands));
    ZCB_VK_DESTROY(vulkan, vkDestroyBuffer, sample);
    vulkan->usable_types = demands.requirements.memoryTypeBits;
    device->info.alignment =
        (uint32_t)zcb_max(device->info.alignment, demands.requirements.alignment);
    device->largest_allocation = largest_allocation(vulkan);
    return ZCB_OK;
}

uint32_t zcb_vulkan_find_type(const zcb_vulkan *vulkan, uint32_t types, VkMemoryPropertyFlags with,
                              VkMemoryPropertyFlags without)
{
    /* Any other property takes a feature, or is for images. */
    without |= ~(VkMemoryPropertyFlags)(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                                        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                        VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    for (uint32_t type = 0; type < vulkan->memory.memoryTypeCount; type++) {
        VkMemoryPropertyFlags has = vulkan->memory.memoryTypes[type].propertyFlags;
        if (types >> type & 1 && (has & with) == with && !(has & without))
            return type;
    }
    return ZCB_VULKAN_NO_TYPE;
}

zcb_status zcb_vulkan_start_store(zcb_vulkan *vulkan, zcb_memory *memory, size_t size,
                                  VkExternalMemoryHandleTypeFlags external, zcb_demands *demands)
{
    zcb_store *store = calloc(1, sizeof *store);
    if (!store)
        return ZCB_OUT_OF_MEMORY();
    store->serial = atomic_fetch_add(&vulkan->last_serial, 1) + 1;
    zcb_status status = create_buffer(vulkan, size, external, &store->buffer, demands);
    if (status == ZCB_OK)
        memory->state = store;
    else
        free(store);
    return status;
}

zcb_status zcb_vulkan_finish_store(zcb_device *device, zcb_memory *memory, size_t offset,
                                   zcb_status backed)
{
    const zcb_vulkan *vulkan = zcb_vulkan_of(device);
    const zcb_store *store = memory->state;
    zcb_status status = backed;
    if (status == ZCB_OK)
        status = ZCB_VK_DEVICE(vulkan, vkBindBufferMemory, store->buffer, store->backing.memory,
                               store->backing.offset + offset);
    if (status != ZCB_OK) {
        zcb_vulkan_destroy_store(device, memory);
        return status;
    }
    memory->handle = store->buffer;
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = store->buffer};
    if (vulkan->context.buffer_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)
        memory->address = vulkan->calls.vkGetBufferDeviceAddress(vulkan->context.device, &info);
    return ZCB_OK;
}

zcb_status zcb_vulkan_allocate(zcb_device *device, zcb_memory *memory, uint32_t type)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    if (type == ZCB_VULKAN_NO_TYPE)
        return ZCB_FAIL(ZCB_ERR_NO_METHOD, "the device has no such memory type for buffers");
    zcb_demands demands;
    ZCB_TRY(zcb_vulkan_start_store(vulkan, memory, memory->size, 0, &demands));
    zcb_store *store = memory->state;
    ZCB_TRY(zcb_vulkan_finish_store(
        device, memory, 0, zcb_vulkan_back(vulkan, type, &demands.requirements, &store->backing)));
    memory->cpu = store->origin = store->backing.mapped;
    store->needs_upkeep =
        !(vulkan->memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    return ZCB_OK;
}

void zcb_vulkan_destroy_store(zcb_device *device, zcb_memory *memory)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    zcb_store *store = memory->state;
    zcb_vulkan_withdraw(vulkan, store->serial);
    ZCB_VK_DESTROY(vulkan, vkDestroyBuffer, store->buffer);
    zcb_vulkan_unback(vulkan, &store->backing);
    free(store);
    memory->state = memory->handle = NULL;
}

zcb_status zcb_vulkan_keep_up(const zcb_vulkan *vulkan, const zcb_store *store, bool to_gpu,
                              size_t begin, size_t end)
{
    if (!store->needs_upkeep)
        return ZCB_OK;
    size_t atom = vulkan->physical.properties.limits.nonCoherentAtomSize;
    begin = zcb_round_down(begin, atom);
    VkMappedMemoryRange range = {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                 .memory = store->backing.memory,
                                 .offset = store->backing.offset + begin,
                                 .size = zcb_round_up(end, atom) - begin};
    return to_gpu ? ZCB_VK_DEVICE(vulkan, vkFlushMappedMemoryRanges, 1, &range)
                  : ZCB_VK_DEVICE(vulkan, vkInvalidateMappedMemoryRanges, 1, &range);
}
