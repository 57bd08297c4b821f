#include "core/addresses.h"

#include "core/error.h"
#include "core/retire.h"
#include "os/library.h"

static zcb_buffer *owner_of(zcb_interval *interval)
{
    return interval ? ZCB_OWNER(interval, zcb_buffer, interval) : NULL;
}

static void record_locked(zcb_buffer *buffer, unsigned char *data)
{
    buffer->fixed_address = data;
    zcb_intervals_add(&buffer->device->addresses, &buffer->interval, (uintptr_t)data,
                      (uintptr_t)data + buffer->layout.size);
}

void zcb_address_record(zcb_buffer *buffer, unsigned char *data)
{
    pthread_mutex_lock(&buffer->device->lock);
    record_locked(buffer, data);
    pthread_mutex_unlock(&buffer->device->lock);
}

void zcb_address_forget(zcb_buffer *buffer)
{
    if (!buffer->fixed_address)
        return;
    pthread_mutex_lock(&buffer->device->lock);
    zcb_intervals_remove(&buffer->device->addresses, &buffer->interval);
    pthread_mutex_unlock(&buffer->device->lock);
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

typedef struct claim {
    zcb_buffer *buffer;
    uintptr_t address;
} claim;

static bool stands_in_the_way(zcb_interval *interval, void *context)
{
    const claim *wanted = context;
    const zcb_buffer *other = owner_of(interval);
    if (other->need.flags & wanted->buffer->need.flags & ZCB_READ_ONLY)
        return false;
    zcb_area areas[ZCB_MAX_PLANES];
    size_t count = zcb_layout_areas(&wanted->buffer->layout, areas);
    for (size_t i = 0; i < count; i++) {
        areas[i].offset += wanted->address;
        if (has_any_of(other, areas[i]))
            return true;
    }
    return false;
}

zcb_status zcb_address_claim(zcb_buffer *buffer, unsigned char *data)
{
    zcb_device *device = buffer->device;
    claim wanted = {buffer, (uintptr_t)data};
    zcb_buffer *other;
    pthread_mutex_lock(&device->lock);
    for (;;) {
        other = owner_of(zcb_intervals_find(&device->addresses, wanted.address,
                                            wanted.address + buffer->layout.size, stands_in_the_way,
                                            &wanted));
        if (!other || !other->retiring)
            break;
        zcb_collect_this(other);
    }
    zcb_status status = ZCB_OK;
    if (other)
        status = ZCB_FAIL(ZCB_ERR_CONFLICT,
                          "the range overlaps a live buffer of %zu bytes at %p; use that buffer "
                          "with a range (zcb_find leads to it), or release it first",
                          other->layout.size, (void *)other->fixed_address);
    else
        record_locked(buffer, data);
    pthread_mutex_unlock(&device->lock);
    return status;
}

static bool is_live_and_holds(zcb_interval *interval, void *pointer)
{
    const zcb_buffer *buffer = owner_of(interval);
    return atomic_load(&buffer->live) &&
           has_any_of(buffer, zcb_range((uintptr_t)pointer, (uintptr_t)pointer + 1));
}

zcb_buffer *zcb_find(zcb_device *device, const void *pointer, size_t *offset)
{
    if (!device || zcb_forked())
        return NULL;
    uintptr_t address = (uintptr_t)pointer;
    pthread_mutex_lock(&device->lock);
    zcb_buffer *buffer = owner_of(zcb_intervals_find(&device->addresses, address, address + 1,
                                                     is_live_and_holds, (void *)address));
    if (buffer && offset)
        *offset = address - buffer->interval.begin;
    pthread_mutex_unlock(&device->lock);
    return buffer;
}
