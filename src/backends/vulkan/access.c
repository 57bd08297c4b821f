/* The public handles and brackets. */
#include "backends/vulkan/lane.h"
#include "core/abi.h"
#include "core/buffer.h"
#include "core/gpu_access.h"
#include "util/hot.h"

static zcb_status check_device(const zcb_device *device)
{
    ZCB_TRY(zcb_check_device(device));
    if (device->backend != &zcb_vulkan_backend)
        return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE, "%s is no Vulkan device", device->info.id);
    return ZCB_OK;
}

zcb_status zcb_vulkan_get_context(zcb_device *device, zcb_vulkan_context *context)
{
    ZCB_TRY(check_device(device));
    ZCB_REQUIRE(context);
    return zcb_write_struct(context, &zcb_vulkan_of(device)->context, sizeof *context,
                            "zcb_vulkan_context");
}

VkQueue zcb_vulkan_queue(zcb_device *device, size_t index)
{
    const zcb_vulkan *vulkan = zcb_device_state(device, &zcb_vulkan_backend);
    return vulkan && (index == 0 || index < vulkan->lane_count - 1) ? vulkan->lanes[index].queue
                                                                    : NULL;
}

static zcb_status find_lock(zcb_device *device, VkQueue queue, pthread_mutex_t **lock)
{
    zcb_queue borrowed;
    ZCB_TRY(check_device(device));
    ZCB_TRY(zcb_vulkan_borrow_queue(device, queue, &borrowed));
    *lock = &((zcb_lane *)borrowed.native)->lock->mutex;
    return ZCB_OK;
}

zcb_status zcb_vulkan_lock_queue(zcb_device *device, VkQueue queue)
{
    pthread_mutex_t *lock;
    ZCB_TRY(find_lock(device, queue, &lock));
    pthread_mutex_lock(lock);
    return ZCB_OK;
}

void zcb_vulkan_unlock_queue(zcb_device *device, VkQueue queue)
{
    pthread_mutex_t *lock;
    if (find_lock(device, queue, &lock) == ZCB_OK)
        pthread_mutex_unlock(lock);
}

VkBuffer zcb_vulkan_buffer(const zcb_buffer *buffer)
{
    if (zcb_check_buffer_api(buffer, &zcb_vulkan_backend) != ZCB_OK)
        return VK_NULL_HANDLE;
    return zcb_gpu_block(buffer)->region->memory.handle;
}

zcb_status zcb_vulkan_record_barrier(zcb_device *device, VkCommandBuffer commands)
{
    ZCB_TRY(check_device(device));
    ZCB_REQUIRE(commands);
    zcb_vulkan_barrier(zcb_vulkan_of(device), commands, ZCB_STEP_CPU_BARRIER);
    return ZCB_OK;
}

static zcb_status queue_for(VkQueue handle, const zcb_use *uses, size_t count, zcb_queue *queue)
{
    zcb_device *device;
    ZCB_TRY(zcb_gpu_device(&zcb_vulkan_backend, uses, count, &device));
    return zcb_vulkan_borrow_queue(device, handle, queue);
}

static zcb_status cancel_if_failed(zcb_status status, zcb_use *uses, size_t count)
{
    if (status == ZCB_OK)
        return ZCB_OK;
    zcb_failure failure;
    zcb_keep_failure(&failure, status);
    zcb_gpu_cancel(uses, count);
    return zcb_restore_failure(&failure);
}

zcb_status zcb_vulkan_prepare(VkQueue queue, zcb_use *uses, size_t count)
{
    zcb_queue borrowed;
    ZCB_TRY(queue_for(queue, uses, count, &borrowed));
    return zcb_gpu_prepare(&borrowed, uses, count);
}

