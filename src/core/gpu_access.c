#include "core/gpu_access.h"

#include "core/bracket.h"
#include "core/error.h"
#include "core/fence.h"
#include "core/learning.h"
#include "core/pending.h"
#include "core/transfer.h"
#include "core/upkeep.h"
#include "util/hot.h"

ZCB_HOT zcb_status zcb_gpu_device(const zcb_backend *backend, const zcb_use *uses, size_t count,
                                  zcb_device **device)
{
    if (!uses || !count)
        return ZCB_FAIL(ZCB_ERR_INVALID, "a GPU bracket needs uses, but %s",
                        uses ? "their count is zero" : "they are NULL");
    for (size_t i = 0; i < count; i++)
        zcb_prefetch_buffer(uses[i].buffer);
    for (size_t i = 0; i < count; i++) {
        const zcb_buffer *buffer = uses[i].buffer;
        ZCB_TRY(backend ? zcb_check_buffer_api(buffer, backend) : zcb_check_buffer(buffer));
        if (buffer->device != uses[0].buffer->device)
            return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE,
                            "the buffer of use %zu belongs to another device (%s) than that of "
                            "use 0 (%s)",
                            i, buffer->device->info.id, uses[0].buffer->device->info.id);
    }
    *device = uses[0].buffer->device;
    return ZCB_OK;
}

static void cancel_all(zcb_use *uses, size_t count)
{
    for (zcb_use *use = uses; use < uses + count; use++) {
        zcb_bracket *bracket;
        pthread_mutex_lock(&use->buffer->lock);
        if (zcb_bracket_find(use, ZCB_PARTY_GPU, &bracket) == ZCB_OK) {
            zcb_bracket_flush(use->buffer, bracket);
            zcb_transfer_cancel(use->buffer);
            if (use->buffer->learns)
                zcb_learning_closing(use->buffer, bracket, true);
            zcb_bracket_close(use, bracket);
            zcb_upkeep_settle(use->buffer);
        }
        pthread_mutex_unlock(&use->buffer->lock);
    }
}

/* No queue can wait for these, so the CPU does. */
static zcb_status wait_for_outside(zcb_buffer *buffer, const zcb_bracket *bracket)
{
    do {
        zcb_pending_wait(buffer, ZCB_WORK_OUTSIDE, ZCB_FOREVER);
        if (buffer->descriptor)
            ZCB_TRY(zcb_await_descriptor(buffer, bracket->access, ZCB_FOREVER));
    } while (zcb_pending_has(buffer, ZCB_WORK_OUTSIDE));
    return zcb_bracket_admit(buffer, bracket);
}

static zcb_status open_one(const zcb_queue *queue, zcb_use *use, bool timed)
{
    zcb_bracket bracket;
    ZCB_TRY(zcb_bracket_from_use(use, ZCB_PARTY_GPU, &bracket));
    bracket.queue = queue->native;
    zcb_buffer *buffer = use->buffer;
    pthread_mutex_lock(&buffer->lock);
    zcb_status status = zcb_bracket_admit(buffer, &bracket);
    if (status == ZCB_OK && (buffer->descriptor || zcb_pending_has(buffer, ZCB_WORK_OUTSIDE)))
        status = wait_for_outside(buffer, &bracket);
    if (status == ZCB_OK && timed)
        zcb_learning_opened(buffer, &bracket);
    if (status == ZCB_OK)
        use->token = zcb_bracket_open(buffer, &bracket);
    pthread_mutex_unlock(&buffer->lock);
    return status;
}

