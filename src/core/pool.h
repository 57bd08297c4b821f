/* Keeps what drivers are slow to give. It knows nothing of fences: a block that comes back must be
 * one that the GPU has finished with. */
#ifndef ZCB_CORE_POOL_H
#define ZCB_CORE_POOL_H

#include <pthread.h>

#include "core/block.h"

enum {
    ZCB_POOL_BUCKETS = 256
};

typedef struct zcb_pool {
    pthread_mutex_t lock;
    zcb_bin *bins[ZCB_POOL_BUCKETS];
    zcb_link idle; /* oldest first */
    size_t reserved_bytes;
    size_t idle_bytes;
    size_t max_bytes;
    size_t max_idle_bytes;
    bool idle_cap_is_default;
    uint64_t hits;
    uint64_t misses;

    /* Under the device's lock. */
    zcb_intervals spans;  /* of the blocks that have served at a fixed address */
    uint64_t retirements; /* of buffers that gave blocks back */
    unsigned records_returned;
} zcb_pool;

void zcb_pool_init(zcb_pool *pool, const zcb_options *options);
void zcb_pool_destroy(zcb_device *device);

/* The size that is really set aside for a request: a multiple of `unit`. */
size_t zcb_size_class(size_t size, size_t unit);

zcb_status zcb_pool_take(zcb_device *device, const zcb_method *method, size_t size,
                         zcb_block **block);

/* NULL is ignored. A block from outside the pool is destroyed; so is one that is not `reusable`,
 * unless the rest of its slab is in use. */
void zcb_pool_give(zcb_device *device, zcb_block *block, bool reusable);

void zcb_pool_trim(zcb_device *device, size_t keep_bytes);

/* Whether `size` more bytes could fit under the cap once `freed` have come back. The caller holds
 * the lock. */
bool zcb_pool_would_fit(const zcb_pool *pool, size_t size, size_t freed);

/* Makes room for this many more idle bytes. Fails if the caller's own cap forbids that. */
zcb_status zcb_pool_expect_idle(zcb_pool *pool, size_t bytes);

#endif
