/* USM. */
#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

enum {
    NEW_BYTE = 0xA5,
    /* Filling more would make large buffers slow, and resident. */
    FILLED_BYTES = 1 << 20,
};

static void *blocks;

static int by_range(const void *first, const void *second)
{
    const block *a = first;
    const block *b = second;
    if ((uintptr_t)a->address + a->size <= (uintptr_t)b->address)
        return -1;
    return (uintptr_t)a->address >= (uintptr_t)b->address + b->size;
}

block *block_at(const void *address, size_t size)
{
    block range = {.address = (unsigned char *)address, .size = size};
    block **found = tfind(&range, &blocks, by_range);
    return found ? *found : NULL;
}

block *block_add(void *context, ze_memory_type_t type, void *address, void *bytes, size_t size)
{
    static uint64_t last_id;
    block *added = object_create(ALLOCATION, sizeof *added, context);
    *added = (block){added->header, type, ++last_id, address, bytes, size, .descriptor = -1};
    block **place = tsearch(added, &blocks, by_range);
    if (!place || *place != added)
        fail("new memory lies where an import that was never freed does");
    return added;
}

static size_t with_guard(size_t size)
{
    size_t page = (size_t)getpagesize();
    return (size + page - 1) / page * page + page;
}

/* The page after them faults. */
unsigned char *map_pages(size_t size, int access)
{
    void *address = mmap(NULL, with_guard(size), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED || mprotect(address, size, access) != 0)
        fail("out of memory");
    return address;
}

ze_result_t block_free(void *context, const void *address)
{
    block *found = block_at(address, 1);
    if (!found || found->address != address || found->header.parent != context)
        return violation("%p is freed, but is no allocation of that context", address);
    TRY(object_check_unused(found, ALLOCATION));
    tdelete(found, &blocks, by_range);
    end_import(found);
    if (!found->borrowed)
        munmap(found->bytes, with_guard(found->size));
    if (found->address != found->bytes)
        munmap(found->address, with_guard(found->size));
    object_free(found);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t check_request(void *context, size_t size, size_t alignment)
{
    TRY(object_check(context, CONTEXT));
    if (!size || size > MAX_ALLOCATION)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (alignment > (size_t)getpagesize() || (alignment & (alignment - 1)))
        return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate(void *context, ze_memory_type_t type, size_t size, void **address)
{
    unsigned char *bytes = map_pages(size, PROT_READ | PROT_WRITE);
    /* A real driver pins host memory. */
    memset(bytes, NEW_BYTE,
           type == ZE_MEMORY_TYPE_DEVICE && size > FILLED_BYTES ? FILLED_BYTES : size);
    *address = type == ZE_MEMORY_TYPE_DEVICE ? map_pages(size, PROT_NONE) : bytes;
    block_add(context, type, *address, bytes, size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                          size_t size, size_t alignment, void **address)
{
    ENTER(zeMemAllocHost);
    TRY(check_request(context, size, alignment));
    return desc->pNext ? import_system_memory(context, desc, address)
                       : allocate(context, ZE_MEMORY_TYPE_HOST, size, address);
}

static ze_result_t allocate_device(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *desc, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    ENTER(zeMemAllocDevice);
    TRY(check_request(context, size, alignment));
    return desc->pNext ? import_dma_buf(context, desc->pNext, size, address)
                       : allocate(context, ZE_MEMORY_TYPE_DEVICE, size, address);
}

static ze_result_t allocate_shared(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *device_desc,
                                   const ze_host_mem_alloc_desc_t *host_desc, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    ENTER(zeMemAllocShared);
    TRY(check_request(context, size, alignment));
    return allocate(context, ZE_MEMORY_TYPE_SHARED, size, address);
}

static ze_result_t free_memory(ze_context_handle_t context, void *address)
{
    ENTER(zeMemFree);
    return block_free(context, address);
}

static ze_result_t get_properties(ze_context_handle_t context, const void *address,
                                  ze_memory_allocation_properties_t *properties,
                                  ze_device_handle_t *device)
{
    ENTER(zeMemGetAllocProperties);
    const block *found = block_at(address, 1);
    bool known = found && (void *)found->header.parent == context;
    properties->type = known ? found->type : ZE_MEMORY_TYPE_UNKNOWN;
    properties->id = known ? found->id : 0;
    if (device)
        *device = NULL;
    return ZE_RESULT_SUCCESS;
}

TABLE(Mem, ze_mem_dditable_t, .pfnAllocHost = allocate_host, .pfnAllocDevice = allocate_device,
      .pfnAllocShared = allocate_shared, .pfnFree = free_memory,
      .pfnGetAllocProperties = get_properties)
