/* Fences as values of timeline semaphores. A fence's event is the semaphore, and its helper is the
 * lane, or NULL if the semaphore is the caller's. */
#include "backends/vulkan/lane.h"
#include "core/fence.h"
#include "util/hot.h"

static zcb_status wait_for_mark(const zcb_vulkan *vulkan, zcb_mark mark, bool block, uint64_t *seen)
{
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &mark.timeline,
                                .pValues = &mark.value};
    VkResult waited = block ? VK_TIMEOUT : VK_SUCCESS;
    while (waited == VK_TIMEOUT)
        waited = vulkan->calls.vkWaitSemaphores(vulkan->context.device, &info, UINT64_MAX);
    ZCB_TRY(zcb_vulkan_check("vkWaitSemaphores", waited));
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkGetSemaphoreCounterValue, mark.timeline, seen));
    /* Some drivers tell of a lost device only by letting all waits through. */
    if ((*seen == UINT64_MAX && mark.value != UINT64_MAX) || (block && *seen < mark.value))
        return zcb_vulkan_check("vkGetSemaphoreCounterValue", VK_ERROR_DEVICE_LOST);
    return *seen >= mark.value ? ZCB_OK : ZCB_TIMEOUT;
}

ZCB_HOT zcb_status zcb_vulkan_reach(zcb_lane *lane, uint64_t value, bool block)
{
    uint64_t known = atomic_load(&lane->completed);
    if (known >= value)
        return ZCB_OK;
    uint64_t seen = 0;
    zcb_status status =
        wait_for_mark(lane->vulkan, (zcb_mark){lane->timeline, value}, block, &seen);
    if (status != ZCB_OK && status != ZCB_TIMEOUT)
        return status;
    while (known < seen && !atomic_compare_exchange_weak(&lane->completed, &known, seen))
        continue;
    return status;
}

/* Work that the caller submitted directly has no value of the timeline until a batch follows it. */
static void wait_for_whole_queue(zcb_lane *lane)
{
    const zcb_vulkan_context *context = &lane->vulkan->context;
    pthread_mutex_lock(&lane->lock->mutex);
    if (context->lock_queue)
        context->lock_queue(context->lock_context, lane->queue);
    lane->vulkan->calls.vkQueueWaitIdle(lane->queue);
    if (context->unlock_queue)
        context->unlock_queue(context->lock_context, lane->queue);
    pthread_mutex_unlock(&lane->lock->mutex);
}

/* A value may still be in the batch: another thread is about to flush it, or that has failed. */
static zcb_status submit_and_reach(zcb_lane *lane, uint64_t value, bool block)
{
    zcb_status status =
        value > atomic_load(&lane->submitted) ? zcb_vulkan_flush_lane(lane) : ZCB_OK;
    if (status == ZCB_OK)
        return zcb_vulkan_reach(lane, value, block);
    /* Work that has failed counts as finished, and this value stands for all before it. */
    if (block)
        wait_for_whole_queue(lane);
    ZCB_TRY(zcb_vulkan_reach(lane, atomic_load(&lane->submitted), block));
    return status;
}

/* The value that follows all that has been queued. */
static uint64_t claim_value(const zcb_queue *queue)
{
    zcb_lane *lane = queue->native;
    zcb_batch *batch = &lane->batch;
    pthread_mutex_lock(&lane->lock->mutex);
    batch->has_fences |=
        batch->steps.count || batch->waits.handles.count || queue->kind == ZCB_LANE_BYPASSED;
    uint64_t value = batch->has_fences ? batch->value : atomic_load(&lane->submitted);
    pthread_mutex_unlock(&lane->lock->mutex);
    return value;
}

zcb_status zcb_vulkan_finish(zcb_queue *queue)
{
    uint64_t value = claim_value(queue);
    zcb_status status = submit_and_reach(queue->native, value, true);
    /* Then it was only the wait that failed, and the caller is about to free what is in use. */
    return status == ZCB_ERR_NO_MEMORY ? submit_and_reach(queue->native, value, true) : status;
}

ZCB_HOT zcb_status zcb_vulkan_signal(zcb_queue *queue, zcb_fence *fence)
{
    zcb_lane *lane = queue->native;
    fence->event = lane->timeline;
    fence->helper = lane;
    fence->value = claim_value(queue);
    return ZCB_OK;
}

zcb_status zcb_vulkan_follow(zcb_fence *fence, void *event)
{
    const zcb_mark *mark = event;
    fence->event = mark->timeline;
    fence->helper = NULL;
    fence->value = mark->value;
    return ZCB_OK;
}

/* The core has polled the fence, so a lane's value has been submitted. */
zcb_status zcb_vulkan_order(zcb_queue *queue, zcb_fence *fence)
{
    return zcb_vulkan_queue_wait(queue, (zcb_mark){fence->event, fence->value});
}

ZCB_HOT zcb_status zcb_vulkan_wait(zcb_fence *fence, bool block)
{
    if (fence->helper)
        return submit_and_reach(fence->helper, fence->value, block);
    uint64_t seen;
    return wait_for_mark(zcb_vulkan_of(fence->device), (zcb_mark){fence->event, fence->value},
                         block, &seen);
}

void zcb_vulkan_drop(zcb_fence *fence, bool for_good)
{
    (void)fence;
    (void)for_good;
}
