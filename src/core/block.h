/* Memory from one method, and the blocks that it is divided into. */
#ifndef ZCB_CORE_BLOCK_H
#define ZCB_CORE_BLOCK_H

#include "core/backend.h"
#include "os/pages.h"
#include "util/intervals.h"
#include "util/list.h"

typedef struct zcb_bin zcb_bin;
typedef struct zcb_region zcb_region;

/* One side of a buffer, or both. */
typedef struct zcb_block {
    zcb_region *region;
    size_t offset;
    size_t size;
    zcb_link link; /* in its bin while free */
    /* Under the device's lock; see addresses.c. */
    zcb_interval span;
    zcb_buffer *holder;
} zcb_block;

/* A slab of small blocks, one large block, or the caller's memory. */
struct zcb_region {
    const zcb_method *method;
    zcb_memory memory;
    zcb_pages pages;    /* if the core mapped them */
    zcb_bin *bin;       /* NULL outside the pool */
    zcb_link link;      /* in the pool's idle list while no block is taken */
    zcb_interval claim; /* of an exclusive import */
    size_t taken;
    size_t block_count;
    zcb_block blocks[];
};

zcb_status zcb_region_create(zcb_device *device, const zcb_method *method, size_t block_count,
                             size_t block_size, zcb_region **region);
void zcb_region_destroy(zcb_device *device, zcb_region *region);

/* What such a region would take up, and what this one does. */
size_t zcb_region_extent(const zcb_method *method, size_t size);
size_t zcb_region_bytes(const zcb_region *region);

/* How much to map so that whole granules of an import hold `size` bytes, and where they start. */
size_t zcb_room_for_granules(const zcb_method *method, size_t size);
size_t zcb_distance_to_granule(const zcb_method *method, const void *address);

/* Single blocks outside the pool and its caps. */
zcb_status zcb_block_allocate(zcb_device *device, const zcb_method *method, size_t size,
                              zcb_block **block);
zcb_status zcb_block_import(zcb_device *device, const zcb_method *method, zcb_memory memory,
                            zcb_block **block);

/* For methods whose API demands hand-overs: queues what it takes to reach the view. */
zcb_status zcb_hand_over(zcb_queue *queue, zcb_region *region, zcb_view view);

static inline unsigned char *zcb_block_data(const zcb_block *block)
{
    unsigned char *start = block->region->memory.cpu;
    return start ? start + block->offset : NULL;
}

#endif
