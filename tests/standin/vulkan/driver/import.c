/* Memory that the program brings: a host pointer or a dma-buf. */
#include "memory.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../dma_buf_pages.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define REFUSED VK_ERROR_INVALID_EXTERNAL_HANDLE

static VkResult check_enabled(const struct device *device, VkExternalMemoryHandleTypeFlags asked,
                              VkExternalMemoryHandleTypeFlags expected)
{
    if (asked != expected || !(device->enabled_imports & asked))
        return violation(REFUSED, "imports of handle type 0x%x were not enabled", asked);
    return VK_SUCCESS;
}

static VkResult check_type(const struct memory *memory, uint32_t allowed)
{
    if (!(allowed >> memory->type & 1))
        return violation(REFUSED, "memory type %u was not offered for this import", memory->type);
    return VK_SUCCESS;
}

static VkResult check_alignment(const char *what, uint64_t value)
{
    if (value % model->import_alignment)
        return violation(REFUSED, "an import's %s, 0x%" PRIx64 ", is no multiple of %" PRIu64, what,
                         value, model->import_alignment);
    return VK_SUCCESS;
}

static bool is_mapped(void *start, size_t size)
{
    return msync(start, size, MS_ASYNC) == 0 || errno != ENOMEM;
}

/* A driver pins the pages for writing. Before Linux 5.14, only their presence can be checked. */
static bool can_pin(void *start, size_t size)
{
    if (madvise(NULL, 0, MADV_POPULATE_WRITE) != 0)
        return is_mapped(start, size);
    return madvise(start, size, MADV_POPULATE_WRITE) == 0;
}

static bool is_shared_file(const void *start)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    bool found = false;
    for (char line[PATH_MAX + 128]; maps && !found && fgets(line, sizeof line, maps);) {
        char *at = line;
        uintptr_t begin = strtoul(at, &at, 16);
        uintptr_t end = strtoul(at + 1, &at, 16);
        found = (uintptr_t)start >= begin && (uintptr_t)start < end && at[4] == 's' &&
                !strstr(at, " /memfd:") && !strstr(at, " /dev/");
    }
    if (maps)
        (void)fclose(maps);
    return found;
}

static bool is_imported(const unsigned char *start, size_t size)
{
    for (const struct memory *other = object_first(MEMORY); other;
         other = (const struct memory *)other->object.next)
        if (other->imported_as == HOST_POINTER && other->cpu < start + size &&
            start < other->cpu + other->size)
            return true;
    return false;
}

VkResult vkGetMemoryHostPointerPropertiesEXT(VkDevice device,
                                             VkExternalMemoryHandleTypeFlagBits type,
                                             const void *pointer,
                                             VkMemoryHostPointerPropertiesEXT *properties)
{
    FAIL_IF_PLANNED(vkGetMemoryHostPointerPropertiesEXT);
    if (check_enabled(device_of(device), type, HOST_POINTER) ||
        check_alignment("address", (uintptr_t)pointer))
        return REFUSED;
    properties->memoryTypeBits = model->host_pointer_types;
    return VK_SUCCESS;
}

VkResult import_host_pointer(const struct device *device, const VkMemoryAllocateInfo *info,
                             const VkImportMemoryHostPointerInfoEXT *import, struct memory *memory)
{
    unsigned char *start = import->pHostPointer;
    if (check_enabled(device, import->handleType, HOST_POINTER) ||
        check_alignment("address", (uintptr_t)start) || check_alignment("size", memory->size) ||
        check_type(memory, model->host_pointer_types))
        return REFUSED;
    const VkMemoryDedicatedAllocateInfo *dedicated =
        find_in_chain(info, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    if (dedicated && (dedicated->buffer || dedicated->image))
        return violation(REFUSED, "an imported host pointer cannot be a dedicated allocation");
    if (model->has_nvidias_driver && (!can_pin(start, memory->size) || is_shared_file(start)))
        return violation(REFUSED, "an import that cannot be pinned spoils later allocations");
    if (!can_pin(start, memory->size) ||
        (model->imports_pages_once && is_imported(start, memory->size)))
        return REFUSED;

    memory->imported_as = HOST_POINTER;
    memory->cpu = start;
    add_missing_side(memory);
    return VK_SUCCESS;
}

void check_import_is_backed(const struct memory *memory)
{
    if (memory->imported_as == HOST_POINTER && !is_mapped(memory->cpu, memory->size))
        violation(VK_SUCCESS, "pages were unmapped before their import was freed");
}

VkResult vkGetMemoryFdPropertiesKHR(VkDevice device, VkExternalMemoryHandleTypeFlagBits type,
                                    int fd, VkMemoryFdPropertiesKHR *properties)
{
    FAIL_IF_PLANNED(vkGetMemoryFdPropertiesKHR);
    if (check_enabled(device_of(device), type, DMA_BUF) || !dma_buf_examine(fd).size)
        return REFUSED;
    properties->memoryTypeBits = model->dma_buf_types;
    return VK_SUCCESS;
}

VkResult import_dma_buf(const struct device *device, const VkImportMemoryFdInfoKHR *import,
                        struct memory *memory)
{
    if (check_enabled(device, import->handleType, DMA_BUF) ||
        check_type(memory, model->dma_buf_types))
        return REFUSED;
    dma_buf_facts facts = dma_buf_examine(import->fd);
    if (facts.size < memory->size)
        return REFUSED;
    facts.size = memory->size;
    memory->ram = dma_buf_map_ram(import->fd, facts);
    if (!memory->ram)
        return REFUSED;
    close(import->fd);
    memory->imported_as = DMA_BUF;
    add_missing_side(memory);
    return VK_SUCCESS;
}
