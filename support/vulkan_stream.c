#include "support/vulkan_stream.h"

#include <stdlib.h>

#include "support/runner_api.h"

typedef struct stream_slot {
    vulkan_commands commands;
    VkFence fence;
    bool submitted;
    struct stream_slot *next;
} stream_slot;

static void destroy_slot(const vulkan_gpu *gpu, stream_slot *slot)
{
    VULKAN_DO(gpu, DestroyFence, slot->fence, NULL);
    vulkan_commands_destroy(&slot->commands);
    free(slot);
}

static bool add_slot(vulkan_stream *stream)
{
    const vulkan_gpu *gpu = stream->gpu;
    stream_slot *slot = calloc(1, sizeof *slot);
    if (!slot)
        return runner_fail("out of memory");
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!vulkan_commands_create(gpu, &slot->commands) ||
        !VULKAN_OK(gpu, CreateFence, &fence, NULL, &slot->fence)) {
        destroy_slot(gpu, slot);
        return false;
    }
    slot->next = stream->newest ? stream->newest->next : slot;
    if (stream->newest)
        stream->newest->next = slot;
    stream->newest = slot;
    return true;
}

/* Never waits: a test may be holding the queue back. */
static bool take_slot(vulkan_stream *stream)
{
    const vulkan_gpu *gpu = stream->gpu;
    stream_slot *oldest = stream->newest ? stream->newest->next : NULL;
    if (!oldest ||
        (oldest->submitted && VULKAN_DO(gpu, GetFenceStatus, oldest->fence) != VK_SUCCESS))
        return add_slot(stream);
    stream->newest = oldest;
    oldest->submitted = false;
    return VULKAN_OK(gpu, ResetFences, 1, &oldest->fence);
}

vulkan_stream *vulkan_stream_create(vulkan_gpu *gpu)
{
    vulkan_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        runner_fail("out of memory");
        return NULL;
    }
    stream->gpu = gpu;
    stream->queue = zcb_vulkan_queue(gpu->device, gpu->streams_made++ % gpu->queue_count);
    return stream;
}

void vulkan_stream_destroy(vulkan_stream *stream)
{
    const vulkan_gpu *gpu = stream->gpu;
    vulkan_stream_finish(stream);
    for (stream_slot *slot = stream->newest ? stream->newest->next : NULL; slot;) {
        stream_slot *next = slot == stream->newest ? NULL : slot->next;
        destroy_slot(gpu, slot);
        slot = next;
    }
    free(stream);
}

bool vulkan_stream_submit(vulkan_stream *stream, const VkSubmitInfo *work, VkFence fence)
{
    const vulkan_gpu *gpu = stream->gpu;
    if (zcb_vulkan_lock_queue(gpu->device, stream->queue) != ZCB_OK)
        return runner_fail("%s", zcb_error());
    VkResult result = gpu->vk.QueueSubmit(stream->queue, work ? 1 : 0, work, fence);
    zcb_vulkan_unlock_queue(gpu->device, stream->queue);
    return vulkan_checked("vkQueueSubmit", result);
}

/* vkQueueWaitIdle would keep the queue locked for as long as it waits. */
bool vulkan_stream_finish(vulkan_stream *stream)
{
    const vulkan_gpu *gpu = stream->gpu;
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    if (!VULKAN_OK(gpu, CreateFence, &info, NULL, &fence))
        return false;
    bool finished = vulkan_stream_submit(stream, NULL, fence) &&
                    VULKAN_OK(gpu, WaitForFences, 1, &fence, VK_TRUE, UINT64_MAX);
    VULKAN_DO(gpu, DestroyFence, fence, NULL);
    return finished;
}

bool vulkan_stream_open(vulkan_stream *stream)
{
    if (!take_slot(stream) || !vulkan_commands_start(&stream->newest->commands,
                                                     VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
        return false;
    stream->recording = &stream->newest->commands;
    return true;
}

bool vulkan_stream_flush(vulkan_stream *stream)
{
    stream_slot *slot = stream->newest;
    VkSubmitInfo work = vulkan_commands_work(&slot->commands);
    stream->recording = NULL;
    slot->submitted =
        vulkan_commands_stop(&slot->commands) && vulkan_stream_submit(stream, &work, slot->fence);
    return slot->submitted;
}

zcb_status vulkan_stream_flush_bracket(vulkan_stream *stream, zcb_use *uses, size_t count)
{
    stream_slot *slot = stream->newest;
    VkSubmitInfo work = vulkan_commands_work(&slot->commands);
    stream->recording = NULL;
    zcb_status status = zcb_vulkan_record_barrier(stream->gpu->device, slot->commands.buffer);
    if (status == ZCB_OK && !vulkan_commands_stop(&slot->commands))
        status = ZCB_ERR_DRIVER;
    if (status != ZCB_OK) {
        zcb_gpu_cancel(uses, count);
        return status;
    }
    status =
        zcb_vulkan_submit(stream->queue, uses, count, &work, slot->fence, ZCB_VULKAN_HAS_BARRIER);
    slot->submitted = status == ZCB_OK;
    return status;
}
