/* The physical device: lavapipe's answers, changed to the model's. */
#include "driver.h"

#include <stdio.h>

static void adjust(VkPhysicalDeviceProperties *properties)
{
    snprintf(properties->deviceName, sizeof properties->deviceName, "Vulkan stand-in (%s)",
             model->name);
    properties->apiVersion = VK_API_VERSION_1_3;
    properties->deviceType = model->type;
    properties->limits.maxMemoryAllocationCount = model->most_allocations;
    properties->limits.nonCoherentAtomSize = model->atom;
    properties->limits.minStorageBufferOffsetAlignment = model->offset_alignment;
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice hardware,
                                   VkPhysicalDeviceProperties *properties)
{
    lavapipe.vkGetPhysicalDeviceProperties(hardware, properties);
    adjust(properties);
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice hardware,
                                    VkPhysicalDeviceProperties2 *properties)
{
    lavapipe.vkGetPhysicalDeviceProperties2(hardware, properties);
    adjust(&properties->properties);
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT *import = find_in_chain(
        properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT);
    if (import)
        import->minImportedHostPointerAlignment = model->import_alignment;
    VkPhysicalDeviceDriverProperties *driver =
        find_in_chain(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    if (driver && model->has_nvidias_driver)
        driver->driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY;
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice hardware,
                                         VkPhysicalDeviceMemoryProperties *properties)
{
    (void)hardware;
    *properties = model->memory;
}

void vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice hardware,
                                          VkPhysicalDeviceMemoryProperties2 *properties)
{
    vkGetPhysicalDeviceMemoryProperties(hardware, &properties->memoryProperties);
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice hardware, uint32_t *count,
                                              VkQueueFamilyProperties *families)
{
    lavapipe.vkGetPhysicalDeviceQueueFamilyProperties(hardware, count, families);
    if (families && *count)
        families->queueCount = model->queues;
}

void vkGetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice hardware, uint32_t *count,
                                               VkQueueFamilyProperties2 *families)
{
    lavapipe.vkGetPhysicalDeviceQueueFamilyProperties2(hardware, count, families);
    if (families && *count)
        families->queueFamilyProperties.queueCount = model->queues;
}

void vkGetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice hardware,
                                                 const VkPhysicalDeviceExternalBufferInfo *info,
                                                 VkExternalBufferProperties *properties)
{
    (void)hardware;
    bool imports = (info->handleType == HOST_POINTER && model->host_pointer_types) ||
                   (info->handleType == DMA_BUF && model->dma_buf_types);
    properties->externalMemoryProperties = (VkExternalMemoryProperties){
        .externalMemoryFeatures = imports ? VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT : 0,
        .compatibleHandleTypes = info->handleType,
    };
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice hardware, const char *layer,
                                              uint32_t *count, VkExtensionProperties *extensions)
{
    (void)hardware;
    if (layer)
        return VK_ERROR_LAYER_NOT_PRESENT;
    const struct {
        VkExtensionProperties properties;
        bool offered;
    } all[] = {
        {{VK_KHR_EXTERNAL_MEMORY_EXTENSION_NAME, 1}, true},
        {{VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME, 2}, true},
        {{VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME, 1}, model->host_pointer_types},
        {{VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, 1}, model->dma_buf_types},
        {{VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME, 1}, model->dma_buf_types},
        {{VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME, 1}, model->dma_buf_types},
    };
    uint32_t listed = 0;
    for (size_t i = 0; i < LENGTH(all); i++) {
        if (!all[i].offered)
            continue;
        if (extensions && listed == *count)
            return VK_INCOMPLETE;
        if (extensions)
            extensions[listed] = all[i].properties;
        listed++;
    }
    *count = listed;
    return VK_SUCCESS;
}
