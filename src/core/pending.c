#include "core/pending.h"

#include <string.h>

#include "core/error.h"
#include "core/fence.h"
#include "util/hot.h"

void zcb_mark_failed(zcb_buffer *buffer)
{
    if (buffer->failed)
        return;
    buffer->failed = true;
    buffer->failure_code = zcb_driver_error();
    buffer->failure = strdup(zcb_error());
}

static void forget(zcb_buffer *buffer, size_t index)
{
    zcb_fence_release(buffer->pending.items[index].fence);
    buffer->pending.items[index] = buffer->pending.items[--buffer->pending.count];
}

static bool forget_if_finished(zcb_buffer *buffer, size_t index)
{
    zcb_status status = zcb_fence_wait(buffer->pending.items[index].fence, ZCB_POLL, NULL);
    if (status == ZCB_TIMEOUT)
        return false;
    if (status != ZCB_OK)
        zcb_mark_failed(buffer);
    forget(buffer, index);
    return true;
}

ZCB_HOT zcb_status zcb_pending_reserve(zcb_buffer *buffer)
{
    /* A bracket adds at most one fence when it begins and one when it ends. */
    size_t room = 2 * (buffer->open.count + 1);
    if (buffer->pending.count + room <= buffer->pending.capacity)
        return ZCB_OK;
    for (size_t i = buffer->pending.count; i-- > 0;)
        forget_if_finished(buffer, i);
    /* Twice what is left, so that a deep queue is not polled through at every access. */
    if (!ZCB_ARRAY_RESERVE(buffer->pending, 2 * (buffer->pending.count + room)))
        return ZCB_OUT_OF_MEMORY();
    return ZCB_OK;
}

static bool is_on(const zcb_pending *pending, uint64_t queue_id)
{
    return queue_id && pending->fence->queue_id == queue_id;
}

static void append(zcb_buffer *buffer, zcb_fence *fence, zcb_work work)
{
    buffer->pending.items[buffer->pending.count++] =
        (zcb_pending){fence, work, ++buffer->last_serial};
}

void zcb_pending_add(zcb_buffer *buffer, zcb_fence *fence, zcb_work work)
{
    if (!fence)
        return;
    zcb_fence_retain(fence);
    for (size_t i = fence->queue_id ? buffer->pending.count : 0; i-- > 0;) {
        const zcb_pending *earlier = &buffer->pending.items[i];
        /* Threads that share a queue may add their fences in another order than they queued them.
         */
        bool comes_first =
            earlier->fence == fence || earlier->fence->queued_by < fence->queued_from;
        if (is_on(earlier, fence->queue_id) && comes_first && earlier->work <= work)
            forget(buffer, i);
    }
    append(buffer, fence, work);
}

static zcb_status fence_for(zcb_buffer *buffer, zcb_queue *queue, zcb_fence **fence)
{
    zcb_status status = zcb_fence_from_queue(queue, fence);
    if (status != ZCB_OK)
        zcb_mark_failed(buffer);
    return status;
}

ZCB_HOT zcb_status zcb_pending_add_transfer(zcb_buffer *buffer, zcb_queue *queue, zcb_work work)
{
    zcb_fence *fence;
    ZCB_TRY(fence_for(buffer, queue, &fence));
    if (fence)
        append(buffer, fence, work);
    return ZCB_OK;
}

zcb_status zcb_pending_add_queued(zcb_buffer *buffer, zcb_queue *queue, zcb_work work,
                                  zcb_fence **fence)
{
    zcb_fence_release(*fence);
    zcb_status status = fence_for(buffer, queue, fence);
    zcb_pending_add(buffer, *fence, work);
    return status;
}

void zcb_pending_forget_before(zcb_buffer *buffer, uint64_t serial)
{
    for (size_t i = buffer->pending.count; i-- > 0;) {
        if (buffer->pending.items[i].serial < serial)
            forget(buffer, i);
    }
}

static bool holds_up_gpu(const zcb_pending *pending, zcb_access access)
{
    /* An outside party that ended after the bracket opened was a reader beside it. */
    if (pending->work == ZCB_WORK_OUTSIDE)
        return false;
    return access != ZCB_READ || pending->work != ZCB_WORK_READ;
}

ZCB_HOT zcb_status zcb_pending_order(zcb_buffer *buffer, zcb_queue *queue, zcb_access access)
{
    for (size_t i = buffer->pending.count; i-- > 0;) {
        const zcb_pending *pending = &buffer->pending.items[i];
        if (holds_up_gpu(pending, access) && !is_on(pending, zcb_queue_id(queue)) &&
            !forget_if_finished(buffer, i))
            ZCB_TRY(queue->device->backend->order(queue, pending->fence));
    }
    return ZCB_OK;
}

static zcb_fence *latest(const zcb_buffer *buffer, zcb_work least)
{
    /* Once that is done, the others mostly are too. */
    for (size_t i = buffer->pending.count; i-- > 0;) {
        if (buffer->pending.items[i].work >= least)
            return buffer->pending.items[i].fence;
    }
    return NULL;
}

ZCB_HOT bool zcb_pending_has(const zcb_buffer *buffer, zcb_work least)
{
    return latest(buffer, least) != NULL;
}

bool zcb_pending_precedes(const zcb_buffer *buffer, zcb_queue *queue, const zcb_bracket *bracket)
{
    for (size_t i = 0; i < buffer->pending.count; i++) {
        const zcb_pending *pending = &buffer->pending.items[i];
        bool ordered_at_begin =
            pending->serial < bracket->ordered_before && holds_up_gpu(pending, bracket->access);
        if (!ordered_at_begin && !is_on(pending, zcb_queue_id(queue)))
            return false;
    }
    return true;
}

bool zcb_pending_wait(zcb_buffer *buffer, zcb_work least, uint64_t deadline)
{
    zcb_status status = ZCB_OK;
    for (zcb_fence *fence; status != ZCB_TIMEOUT && (fence = latest(buffer, least));) {
        uint64_t waited = 0;
        zcb_fence_retain(fence);
        buffer->waiters++;
        pthread_mutex_unlock(&buffer->lock);
        status = zcb_fence_wait(fence, deadline, &waited);
        pthread_mutex_lock(&buffer->lock);
        buffer->waiters--;
        buffer->wait_ns += waited;
        if (status != ZCB_OK && status != ZCB_TIMEOUT)
            zcb_mark_failed(buffer);
        for (size_t i = status == ZCB_TIMEOUT ? 0 : buffer->pending.count; i-- > 0;) {
            if (buffer->pending.items[i].fence == fence)
                forget(buffer, i);
        }
        zcb_fence_release(fence);
    }
    return status != ZCB_TIMEOUT;
}
