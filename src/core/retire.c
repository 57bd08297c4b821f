#include "core/retire.h"

#include <stdlib.h>

#include "core/addresses.h"
#include "core/error.h"
#include "core/learning.h"
#include "core/pending.h"
#include "core/place.h"
#include "core/transfer.h"
#include "core/upkeep.h"
#include "os/clock.h"
#include "util/numbers.h"

enum {
    MOST_BUSY_BUFFERS_POLLED = 8,
    MOST_RACES_LOST = 16,
    RECORDS_IN_ROTATION = 64
};

/* A callback's own buffer counts as retiring, so the callback must not wait for that. */
static _Thread_local unsigned callbacks_running;

/* Another thread may collect between a refusal and the look for something to wait for. This tells
 * that case from one where nothing will come back. */
static _Thread_local struct {
    uint64_t retirements; /* the pool's, before this thread last asked it for memory */
    unsigned races_lost;
} last_look;

static size_t pool_bytes(const zcb_buffer *buffer)
{
    const zcb_placement *place = &buffer->place;
    const zcb_block *twin = place->twin ? place->twin : buffer->learning.spare_twin;
    return (twin ? twin->size : 0) + (place->host && !buffer->need.wrapped ? place->host->size : 0);
}

/* The oldest record is taken first, so that a stale handle stays recognisable. Going round all that
 * were ever live would miss every cache, so now and then the latest move to the front. */
static void keep_record(zcb_device *device, zcb_buffer *buffer)
{
    zcb_link *spare = &device->spare_buffers;
    zcb_list_append(spare, &buffer->link);
    if (++device->pool.records_returned % RECORDS_IN_ROTATION)
        return;
    zcb_link *first = &buffer->link;
    for (int i = 1; i < RECORDS_IN_ROTATION && first->previous != spare; i++)
        first = first->previous;
    zcb_list_start_at(spare, first);
}

void zcb_discard(zcb_buffer *buffer)
{
    zcb_device *device = buffer->device;
    void (*on_release)(void *) = buffer->on_release;
    void *context = buffer->context;
    size_t bytes = pool_bytes(buffer);

    /* Pooled memory may be another buffer's as soon as it is given back, whereas the caller's may
     * be wrapped again only once the driver has let go. */
    if (!buffer->need.wrapped)
        zcb_address_forget(buffer);
    if (buffer->need.flags & ZCB_LEARN)
        zcb_learning_discard(buffer);
    zcb_upkeep_stop(buffer);
    zcb_unplace(buffer, !buffer->failed);
    if (buffer->need.wrapped)
        zcb_address_forget(buffer);
    if (buffer->descriptor)
        zcb_descriptor_give(device, buffer->descriptor);
    free(buffer->failure);
    buffer->failure = NULL;

    pthread_mutex_lock(&device->lock);
    bool closed = device->closed;
    bool was_retiring = buffer->retiring;
    device->retiring_bytes -= was_retiring ? bytes : 0;
    if (was_retiring && bytes)
        last_look.retirements = ++device->pool.retirements;
    device->retiring_buffers -= was_retiring && !on_release ? 1 : 0;
    buffer->retiring = false;
    keep_record(device, buffer);
    pthread_mutex_unlock(&device->lock);

    if (closed) {
        zcb_trim_descriptors(device, 0);
        zcb_pool_trim(device, 0);
    }
    if (on_release) {
        callbacks_running++;
        on_release(context);
        callbacks_running--;
        pthread_mutex_lock(&device->lock);
        device->retiring_buffers--;
        pthread_mutex_unlock(&device->lock);
    }
    zcb_device_release(device);
}

