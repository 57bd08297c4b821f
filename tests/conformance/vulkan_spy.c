#include "vulkan_spy.h"

vulkan_spy spy;

vulkan_gpu *rig_gpu(void)
{
    return vulkan_gpu_of(rig.context);
}

VkQueue queue_of(void *stream)
{
    return ((vulkan_stream *)stream)->queue;
}

#define REAL(name) rig_gpu()->vk.name

static VkResult spy_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
                                VkFence fence)
{
    spy.seen.submits++;
    spy.seen.submit_infos += count;
    for (uint32_t i = 0; i < count; i++)
        spy.seen.command_buffers += infos[i].commandBufferCount;
    return spy.submit_result ? spy.submit_result : REAL(QueueSubmit)(queue, count, infos, fence);
}

static VkResult spy_BeginCommandBuffer(VkCommandBuffer commands,
                                       const VkCommandBufferBeginInfo *info)
{
    spy.seen.recordings++;
    return REAL(BeginCommandBuffer)(commands, info);
}

static void spy_CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags after,
                                   VkPipelineStageFlags before, VkDependencyFlags flags,
                                   uint32_t global_count, const VkMemoryBarrier *globals,
                                   uint32_t count, const VkBufferMemoryBarrier *buffers,
                                   uint32_t image_count, const VkImageMemoryBarrier *images)
{
    uint32_t family = rig_gpu()->context.queue_family;
    for (const VkBufferMemoryBarrier *each = buffers; count && each < buffers + count; each++) {
        spy.seen.acquires +=
            each->srcQueueFamilyIndex != family && each->dstQueueFamilyIndex == family;
        spy.seen.releases +=
            each->srcQueueFamilyIndex == family && each->dstQueueFamilyIndex != family;
    }
    REAL(CmdPipelineBarrier)
    (commands, after, before, flags, global_count, globals, count, buffers, image_count, images);
}

static VkResult spy_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    spy.seen.allocations++;
    return spy.allocate_result ? spy.allocate_result
                               : REAL(AllocateMemory)(device, info, allocator, memory);
}

static VkResult spy_CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    spy.last_usage = info->usage;
    if (info->size > spy.largest_buffer)
        spy.largest_buffer = info->size;
    return REAL(CreateBuffer)(device, info, allocator, buffer);
}

static VkResult spy_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info,
                                   uint64_t timeout)
{
    return spy.wait_result ? spy.wait_result : REAL(WaitSemaphores)(device, info, timeout);
}

static VkResult spy_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore,
                                             uint64_t *value)
{
    VkResult result = REAL(GetSemaphoreCounterValue)(device, semaphore, value);
    if (spy.counter_value)
        *value = spy.counter_value;
    return spy.wait_result ? spy.wait_result : result;
}

static void spy_GetPhysicalDeviceProperties(VkPhysicalDevice id,
                                            VkPhysicalDeviceProperties *properties)
{
    REAL(GetPhysicalDeviceProperties)(id, properties);
    if (spy.api_version)
        properties->apiVersion = spy.api_version;
    if (spy.allocation_limit)
        properties->limits.maxMemoryAllocationCount = spy.allocation_limit;
}

static void spy_GetPhysicalDeviceProperties2(VkPhysicalDevice id,
                                             VkPhysicalDeviceProperties2 *properties)
{
    REAL(GetPhysicalDeviceProperties2)(id, properties);
    for (VkBaseOutStructure *each = properties->pNext; each; each = each->pNext) {
        if (spy.sizes_are_unlimited &&
            each->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)
            ((VkPhysicalDeviceMaintenance3Properties *)each)->maxMemoryAllocationSize = UINT64_MAX;
    }
}

static void spy_GetPhysicalDeviceFeatures2(VkPhysicalDevice id, VkPhysicalDeviceFeatures2 *features)
{
    if (!spy.lacks_timelines)
        REAL(GetPhysicalDeviceFeatures2)(id, features);
}

static PFN_vkVoidFunction spy_GetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction replace(const char *name, PFN_vkVoidFunction real)
{
#define SPIED(call)                                                                                \
    {                                                                                              \
        "vk" #call, (PFN_vkVoidFunction)spy_##call                                                 \
    }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } spied[] = {
        SPIED(QueueSubmit),
        SPIED(BeginCommandBuffer),
        SPIED(CmdPipelineBarrier),
        SPIED(AllocateMemory),
        SPIED(CreateBuffer),
        SPIED(WaitSemaphores),
        SPIED(GetSemaphoreCounterValue),
        SPIED(GetPhysicalDeviceProperties),
        SPIED(GetPhysicalDeviceProperties2),
        SPIED(GetPhysicalDeviceFeatures2),
        SPIED(GetDeviceProcAddr),
    };
    /* Some drivers have them under both names, and zcbuf is to take the one that is spied on. */
    if (mentions(name, "SemaphoresKHR|CounterValueKHR") ||
        (spy.hidden_function && strcmp(name, spy.hidden_function) == 0))
        return NULL;
    for (size_t i = 0; i < COUNT(spied); i++) {
        if (strcmp(name, spied[i].name) == 0)
            return spied[i].function;
    }
    return real;
}

static PFN_vkVoidFunction spy_GetDeviceProcAddr(VkDevice device, const char *name)
{
    return replace(name, REAL(GetDeviceProcAddr)(device, name));
}

static PFN_vkVoidFunction spy_GetInstanceProcAddr(VkInstance instance, const char *name)
{
    return replace(name, rig_gpu()->context.get_instance_proc_addr(instance, name));
}

static void clear_spy(void *unused)
{
    (void)unused;
    spy = (vulkan_spy){0};
}

zcb_vulkan_context spied_context(void)
{
    clear_spy(NULL);
    defer(clear_spy, &spy);
    zcb_vulkan_context context = rig_gpu()->context;
    context.get_instance_proc_addr = spy_GetInstanceProcAddr;
    return context;
}

zcb_device *adopted(const zcb_vulkan_context *context)
{
    zcb_device *device = NULL;
    OK(zcb_vulkan_adopt(context, NULL, &device));
    defer(close_device, device);
    return device;
}

zcb_device *spied_device(void)
{
    zcb_vulkan_context context = spied_context();
    return adopted(&context);
}