static zcb_status ready_locked(zcb_queue *queue, zcb_use *use)
{
    zcb_buffer *buffer = use->buffer;
    zcb_bracket *bracket;
    ZCB_TRY(zcb_bracket_find(use, ZCB_PARTY_GPU, &bracket));
    ZCB_TRY(zcb_bracket_flush_others(buffer, queue->native));
    ZCB_TRY(zcb_transfer_band(buffer, bracket));
    ZCB_TRY(zcb_pending_order(buffer, queue, bracket->access));
    ZCB_TRY(zcb_check_not_failed(buffer));
    if (buffer->need.dma_buf)
        ZCB_TRY(zcb_upkeep_for_gpu(buffer, bracket));
    ZCB_TRY(zcb_transfer_to_gpu(buffer, queue, bracket));
    bracket->ordered_before = buffer->last_serial + 1;

    const zcb_block *block = zcb_gpu_block(buffer);
    const zcb_memory *memory = &block->region->memory;
    size_t offset = block->offset + bracket->area.offset;
    use->handle = memory->handle;
    use->handle_offset = memory->handle ? offset : 0;
    use->address = memory->address ? memory->address + offset : 0;
    return ZCB_OK;
}

static bool any_is_watched(const zcb_use *uses, size_t count)
{
    bool watched = false;
    for (size_t i = 0; i < count; i++)
        watched |= zcb_is_watched(uses[i].buffer);
    return watched;
}

ZCB_HOT zcb_status zcb_gpu_prepare(zcb_queue *queue, zcb_use *uses, size_t count)
{
    bool timed = any_is_watched(uses, count) && zcb_learning_prepare(queue, uses, count);
    zcb_status status = ZCB_OK;
    size_t opened = 0;
    while (opened < count && (status = open_one(queue, &uses[opened], timed)) == ZCB_OK)
        opened++;

    for (size_t i = 0; i < count && status == ZCB_OK; i++) {
        pthread_mutex_lock(&uses[i].buffer->lock);
        status = ready_locked(queue, &uses[i]);
        pthread_mutex_unlock(&uses[i].buffer->lock);
    }
    if (status != ZCB_OK)
        cancel_all(uses, opened);
    return status;
}

zcb_status zcb_gpu_check_open(const zcb_queue *queue, const zcb_use *uses, size_t count)
{
    for (const zcb_use *use = uses; use < uses + count; use++) {
        zcb_bracket *bracket;
        pthread_mutex_lock(&use->buffer->lock);
        zcb_status status = zcb_bracket_find(use, ZCB_PARTY_GPU, &bracket);
        if (status == ZCB_OK && queue && bracket->queue != queue->native)
            status = ZCB_FAIL(ZCB_ERR_INVALID,
                              "unbalanced bracket: the use began on another queue; end it there");
        pthread_mutex_unlock(&use->buffer->lock);
        ZCB_TRY(status);
    }
    return ZCB_OK;
}

/* An open GPU bracket keeps a buffer's view as it is, so this takes no lock. */
ZCB_HOT bool zcb_gpu_may_transfer_at_end(const zcb_use *uses, size_t count)
{
    for (const zcb_use *use = uses; use < uses + count; use++) {
        const zcb_buffer *buffer = use->buffer;
        if (buffer->place.twin ? use->access != ZCB_READ && buffer->need.flow != ZCB_GPU_ONLY
                               : buffer->place.proof->chains_hand_overs)
            return true;
    }
    return false;
}

/* The uses of one call share a fence where they can. Without a queue, it is the caller's event. */
typedef struct ending {
    zcb_queue *queue;
    zcb_fence *fence;
    bool timed;
} ending;

static zcb_status end_locked(ending *end, zcb_use *use, zcb_bracket *bracket)
{
    zcb_buffer *buffer = use->buffer;
    zcb_status status = zcb_transfer_note_gpu_access(buffer, bracket);
    if (status != ZCB_OK)
        zcb_mark_failed(buffer);
    bool wrote = bracket->access != ZCB_READ;
    bool moved = end->queue && zcb_transfer_ahead(buffer, end->queue, bracket);
    zcb_work work = wrote || moved ? ZCB_WORK_WRITE : ZCB_WORK_READ;
    if (end->queue && (moved || !end->fence)) {
        end->queue->awaited = wrote && !buffer->place.twin && zcb_cpu_comes_next(buffer);
        zcb_status fenced = zcb_pending_add_queued(buffer, end->queue, work, &end->fence);
        status = status == ZCB_OK ? fenced : status;
    } else {
        zcb_pending_add(buffer, end->fence, work);
    }
    if (!end->queue)
        zcb_bracket_flush(buffer, bracket);
    /* A writer's queue has waited for all that came before it. */
    if (end->queue && wrote)
        zcb_pending_forget_before(buffer, bracket->ordered_before);
    if (buffer->learns)
        zcb_learning_closing(buffer, bracket, false);
    end->timed |= bracket->timed;
    zcb_bracket_close(use, bracket);
    return status;
}

