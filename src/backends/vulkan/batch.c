/* Gathering a lane's batch, with no more barriers than its steps need. */
#include "backends/vulkan/lane.h"
#include "backends/vulkan/memory.h"
#include "util/hot.h"

static bool is_barrier(uint64_t kind)
{
    return kind <= ZCB_STEP_FULL_BARRIER;
}

static zcb_step *last_step(const zcb_batch *batch)
{
    return batch->steps.count ? &batch->steps.items[batch->steps.count - 1] : NULL;
}

/* There is room. */
static void add_barrier(zcb_batch *batch, uint64_t kind)
{
    size_t count = batch->steps.count;
    if (count && is_barrier(batch->steps.items[count - 1].kind))
        batch->steps.items[count - 1].kind |= kind;
    else
        batch->steps.items[batch->steps.count++] = (zcb_step){.kind = kind};
}

static bool is_loose(const zcb_lane *lane)
{
    return lane->loose_until > atomic_load(&lane->completed);
}

/* The CPU has nothing to see of what only brings bytes to the GPU. */
static uint64_t barrier_after(uint64_t kind)
{
    return kind == ZCB_STEP_UPLOAD || kind == ZCB_STEP_ACQUIRE ? ZCB_STEP_GPU_BARRIER
                                                               : ZCB_STEP_FULL_BARRIER;
}

ZCB_HOT static zcb_status add_step(zcb_lane *lane, const zcb_step *step)
{
    zcb_batch *batch = &lane->batch;
    /* With a barrier before it, and the one that closes the batch. So there is always room for a
     * barrier alone, and a bracket can always end. */
    if (!ZCB_ARRAY_RESERVE(batch->steps, batch->steps.count + 3) && !is_barrier(step->kind))
        return ZCB_OUT_OF_MEMORY();
    if (!batch->steps.count && is_loose(lane))
        add_barrier(batch, ZCB_STEP_GPU_BARRIER);
    size_t count = batch->steps.count;
    uint64_t last = count ? batch->steps.items[count - 1].kind : ZCB_STEP_FULL_BARRIER;
    if (is_barrier(step->kind)) {
        add_barrier(batch, step->kind | (is_barrier(last) ? 0 : barrier_after(last)));
        return ZCB_OK;
    }
    /* Copies in one direction have no bytes in common. What the caller's work leaves for the CPU is
     * seen to by the barrier that closes the batch. */
    if (!is_barrier(last) && (last != step->kind || step->kind == ZCB_STEP_PROBE))
        add_barrier(batch, last == ZCB_STEP_WORK ? ZCB_STEP_GPU_BARRIER : barrier_after(last));
    batch->steps.items[batch->steps.count++] = *step;
    return ZCB_OK;
}

static void close_batch(zcb_batch *batch)
{
    const zcb_step *last = last_step(batch);
    if (!last || (last->kind == ZCB_STEP_WORK && batch->work->has_barrier))
        return;
    if (batch->work)
        add_barrier(batch, ZCB_STEP_CPU_BARRIER);
    else
        add_barrier(batch,
                    is_barrier(last->kind) ? ZCB_STEP_GPU_BARRIER : barrier_after(last->kind));
}

/* What stays is tried again, so a barrier takes the work's place. */
static void refuse_work(zcb_batch *batch, zcb_status status)
{
    batch->work->refused = true;
    zcb_keep_failure(batch->work->refusal, status);
    for (size_t i = 0; i < batch->steps.count; i++) {
        if (batch->steps.items[i].kind == ZCB_STEP_WORK)
            batch->steps.items[i].kind = ZCB_STEP_FULL_BARRIER;
    }
    /* It is signalled along with the batch's own value. */
    batch->early = 0;
}

ZCB_HOT static zcb_status flush_locked(zcb_lane *lane)
{
    zcb_batch *batch = &lane->batch;
    if (!batch->steps.count && !batch->waits.handles.count && !batch->has_fences)
        return ZCB_OK;
    close_batch(batch);
    zcb_status status = zcb_vulkan_submit_batch(lane);
    if (status == ZCB_OK && atomic_load_explicit(&lane->stuck, memory_order_relaxed))
        atomic_store(&lane->retried, batch->value);
    atomic_store_explicit(&lane->stuck, status != ZCB_OK, memory_order_release);
    if (status == ZCB_OK) {
        if (batch->steps.count)
            lane->loose_until = batch->work ? batch->value : 0;
        atomic_store(&lane->submitted, batch->value++);
        batch->steps.count = batch->waits.handles.count = 0;
        batch->early = 0;
        batch->has_fences = false;
    } else if (batch->work) {
        refuse_work(batch, status);
    }
    batch->work = NULL;
    return status;
}

