/* The Vulkan loader, and the calls that zcbuf looks up through it. */
#ifndef ZCB_VULKAN_DRIVER_H
#define ZCB_VULKAN_DRIVER_H

#include <zcbuf/vulkan.h>

#define ZCB_VULKAN_INSTANCE_CALLS(X)                                                               \
    X(vkCreateDevice)                                                                              \
    X(vkEnumerateDeviceExtensionProperties)                                                        \
    X(vkEnumeratePhysicalDevices)                                                                  \
    X(vkGetDeviceProcAddr)                                                                         \
    X(vkGetPhysicalDeviceFeatures2)                                                                \
    X(vkGetPhysicalDeviceMemoryProperties)                                                         \
    X(vkGetPhysicalDeviceProperties)                                                               \
    X(vkGetPhysicalDeviceProperties2)                                                              \
    X(vkGetPhysicalDeviceQueueFamilyProperties)

#define ZCB_VULKAN_DEVICE_CALLS(X)                                                                 \
    X(vkAllocateCommandBuffers)                                                                    \
    X(vkAllocateDescriptorSets)                                                                    \
    X(vkAllocateMemory)                                                                            \
    X(vkBeginCommandBuffer)                                                                        \
    X(vkBindBufferMemory)                                                                          \
    X(vkCmdBindDescriptorSets)                                                                     \
    X(vkCmdBindPipeline)                                                                           \
    X(vkCmdCopyBuffer)                                                                             \
    X(vkCmdDispatch)                                                                               \
    X(vkCmdPipelineBarrier)                                                                        \
    X(vkCreateBuffer)                                                                              \
    X(vkCreateCommandPool)                                                                         \
    X(vkCreateComputePipelines)                                                                    \
    X(vkCreateDescriptorPool)                                                                      \
    X(vkCreateDescriptorSetLayout)                                                                 \
    X(vkCreatePipelineLayout)                                                                      \
    X(vkCreateSemaphore)                                                                           \
    X(vkCreateShaderModule)                                                                        \
    X(vkDestroyBuffer)                                                                             \
    X(vkDestroyCommandPool)                                                                        \
    X(vkDestroyDescriptorPool)                                                                     \
    X(vkDestroyDescriptorSetLayout)                                                                \
    X(vkDestroyPipeline)                                                                           \
    X(vkDestroyPipelineLayout)                                                                     \
    X(vkDestroySemaphore)                                                                          \
    X(vkDestroyShaderModule)                                                                       \
    X(vkEndCommandBuffer)                                                                          \
    X(vkFlushMappedMemoryRanges)                                                                   \
    X(vkFreeMemory)                                                                                \
    X(vkGetBufferMemoryRequirements2)                                                              \
    X(vkGetDeviceQueue)                                                                            \
    X(vkInvalidateMappedMemoryRanges)                                                              \
    X(vkMapMemory)                                                                                 \
    X(vkQueueSubmit)                                                                               \
    X(vkQueueWaitIdle)                                                                             \
    X(vkResetCommandBuffer)                                                                        \
    X(vkUpdateDescriptorSets)

/* Core in Vulkan 1.2, and before it an extension's, with KHR after the name. */
#define ZCB_VULKAN_PROMOTED_CALLS(X)                                                               \
    X(vkGetBufferDeviceAddress)                                                                    \
    X(vkGetSemaphoreCounterValue)                                                                  \
    X(vkWaitSemaphores)

#define ZCB_VULKAN_EXTENSION_CALLS(X)                                                              \
    X(vkGetMemoryFdPropertiesKHR)                                                                  \
    X(vkGetMemoryHostPointerPropertiesEXT)

#define ZCB_VULKAN_FIELD(name) PFN_##name name;

/* An extension's calls may be NULL, and so may vkGetBufferDeviceAddress. */
typedef struct zcb_vulkan_calls {
    ZCB_VULKAN_INSTANCE_CALLS(ZCB_VULKAN_FIELD)
    ZCB_VULKAN_DEVICE_CALLS(ZCB_VULKAN_FIELD)
    ZCB_VULKAN_PROMOTED_CALLS(ZCB_VULKAN_FIELD)
    ZCB_VULKAN_EXTENSION_CALLS(ZCB_VULKAN_FIELD)
} zcb_vulkan_calls;

enum {
    ZCB_VULKAN_MOST_DEVICES = 64
};

/* The system loader's. */
zcb_status zcb_vulkan_load(PFN_vkGetInstanceProcAddr *get_instance_proc_addr);

/* Fills in the context up to api_version, for a physical device of zcbuf's own instance, which
 * lasts as long as the process. ZCB_END past the last. */
zcb_status zcb_vulkan_context_at(size_t index, zcb_vulkan_context *context);

zcb_status zcb_vulkan_bind_instance(const zcb_vulkan_context *context, zcb_vulkan_calls *calls);
zcb_status zcb_vulkan_bind_device(VkDevice device, zcb_vulkan_calls *calls);

zcb_status zcb_vulkan_check(const char *call, VkResult code);

#define ZCB_VK(calls, name, ...) zcb_vulkan_check(#name, (calls).name(__VA_ARGS__))

#endif
