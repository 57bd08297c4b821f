/* Turns submissions into batches. */
#include "scheduler.h"

void vkGetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    struct scheduler *scheduler = device_of(device)->scheduler;
    if (family != 0 || index >= scheduler->queue_count)
        fatal("queue %u of family %u was not created with the device", index, family);
    *queue = (VkQueue)&scheduler->queues[index];
}

void vkGetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    vkGetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

static struct batch *new_batch(uint32_t point_count, uint32_t command_count)
{
    struct batch *batch = must_allocate(sizeof *batch + point_count * sizeof(struct point));
    batch->command_count = command_count;
    if (command_count)
        batch->commands = must_allocate(command_count * sizeof(VkCommandBuffer));
    return batch;
}

static void add_wait(struct batch *batch, VkSemaphore semaphore, uint64_t value)
{
    struct signal *signal = object_find(SIGNAL, semaphore);
    if (!signal->is_timeline)
        value = ++signal->signals_taken;
    batch->points[batch->wait_count++] = (struct point){signal, value};
}

/* After all the waits. */
static void add_signal(struct batch *batch, const void *handle, uint64_t value)
{
    struct signal *signal = object_find(SIGNAL, handle);
    if (!signal->is_timeline)
        value = signal->signals_queued + 1;
    if (value > signal->signals_queued)
        signal->signals_queued = value;
    batch->points[batch->wait_count + batch->signal_count++] = (struct point){signal, value};
}

static void add_fence(struct queue *queue, VkFence fence)
{
    if (!fence)
        return;
    struct batch *batch = new_batch(1, 0);
    add_signal(batch, fence, 0);
    scheduler_add(queue, batch);
}

static struct batch *batch_from(const VkSubmitInfo *submit)
{
    static const VkTimelineSemaphoreSubmitInfo no_values;
    const VkTimelineSemaphoreSubmitInfo *values =
        find_in_chain(submit, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    if (!values)
        values = &no_values;
    struct batch *batch = new_batch(submit->waitSemaphoreCount + submit->signalSemaphoreCount,
                                    submit->commandBufferCount);
    for (uint32_t i = 0; i < submit->waitSemaphoreCount; i++)
        add_wait(batch, submit->pWaitSemaphores[i],
                 i < values->waitSemaphoreValueCount ? values->pWaitSemaphoreValues[i] : 0);
    for (uint32_t i = 0; i < submit->signalSemaphoreCount; i++)
        add_signal(batch, submit->pSignalSemaphores[i],
                   i < values->signalSemaphoreValueCount ? values->pSignalSemaphoreValues[i] : 0);
    for (uint32_t i = 0; i < batch->command_count; i++)
        batch->commands[i] = submit->pCommandBuffers[i];
    return batch;
}

static struct batch *batch_from_2(const VkSubmitInfo2 *submit)
{
    struct batch *batch =
        new_batch(submit->waitSemaphoreInfoCount + submit->signalSemaphoreInfoCount,
                  submit->commandBufferInfoCount);
    const VkSemaphoreSubmitInfo *waits = submit->pWaitSemaphoreInfos;
    const VkSemaphoreSubmitInfo *signals = submit->pSignalSemaphoreInfos;
    for (uint32_t i = 0; i < submit->waitSemaphoreInfoCount; i++)
        add_wait(batch, waits[i].semaphore, waits[i].value);
    for (uint32_t i = 0; i < submit->signalSemaphoreInfoCount; i++)
        add_signal(batch, signals[i].semaphore, signals[i].value);
    for (uint32_t i = 0; i < batch->command_count; i++)
        batch->commands[i] = submit->pCommandBufferInfos[i].commandBuffer;
    return batch;
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    FAIL_IF_PLANNED(vkQueueSubmit);
    pthread_mutex_lock(&driver_lock);
    for (uint32_t i = 0; i < count; i++)
        scheduler_add((struct queue *)queue, batch_from(&submits[i]));
    add_fence((struct queue *)queue, fence);
    pthread_mutex_unlock(&driver_lock);
    return VK_SUCCESS;
}

VkResult vkQueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence)
{
    FAIL_IF_PLANNED(vkQueueSubmit2);
    pthread_mutex_lock(&driver_lock);
    for (uint32_t i = 0; i < count; i++)
        scheduler_add((struct queue *)queue, batch_from_2(&submits[i]));
    add_fence((struct queue *)queue, fence);
    pthread_mutex_unlock(&driver_lock);
    return VK_SUCCESS;
}

VkResult vkQueueWaitIdle(VkQueue queue)
{
    pthread_mutex_lock(&driver_lock);
    scheduler_drain((struct queue *)queue);
    pthread_mutex_unlock(&driver_lock);
    return VK_SUCCESS;
}

VkResult vkDeviceWaitIdle(VkDevice device)
{
    struct scheduler *scheduler = device_of(device)->scheduler;
    for (uint32_t i = 0; i < scheduler->queue_count; i++)
        vkQueueWaitIdle((VkQueue)&scheduler->queues[i]);
    return VK_SUCCESS;
}
