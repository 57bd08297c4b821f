/* The entry points that the stand-in has its own version of. All others are lavapipe's. */
#ifndef STANDIN_VULKAN_CALLS_H
#define STANDIN_VULKAN_CALLS_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* These are counted, and fail on request. */
#define FALLIBLE_CALLS(X)                                                                          \
    X(vkAllocateMemory)                                                                            \
    X(vkBindBufferMemory)                                                                          \
    X(vkCreateBuffer)                                                                              \
    X(vkCreateDevice)                                                                              \
    X(vkCreateFence)                                                                               \
    X(vkCreateSemaphore)                                                                           \
    X(vkFlushMappedMemoryRanges)                                                                   \
    X(vkGetMemoryFdPropertiesKHR)                                                                  \
    X(vkGetMemoryHostPointerPropertiesEXT)                                                         \
    X(vkInvalidateMappedMemoryRanges)                                                              \
    X(vkMapMemory)                                                                                 \
    X(vkQueueSubmit)                                                                               \
    X(vkQueueSubmit2)                                                                              \
    X(vkWaitForFences)                                                                             \
    X(vkWaitSemaphores)

#define OWN_CALLS(X)                                                                               \
    FALLIBLE_CALLS(X)                                                                              \
    X(vkBindBufferMemory2)                                                                         \
    X(vkDestroyBuffer)                                                                             \
    X(vkDestroyDevice)                                                                             \
    X(vkDestroyFence)                                                                              \
    X(vkDestroySemaphore)                                                                          \
    X(vkDeviceWaitIdle)                                                                            \
    X(vkEnumerateDeviceExtensionProperties)                                                        \
    X(vkFreeMemory)                                                                                \
    X(vkGetBufferMemoryRequirements)                                                               \
    X(vkGetBufferMemoryRequirements2)                                                              \
    X(vkGetDeviceBufferMemoryRequirements)                                                         \
    X(vkGetDeviceProcAddr)                                                                         \
    X(vkGetDeviceQueue)                                                                            \
    X(vkGetDeviceQueue2)                                                                           \
    X(vkGetFenceStatus)                                                                            \
    X(vkGetPhysicalDeviceExternalBufferProperties)                                                 \
    X(vkGetPhysicalDeviceMemoryProperties)                                                         \
    X(vkGetPhysicalDeviceMemoryProperties2)                                                        \
    X(vkGetPhysicalDeviceProperties)                                                               \
    X(vkGetPhysicalDeviceProperties2)                                                              \
    X(vkGetPhysicalDeviceQueueFamilyProperties)                                                    \
    X(vkGetPhysicalDeviceQueueFamilyProperties2)                                                   \
    X(vkGetSemaphoreCounterValue)                                                                  \
    X(vkQueueWaitIdle)                                                                             \
    X(vkResetFences)                                                                               \
    X(vkSignalSemaphore)                                                                           \
    X(vkUnmapMemory)

#define DECLARE_CALL(name) __typeof__ (*(PFN_##name)0)(name);
OWN_CALLS(DECLARE_CALL)

/* Lavapipe's versions of the same. */
#define CALL_FIELD(name) PFN_##name(name);
extern struct lavapipe {
    OWN_CALLS(CALL_FIELD)
} lavapipe;

#define CALL_NUMBER(name) CALL_##name,
enum call {
    FALLIBLE_CALLS(CALL_NUMBER) CALL_COUNT
};

/* Counts the call, and gives the error that a test planned for it. */
VkResult planned_result(enum call call);

#define FAIL_IF_PLANNED(name)                                                                      \
    do {                                                                                           \
        VkResult planned = planned_result(CALL_##name);                                            \
        if (planned != VK_SUCCESS)                                                                 \
            return planned;                                                                        \
    } while (0)

#endif
