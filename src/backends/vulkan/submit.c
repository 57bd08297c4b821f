/* Turning a batch into one vkQueueSubmit, and where it can be into one VkSubmitInfo. */
#include <stdlib.h>

#include "backends/vulkan/lane.h"
#include "util/hot.h"

/* At most what comes before the caller's work, the work, and what comes after. */
typedef struct submission {
    VkSubmitInfo infos[3];
    VkTimelineSemaphoreSubmitInfo values[3];
    uint32_t count;
    VkCommandBuffer before; /* either may be NULL */
    VkCommandBuffer after;
} submission;

ZCB_HOT bool zcb_vulkan_add_semaphore(zcb_semaphores *list, zcb_mark mark)
{
    size_t at = list->handles.count;
    if (at >= list->stages.capacity &&
        !(ZCB_ARRAY_RESERVE(list->handles, at + 1) && ZCB_ARRAY_RESERVE(list->values, at + 1) &&
          ZCB_ARRAY_RESERVE(list->stages, at + 1)))
        return false;
    list->handles.items[at] = mark.timeline;
    list->values.items[at] = mark.value;
    list->stages.items[at] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    list->handles.count++;
    return true;
}

void zcb_vulkan_free_semaphores(zcb_semaphores *list)
{
    free(list->handles.items);
    free(list->values.items);
    free(list->stages.items);
}

static zcb_status commands_for(zcb_lane *lane, size_t first, size_t stop, VkCommandBuffer *commands)
{
    if (first >= stop)
        return ZCB_OK;
    return zcb_vulkan_recording_for(lane->vulkan, &lane->recordings,
                                    lane->batch.steps.items + first, stop - first,
                                    atomic_load(&lane->completed), lane->batch.value, commands);
}

static zcb_status find_commands(zcb_lane *lane, submission *all)
{
    size_t count = lane->batch.steps.count;
    size_t work = 0;
    while (work < count && lane->batch.steps.items[work].kind != ZCB_STEP_WORK)
        work++;
    ZCB_TRY(commands_for(lane, 0, work, &all->before));
    return commands_for(lane, work + 1, count, &all->after);
}

/* A part with one command buffer or none, which signals the lane's timeline unless *value is 0. */
static void add_part(submission *all, const zcb_lane *lane, const VkCommandBuffer *commands,
                     const uint64_t *value)
{
    all->values[all->count] =
        (VkTimelineSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                        .signalSemaphoreValueCount = *value != 0,
                                        .pSignalSemaphoreValues = value};
    all->infos[all->count] = (VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                            .pNext = &all->values[all->count],
                                            .commandBufferCount = *commands != NULL,
                                            .pCommandBuffers = commands,
                                            .signalSemaphoreCount = *value != 0,
                                            .pSignalSemaphores = &lane->timeline};
    all->count++;
}

/* A wait holds up all that is submitted after it, so the first part has them all. */
static void add_waits(submission *all, const zcb_semaphores *waits)
{
    if (!waits->handles.count)
        return;
    all->values[0].waitSemaphoreValueCount = all->infos[0].waitSemaphoreCount =
        (uint32_t)waits->handles.count;
    all->values[0].pWaitSemaphoreValues = waits->values.items;
    all->infos[0].pWaitSemaphores = waits->handles.items;
    all->infos[0].pWaitDstStageMask = waits->stages.items;
}

static bool join_commands(zcb_lane *lane, VkCommandBuffer before, VkCommandBuffer after,
                          VkSubmitInfo *info)
{
    if (!before && !after)
        return true;
    if (!ZCB_ARRAY_RESERVE(lane->commands, (size_t)info->commandBufferCount + 2))
        return false;
    uint32_t count = 0;
    if (before)
        lane->commands.items[count++] = before;
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        lane->commands.items[count++] = info->pCommandBuffers[i];
    if (after)
        lane->commands.items[count++] = after;
    info->commandBufferCount = count;
    info->pCommandBuffers = lane->commands.items;
    return true;
}

static bool join_signals(zcb_lane *lane, VkSubmitInfo *info, VkTimelineSemaphoreSubmitInfo *values)
{
    zcb_semaphores *signals = &lane->signals;
    signals->handles.count = 0;
    /* First, so that whoever has seen one of the caller's finds the buffers ready. */
    bool added = zcb_vulkan_add_semaphore(signals, (zcb_mark){lane->timeline, lane->batch.value});
    for (uint32_t i = 0; i < info->signalSemaphoreCount && added; i++) {
        bool has_value = i < values->signalSemaphoreValueCount && values->pSignalSemaphoreValues;
        added = zcb_vulkan_add_semaphore(
            signals, (zcb_mark){info->pSignalSemaphores[i],
                                has_value ? values->pSignalSemaphoreValues[i] : 0});
    }
    values->signalSemaphoreValueCount = info->signalSemaphoreCount =
        (uint32_t)signals->handles.count;
    values->pSignalSemaphoreValues = signals->values.items;
    info->pSignalSemaphores = signals->handles.items;
    return added;
}

static zcb_status add_joined_work(submission *all, zcb_lane *lane, VkCommandBuffer before)
{
    const VkSubmitInfo *work = lane->batch.work->info;
    VkSubmitInfo *info = &all->infos[all->count];
    VkTimelineSemaphoreSubmitInfo *values = &all->values[all->count++];
    *values = work->pNext ? *(const VkTimelineSemaphoreSubmitInfo *)work->pNext
                          : (VkTimelineSemaphoreSubmitInfo){
                                .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO};
    *info = *work;
    info->pNext = values;
    if (!join_commands(lane, before, all->after, info) || !join_signals(lane, info, values))
        return ZCB_OUT_OF_MEMORY();
    return ZCB_OK;
}

/* Other extensions have lists that run alongside those of the VkSubmitInfo. */
static bool can_be_joined(const VkSubmitInfo *work)
{
    const VkBaseInStructure *next = work->pNext;
    return !next ||
           (next->sType == VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO && !next->pNext);
}

static zcb_status add_parts(submission *all, zcb_lane *lane)
{
    const zcb_batch *batch = &lane->batch;
    if (!batch->work) {
        add_part(all, lane, &all->before, &batch->value);
        return ZCB_OK;
    }
    const VkSubmitInfo *work = batch->work->info;
    bool joined = can_be_joined(work);
    bool apart = !joined || work->waitSemaphoreCount;
    if (apart && (all->before || batch->early || batch->waits.handles.count))
        add_part(all, lane, &all->before, &batch->early);
    if (joined)
        return add_joined_work(all, lane, apart ? NULL : all->before);
    all->infos[all->count++] = *work;
    add_part(all, lane, &all->after, &batch->value);
    return ZCB_OK;
}

ZCB_HOT zcb_status zcb_vulkan_submit_batch(zcb_lane *lane)
{
    const zcb_vulkan_context *context = &lane->vulkan->context;
    submission all;
    all.count = 0;
    all.before = all.after = NULL;
    ZCB_TRY(find_commands(lane, &all));
    ZCB_TRY(add_parts(&all, lane));
    add_waits(&all, &lane->batch.waits);

    if (context->lock_queue)
        context->lock_queue(context->lock_context, lane->queue);
    VkResult result = lane->vulkan->calls.vkQueueSubmit(lane->queue, all.count, all.infos,
                                                        lane->batch.work ? lane->batch.work->fence
                                                                         : VK_NULL_HANDLE);
    if (context->unlock_queue)
        context->unlock_queue(context->lock_context, lane->queue);
    return zcb_vulkan_check("vkQueueSubmit", result);
}