/* ZCB_TIMEOUT leaves the buffer as it was. Otherwise it is gone. */
static zcb_status finish(zcb_buffer *buffer, uint64_t deadline)
{
    pthread_mutex_lock(&buffer->lock);
    bool idle = zcb_pending_wait(buffer, ZCB_WORK_READ, deadline);
    zcb_status status = idle ? zcb_transfer_back(buffer, deadline) : ZCB_TIMEOUT;
    pthread_mutex_unlock(&buffer->lock);
    if (status == ZCB_OK) {
        zcb_discard(buffer);
    } else if (status != ZCB_TIMEOUT) {
        zcb_failure failure;
        zcb_set_error(zcb_driver_error(),
                      "a released buffer's memory may lack the GPU's last writes: %s", zcb_error());
        zcb_keep_failure(&failure, status);
        zcb_discard(buffer);
        zcb_restore_failure(&failure);
    }
    return status;
}

/* Nobody comes back to a closed device, so there it waits. */
static zcb_status finish_or_leave(zcb_buffer *buffer, uint64_t deadline)
{
    zcb_device *device = buffer->device;
    zcb_status status = finish(buffer, deadline);
    if (status != ZCB_TIMEOUT)
        return status;
    pthread_mutex_lock(&device->lock);
    bool closed = device->closed;
    if (!closed)
        zcb_list_append(&device->retiring, &buffer->link);
    pthread_mutex_unlock(&device->lock);
    return closed ? finish(buffer, ZCB_FOREVER) : ZCB_TIMEOUT;
}

/* For a buffer whose release has returned: a failure is kept for zcb_collect. False if it is busy.
 */
static bool collect_one(zcb_buffer *buffer, uint64_t deadline)
{
    zcb_device *device = buffer->device;
    zcb_status status = finish_or_leave(buffer, deadline);
    if (status != ZCB_OK && status != ZCB_TIMEOUT)
        atomic_store(&device->lost_writes, true);
    return status != ZCB_TIMEOUT;
}

/* Gives how many there are, counting those that other threads have in hand. */
static size_t take_oldest(zcb_device *device, zcb_buffer **buffer)
{
    *buffer = NULL;
    pthread_mutex_lock(&device->lock);
    size_t count = device->retiring_buffers;
    last_look.retirements = device->pool.retirements;
    if (!zcb_list_empty(&device->retiring)) {
        *buffer = ZCB_OWNER(device->retiring.next, zcb_buffer, link);
        zcb_list_remove(&(*buffer)->link);
    }
    pthread_mutex_unlock(&device->lock);
    return count;
}

/* Goes round the list at most once. Gives the number finished with. */
static size_t collect_ready(zcb_device *device, size_t most_busy)
{
    size_t collected = 0;
    size_t busy = 0;
    for (size_t left = SIZE_MAX; left && busy < most_busy; left--) {
        zcb_buffer *buffer;
        left = zcb_min(left, take_oldest(device, &buffer));
        if (!buffer)
            break;
        if (collect_one(buffer, ZCB_POLL))
            collected++;
        else
            busy++;
    }
    return collected;
}

void zcb_collect_some(zcb_device *device)
{
    collect_ready(device, MOST_BUSY_BUFFERS_POLLED);
    last_look.races_lost = 0;
}

static size_t retiring_bytes(zcb_device *device)
{
    pthread_mutex_lock(&device->lock);
    size_t bytes = device->retiring_bytes;
    pthread_mutex_unlock(&device->lock);
    return bytes;
}

bool zcb_collect_for_space(zcb_device *device, size_t size)
{
    zcb_pool *pool = &device->pool;
    pthread_mutex_lock(&pool->lock);
    pthread_mutex_lock(&device->lock);
    size_t before = device->retiring_bytes;
    bool could_fit = size <= device->largest_allocation && zcb_pool_would_fit(pool, size, before);
    bool some_came_back = pool->retirements != last_look.retirements;
    last_look.retirements = pool->retirements;
    pthread_mutex_unlock(&device->lock);
    pthread_mutex_unlock(&pool->lock);
    if (!could_fit || !before)
        return could_fit && some_came_back && last_look.races_lost++ < MOST_RACES_LOST;

    /* Any of them will do, and the oldest may be held up for long. */
    uint64_t start = zcb_now();
    while (!collect_ready(device, SIZE_MAX) && retiring_bytes(device) >= before)
        zcb_nap(start, ZCB_FOREVER);
    return true;
}

