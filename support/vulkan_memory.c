#include "support/vulkan_memory.h"

#include <limits.h>

#include "support/runner_api.h"

#define HOST_ALLOCATION VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT

/* Types with any other property take a feature, or are not for buffers. */
#define PLAIN_PROPERTIES                                                                           \
    (VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |                   \
     VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT)

const memory_kind vulkan_device_memory = {.needed = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
const memory_kind vulkan_host_memory = {.needed = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
                                        .liked = VK_MEMORY_PROPERTY_HOST_CACHED_BIT};

int vulkan_memory_type(const vulkan_gpu *gpu, memory_kind kind, uint32_t allowed)
{
    int best = -1;
    int best_score = INT_MIN;
    for (uint32_t type = 0; type < gpu->memory.memoryTypeCount; type++) {
        VkMemoryPropertyFlags has = gpu->memory.memoryTypes[type].propertyFlags;
        if (!(allowed >> type & 1) || (kind.needed & ~has) || (has & kind.barred) ||
            (has & ~(VkMemoryPropertyFlags)PLAIN_PROPERTIES))
            continue;
        /* Coherence spares the CPU its upkeep, so it only ever breaks a tie. */
        VkMemoryPropertyFlags coherent = has & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        int score = 8 * __builtin_popcount(has & kind.liked) -
                    2 * __builtin_popcount(has & ~kind.liked & ~coherent) + (coherent != 0);
        if (score > best_score) {
            best = (int)type;
            best_score = score;
        }
    }
    return best;
}

static bool create_buffer(const vulkan_gpu *gpu, size_t size, bool imports, VkBuffer *buffer)
{
    VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
        .handleTypes = HOST_ALLOCATION};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .pNext = imports ? &external : NULL,
                               .size = size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    return VULKAN_OK(gpu, CreateBuffer, &info, NULL, buffer);
}

bool vulkan_memory_create(const vulkan_gpu *gpu, memory_kind kind, size_t size, void *imported,
                          vulkan_memory *memory)
{
    *memory = (vulkan_memory){0};
    VkMemoryHostPointerPropertiesEXT pointer = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT, .memoryTypeBits = ~0U};
    if (imported &&
        !VULKAN_OK(gpu, GetMemoryHostPointerPropertiesEXT, HOST_ALLOCATION, imported, &pointer))
        return false;
    if (!create_buffer(gpu, size, imported != NULL, &memory->buffer))
        return false;
    VkMemoryRequirements needs;
    VULKAN_DO(gpu, GetBufferMemoryRequirements, memory->buffer, &needs);
    int type = vulkan_memory_type(gpu, kind, needs.memoryTypeBits & pointer.memoryTypeBits);
    if (type < 0)
        return runner_fail("no such type of memory can hold a buffer");
    memory->coherent =
        gpu->memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

    VkImportMemoryHostPointerInfoEXT import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
        .handleType = HOST_ALLOCATION,
        .pHostPointer = imported};
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .pNext = imported ? &import : NULL,
                                 .allocationSize = imported ? size : needs.size,
                                 .memoryTypeIndex = (uint32_t)type};
    if (!VULKAN_OK(gpu, AllocateMemory, &info, NULL, &memory->allocation) ||
        !VULKAN_OK(gpu, BindBufferMemory, memory->buffer, memory->allocation, 0))
        return false;
    memory->data = imported;
    if (!(kind.needed & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) || (imported && memory->coherent))
        return true;
    return VULKAN_OK(gpu, MapMemory, memory->allocation, 0, VK_WHOLE_SIZE, 0, &memory->data);
}

void vulkan_memory_destroy(const vulkan_gpu *gpu, vulkan_memory *memory)
{
    VULKAN_DO(gpu, DestroyBuffer, memory->buffer, NULL);
    VULKAN_DO(gpu, FreeMemory, memory->allocation, NULL);
    *memory = (vulkan_memory){0};
}

static VkMappedMemoryRange all_of(const vulkan_memory *memory)
{
    return (VkMappedMemoryRange){.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                 .memory = memory->allocation,
                                 .size = VK_WHOLE_SIZE};
}

bool vulkan_memory_flush(const vulkan_gpu *gpu, const vulkan_memory *memory)
{
    VkMappedMemoryRange range = all_of(memory);
    return memory->coherent || VULKAN_OK(gpu, FlushMappedMemoryRanges, 1, &range);
}

bool vulkan_memory_invalidate(const vulkan_gpu *gpu, const vulkan_memory *memory)
{
    VkMappedMemoryRange range = all_of(memory);
    return memory->coherent || VULKAN_OK(gpu, InvalidateMappedMemoryRanges, 1, &range);
}
