#include "backends/vulkan/physical.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/abi.h"
#include "core/error.h"
#include "util/numbers.h"

static const char *const extension_names[ZCB_VULKAN_EXTENSIONS] = {
    [ZCB_VULKAN_TIMELINE] = VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME,
    [ZCB_VULKAN_HOST_POINTER] = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
    [ZCB_VULKAN_MEMORY_FD] = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
    [ZCB_VULKAN_DMA_BUF] = VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME,
    [ZCB_VULKAN_FOREIGN_QUEUE] = VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME,
};

unsigned zcb_vulkan_extension_set(const char *const *names, uint32_t count)
{
    unsigned set = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (unsigned known = 0; known < ZCB_VULKAN_EXTENSIONS; known++)
            set |= strcmp(names[i], extension_names[known]) == 0 ? 1U << known : 0;
    }
    return set;
}

uint32_t zcb_vulkan_extension_names(unsigned set, const char *names[ZCB_VULKAN_EXTENSIONS])
{
    uint32_t count = 0;
    for (zcb_vulkan_extension each = 0; each < ZCB_VULKAN_EXTENSIONS; each++) {
        if (zcb_vulkan_has(set, each))
            names[count++] = extension_names[each];
    }
    return count;
}

static zcb_status list_extensions(const zcb_vulkan_calls *calls, VkPhysicalDevice id, unsigned *set,
                                  bool *names_driver)
{
    uint32_t count;
    ZCB_TRY(ZCB_VK(*calls, vkEnumerateDeviceExtensionProperties, id, NULL, &count, NULL));
    VkExtensionProperties *listed = calloc((size_t)count + 1, sizeof *listed);
    if (!listed)
        return ZCB_OUT_OF_MEMORY();
    zcb_status status =
        ZCB_VK(*calls, vkEnumerateDeviceExtensionProperties, id, NULL, &count, listed);
    for (uint32_t i = 0; i < count && status == ZCB_OK; i++) {
        const char *name = listed[i].extensionName;
        *set |= zcb_vulkan_extension_set(&name, 1);
        *names_driver |= strcmp(name, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME) == 0;
    }
    free(listed);
    return status;
}

static void read_limits(const zcb_vulkan_calls *calls, VkPhysicalDevice id, bool names_driver,
                        zcb_vulkan_physical *physical)
{
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    VkPhysicalDeviceMaintenance3Properties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
        .pNext = zcb_vulkan_has(physical->extensions, ZCB_VULKAN_HOST_POINTER) ? &host : NULL};
    physical->driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES;
    physical->driver.pNext = &sizes;
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = names_driver ? (void *)&physical->driver : &sizes};
    calls->vkGetPhysicalDeviceProperties2(id, &all);
    physical->driver.pNext = NULL;
    physical->largest_allocation = sizes.maxMemoryAllocationSize;
    physical->import_alignment = zcb_max(host.minImportedHostPointerAlignment, 1);
}

static bool has_timeline_feature(const zcb_vulkan_calls *calls, VkPhysicalDevice id)
{
    VkPhysicalDeviceTimelineSemaphoreFeatures timeline = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES};
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = &timeline};
    calls->vkGetPhysicalDeviceFeatures2(id, &all);
    return timeline.timelineSemaphore;
}

zcb_status zcb_vulkan_examine(const zcb_vulkan_context *context, zcb_vulkan_calls *calls,
                              zcb_vulkan_physical *physical)
{
    VkPhysicalDevice id = context->physical_device;
    *physical = (zcb_vulkan_physical){.family_count = ZCB_COUNT(physical->families)};
    ZCB_TRY(zcb_vulkan_bind_instance(context, calls));
    calls->vkGetPhysicalDeviceProperties(id, &physical->properties);
    calls->vkGetPhysicalDeviceQueueFamilyProperties(id, &physical->family_count,
                                                    physical->families);
    physical->version = (uint32_t)zcb_min(context->api_version, physical->properties.apiVersion);
    if (physical->version < VK_API_VERSION_1_1)
        return ZCB_OK;

    bool has_1_2 = physical->version >= VK_API_VERSION_1_2;
    bool names_driver = has_1_2;
    ZCB_TRY(list_extensions(calls, id, &physical->extensions, &names_driver));
    read_limits(calls, id, names_driver, physical);
    if (has_1_2 || zcb_vulkan_has(physical->extensions, ZCB_VULKAN_TIMELINE))
        physical->timeline_semaphores = has_timeline_feature(calls, id);
    return ZCB_OK;
}

