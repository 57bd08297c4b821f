/* Vulkan's functions, for programs that do not link to the loader: vk.QueueSubmit is
 * vkQueueSubmit. Failures are reported through runner_error. */
#ifndef SUPPORT_VULKAN_CALLS_H
#define SUPPORT_VULKAN_CALLS_H

#include <zcbuf/vulkan.h>

#define VULKAN_INSTANCE_CALLS(X)                                                                   \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceMemoryProperties)                                                           \
    X(CreateDevice)                                                                                \
    X(GetDeviceProcAddr)

#define VULKAN_DEVICE_CALLS(X)                                                                     \
    X(DestroyDevice)                                                                               \
    X(QueueSubmit)                                                                                 \
    X(AllocateMemory)                                                                              \
    X(FreeMemory)                                                                                  \
    X(MapMemory)                                                                                   \
    X(FlushMappedMemoryRanges)                                                                     \
    X(InvalidateMappedMemoryRanges)                                                                \
    X(CreateBuffer)                                                                                \
    X(DestroyBuffer)                                                                               \
    X(GetBufferMemoryRequirements)                                                                 \
    X(BindBufferMemory)                                                                            \
    X(CreateFence)                                                                                 \
    X(DestroyFence)                                                                                \
    X(ResetFences)                                                                                 \
    X(GetFenceStatus)                                                                              \
    X(WaitForFences)                                                                               \
    X(CreateEvent)                                                                                 \
    X(DestroyEvent)                                                                                \
    X(SetEvent)                                                                                    \
    X(ResetEvent)                                                                                  \
    X(CreateSemaphore)                                                                             \
    X(DestroySemaphore)                                                                            \
    X(GetSemaphoreCounterValue)                                                                    \
    X(WaitSemaphores)                                                                              \
    X(SignalSemaphore)                                                                             \
    X(CreateShaderModule)                                                                          \
    X(DestroyShaderModule)                                                                         \
    X(CreateDescriptorSetLayout)                                                                   \
    X(DestroyDescriptorSetLayout)                                                                  \
    X(CreatePipelineLayout)                                                                        \
    X(DestroyPipelineLayout)                                                                       \
    X(CreateComputePipelines)                                                                      \
    X(DestroyPipeline)                                                                             \
    X(CreateDescriptorPool)                                                                        \
    X(DestroyDescriptorPool)                                                                       \
    X(ResetDescriptorPool)                                                                         \
    X(AllocateDescriptorSets)                                                                      \
    X(UpdateDescriptorSets)                                                                        \
    X(CreateCommandPool)                                                                           \
    X(DestroyCommandPool)                                                                          \
    X(ResetCommandPool)                                                                            \
    X(AllocateCommandBuffers)                                                                      \
    X(BeginCommandBuffer)                                                                          \
    X(EndCommandBuffer)                                                                            \
    X(CmdPipelineBarrier)                                                                          \
    X(CmdWaitEvents)                                                                               \
    X(CmdCopyBuffer)                                                                               \
    X(CmdBindPipeline)                                                                             \
    X(CmdBindDescriptorSets)                                                                       \
    X(CmdPushConstants)                                                                            \
    X(CmdDispatch)

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarators. */
typedef struct vulkan_calls {
#define MEMBER(name) PFN_vk##name name;
    VULKAN_INSTANCE_CALLS(MEMBER)
    VULKAN_DEVICE_CALLS(MEMBER)
    MEMBER(GetMemoryHostPointerPropertiesEXT) /* NULL without its extension */
#undef MEMBER
} vulkan_calls;
/* NOLINTEND(bugprone-macro-parentheses) */

/* A zcbuf device, as Vulkan code sees it. */
typedef struct vulkan_gpu {
    zcb_device *device;
    zcb_vulkan_context context;
    vulkan_calls vk;
    VkPhysicalDeviceLimits limits;
    VkPhysicalDeviceMemoryProperties memory;
    size_t queue_count; /* of zcb_vulkan_queue */
    _Atomic size_t streams_made;
} vulkan_gpu;

/* Takes Vulkan 1.2. */
bool vulkan_gpu_load(zcb_device *device, vulkan_gpu *gpu);

bool vulkan_checked(const char *call, VkResult result);

/* Each calls a function whose first parameter is the VkDevice. */
#define VULKAN_DO(gpu, name, ...) (gpu)->vk.name((gpu)->context.device, __VA_ARGS__)
#define VULKAN_OK(gpu, name, ...) vulkan_checked("vk" #name, VULKAN_DO(gpu, name, __VA_ARGS__))

bool vulkan_timeline_create(const vulkan_gpu *gpu, VkSemaphore *timeline);

#endif
