#include "core/pool.h"

#include <stdlib.h>

#include "core/addresses.h"
#include "core/device.h"
#include "core/error.h"
#include "util/numbers.h"

#define LARGEST_SMALL_BLOCK (128 * ZCB_KIB)
#define LARGEST_SLAB (2 * ZCB_MIB)
enum {
    SMALLEST_BLOCK = 256,
    MOST_BLOCKS_IN_A_SLAB = 256
};

/* The free blocks of one method and size. */
struct zcb_bin {
    const zcb_method *method;
    size_t size;
    zcb_link free_blocks; /* the last one is the warmest */
    zcb_bin *next;
};

void zcb_pool_init(zcb_pool *pool, const zcb_options *options)
{
    pthread_mutex_init(&pool->lock, NULL);
    zcb_list_init(&pool->idle);
    pool->max_bytes = options->max_bytes ? options->max_bytes : SIZE_MAX;
    pool->idle_cap_is_default = !options->max_idle_bytes;
    pool->max_idle_bytes = options->max_idle_bytes ? options->max_idle_bytes : zcb_ram_size() / 16;
}

void zcb_pool_destroy(zcb_device *device)
{
    zcb_pool *pool = &device->pool;
    zcb_pool_trim(device, 0);
    for (size_t i = 0; i < ZCB_POOL_BUCKETS; i++) {
        while (pool->bins[i]) {
            zcb_bin *bin = pool->bins[i];
            pool->bins[i] = bin->next;
            free(bin);
        }
    }
    pthread_mutex_destroy(&pool->lock);
}

/* Coarse classes let small blocks be reused; fine ones keep a large block's waste under 1/64. */
size_t zcb_size_class(size_t size, size_t unit)
{
    size_t octave = (size_t)1 << (63 - __builtin_clzll(size));
    return zcb_round_up(size, zcb_max(unit, octave / (size <= LARGEST_SMALL_BLOCK ? 4 : 64)));
}

static size_t block_size(const zcb_device *device, const zcb_method *method, size_t size)
{
    /* Neighbours in a slab never share a cache line, and an import has whole pages of its own. */
    size_t unit = zcb_max(SMALLEST_BLOCK, zcb_max(device->info.alignment, zcb_cache_line()));
    if (size > LARGEST_SMALL_BLOCK || !(method->allocate || method->traits & ZCB_TRAIT_CARVABLE))
        unit = zcb_max(unit, zcb_page_size());
    return zcb_min(zcb_size_class(size, unit), zcb_max(size, device->largest_allocation));
}

static zcb_bin *find_bin(zcb_pool *pool, const zcb_method *method, size_t size)
{
    uint64_t hash = ((uintptr_t)method + size) * UINT64_C(0x9e3779b97f4a7c15);
    zcb_bin **at = &pool->bins[(hash >> 48) % ZCB_POOL_BUCKETS];
    while (*at && ((*at)->method != method || (*at)->size != size))
        at = &(*at)->next;
    if (*at)
        return *at;
    *at = malloc(sizeof **at);
    if (*at) {
        **at = (zcb_bin){.method = method, .size = size};
        zcb_list_init(&(*at)->free_blocks);
    }
    return *at;
}

static zcb_block *take_free_block(zcb_pool *pool, zcb_bin *bin)
{
    zcb_block *block = ZCB_OWNER(bin->free_blocks.previous, zcb_block, link);
    zcb_list_remove(&block->link);
    if (block->region->taken++ == 0) {
        zcb_list_remove(&block->region->link);
        pool->idle_bytes -= zcb_region_bytes(block->region);
    }
    return block;
}

/* Takes an idle region out of the books and destroys it. The lock is dropped meanwhile, because
 * drivers can be slow to free. */
static void evict(zcb_device *device, zcb_region *region)
{
    zcb_pool *pool = &device->pool;
    zcb_list_remove(&region->link);
    for (size_t i = 0; i < region->block_count; i++)
        zcb_list_remove(&region->blocks[i].link);
    pool->idle_bytes -= zcb_region_bytes(region);
    pool->reserved_bytes -= zcb_region_bytes(region);
    pthread_mutex_unlock(&pool->lock);
    zcb_address_forget_region(device, region);
    zcb_region_destroy(device, region);
    pthread_mutex_lock(&pool->lock);
}

static void evict_oldest(zcb_device *device)
{
    evict(device, ZCB_OWNER(device->pool.idle.next, zcb_region, link));
}

static bool fits_under_cap(const zcb_pool *pool, size_t bytes)
{
    return bytes <= pool->max_bytes - (pool->reserved_bytes - pool->idle_bytes);
}