/* Results go first, since they are what the CPU waits for next. */
static zcb_status end_all(ending *end, zcb_use *uses, size_t count)
{
    zcb_status result = ZCB_OK;
    for (int readers_too = 0; readers_too < 2; readers_too++) {
        for (zcb_use *use = uses; use < uses + count; use++) {
            if (!use->token)
                continue;
            zcb_bracket *bracket;
            pthread_mutex_lock(&use->buffer->lock);
            zcb_status status = zcb_bracket_find(use, ZCB_PARTY_GPU, &bracket);
            if (status == ZCB_OK && (readers_too || bracket->access != ZCB_READ))
                status = end_locked(end, use, bracket);
            pthread_mutex_unlock(&use->buffer->lock);
            result = result == ZCB_OK ? status : result;
        }
    }
    zcb_fence_release(end->fence);
    return result;
}

zcb_status zcb_gpu_submitted(zcb_queue *queue, zcb_use *uses, size_t count)
{
    ZCB_TRY(zcb_gpu_check_open(queue, uses, count));
    ending end = {.queue = queue};
    zcb_status status = end_all(&end, uses, count);
    zcb_status flushed = queue->device->backend->flush(queue);
    if (end.timed)
        zcb_learning_finish(uses, count);
    return status == ZCB_OK ? flushed : status;
}

zcb_status zcb_gpu_submitted_blindly(zcb_status examined, zcb_queue queue, zcb_use *uses,
                                     size_t count)
{
    zcb_failure failure;
    zcb_keep_failure(&failure, examined);
    if (!failure.driver_code || zcb_gpu_check_open(&queue, uses, count) != ZCB_OK)
        return zcb_restore_failure(&failure);
    return zcb_gpu_submitted(&queue, uses, count);
}

zcb_status zcb_gpu_submitted_at(zcb_device *device, void *event, zcb_use *uses, size_t count)
{
    ending end = {0};
    ZCB_TRY(zcb_gpu_check_open(NULL, uses, count));
    ZCB_TRY(zcb_fence_from_event(device, event, &end.fence));
    zcb_status status = end_all(&end, uses, count);
    if (end.timed)
        zcb_learning_finish(uses, count);
    return status;
}

void zcb_gpu_work_failed(const zcb_use *uses, size_t count)
{
    for (const zcb_use *use = uses; use < uses + count; use++) {
        pthread_mutex_lock(&use->buffer->lock);
        if (use->access != ZCB_READ)
            zcb_mark_failed(use->buffer);
        pthread_mutex_unlock(&use->buffer->lock);
    }
}

zcb_status zcb_gpu_cancel(zcb_use *uses, size_t count)
{
    zcb_device *device;
    ZCB_TRY(zcb_gpu_device(NULL, uses, count, &device));
    ZCB_TRY(zcb_gpu_check_open(NULL, uses, count));
    cancel_all(uses, count);
    return ZCB_OK;
}

zcb_status zcb_gpu_release_after(zcb_queue *queue, zcb_buffer *buffer)
{
    if (buffer->need.wrapped && !(buffer->need.flags & ZCB_READ_ONLY))
        return ZCB_FAIL(ZCB_ERR_INVALID, "unbracketed writes could not be brought back to wrapped "
                                         "memory; put the work in a bracket, and call zcb_release");
    zcb_fence *fence = NULL;
    pthread_mutex_lock(&buffer->lock);
    zcb_status status = zcb_pending_reserve(buffer);
    if (status == ZCB_OK && !buffer->open.count)
        zcb_pending_add_queued(buffer, queue, ZCB_WORK_READ, &fence);
    pthread_mutex_unlock(&buffer->lock);
    zcb_fence_release(fence);
    ZCB_TRY(status);
    ZCB_TRY(queue->device->backend->flush(queue));
    return zcb_release(buffer);
}