#define RETURN_LOCKED(lane, expression)                                                            \
    do {                                                                                           \
        pthread_mutex_lock(&(lane)->lock->mutex);                                                  \
        zcb_status outcome = (expression);                                                         \
        pthread_mutex_unlock(&(lane)->lock->mutex);                                                \
        return outcome;                                                                            \
    } while (0)

ZCB_HOT zcb_status zcb_vulkan_flush_lane(zcb_lane *lane)
{
    RETURN_LOCKED(lane, flush_locked(lane));
}

ZCB_HOT zcb_status zcb_vulkan_flush(zcb_queue *queue)
{
    return zcb_vulkan_flush_lane(queue->native);
}

ZCB_HOT zcb_status zcb_vulkan_queue_step(zcb_queue *queue, const zcb_step *step)
{
    zcb_lane *lane = queue->native;
    RETURN_LOCKED(lane, add_step(lane, step));
}

zcb_status zcb_vulkan_queue_transfer(zcb_queue *queue, zcb_step_kind kind, const zcb_memory *memory)
{
    const zcb_store *store = memory->state;
    return zcb_vulkan_queue_step(
        queue, &(zcb_step){.kind = kind, .to = {store->buffer, store->serial, 0}});
}

static zcb_status add_wait(zcb_lane *lane, zcb_mark mark)
{
    /* Another thread's work must not be held up, for the semaphore may depend on it. */
    if (lane->batch.work)
        ZCB_TRY(flush_locked(lane));
    zcb_semaphores *waits = &lane->batch.waits;
    for (size_t i = 0; i < waits->handles.count; i++) {
        if (waits->handles.items[i] == mark.timeline) {
            if (waits->values.items[i] < mark.value)
                waits->values.items[i] = mark.value;
            return ZCB_OK;
        }
    }
    return zcb_vulkan_add_semaphore(waits, mark) ? ZCB_OK : ZCB_OUT_OF_MEMORY();
}

zcb_status zcb_vulkan_queue_wait(zcb_queue *queue, zcb_mark mark)
{
    zcb_lane *lane = queue->native;
    RETURN_LOCKED(lane, add_wait(lane, mark));
}

static zcb_status add_work(zcb_lane *lane, zcb_callers_work *work)
{
    zcb_batch *batch = &lane->batch;
    if (batch->work)
        ZCB_TRY(flush_locked(lane));
    ZCB_TRY(add_step(lane, &(zcb_step){.kind = ZCB_STEP_WORK}));
    batch->work = work;
    /* What the work waits for may itself be waiting for an upload in this batch. */
    if (batch->has_fences && work->info->waitSemaphoreCount)
        batch->early = batch->value++;
    /* A refusal is noted in the work. */
    if (work->comes_last)
        flush_locked(lane);
    return ZCB_OK;
}

ZCB_HOT zcb_status zcb_vulkan_queue_work(zcb_queue *queue, zcb_callers_work *work)
{
    zcb_lane *lane = queue->native;
    RETURN_LOCKED(lane, add_work(lane, work));
}

static zcb_status make_way(zcb_lane *lane)
{
    if (lane->batch.work)
        ZCB_TRY(flush_locked(lane));
    if (is_loose(lane))
        ZCB_TRY(add_step(lane, &(zcb_step){.kind = ZCB_STEP_GPU_BARRIER}));
    return flush_locked(lane);
}

zcb_status zcb_vulkan_make_way(zcb_queue *queue)
{
    zcb_lane *lane = queue->native;
    RETURN_LOCKED(lane, make_way(lane));
}

static void withdraw_from(zcb_lane *lane, uint64_t serial)
{
    pthread_mutex_lock(&lane->lock->mutex);
    for (size_t i = 0; i < lane->batch.steps.count; i++) {
        zcb_step *step = &lane->batch.steps.items[i];
        if (step->from.serial == serial || step->to.serial == serial)
            *step = (zcb_step){.kind = ZCB_STEP_FULL_BARRIER};
    }
    pthread_mutex_unlock(&lane->lock->mutex);
}

void zcb_vulkan_withdraw(zcb_vulkan *vulkan, uint64_t serial)
{
    for (zcb_lane *lane = vulkan->lanes; lane < vulkan->lanes + vulkan->lane_count; lane++) {
        if (atomic_load(&lane->stuck))
            withdraw_from(lane, serial);
        /* The buffer's own fence was dropped when the batch first failed. */
        zcb_vulkan_reach(lane, atomic_load(&lane->retried), true);
    }
}
