#include "memory.h"

#include <stdlib.h>

struct buffer {
    struct object object;
    VkExternalMemoryHandleTypeFlags handle_types;
};

VkResult vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                        const VkAllocationCallbacks *allocator, VkBuffer *handle)
{
    FAIL_IF_PLANNED(vkCreateBuffer);
    VkResult result = lavapipe.vkCreateBuffer(device, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    const VkExternalMemoryBufferCreateInfo *external =
        find_in_chain(info, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO);
    struct buffer *buffer = must_allocate(sizeof *buffer);
    buffer->handle_types = external ? external->handleTypes : 0;
    pthread_mutex_lock(&driver_lock);
    object_add(BUFFER, &buffer->object, *handle);
    pthread_mutex_unlock(&driver_lock);
    return VK_SUCCESS;
}

void vkDestroyBuffer(VkDevice device, VkBuffer handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    pthread_mutex_lock(&driver_lock);
    struct buffer *buffer = object_find(BUFFER, handle);
    object_remove(BUFFER, &buffer->object);
    pthread_mutex_unlock(&driver_lock);
    free(buffer);
    lavapipe.vkDestroyBuffer(device, handle, allocator);
}

static void allow_every_type(VkMemoryRequirements *needs)
{
    needs->memoryTypeBits = (1U << model->memory.memoryTypeCount) - 1;
}

void vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs)
{
    lavapipe.vkGetBufferMemoryRequirements(device, buffer, needs);
    allow_every_type(needs);
}

void vkGetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                    VkMemoryRequirements2 *needs)
{
    lavapipe.vkGetBufferMemoryRequirements2(device, info, needs);
    allow_every_type(&needs->memoryRequirements);
}

void vkGetDeviceBufferMemoryRequirements(VkDevice device,
                                         const VkDeviceBufferMemoryRequirements *info,
                                         VkMemoryRequirements2 *needs)
{
    lavapipe.vkGetDeviceBufferMemoryRequirements(device, info, needs);
    allow_every_type(&needs->memoryRequirements);
}

VkResult vkBindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    FAIL_IF_PLANNED(vkBindBufferMemory);
    pthread_mutex_lock(&driver_lock);
    const struct buffer *bound = object_find(BUFFER, buffer);
    const struct memory *backing = object_find(MEMORY, memory);
    pthread_mutex_unlock(&driver_lock);
    if (backing->imported_as & ~bound->handle_types)
        return violation(VK_ERROR_UNKNOWN, "a buffer lacks its import's handle type, 0x%x",
                         backing->imported_as);
    return lavapipe.vkBindBufferMemory(device, buffer, memory, offset);
}

VkResult vkBindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result =
            vkBindBufferMemory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return result;
}
