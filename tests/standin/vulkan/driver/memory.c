#include "memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Larger memory is taken to overflow the cache, so each side sees the other's writes. */
#define LARGEST_CACHED (24 * MIB)

enum {
    FRESH_RAM = 0xA5,
    FRESH_CACHE = 0x5A,
};

VkMemoryPropertyFlags memory_flags(const struct memory *memory)
{
    return model->memory.memoryTypes[memory->type].propertyFlags;
}

static unsigned char *new_pages(size_t size, int byte)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        fatal("cannot map %zu bytes", size);
    return memset(pages, byte, size);
}

static bool has_two_sides(const struct memory *memory)
{
    VkMemoryPropertyFlags flags = memory_flags(memory);
    if (!(flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        return memory->imported_as == HOST_POINTER;
    return !(flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) && memory->size <= LARGEST_CACHED;
}

void add_missing_side(struct memory *memory)
{
    bool two_sides = has_two_sides(memory);
    if (!memory->ram)
        memory->ram = memory->cpu && !two_sides ? memory->cpu : new_pages(memory->size, FRESH_RAM);
    if (!memory->cpu)
        memory->cpu = two_sides ? new_pages(memory->size, FRESH_CACHE) : memory->ram;
}

static void drop_pages(const struct memory *memory)
{
    bool borrowed = memory->imported_as == HOST_POINTER;
    if (memory->ram != memory->cpu)
        munmap(memory->ram, memory->size);
    if (!borrowed)
        munmap(memory->cpu, memory->size);
}

static uint32_t heap_of(const struct memory *memory)
{
    return model->memory.memoryTypes[memory->type].heapIndex;
}

static VkResult find_pages(const struct device *device, const VkMemoryAllocateInfo *info,
                           struct memory *memory)
{
    if (!memory->size || memory->type >= model->memory.memoryTypeCount)
        return violation(VK_ERROR_UNKNOWN, "an allocation has no size or an unknown type");
    if (device->allocations == model->most_allocations)
        return violation(VK_ERROR_TOO_MANY_OBJECTS, "more than maxMemoryAllocationCount, %u",
                         model->most_allocations);
    uint32_t heap = heap_of(memory);
    if (memory->size > model->memory.memoryHeaps[heap].size - device->heap_use[heap])
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;

    const void *host = find_in_chain(info, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    const void *descriptor = find_in_chain(info, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    if (host)
        return import_host_pointer(device, info, host, memory);
    if (descriptor)
        return import_dma_buf(device, descriptor, memory);
    add_missing_side(memory);
    return VK_SUCCESS;
}

static VkDeviceMemory show_to_lavapipe(VkDevice device, const struct memory *memory)
{
    VkDeviceSize page = (VkDeviceSize)sysconf(_SC_PAGESIZE);
    VkImportMemoryHostPointerInfoEXT import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
        .handleType = HOST_POINTER,
        .pHostPointer = memory->ram,
    };
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .pNext = &import,
                                 .allocationSize = (memory->size + page - 1) / page * page};
    VkDeviceMemory handle = VK_NULL_HANDLE;
    if (lavapipe.vkAllocateMemory(device, &info, NULL, &handle) != VK_SUCCESS)
        fatal("lavapipe refuses %" PRIu64 " bytes", memory->size);
    return handle;
}

VkResult vkAllocateMemory(VkDevice owner, const VkMemoryAllocateInfo *info,
                          const VkAllocationCallbacks *allocator, VkDeviceMemory *handle)
{
    (void)allocator;
    FAIL_IF_PLANNED(vkAllocateMemory);
    struct memory *memory = must_allocate(sizeof *memory);
    memory->size = info->allocationSize;
    memory->type = info->memoryTypeIndex;
    pthread_mutex_lock(&driver_lock);
    struct device *device = object_find(DEVICE, owner);
    VkResult result = find_pages(device, info, memory);
    if (result == VK_SUCCESS) {
        *handle = show_to_lavapipe(owner, memory);
        object_add(MEMORY, &memory->object, *handle);
        device->allocations++;
        device->heap_use[heap_of(memory)] += memory->size;
    } else {
        free(memory);
    }
    pthread_mutex_unlock(&driver_lock);
    return result;
}

void vkFreeMemory(VkDevice owner, VkDeviceMemory handle, const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    if (!handle)
        return;
    pthread_mutex_lock(&driver_lock);
    struct device *device = object_find(DEVICE, owner);
    struct memory *memory = object_find(MEMORY, handle);
    object_remove(MEMORY, &memory->object);
    device->allocations--;
    device->heap_use[heap_of(memory)] -= memory->size;
    pthread_mutex_unlock(&driver_lock);
    check_import_is_backed(memory);
    lavapipe.vkFreeMemory(owner, handle, NULL);
    drop_pages(memory);
    free(memory);
}

static struct memory *memory_of(VkDeviceMemory handle)
{
    pthread_mutex_lock(&driver_lock);
    struct memory *memory = object_find(MEMORY, handle);
    pthread_mutex_unlock(&driver_lock);
    return memory;
}

VkResult vkMapMemory(VkDevice device, VkDeviceMemory handle, VkDeviceSize offset, VkDeviceSize size,
                     VkMemoryMapFlags flags, void **address)
{
    (void)device;
    (void)flags;
    FAIL_IF_PLANNED(vkMapMemory);
    struct memory *memory = memory_of(handle);
    if (!(memory_flags(memory) & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        return violation(VK_ERROR_MEMORY_MAP_FAILED, "a map of memory that is not host-visible");
    if (memory->mapped_to)
        return violation(VK_ERROR_MEMORY_MAP_FAILED, "a map of memory that is mapped already");
    if (offset >= memory->size || (size != VK_WHOLE_SIZE && size > memory->size - offset))
        return violation(VK_ERROR_MEMORY_MAP_FAILED, "a map beyond the end of the memory");
    memory->mapped_from = offset;
    memory->mapped_to = size == VK_WHOLE_SIZE ? memory->size : offset + size;
    *address = memory->cpu + offset;
    return VK_SUCCESS;
}

void vkUnmapMemory(VkDevice device, VkDeviceMemory handle)
{
    (void)device;
    struct memory *memory = memory_of(handle);
    if (!memory->mapped_to)
        violation(VK_SUCCESS, "an unmap of memory that is not mapped");
    memory->mapped_to = 0;
}

static VkResult keep_up(const VkMappedMemoryRange *range, bool flush)
{
    const char *job = flush ? "a flush" : "an invalidation";
    const struct memory *memory = memory_of(range->memory);
    VkDeviceSize from = range->offset;
    VkDeviceSize to = range->size == VK_WHOLE_SIZE ? memory->mapped_to : from + range->size;
    if (!memory->mapped_to || from < memory->mapped_from || to < from || to > memory->mapped_to)
        return violation(VK_ERROR_UNKNOWN, "%s of bytes that are not mapped", job);
    if (from % model->atom || (to % model->atom && to != memory->size))
        return violation(VK_ERROR_UNKNOWN, "%s of %" PRIu64 " to %" PRIu64 " splits an atom", job,
                         from, to);
    if (memory->cpu != memory->ram)
        memcpy((flush ? memory->ram : memory->cpu) + from,
               (flush ? memory->cpu : memory->ram) + from, to - from);
    return VK_SUCCESS;
}

static VkResult keep_up_all(const VkMappedMemoryRange *ranges, uint32_t count, bool flush)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = keep_up(&ranges[i], flush);
    return result;
}

VkResult vkFlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                   const VkMappedMemoryRange *ranges)
{
    (void)device;
    FAIL_IF_PLANNED(vkFlushMappedMemoryRanges);
    return keep_up_all(ranges, count, true);
}

VkResult vkInvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                        const VkMappedMemoryRange *ranges)
{
    (void)device;
    FAIL_IF_PLANNED(vkInvalidateMappedMemoryRanges);
    return keep_up_all(ranges, count, false);
}