zcb_status zcb_vulkan_begin(VkQueue queue, zcb_use *uses, size_t count)
{
    zcb_queue borrowed;
    ZCB_TRY(queue_for(queue, uses, count, &borrowed));
    ZCB_TRY(zcb_gpu_prepare(&borrowed, uses, count));
    return cancel_if_failed(zcb_vulkan_make_way(&borrowed), uses, count);
}

static zcb_status check_work(const VkSubmitInfo *work, uint32_t flags)
{
    if (work->sType != VK_STRUCTURE_TYPE_SUBMIT_INFO)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the work's sType is not VK_STRUCTURE_TYPE_SUBMIT_INFO");
    if ((work->commandBufferCount && !work->pCommandBuffers) ||
        (work->signalSemaphoreCount && !work->pSignalSemaphores) ||
        (work->waitSemaphoreCount && !(work->pWaitSemaphores && work->pWaitDstStageMask)))
        return ZCB_FAIL(ZCB_ERR_INVALID, "the work has a count, but NULL for its list");
    if (flags & ~(uint32_t)ZCB_VULKAN_HAS_BARRIER)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the flags 0x%x have bits that zcbuf does not know",
                        flags);
    return ZCB_OK;
}

ZCB_HOT zcb_status zcb_vulkan_submit(VkQueue queue, zcb_use *uses, size_t count,
                                     const VkSubmitInfo *work, VkFence fence, uint32_t flags)
{
    zcb_queue borrowed;
    ZCB_TRY(queue_for(queue, uses, count, &borrowed));
    ZCB_REQUIRE(work);
    ZCB_TRY(check_work(work, flags));
    ZCB_TRY(uses[0].token ? zcb_gpu_check_open(&borrowed, uses, count)
                          : zcb_gpu_prepare(&borrowed, uses, count));
    zcb_failure refusal;
    zcb_callers_work queued = {.info = work,
                               .fence = fence,
                               .has_barrier = flags & ZCB_VULKAN_HAS_BARRIER,
                               .comes_last = !zcb_gpu_may_transfer_at_end(uses, count),
                               .refusal = &refusal};
    ZCB_TRY(cancel_if_failed(zcb_vulkan_queue_work(&borrowed, &queued), uses, count));
    borrowed.kind = ZCB_LANE_HAS_ALL;
    /* With the uses open, this always gets as far as the flush. */
    zcb_status ended = zcb_gpu_submitted(&borrowed, uses, count);
    if (!queued.refused)
        return ended;
    zcb_status status = zcb_restore_failure(&refusal);
    zcb_gpu_work_failed(uses, count);
    return status;
}

static zcb_status queue_barrier(zcb_queue *queue)
{
    return zcb_vulkan_queue_step(queue, &(zcb_step){.kind = ZCB_STEP_FULL_BARRIER});
}

zcb_status zcb_vulkan_end(VkQueue queue, zcb_use *uses, size_t count)
{
    zcb_queue borrowed;
    ZCB_TRY(queue_for(queue, uses, count, &borrowed));
    ZCB_TRY(zcb_gpu_check_open(&borrowed, uses, count));
    ZCB_TRY(queue_barrier(&borrowed));
    return zcb_gpu_submitted(&borrowed, uses, count);
}

zcb_status zcb_vulkan_end_at(VkSemaphore timeline, uint64_t value, zcb_use *uses, size_t count)
{
    zcb_device *device;
    ZCB_TRY(zcb_gpu_device(&zcb_vulkan_backend, uses, count, &device));
    ZCB_REQUIRE(timeline);
    return zcb_gpu_submitted_at(device, &(zcb_mark){timeline, value}, uses, count);
}

zcb_status zcb_vulkan_release_after(VkQueue queue, zcb_buffer *buffer)
{
    if (!buffer)
        return ZCB_OK;
    zcb_queue borrowed;
    ZCB_TRY(queue_for(queue, &(zcb_use){.buffer = buffer}, 1, &borrowed));
    ZCB_TRY(queue_barrier(&borrowed));
    return zcb_gpu_release_after(&borrowed, buffer);
}
