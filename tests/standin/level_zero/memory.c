/* USM, and imports of the program's memory. */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

/* ZE_extension_external_memmap_sysmem, which older headers lack. */
enum {
    SYSTEM_MEMORY_TYPE = 0x00020037
};

typedef struct system_memory_desc {
    ze_base_desc_t base;
    void *address;
    uint64_t size;
} system_memory_desc;

typedef struct block {
    struct block *next;
    ze_memory_type_t type; /* unknown for a pointer that was imported for copies only */
    bool borrowed;
    unsigned char *address;
    unsigned char *bytes; /* elsewhere for device memory, whose address faults on the CPU */
    size_t size;
} block;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static block *blocks;

static void add(block facts)
{
    block *added = new_object(sizeof *added);
    *added = facts;
    pthread_mutex_lock(&mutex);
    added->next = blocks;
    blocks = added;
    pthread_mutex_unlock(&mutex);
}

/* The block that holds an address, or one of size 0. */
static block find(const void *address)
{
    pthread_mutex_lock(&mutex);
    const block *at = blocks;
    while (at && (uintptr_t)address - (uintptr_t)at->address >= at->size)
        at = at->next;
    block found = at ? *at : (block){0};
    pthread_mutex_unlock(&mutex);
    return found;
}

static ze_result_t remove_block(const void *address)
{
    pthread_mutex_lock(&mutex);
    block **link = &blocks;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    block *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&mutex);
    if (!found)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    if (!found->borrowed)
        munmap(found->bytes, found->size);
    if (found->address != found->bytes)
        munmap(found->address, found->size);
    free(found);
    return ZE_RESULT_SUCCESS;
}

unsigned char *device_view(const void *address, size_t size, bool may_be_pageable)
{
    block found = find(address);
    if (found.type == ZE_MEMORY_TYPE_UNKNOWN)
        return may_be_pageable ? (unsigned char *)address : NULL;
    size_t offset = (uintptr_t)address - (uintptr_t)found.address;
    return size <= found.size - offset ? found.bytes + offset : NULL;
}

static unsigned char *map(size_t size, int access)
{
    void *address = mmap(NULL, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED)
        fail("out of memory");
    return address;
}

static ze_result_t allocate(ze_memory_type_t type, size_t size, size_t alignment, void **address)
{
    if (!size || size > MAX_ALLOCATION)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (alignment > (size_t)getpagesize() || (alignment & (alignment - 1)))
        return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    unsigned char *bytes = map(size, PROT_READ | PROT_WRITE);
    *address = type == ZE_MEMORY_TYPE_DEVICE ? map(size, PROT_NONE) : bytes;
    add((block){.type = type, .address = *address, .bytes = bytes, .size = size});
    return ZE_RESULT_SUCCESS;
}

static ze_result_t borrow(ze_memory_type_t type, void *address, size_t size)
{
    add((block){
        .type = type, .borrowed = true, .address = address, .bytes = address, .size = size});
    return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                                 size_t size, size_t alignment, void **address)
{
    const system_memory_desc *own = desc->pNext;
    if (!own || (int)own->base.stype != SYSTEM_MEMORY_TYPE)
        return allocate(ZE_MEMORY_TYPE_HOST, size, alignment, address);
    if (((uintptr_t)own->address | own->size) % (size_t)getpagesize())
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    *address = own->address;
    return borrow(ZE_MEMORY_TYPE_HOST, own->address, own->size);
}

static ze_result_t allocate_device(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *desc, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    return allocate(ZE_MEMORY_TYPE_DEVICE, size, alignment, address);
}

static ze_result_t allocate_shared(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *device_desc,
                                   const ze_host_mem_alloc_desc_t *host_desc, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    return allocate(ZE_MEMORY_TYPE_SHARED, size, alignment, address);
}

static ze_result_t free_memory(ze_context_handle_t context, void *address)
{
    return remove_block(address);
}

static ze_result_t get_properties(ze_context_handle_t context, const void *address,
                                  ze_memory_allocation_properties_t *properties,
                                  ze_device_handle_t *device)
{
    properties->type = find(address).type;
    if (device)
        *device = NULL;
    return ZE_RESULT_SUCCESS;
}

ze_result_t import_pointer(ze_driver_handle_t driver, void *address, size_t size)
{
    return borrow(ZE_MEMORY_TYPE_UNKNOWN, address, size);
}

ze_result_t release_pointer(ze_driver_handle_t driver, void *address)
{
    return remove_block(address);
}

TABLE(Mem, ze_mem_dditable_t, .pfnAllocHost = allocate_host, .pfnAllocDevice = allocate_device,
      .pfnAllocShared = allocate_shared, .pfnFree = free_memory,
      .pfnGetAllocProperties = get_properties)
