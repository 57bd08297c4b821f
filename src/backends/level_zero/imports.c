/* Importing system memory, which goes by whole pages. Freeing one of two imports that overlap
 * breaks the other, so buffers over the very same pages share one, and other overlaps are refused.
 * Memory that is host USM already is used as it is, and never freed. */
#include <stdlib.h>
#include <string.h>

#include "backends/level_zero/backend.h"
#include "os/pages.h"
#include "util/numbers.h"

/* ZE_extension_external_memmap_sysmem, which older headers lack. */
enum {
    SYSTEM_MEMORY_DESC = 0x00020037,
    READ_ONLY_MEMORY = 16,
};

typedef struct system_memory_desc {
    ze_base_desc_t base;
    void *pages;
    uint64_t size;
} system_memory_desc;

typedef struct import {
    zcb_interval pages;
    ze_context_handle_t context;
    bool read_only;
    size_t users;
} import;

/* Of every device, since a driver knows an address only once. */
static pthread_mutex_t imports_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t loan_ended = PTHREAD_COND_INITIALIZER;
static zcb_intervals imports;
static zcb_intervals loans;

bool zcb_level_zero_can_import(ze_driver_handle_t driver)
{
    uint32_t count = 0;
    if (zcb_ze.zeDriverGetExtensionProperties(driver, &count, NULL) != ZE_RESULT_SUCCESS || !count)
        return false;
    ze_driver_extension_properties_t *extensions = calloc(count, sizeof *extensions);
    bool listed = false;
    if (extensions &&
        zcb_ze.zeDriverGetExtensionProperties(driver, &count, extensions) == ZE_RESULT_SUCCESS) {
        for (uint32_t i = 0; i < count; i++)
            listed |= strcmp(extensions[i].name, "ZE_extension_external_memmap_sysmem") == 0;
    }
    free(extensions);
    return listed;
}

static zcb_status join(import *known, ze_context_handle_t context, uintptr_t begin, uintptr_t end,
                       zcb_memory *memory)
{
    /* A part would keep the whole imported after its owner has unmapped the rest. */
    if (begin != known->pages.begin || end != known->pages.end || known->context != context ||
        (known->read_only && !memory->read_only) || !known->users)
        return ZCB_FAIL(ZCB_ERR_CONFLICT, "the range has a page in common with another buffer's "
                                          "import, and imports must not overlap");
    known->users++;
    memory->state = known;
    return ZCB_OK;
}

static ze_memory_allocation_properties_t allocation_at(ze_context_handle_t context, uintptr_t byte)
{
    ze_memory_allocation_properties_t found = {.stype =
                                                   ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    if (zcb_ze.zeMemGetAllocProperties(context, (void *)byte, &found, NULL) != ZE_RESULT_SUCCESS)
        found.type = ZE_MEMORY_TYPE_UNKNOWN;
    return found;
}

static zcb_status import_pages(ze_context_handle_t context, uintptr_t begin, uintptr_t end,
                               bool read_only)
{
    system_memory_desc pages = {
        {.stype = (ze_structure_type_t)SYSTEM_MEMORY_DESC}, (void *)begin, end - begin};
    ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                     .pNext = &pages,
                                     .flags = read_only ? READ_ONLY_MEMORY : 0};
    void *address = NULL;
    /* Intel's driver says "out of host memory" of any pages that it cannot map. */
    if (ZCB_ZE(zeMemAllocHost, context, &desc, end - begin, 0, &address) != ZCB_OK)
        return ZCB_ERR_DRIVER;
    if (address == pages.pages)
        return ZCB_OK;
    zcb_ze.zeMemFree(context, address);
    return ZCB_FAIL(ZCB_ERR_DRIVER, "zeMemAllocHost gave new memory instead of importing");
}

static zcb_status import_locked(ze_context_handle_t context, zcb_memory *memory)
{
    uintptr_t first_byte = (uintptr_t)memory->cpu;
    uintptr_t begin = zcb_round_down(first_byte, zcb_page_size());
    uintptr_t end = zcb_round_up(first_byte + memory->size, zcb_page_size());
    zcb_interval *known = zcb_intervals_find(&imports, begin, end, NULL, NULL);
    if (known)
        return join(ZCB_OWNER(known, import, pages), context, begin, end, memory);

    ze_memory_allocation_properties_t first = allocation_at(context, first_byte);
    ze_memory_allocation_properties_t last = allocation_at(context, first_byte + memory->size - 1);
    if (first.type == ZE_MEMORY_TYPE_HOST && last.type == first.type && last.id == first.id)
        return ZCB_OK;
    if (first.type != ZE_MEMORY_TYPE_UNKNOWN || last.type != ZE_MEMORY_TYPE_UNKNOWN)
        return ZCB_FAIL(ZCB_ERR_CONFLICT, "the range overlaps USM, but does not lie within one "
                                          "host allocation");

    import *made = malloc(sizeof *made);
    zcb_status status =
        made ? import_pages(context, begin, end, memory->read_only) : ZCB_OUT_OF_MEMORY();
    if (status != ZCB_OK) {
        free(made);
        return status;
    }
    *made = (import){.context = context, .read_only = memory->read_only, .users = 1};
    zcb_intervals_add(&imports, &made->pages, begin, end);
    memory->state = made;
    return ZCB_OK;
}

zcb_status zcb_level_zero_import(zcb_device *device, zcb_memory *memory)
{
    pthread_mutex_lock(&imports_lock);
    zcb_status status = import_locked(zcb_level_zero_of(device)->context, memory);
    pthread_mutex_unlock(&imports_lock);
    if (status == ZCB_OK)
        memory->address = (uintptr_t)memory->cpu;
    return status;
}

void zcb_level_zero_release_import(zcb_device *device, zcb_memory *memory)
{
    (void)device;
    import *ours = memory->state;
    if (!ours)
        return;
    pthread_mutex_lock(&imports_lock);
    if (--ours->users == 0) {
        while (zcb_intervals_find(&loans, ours->pages.begin, ours->pages.end, NULL, NULL))
            pthread_cond_wait(&loan_ended, &imports_lock);
        zcb_ze.zeMemFree(ours->context, (void *)ours->pages.begin);
        zcb_intervals_remove(&imports, &ours->pages);
        free(ours);
    }
    pthread_mutex_unlock(&imports_lock);
}

bool zcb_level_zero_borrow_imports(zcb_interval *loan, uintptr_t begin, uintptr_t end)
{
    pthread_mutex_lock(&imports_lock);
    bool any = zcb_intervals_find(&imports, begin, end, NULL, NULL) != NULL;
    if (any)
        zcb_intervals_add(&loans, loan, begin, end);
    pthread_mutex_unlock(&imports_lock);
    return any;
}

void zcb_level_zero_return_imports(zcb_interval *loan)
{
    pthread_mutex_lock(&imports_lock);
    zcb_intervals_remove(&loans, loan);
    pthread_cond_broadcast(&loan_ended);
    pthread_mutex_unlock(&imports_lock);
}
