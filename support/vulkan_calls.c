#include "support/vulkan_calls.h"

#include "support/runner_api.h"

static const char *result_name(VkResult result)
{
#define NAMED(code)                                                                                \
    case code:                                                                                     \
        return #code
    switch (result) {
        NAMED(VK_ERROR_OUT_OF_HOST_MEMORY);
        NAMED(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        NAMED(VK_ERROR_INITIALIZATION_FAILED);
        NAMED(VK_ERROR_DEVICE_LOST);
        NAMED(VK_ERROR_MEMORY_MAP_FAILED);
        NAMED(VK_ERROR_EXTENSION_NOT_PRESENT);
        NAMED(VK_ERROR_FEATURE_NOT_PRESENT);
        NAMED(VK_ERROR_TOO_MANY_OBJECTS);
        NAMED(VK_ERROR_OUT_OF_POOL_MEMORY);
        NAMED(VK_ERROR_INVALID_EXTERNAL_HANDLE);
    default:
        return "an unknown error";
    }
}

bool vulkan_checked(const char *call, VkResult result)
{
    return result == VK_SUCCESS ||
           runner_fail("%s failed: %s (%d)", call, result_name(result), (int)result);
}

#define REQUIRE(name)                                                                              \
    if (!vk->name)                                                                                 \
        return runner_fail("the Vulkan driver has no vk" #name);

static bool load_instance_calls(const zcb_vulkan_context *context, vulkan_calls *vk)
{
#define FROM_INSTANCE(name)                                                                        \
    vk->name = (PFN_vk##name)context->get_instance_proc_addr(context->instance, "vk" #name);
    VULKAN_INSTANCE_CALLS(FROM_INSTANCE)
    VULKAN_INSTANCE_CALLS(REQUIRE)
    return true;
}

static bool load_device_calls(VkDevice device, vulkan_calls *vk)
{
#define FROM_DEVICE(name) vk->name = (PFN_vk##name)vk->GetDeviceProcAddr(device, "vk" #name);
    VULKAN_DEVICE_CALLS(FROM_DEVICE)
    VULKAN_DEVICE_CALLS(REQUIRE)
    FROM_DEVICE(GetMemoryHostPointerPropertiesEXT)
    return true;
}

bool vulkan_gpu_load(zcb_device *device, vulkan_gpu *gpu)
{
    *gpu = (vulkan_gpu){.device = device, .context = ZCB_INIT(zcb_vulkan_context)};
    if (zcb_vulkan_get_context(device, &gpu->context) != ZCB_OK)
        return runner_fail("%s", zcb_error());
    if (!load_instance_calls(&gpu->context, &gpu->vk))
        return false;
    VkPhysicalDeviceProperties properties;
    gpu->vk.GetPhysicalDeviceProperties(gpu->context.physical_device, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_2 || gpu->context.api_version < VK_API_VERSION_1_2)
        return runner_fail("this program needs Vulkan 1.2, of both the driver and the loader");
    gpu->limits = properties.limits;
    gpu->vk.GetPhysicalDeviceMemoryProperties(gpu->context.physical_device, &gpu->memory);
    while (zcb_vulkan_queue(device, gpu->queue_count))
        gpu->queue_count++;
    return load_device_calls(gpu->context.device, &gpu->vk);
}

bool vulkan_timeline_create(const vulkan_gpu *gpu, VkSemaphore *timeline)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    return VULKAN_OK(gpu, CreateSemaphore, &info, NULL, timeline);
}
