#include "core/block.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "util/hot.h"
#include "util/numbers.h"

/* Of every device, since two may stand on one driver. */
static pthread_mutex_t exclusive_lock = PTHREAD_MUTEX_INITIALIZER;
static zcb_intervals exclusive_imports;

static zcb_status claim(zcb_region *region)
{
    uintptr_t begin = (uintptr_t)region->memory.cpu;
    uintptr_t end = begin + region->memory.size;
    pthread_mutex_lock(&exclusive_lock);
    bool taken = zcb_intervals_find(&exclusive_imports, begin, end, NULL, NULL) != NULL;
    if (!taken)
        zcb_intervals_add(&exclusive_imports, &region->claim, begin, end);
    pthread_mutex_unlock(&exclusive_lock);
    if (taken)
        return ZCB_FAIL(
            ZCB_ERR_CONFLICT,
            "the range overlaps that of another buffer, which this API leaves undefined");
    return ZCB_OK;
}

static zcb_status import(zcb_device *device, zcb_region *region)
{
    const zcb_method *method = region->method;
    if (method->traits & ZCB_TRAIT_EXCLUSIVE)
        ZCB_TRY(claim(region));
    return method->import ? method->import(device, &region->memory) : ZCB_OK;
}

static zcb_region *new_region(const zcb_method *method, size_t block_count, size_t size)
{
    zcb_region *region = calloc(1, sizeof *region + block_count * sizeof *region->blocks);
    if (!region)
        return NULL;
    region->method = method;
    region->memory.size = block_count * size;
    region->block_count = block_count;
    zcb_list_init(&region->link);
    for (size_t i = 0; i < block_count; i++) {
        region->blocks[i] = (zcb_block){.region = region, .offset = i * size, .size = size};
        zcb_list_init(&region->blocks[i].link);
    }
    return region;
}

static void free_region(zcb_region *region)
{
    if (region->claim.end) {
        pthread_mutex_lock(&exclusive_lock);
        zcb_intervals_remove(&exclusive_imports, &region->claim);
        pthread_mutex_unlock(&exclusive_lock);
    }
    zcb_pages_unmap(&region->pages);
    free(region);
}

size_t zcb_room_for_granules(const zcb_method *method, size_t size)
{
    size_t page = zcb_page_size();
    return method->granule > page ? zcb_round_up(size, method->granule) + method->granule - page
                                  : size;
}

size_t zcb_distance_to_granule(const zcb_method *method, const void *address)
{
    return zcb_round_up((uintptr_t)address, zcb_max(method->granule, 1)) - (uintptr_t)address;
}

static zcb_status back_region(zcb_device *device, zcb_region *region)
{
    const zcb_method *method = region->method;
    size_t size = region->memory.size;
    if (!(method->traits & ZCB_TRAIT_NO_CPU_VIEW) && size > zcb_ram_size())
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "%zu bytes are more memory than the machine has", size);
    if (method->allocate)
        return method->allocate(device, &region->memory);

    int error = zcb_pages_map(zcb_room_for_granules(method, size), method->traits & ZCB_TRAIT_PINS,
                              &region->pages);
    if (error)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot map %zu bytes of memory: %s", size,
                        strerror(error));
    region->memory.cpu = region->pages.start + zcb_distance_to_granule(method, region->pages.start);
    region->memory.own_pages = true;
    return import(device, region);
}

zcb_status zcb_region_create(zcb_device *device, const zcb_method *method, size_t block_count,
                             size_t block_size, zcb_region **region)
{
    zcb_region *made = new_region(method, block_count, block_size);
    if (!made)
        return ZCB_OUT_OF_MEMORY();
    zcb_status status = back_region(device, made);
    if (status == ZCB_OK)
        *region = made;
    else
        free_region(made);
    return status;
}

void zcb_region_destroy(zcb_device *device, zcb_region *region)
{
    if (region->method->destroy)
        region->method->destroy(device, &region->memory);
    free_region(region);
}

size_t zcb_region_extent(const zcb_method *method, size_t size)
{
    return method->allocate ? size
                            : zcb_pages_extent(zcb_room_for_granules(method, size), zcb_page_size(),
                                               zcb_huge_page_size());
}

size_t zcb_region_bytes(const zcb_region *region)
{
    return region->pages.size ? region->pages.size : region->memory.size;
}

zcb_status zcb_block_allocate(zcb_device *device, const zcb_method *method, size_t size,
                              zcb_block **block)
{
    zcb_region *region;
    ZCB_TRY(zcb_region_create(device, method, 1, size, &region));
    *block = region->blocks;
    return ZCB_OK;
}

zcb_status zcb_block_import(zcb_device *device, const zcb_method *method, zcb_memory memory,
                            zcb_block **block)
{
    zcb_region *region = new_region(method, 1, memory.size);
    if (!region)
        return ZCB_OUT_OF_MEMORY();
    region->memory = memory;
    zcb_status status = import(device, region);
    if (status == ZCB_OK)
        *block = region->blocks;
    else
        free_region(region);
    return status;
}

ZCB_HOT zcb_status zcb_hand_over(zcb_queue *queue, zcb_region *region, zcb_view view)
{
    zcb_memory *memory = &region->memory;
    if (memory->view != view && memory->view != ZCB_VIEW_GPU) {
        ZCB_TRY(region->method->to_gpu(queue, memory));
        memory->view = ZCB_VIEW_GPU;
    }
    if (memory->view != view) {
        ZCB_TRY(region->method->to_cpu(queue, memory, view == ZCB_VIEW_CPU_WRITE));
        memory->view = view;
    }
    return ZCB_OK;
}