zcb_status zcb_vulkan_read_context(const zcb_vulkan_context *theirs, zcb_vulkan_context *context,
                                   zcb_vulkan_calls *calls, zcb_vulkan_physical *physical)
{
    ZCB_TRY(zcb_check_not_forked());
    ZCB_TRY(zcb_read_struct(context, sizeof *context, theirs, "zcb_vulkan_context"));
    if (!context->instance || !context->physical_device)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the zcb_vulkan_context has no %s",
                        context->instance ? "physical_device" : "instance");
    if (!context->api_version)
        context->api_version = VK_API_VERSION_1_1;
    if (context->api_version < VK_API_VERSION_1_1)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE,
                        "the instance was made for Vulkan 1.0, and zcbuf needs Vulkan 1.1");
    if (!context->get_instance_proc_addr)
        ZCB_TRY(zcb_vulkan_load(&context->get_instance_proc_addr));
    return zcb_vulkan_examine(context, calls, physical);
}

static zcb_device_kind kind_of(VkPhysicalDeviceType type)
{
    if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        return ZCB_DEVICE_DISCRETE;
    return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? ZCB_DEVICE_CPU : ZCB_DEVICE_INTEGRATED;
}

void zcb_vulkan_describe(const zcb_vulkan_physical *physical, zcb_device_info *info)
{
    const VkPhysicalDeviceProperties *properties = &physical->properties;
    info->kind = kind_of(properties->deviceType);
    /* Sixteen bytes are the widest load that a shader makes. */
    info->alignment = (uint32_t)zcb_max(16, properties->limits.minStorageBufferOffsetAlignment);
    snprintf(info->name, sizeof info->name, "%.127s", properties->deviceName);
    snprintf(info->driver, sizeof info->driver, "Vulkan %u.%u, ",
             VK_VERSION_MAJOR(properties->apiVersion), VK_VERSION_MINOR(properties->apiVersion));
    if (physical->driver.driverInfo[0])
        zcb_append(info->driver, sizeof info->driver, "%s %s", physical->driver.driverName,
                   physical->driver.driverInfo);
    else
        zcb_append(info->driver, sizeof info->driver, "driver 0x%x", properties->driverVersion);
}

zcb_status zcb_vulkan_find_needs(const zcb_vulkan_physical *physical, zcb_vulkan_needs *needs)
{
    const char *name = physical->properties.deviceName;
    if (physical->version < VK_API_VERSION_1_1)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "%s has Vulkan 1.0, and zcbuf needs Vulkan 1.1", name);
    if (!physical->timeline_semaphores)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE,
                        "%s lacks timeline semaphores (Vulkan 1.2, or VK_KHR_timeline_semaphore), "
                        "which zcbuf needs",
                        name);

    *needs = (zcb_vulkan_needs)ZCB_INIT(zcb_vulkan_needs);
    unsigned wanted = physical->extensions;
    if (physical->version >= VK_API_VERSION_1_2)
        wanted &= ~(1U << ZCB_VULKAN_TIMELINE);
    if (!zcb_vulkan_has(wanted, ZCB_VULKAN_DMA_BUF))
        wanted &= ~(1U << ZCB_VULKAN_MEMORY_FD | 1U << ZCB_VULKAN_FOREIGN_QUEUE);
    needs->extension_count = zcb_vulkan_extension_names(wanted, needs->extensions);

    /* The first with the most, so that zcbuf's own work has a queue to itself. */
    for (uint32_t i = 0; i < physical->family_count; i++) {
        const VkQueueFamilyProperties *family = &physical->families[i];
        uint32_t count = (uint32_t)zcb_min(family->queueCount, ZCB_VULKAN_MOST_SUGGESTED_QUEUES);
        if (family->queueFlags & VK_QUEUE_COMPUTE_BIT && count > needs->queue_count) {
            needs->queue_family = i;
            needs->queue_count = count;
        }
    }
    if (!needs->queue_count)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "%s has no queue that can compute", name);
    return ZCB_OK;
}

zcb_status zcb_vulkan_get_needs(const zcb_vulkan_context *context, zcb_vulkan_needs *needs)
{
    ZCB_REQUIRE(context);
    ZCB_REQUIRE(needs);
    zcb_vulkan_context completed;
    zcb_vulkan_calls calls;
    zcb_vulkan_physical physical;
    zcb_vulkan_needs ours;
    ZCB_TRY(zcb_vulkan_read_context(context, &completed, &calls, &physical));
    ZCB_TRY(zcb_vulkan_find_needs(&physical, &ours));
    return zcb_write_struct(needs, &ours, sizeof ours, "zcb_vulkan_needs");
}
