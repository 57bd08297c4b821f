/* The VkDevice that zcb_open makes. */
#include "backends/vulkan/backend.h"
#include "util/numbers.h"

typedef struct features {
    VkPhysicalDeviceFeatures2 all;
    VkPhysicalDeviceVulkan11Features of_1_1;
    VkPhysicalDeviceVulkan12Features of_1_2;
} features;

static void chain(features *set)
{
    *set = (features){
        .all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &set->of_1_1},
        .of_1_1 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                   .pNext = &set->of_1_2},
        .of_1_2 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES},
    };
}

/* Types that shaders for pixels and numbers want, and that cost nothing when unused. */
static void choose_features(const zcb_vulkan *vulkan, features *wanted)
{
    features has;
    chain(&has);
    chain(wanted);
    vulkan->calls.vkGetPhysicalDeviceFeatures2(vulkan->context.physical_device, &has.all);
    wanted->all.features.shaderInt16 = has.all.features.shaderInt16;
    wanted->all.features.shaderInt64 = has.all.features.shaderInt64;
    wanted->all.features.shaderFloat64 = has.all.features.shaderFloat64;
    wanted->of_1_1.storageBuffer16BitAccess = has.of_1_1.storageBuffer16BitAccess;
    wanted->of_1_2.storageBuffer8BitAccess = has.of_1_2.storageBuffer8BitAccess;
    wanted->of_1_2.shaderInt8 = has.of_1_2.shaderInt8;
    wanted->of_1_2.shaderFloat16 = has.of_1_2.shaderFloat16;
    wanted->of_1_2.timelineSemaphore = VK_TRUE;
}

/* A driver may list an extension whose kernel side is out of reach, as in a container. So those for
 * dma-bufs are given up first, and then all that only a method needs. */
static zcb_status create_with_what_works(zcb_vulkan *vulkan, VkDeviceCreateInfo info)
{
    const unsigned essential = 1U << ZCB_VULKAN_TIMELINE;
    const unsigned kept[] = {~0U, essential | 1U << ZCB_VULKAN_HOST_POINTER, essential};
    unsigned wanted =
        zcb_vulkan_extension_set(info.ppEnabledExtensionNames, info.enabledExtensionCount);
    const char *names[ZCB_VULKAN_EXTENSIONS];
    info.ppEnabledExtensionNames = names;

    VkResult result = VK_ERROR_INITIALIZATION_FAILED;
    for (size_t i = 0; i < ZCB_COUNT(kept); i++) {
        vulkan->enabled = wanted & kept[i];
        info.enabledExtensionCount = zcb_vulkan_extension_names(vulkan->enabled, names);
        result = vulkan->calls.vkCreateDevice(vulkan->context.physical_device, &info, NULL,
                                              &vulkan->context.device);
        if (result != VK_ERROR_INITIALIZATION_FAILED && result != VK_ERROR_EXTENSION_NOT_PRESENT)
            break;
    }
    return zcb_vulkan_check("vkCreateDevice", result);
}

zcb_status zcb_vulkan_create_device(zcb_vulkan *vulkan)
{
    zcb_vulkan_context *context = &vulkan->context;
    zcb_vulkan_needs needs;
    ZCB_TRY(zcb_vulkan_find_needs(&vulkan->physical, &needs));

    float priorities[ZCB_VULKAN_MOST_SUGGESTED_QUEUES];
    for (size_t i = 0; i < ZCB_COUNT(priorities); i++)
        priorities[i] = 1;
    VkDeviceQueueCreateInfo queues = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = needs.queue_family,
                                      .queueCount = needs.queue_count,
                                      .pQueuePriorities = priorities};
    VkPhysicalDeviceTimelineSemaphoreFeatures timeline = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
        .timelineSemaphore = VK_TRUE};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &timeline,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues,
                               .enabledExtensionCount = needs.extension_count,
                               .ppEnabledExtensionNames = needs.extensions};
    features wanted;
    if (vulkan->physical.version >= VK_API_VERSION_1_2) {
        choose_features(vulkan, &wanted);
        info.pNext = &wanted.all;
    }
    ZCB_TRY(create_with_what_works(vulkan, info));
    vulkan->owns_device = true;
    context->timeline_semaphores = VK_TRUE;
    context->queue_family = needs.queue_family;
    context->queue_count = needs.queue_count;
    return ZCB_OK;
}
