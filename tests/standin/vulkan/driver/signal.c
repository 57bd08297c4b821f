/* Semaphores and fences, as the host sees them. */
#include "scheduler.h"

#include <stdlib.h>

static void *create_signal(bool is_timeline, uint64_t value)
{
    struct signal *signal = must_allocate(sizeof *signal);
    signal->is_timeline = is_timeline;
    signal->value = signal->signals_queued = value;
    pthread_mutex_lock(&driver_lock);
    object_add(SIGNAL, &signal->object, signal);
    pthread_mutex_unlock(&driver_lock);
    return signal;
}

static void destroy_signal(const void *handle)
{
    if (!handle)
        return;
    pthread_mutex_lock(&driver_lock);
    struct signal *signal = object_find(SIGNAL, handle);
    if (signal->batches)
        fatal("a fence or semaphore was destroyed while unfinished work names it");
    object_remove(SIGNAL, &signal->object);
    pthread_mutex_unlock(&driver_lock);
    free(signal);
}

static struct scheduler *scheduler_of(VkDevice handle)
{
    const struct device *device = object_find(DEVICE, handle);
    return device->scheduler;
}

VkResult vkCreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
    (void)device;
    (void)allocator;
    FAIL_IF_PLANNED(vkCreateSemaphore);
    const VkSemaphoreTypeCreateInfo *type =
        find_in_chain(info, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    bool is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    *semaphore = create_signal(is_timeline, is_timeline ? type->initialValue : 0);
    return VK_SUCCESS;
}

void vkDestroySemaphore(VkDevice device, VkSemaphore semaphore,
                        const VkAllocationCallbacks *allocator)
{
    (void)device;
    (void)allocator;
    destroy_signal(semaphore);
}

VkResult vkGetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    pthread_mutex_lock(&driver_lock);
    struct signal *signal = object_find(SIGNAL, semaphore);
    scheduler_poll(scheduler_of(device), signal);
    *value = signal->value;
    pthread_mutex_unlock(&driver_lock);
    return VK_SUCCESS;
}

VkResult vkSignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    pthread_mutex_lock(&driver_lock);
    struct signal *signal = object_find(SIGNAL, info->semaphore);
    if (info->value <= signal->value)
        violation(VK_SUCCESS, "a signal does not raise its semaphore's value");
    else
        signal->value = info->value;
    scheduler_wake(scheduler_of(device));
    pthread_mutex_unlock(&driver_lock);
    return VK_SUCCESS;
}

VkResult vkWaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout_ns)
{
    FAIL_IF_PLANNED(vkWaitSemaphores);
    struct point *points = must_allocate(info->semaphoreCount * sizeof *points);
    pthread_mutex_lock(&driver_lock);
    for (uint32_t i = 0; i < info->semaphoreCount; i++)
        points[i] = (struct point){object_find(SIGNAL, info->pSemaphores[i]), info->pValues[i]};
    VkResult result = scheduler_wait(scheduler_of(device), points, info->semaphoreCount,
                                     !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT), timeout_ns);
    pthread_mutex_unlock(&driver_lock);
    free(points);
    return result;
}

VkResult vkCreateFence(VkDevice device, const VkFenceCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkFence *fence)
{
    (void)device;
    (void)allocator;
    FAIL_IF_PLANNED(vkCreateFence);
    *fence = create_signal(false, info->flags & VK_FENCE_CREATE_SIGNALED_BIT ? 1 : 0);
    return VK_SUCCESS;
}

void vkDestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks *allocator)
{
    (void)device;
    (void)allocator;
    destroy_signal(fence);
}

VkResult vkResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
    (void)device;
    pthread_mutex_lock(&driver_lock);
    for (uint32_t i = 0; i < count; i++) {
        struct signal *signal = object_find(SIGNAL, fences[i]);
        if (signal->batches)
            violation(VK_SUCCESS, "a fence was reset while unfinished work names it");
        signal->signals_taken = signal->value;
    }
    pthread_mutex_unlock(&driver_lock);
    return VK_SUCCESS;
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences,
                                bool for_all, uint64_t timeout_ns)
{
    struct point *points = must_allocate(count * sizeof *points);
    pthread_mutex_lock(&driver_lock);
    for (uint32_t i = 0; i < count; i++) {
        struct signal *signal = object_find(SIGNAL, fences[i]);
        points[i] = (struct point){signal, signal->signals_taken + 1};
    }
    VkResult result = scheduler_wait(scheduler_of(device), points, count, for_all, timeout_ns);
    pthread_mutex_unlock(&driver_lock);
    free(points);
    return result;
}

VkResult vkWaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 for_all,
                         uint64_t timeout_ns)
{
    FAIL_IF_PLANNED(vkWaitForFences);
    return wait_for_fences(device, count, fences, for_all, timeout_ns);
}

VkResult vkGetFenceStatus(VkDevice device, VkFence fence)
{
    return wait_for_fences(device, 1, &fence, true, 0) == VK_SUCCESS ? VK_SUCCESS : VK_NOT_READY;
}
