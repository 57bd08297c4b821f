/* Wrapped buffers are in one tree, and the pool's blocks in another. A block stays there between
 * its holders, so that a warm allocation walks no tree. */
#include "core/addresses.h"

#include "core/error.h"
#include "core/retire.h"
#include "os/library.h"

void zcb_address_record(zcb_buffer *buffer, unsigned char *data)
{
    zcb_device *device = buffer->device;
    zcb_block *block = buffer->place.host;
    pthread_mutex_lock(&device->lock);
    buffer->fixed_address = data;
    block->holder = buffer;
    if (!block->span.end)
        zcb_intervals_add(&device->pool.spans, &block->span, (uintptr_t)data,
                          (uintptr_t)data + block->size);
    pthread_mutex_unlock(&device->lock);
}

void zcb_address_forget(zcb_buffer *buffer)
{
    if (!buffer->fixed_address)
        return;
    pthread_mutex_lock(&buffer->device->lock);
    if (buffer->need.wrapped)
        zcb_intervals_remove(&buffer->device->addresses, &buffer->interval);
    else
        buffer->place.host->holder = NULL;
    pthread_mutex_unlock(&buffer->device->lock);
}

void zcb_address_forget_region(zcb_device *device, zcb_region *region)
{
    pthread_mutex_lock(&device->lock);
    for (zcb_block *block = region->blocks; block < region->blocks + region->block_count; block++) {
        if (block->span.end)
            zcb_intervals_remove(&device->pool.spans, &block->span);
    }
    pthread_mutex_unlock(&device->lock);
}

/* A search for a buffer that meets a range and passes a test. */
typedef struct query {
    uintptr_t begin;
    uintptr_t end;
    bool (*test)(const struct query *self, const zcb_buffer *candidate);
    const zcb_buffer *claimant;
    zcb_buffer *found;
} query;

static bool consider(query *search, zcb_buffer *candidate)
{
    if (candidate && search->test(search, candidate))
        search->found = candidate;
    return search->found != NULL;
}

static bool consider_holder(zcb_interval *span, void *search)
{
    return consider(search, ZCB_OWNER(span, zcb_block, span)->holder);
}

static bool consider_wrapped(zcb_interval *interval, void *search)
{
    return consider(search, ZCB_OWNER(interval, zcb_buffer, interval));
}

static zcb_buffer *find_locked(const zcb_device *device, query search)
{
    if (!zcb_intervals_find(&device->pool.spans, search.begin, search.end, consider_holder,
                            &search))
        zcb_intervals_find(&device->addresses, search.begin, search.end, consider_wrapped, &search);
    return search.found;
}

static bool has_any_of(const zcb_buffer *buffer, zcb_area absolute)
{
    zcb_area areas[ZCB_MAX_PLANES];
    size_t count = zcb_layout_areas(&buffer->layout, areas);
    for (size_t i = 0; i < count; i++) {
        areas[i].offset += (uintptr_t)buffer->fixed_address;
        if (zcb_areas_overlap(areas[i], absolute))
            return true;
    }
    return false;
}

static bool stands_in_the_way(const query *wanted, const zcb_buffer *other)
{
    if (other->need.flags & wanted->claimant->need.flags & ZCB_READ_ONLY)
        return false;
    zcb_area areas[ZCB_MAX_PLANES];
    size_t count = zcb_layout_areas(&wanted->claimant->layout, areas);
    for (size_t i = 0; i < count; i++) {
        areas[i].offset += wanted->begin;
        if (has_any_of(other, areas[i]))
            return true;
    }
    return false;
}

zcb_status zcb_address_claim(zcb_buffer *buffer, unsigned char *data)
{
    zcb_device *device = buffer->device;
    query wanted = {.begin = (uintptr_t)data,
                    .end = (uintptr_t)data + buffer->layout.size,
                    .test = stands_in_the_way,
                    .claimant = buffer};
    zcb_buffer *other;
    pthread_mutex_lock(&device->lock);
    while ((other = find_locked(device, wanted)) && other->retiring)
        zcb_collect_this(other);
    zcb_status status = ZCB_OK;
    if (other) {
        status = ZCB_FAIL(ZCB_ERR_CONFLICT,
                          "the range overlaps a live buffer of %zu bytes at %p; use that buffer "
                          "with a range (zcb_find leads to it), or release it first",
                          other->layout.size, (void *)other->fixed_address);
    } else {
        buffer->fixed_address = data;
        zcb_intervals_add(&device->addresses, &buffer->interval, wanted.begin, wanted.end);
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

static bool is_live_and_holds(const query *byte, const zcb_buffer *buffer)
{
    return atomic_load(&buffer->live) && has_any_of(buffer, zcb_range(byte->begin, byte->end));
}

zcb_buffer *zcb_find(zcb_device *device, const void *pointer, size_t *offset)
{
    if (!device || zcb_forked())
        return NULL;
    uintptr_t address = (uintptr_t)pointer;
    pthread_mutex_lock(&device->lock);
    zcb_buffer *buffer = find_locked(
        device, (query){.begin = address, .end = address + 1, .test = is_live_and_holds});
    if (buffer && offset)
        *offset = address - (uintptr_t)buffer->fixed_address;
    pthread_mutex_unlock(&device->lock);
    return buffer;
}