static size_t blocks_in_region(const zcb_pool *pool, const zcb_bin *bin)
{
    if (!(bin->method->traits & ZCB_TRAIT_CARVABLE) || bin->size > LARGEST_SMALL_BLOCK)
        return 1;
    /* Under a tight cap, one slab must not take the room of other sizes. */
    size_t slab = zcb_min(LARGEST_SLAB, zcb_min(pool->max_bytes / 16, pool->max_idle_bytes));
    size_t count = zcb_max(1, zcb_min(MOST_BLOCKS_IN_A_SLAB, slab / bin->size));
    return fits_under_cap(pool, zcb_region_extent(bin->method, count * bin->size)) ? count : 1;
}

/* Gives the bin a new region, and takes its first block. The lock is dropped meanwhile. */
static zcb_status grow(zcb_device *device, zcb_bin *bin, zcb_block **block)
{
    zcb_pool *pool = &device->pool;
    size_t count = blocks_in_region(pool, bin);
    size_t bytes = zcb_region_extent(bin->method, count * bin->size);
    while (bytes > pool->max_bytes - pool->reserved_bytes) {
        if (!fits_under_cap(pool, bytes))
            return ZCB_FAIL(ZCB_ERR_NO_MEMORY,
                            "%zu more bytes would pass the pool's cap (max_bytes) of %zu, with %zu "
                            "in use",
                            bytes, pool->max_bytes, pool->reserved_bytes - pool->idle_bytes);
        evict_oldest(device);
    }

    pool->reserved_bytes += bytes;
    pthread_mutex_unlock(&pool->lock);
    zcb_region *region;
    zcb_status status = zcb_region_create(device, bin->method, count, bin->size, &region);
    pthread_mutex_lock(&pool->lock);
    if (status != ZCB_OK) {
        pool->reserved_bytes -= bytes;
        return status;
    }
    pool->misses++;
    region->bin = bin;
    region->taken = 1;
    for (size_t i = count - 1; i > 0; i--)
        zcb_list_append(&bin->free_blocks, &region->blocks[i].link);
    *block = region->blocks;
    return ZCB_OK;
}

static zcb_status take_locked(zcb_device *device, const zcb_method *method, size_t size,
                              zcb_block **block)
{
    zcb_pool *pool = &device->pool;
    zcb_bin *bin = find_bin(pool, method, size);
    if (!bin)
        return ZCB_OUT_OF_MEMORY();
    if (!zcb_list_empty(&bin->free_blocks)) {
        pool->hits++;
        *block = take_free_block(pool, bin);
        return ZCB_OK;
    }
    zcb_status status = grow(device, bin, block);
    if (status != ZCB_ERR_NO_MEMORY || !pool->idle_bytes || !fits_under_cap(pool, size))
        return status;
    /* The driver or the system refused, and what lies idle here may be what it lacks. */
    while (pool->idle_bytes)
        evict_oldest(device);
    return grow(device, bin, block);
}

zcb_status zcb_pool_take(zcb_device *device, const zcb_method *method, size_t size,
                         zcb_block **block)
{
    size = block_size(device, method, size);
    pthread_mutex_lock(&device->pool.lock);
    zcb_status status = take_locked(device, method, size, block);
    pthread_mutex_unlock(&device->pool.lock);
    return status;
}

void zcb_pool_give(zcb_device *device, zcb_block *block, bool reusable)
{
    if (!block)
        return;
    zcb_region *region = block->region;
    if (!region->bin) {
        zcb_region_destroy(device, region);
        return;
    }
    zcb_pool *pool = &device->pool;
    pthread_mutex_lock(&pool->lock);
    zcb_list_append(&region->bin->free_blocks, &block->link);
    if (--region->taken == 0) {
        zcb_list_append(&pool->idle, &region->link);
        pool->idle_bytes += zcb_region_bytes(region);
        if (!reusable || zcb_region_bytes(region) > pool->max_idle_bytes)
            evict(device, region);
    }
    while (pool->idle_bytes > pool->max_idle_bytes)
        evict_oldest(device);
    pthread_mutex_unlock(&pool->lock);
}

void zcb_pool_trim(zcb_device *device, size_t keep_bytes)
{
    pthread_mutex_lock(&device->pool.lock);
    while (device->pool.idle_bytes > keep_bytes)
        evict_oldest(device);
    pthread_mutex_unlock(&device->pool.lock);
}

bool zcb_pool_would_fit(const zcb_pool *pool, size_t size, size_t freed)
{
    return size <= freed || fits_under_cap(pool, size - freed);
}

zcb_status zcb_pool_expect_idle(zcb_pool *pool, size_t bytes)
{
    zcb_status status = ZCB_OK;
    pthread_mutex_lock(&pool->lock);
    if (pool->idle_cap_is_default)
        pool->max_idle_bytes = zcb_max(pool->max_idle_bytes, pool->reserved_bytes);
    else if (bytes > pool->max_idle_bytes)
        status = ZCB_FAIL(ZCB_ERR_NO_MEMORY,
                          "cannot keep %zu bytes in reserve under the pool's cap (max_idle_bytes) "
                          "of %zu",
                          bytes, pool->max_idle_bytes);
    pthread_mutex_unlock(&pool->lock);
    return status;
}
