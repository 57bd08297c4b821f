/* Buffers on the caller's pages, and on dma-bufs. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "backends/vulkan/memory.h"
#include "os/pages.h"
#include "util/numbers.h"

#define HOST_POINTER VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
#define DMA_BUF VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT

/* The whole units of the driver's import alignment that hold a range. */
static zcb_pages granules_of(const zcb_vulkan *vulkan, unsigned char *start, size_t size)
{
    size_t granule = vulkan->physical.import_alignment;
    size_t head = (uintptr_t)start % granule;
    return (zcb_pages){start - head, zcb_round_up(head + size, granule)};
}

/* For writing and for long, which Linux refuses where it may have to write the pages back. */
static bool can_be_pinned(const zcb_memory *memory, zcb_memory_kind kind)
{
    if (memory->read_only || kind != ZCB_MEMORY_FILE)
        return !memory->read_only;
    zcb_mapping mapping = zcb_examine_mapping(memory->cpu, memory->size);
    return !mapping.error && !mapping.writes_back;
}

const char *zcb_vulkan_pointer_objection(const zcb_device *device, const zcb_memory *memory,
                                         zcb_memory_kind kind)
{
    const zcb_vulkan *vulkan = zcb_vulkan_of(device);
    if (kind == ZCB_MEMORY_DEVICE)
        return "a device's mapping is no host allocation";
    if (zcb_vulkan_is_nvidias(&vulkan->physical) && !can_be_pinned(memory, kind))
        return "this driver cannot pin read-only pages or a shared file's, and the attempt would "
               "make its later allocations fail";
    if (vulkan->physical.import_alignment <= zcb_page_size())
        return NULL;
    zcb_pages whole = granules_of(vulkan, memory->cpu, memory->size);
    zcb_mapping around = zcb_examine_mapping(whole.start, whole.size);
    if (around.error || !around.readable || around.kind > kind ||
        (!around.writable && !memory->read_only))
        return "rounded to the driver's import alignment, the range takes in pages that are "
               "unmapped or unlike its own";
    return NULL;
}

/* An import takes no device memory, so a driver that says it has none is refusing this memory.
 * That is a verdict on the method, where a shortage would be tried again and again. */
static zcb_status back_with_import(zcb_vulkan *vulkan, uint32_t type, size_t size,
                                   const void *import, zcb_store *store)
{
    zcb_status status = zcb_vulkan_back_alone(vulkan, type, size, import, &store->backing);
    if (status == ZCB_ERR_NO_MEMORY && zcb_driver_error() == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                               "the import is refused: %s", zcb_error());
    return status;
}

static zcb_status back_with_pages(zcb_vulkan *vulkan, zcb_store *store, zcb_pages whole,
                                  const VkMemoryRequirements *needed)
{
    size_t offset = (size_t)(store->origin - whole.start);
    if (offset % needed->alignment)
        return ZCB_FAIL(ZCB_ERR_NO_METHOD, "a VkBuffer must start at a multiple of %zu bytes",
                        (size_t)needed->alignment);
    if (needed->size > whole.size - offset)
        return ZCB_FAIL(ZCB_ERR_NO_METHOD, "the VkBuffer needs %zu bytes, more than its pages have",
                        (size_t)needed->size);
    VkMemoryHostPointerPropertiesEXT allowed = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkGetMemoryHostPointerPropertiesEXT, HOST_POINTER, whole.start,
                          &allowed));
    /* Upkeep on whole atoms could undo writes to the neighbours' bytes. */
    uint32_t types = allowed.memoryTypeBits & needed->memoryTypeBits;
    VkMemoryPropertyFlags coherent =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type =
        zcb_vulkan_find_type(vulkan, types, coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 0);
    if (type == ZCB_VULKAN_NO_TYPE)
        type = zcb_vulkan_find_type(vulkan, types, coherent, 0);
    if (type == ZCB_VULKAN_NO_TYPE)
        return ZCB_FAIL(ZCB_ERR_NO_METHOD,
                        "the driver has no coherent memory type for these pages");
    VkImportMemoryHostPointerInfoEXT import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
        .handleType = HOST_POINTER,
        .pHostPointer = whole.start};
    return back_with_import(vulkan, type, whole.size, &import, store);
}

