/* Each device has its own table of calls. A copy's direction and a queue's wait cannot be told from
 * one driver call, so those are left out where the back end queues them. */
#include "backends/vulkan/lane.h"
#include "mutation.h"

static zcb_vulkan_calls real;

static VkResult flush(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges)
{
    return is_mutated("flush") ? VK_SUCCESS : real.vkFlushMappedMemoryRanges(device, count, ranges);
}

static VkResult invalidate(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges)
{
    return is_mutated("invalidate") ? VK_SUCCESS
                                    : real.vkInvalidateMappedMemoryRanges(device, count, ranges);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(zcb_vulkan_bind_device) __real_zcb_vulkan_bind_device, __wrap_zcb_vulkan_bind_device;
__typeof__(zcb_vulkan_queue_step) __real_zcb_vulkan_queue_step, __wrap_zcb_vulkan_queue_step;
__typeof__(zcb_vulkan_queue_wait) __real_zcb_vulkan_queue_wait, __wrap_zcb_vulkan_queue_wait;
__typeof__(zcb_vulkan_wait) __real_zcb_vulkan_wait, __wrap_zcb_vulkan_wait;

zcb_status __wrap_zcb_vulkan_bind_device(VkDevice device, zcb_vulkan_calls *calls)
{
    zcb_status status = __real_zcb_vulkan_bind_device(device, calls);
    real = *calls;
    calls->vkFlushMappedMemoryRanges = flush;
    calls->vkInvalidateMappedMemoryRanges = invalidate;
    return status;
}

zcb_status __wrap_zcb_vulkan_queue_step(zcb_queue *queue, const zcb_step *step)
{
    bool left_out = (step->kind == ZCB_STEP_UPLOAD && is_mutated("upload")) ||
                    (step->kind == ZCB_STEP_DOWNLOAD && is_mutated("download"));
    return left_out ? ZCB_OK : __real_zcb_vulkan_queue_step(queue, step);
}

zcb_status __wrap_zcb_vulkan_queue_wait(zcb_queue *queue, zcb_mark mark)
{
    return is_mutated("order") ? ZCB_OK : __real_zcb_vulkan_queue_wait(queue, mark);
}

zcb_status __wrap_zcb_vulkan_wait(zcb_fence *fence, bool block)
{
    return is_mutated("wait") ? ZCB_OK : __real_zcb_vulkan_wait(fence, block);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
