#include "scheduler.h"

#include <stdlib.h>
#include <string.h>

struct device *device_of(VkDevice handle)
{
    pthread_mutex_lock(&driver_lock);
    struct device *device = object_find(DEVICE, handle);
    pthread_mutex_unlock(&driver_lock);
    return device;
}

static bool enables(const VkDeviceCreateInfo *info, const char *extension)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(info->ppEnabledExtensionNames[i], extension) == 0)
            return true;
    return false;
}

/* It has one queue, and all its memory is imported from pages of the stand-in's choosing. */
static VkResult create_in_lavapipe(VkPhysicalDevice hardware, VkDeviceCreateInfo info,
                                   const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    static const char *const passed_on[] = {VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME,
                                            VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME};
    const char *extensions[1 + LENGTH(passed_on)] = {VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME};
    uint32_t count = 1;
    for (size_t i = 0; i < LENGTH(passed_on); i++)
        if (enables(&info, passed_on[i]))
            extensions[count++] = passed_on[i];
    info.ppEnabledExtensionNames = extensions;
    info.enabledExtensionCount = count;

    VkDeviceQueueCreateInfo queue = *info.pQueueCreateInfos;
    queue.queueCount = 1;
    info.pQueueCreateInfos = &queue;
    return lavapipe.vkCreateDevice(hardware, &info, allocator, handle);
}

VkResult vkCreateDevice(VkPhysicalDevice hardware, const VkDeviceCreateInfo *info,
                        const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    FAIL_IF_PLANNED(vkCreateDevice);
    if (info->queueCreateInfoCount != 1 || info->pQueueCreateInfos->queueCount > model->queues)
        return violation(VK_ERROR_INITIALIZATION_FAILED, "there is one family, of %u queues",
                         model->queues);
    VkResult result = create_in_lavapipe(hardware, *info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;

    struct device *device = must_allocate(sizeof *device);
    if (enables(info, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
        device->enabled_imports |= HOST_POINTER;
    if (enables(info, VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME))
        device->enabled_imports |= DMA_BUF;
    device->scheduler = scheduler_start(*handle, info->pQueueCreateInfos->queueCount);
    pthread_mutex_lock(&driver_lock);
    object_add(DEVICE, &device->object, *handle);
    pthread_mutex_unlock(&driver_lock);
    return VK_SUCCESS;
}

void vkDestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    struct device *device = device_of(handle);
    scheduler_stop(device->scheduler);
    pthread_mutex_lock(&driver_lock);
    object_remove(DEVICE, &device->object);
    pthread_mutex_unlock(&driver_lock);
    free(device);
    lavapipe.vkDestroyDevice(handle, allocator);
}