/* The buffer starts `head` bytes before the memory. Shaders see no byte past its end, unless the
 * rest of a word, which is the least that most can address. */
static zcb_status import_pointer(zcb_device *device, zcb_memory *memory, size_t head)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    zcb_pages whole = granules_of(vulkan, memory->cpu, memory->size);
    zcb_demands demands;
    ZCB_TRY(zcb_vulkan_start_store(vulkan, memory, zcb_round_up(head + memory->size, 4),
                                   HOST_POINTER, &demands));
    zcb_store *store = memory->state;
    store->origin = memory->cpu - head;
    return zcb_vulkan_finish_store(device, memory, (size_t)(store->origin - whole.start),
                                   back_with_pages(vulkan, store, whole, &demands.requirements));
}

zcb_status zcb_vulkan_import_pointer(zcb_device *device, zcb_memory *memory)
{
    return import_pointer(device, memory, 0);
}

zcb_status zcb_vulkan_import_for_copies(zcb_device *device, zcb_memory *memory)
{
    zcb_mapping mapping = zcb_examine_mapping(memory->cpu, memory->size);
    const char *objection = mapping.error
                                ? "the kind of memory cannot be told"
                                : zcb_vulkan_pointer_objection(device, memory, mapping.kind);
    if (objection)
        return ZCB_FAIL(ZCB_ERR_NO_METHOD, "%s", objection);
    return import_pointer(
        device, memory, (uintptr_t)memory->cpu % zcb_vulkan_of(device)->physical.import_alignment);
}

static zcb_status back_with_dma_buf(zcb_vulkan *vulkan, const zcb_memory *memory,
                                    const zcb_demands *demands)
{
    zcb_store *store = memory->state;
    if (demands->requirements.size > memory->size)
        return ZCB_FAIL(ZCB_ERR_NO_METHOD, "the VkBuffer needs %zu bytes, but the dma-buf has %zu",
                        (size_t)demands->requirements.size, memory->size);
    VkMemoryFdPropertiesKHR allowed = {.sType = VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR};
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkGetMemoryFdPropertiesKHR, DMA_BUF, memory->fd, &allowed));
    uint32_t type = zcb_vulkan_find_type(
        vulkan, allowed.memoryTypeBits & demands->requirements.memoryTypeBits, 0, 0);
    if (type == ZCB_VULKAN_NO_TYPE)
        return ZCB_FAIL(ZCB_ERR_NO_METHOD, "the driver has no memory type for this dma-buf");

    VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .buffer = store->buffer};
    VkImportMemoryFdInfoKHR import = {.sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
                                      .pNext = demands->dedicated ? &dedicated : NULL,
                                      .handleType = DMA_BUF,
                                      .fd = fcntl(memory->fd, F_DUPFD_CLOEXEC, 0)};
    if (import.fd < 0)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot duplicate the dma-buf's descriptor: %s",
                        strerror(errno));
    /* The driver takes the descriptor only if it succeeds. */
    zcb_status status = back_with_import(vulkan, type, demands->requirements.size, &import, store);
    if (status != ZCB_OK)
        close(import.fd);
    return status;
}

zcb_status zcb_vulkan_import_dma_buf(zcb_device *device, zcb_memory *memory)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    zcb_demands demands;
    ZCB_TRY(zcb_vulkan_start_store(vulkan, memory, memory->size, DMA_BUF, &demands));
    zcb_store *store = memory->state;
    store->origin = memory->cpu;
    store->is_foreign = true;
    memory->view = ZCB_VIEW_CPU_WRITE;
    return zcb_vulkan_finish_store(device, memory, 0, back_with_dma_buf(vulkan, memory, &demands));
}