void zcb_collect_this(zcb_buffer *buffer)
{
    zcb_device *device = buffer->device;
    bool in_other_hands = zcb_list_empty(&buffer->link);
    zcb_list_remove(&buffer->link);
    pthread_mutex_unlock(&device->lock);
    if (in_other_hands)
        zcb_nap(zcb_now(), ZCB_FOREVER);
    else
        collect_one(buffer, ZCB_FOREVER);
    pthread_mutex_lock(&device->lock);
}

zcb_status zcb_collect(zcb_device *device, uint64_t timeout_ns)
{
    ZCB_TRY(zcb_check_device(device));
    uint64_t start = zcb_now();
    uint64_t deadline = zcb_deadline(timeout_ns);
    collect_ready(device, SIZE_MAX);
    zcb_buffer *buffer;
    for (size_t left; (left = take_oldest(device, &buffer));) {
        if (!buffer && callbacks_running)
            break;
        if (!buffer)
            zcb_nap(start, deadline);
        if (buffer ? !collect_one(buffer, deadline) : zcb_now() >= deadline)
            return ZCB_FAIL(ZCB_TIMEOUT, "%zu released buffers are still busy", left);
    }
    if (atomic_exchange(&device->lost_writes, false))
        return ZCB_FAIL(
            ZCB_ERR_DRIVER,
            "work on a released buffer failed, so its memory may lack the GPU's last writes");
    return ZCB_OK;
}

static zcb_status withdraw(zcb_buffer *buffer)
{
    zcb_device *device = buffer->device;
    pthread_mutex_lock(&buffer->lock);
    size_t open = buffer->open.count + buffer->waiters;
    if (!open) {
        pthread_mutex_lock(&device->lock);
        atomic_store(&buffer->live, false);
        buffer->retiring = true;
        device->retiring_buffers++;
        device->retiring_bytes += pool_bytes(buffer);
        device->live_buffers--;
        device->requested_bytes -= buffer->need.wrapped ? 0 : buffer->layout.size;
        pthread_mutex_unlock(&device->lock);
    }
    pthread_mutex_unlock(&buffer->lock);
    if (open)
        return ZCB_FAIL(ZCB_ERR_CONFLICT,
                        "cannot release a buffer that has an access open (%zu in all); end it "
                        "first",
                        open);
    return ZCB_OK;
}

zcb_status zcb_release(zcb_buffer *buffer)
{
    if (!buffer)
        return ZCB_OK;
    ZCB_TRY(zcb_check_buffer(buffer));
    zcb_collect_some(buffer->device);
    ZCB_TRY(withdraw(buffer));
    bool caller_waits = buffer->need.wrapped && !buffer->on_release;
    zcb_status status = finish_or_leave(buffer, caller_waits ? ZCB_FOREVER : ZCB_POLL);
    return status == ZCB_TIMEOUT ? ZCB_OK : status;
}

zcb_status zcb_trim(zcb_device *device, size_t keep_bytes)
{
    ZCB_TRY(zcb_check_device(device));
    collect_ready(device, SIZE_MAX);
    zcb_trim_descriptors(device, keep_bytes);
    zcb_pool_trim(device, keep_bytes);
    if (!keep_bytes)
        zcb_free_spare_buffers(device);
    return ZCB_OK;
}

void zcb_free_spare_buffers(zcb_device *device)
{
    pthread_mutex_lock(&device->lock);
    for (zcb_link *link = device->spare_buffers.next; link != &device->spare_buffers;) {
        zcb_buffer *buffer = ZCB_OWNER(link, zcb_buffer, link);
        link = link->next;
        pthread_mutex_destroy(&buffer->lock);
        free(buffer->open.items);
        free(buffer->pending.items);
        zcb_changes_free(&buffer->changes);
        free(buffer);
    }
    zcb_list_init(&device->spare_buffers);
    pthread_mutex_unlock(&device->lock);
}
