#include "native_vulkan.h"

#include "harness.h"
#include "rig.h"
#include "support/vulkan_memory.h"
#include "tests/standin/vulkan/standin_vulkan.h"
#include "vulkan_signals.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CONTEXTS = 8,
    MAX_MEMORIES = 64,
    MAX_QUEUES = 16,
};

static vulkan_gpu rig_gpu;
static vulkan_gpu foreign_gpus[MAX_CONTEXTS];
static vulkan_memory memories[MAX_MEMORIES];
static pthread_mutex_t memories_lock = PTHREAD_MUTEX_INITIALIZER;

static void *context_of(zcb_device *device)
{
    zcb_vulkan_context context = ZCB_INIT(zcb_vulkan_context);
    return zcb_vulkan_get_context(device, &context) == ZCB_OK ? context.device : NULL;
}

static void open_native(void)
{
    RUNNER_OK(vulkan_gpu_load(rig.device, &rig_gpu));
    memset(memories, 0, sizeof memories);
    vulkan_signals_open(&rig_gpu);
    rig.one_queue = rig_gpu.queue_count == 1;
}

static vulkan_gpu *foreign_gpu_of(const void *context)
{
    for (size_t i = 0; i < MAX_CONTEXTS; i++)
        if (foreign_gpus[i].context.device == context)
            return &foreign_gpus[i];
    FAIL("an unknown context, or too many");
}

vulkan_gpu *vulkan_gpu_of(void *context)
{
    return context == rig.context ? &rig_gpu : foreign_gpu_of(context);
}

static zcb_status adopt(void *context, const zcb_options *options, zcb_device **device)
{
    return zcb_vulkan_adopt(context ? &vulkan_gpu_of(context)->context : NULL, options, device);
}

/* As a program would that asks zcbuf what it needs. The context keeps a device for its locks. */
static void *context_create(void)
{
    zcb_vulkan_context context = {
        .struct_size = sizeof context,
        .get_instance_proc_addr = rig_gpu.context.get_instance_proc_addr,
        .instance = rig_gpu.context.instance,
        .physical_device = rig_gpu.context.physical_device,
        .api_version = rig_gpu.context.api_version,
    };
    zcb_vulkan_needs needs = ZCB_INIT(zcb_vulkan_needs);
    OK(zcb_vulkan_get_needs(&context, &needs));
    CHECK(needs.queue_count <= MAX_QUEUES);
    context.extensions = needs.extensions;
    context.extension_count = needs.extension_count;
    context.queue_family = needs.queue_family;
    context.queue_count = needs.queue_count;
    context.timeline_semaphores = VK_TRUE;

    const float priorities[MAX_QUEUES] = {0};
    VkDeviceQueueCreateInfo queues = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = needs.queue_family,
                                      .queueCount = needs.queue_count,
                                      .pQueuePriorities = priorities};
    VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
        .timelineSemaphore = VK_TRUE};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &timelines,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues,
                               .enabledExtensionCount = needs.extension_count,
                               .ppEnabledExtensionNames = needs.extensions};
    CHECK(rig_gpu.vk.CreateDevice(context.physical_device, &info, NULL, &context.device) ==
          VK_SUCCESS);
    zcb_device *keeper = NULL;
    OK(zcb_vulkan_adopt(&context, NULL, &keeper));
    RUNNER_OK(vulkan_gpu_load(keeper, foreign_gpu_of(NULL)));
    return context.device;
}

static void context_destroy(void *context)
{
    vulkan_gpu *gpu = foreign_gpu_of(context);
    zcb_close(gpu->device);
    VULKAN_DO(gpu, DestroyDevice, NULL);
    gpu->context.device = VK_NULL_HANDLE;
}

static void *queue_create(void *context)
{
    vulkan_stream *stream = vulkan_stream_create(vulkan_gpu_of(context));
    RUNNER_OK(stream != NULL);
    return stream;
}

static void queue_destroy(void *queue)
{
    vulkan_stream_destroy(queue);
}

static void finish(void *queue)
{
    RUNNER_OK(vulkan_stream_finish(queue));
}

static const void *queue_behind(const void *queue)
{
    return ((const vulkan_stream *)queue)->queue;
}

/* Puts `now` in the place of the memory with that buffer, which it gives. */
static vulkan_memory exchange(VkBuffer buffer, vulkan_memory now)
{
    vulkan_memory before = {0};
    size_t at = 0;
    pthread_mutex_lock(&memories_lock);
    while (at < MAX_MEMORIES && memories[at].buffer != buffer)
        at++;
    if (at < MAX_MEMORIES) {
        before = memories[at];
        memories[at] = now;
    }
    pthread_mutex_unlock(&memories_lock);
    CHECK(at < MAX_MEMORIES);
    return before;
}

static void *memory_create(size_t size)
{
    vulkan_memory memory;
    RUNNER_OK(vulkan_memory_create(&rig_gpu, vulkan_device_memory, size, NULL, &memory));
    exchange(VK_NULL_HANDLE, memory);
    return memory.buffer;
}

static void memory_read(void *queue, void *memory, void *to, size_t size)
{
    vulkan_stream *stream = queue;
    vulkan_memory staging;
    RUNNER_OK(vulkan_memory_create(&rig_gpu, vulkan_host_memory, size, NULL, &staging));
    RUNNER_OK(vulkan_stream_open(stream));
    vulkan_commands_follow_queue(stream->recording);
    vulkan_commands_copy(stream->recording, memory, staging.buffer, 0, size);
    vulkan_commands_enter(stream->recording, VK_PIPELINE_STAGE_HOST_BIT);
    RUNNER_OK(vulkan_stream_flush(stream));
    finish(stream);
    RUNNER_OK(vulkan_memory_invalidate(&rig_gpu, &staging));
    memcpy(to, staging.data, size);
    vulkan_memory_destroy(&rig_gpu, &staging);
}

static void memory_destroy(void *buffer)
{
    vulkan_memory memory = exchange(buffer, (vulkan_memory){0});
    vulkan_memory_destroy(&rig_gpu, &memory);
}

static size_t largest_allocation(void)
{
    VkPhysicalDeviceMaintenance3Properties limits = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &limits};
    rig_gpu.vk.GetPhysicalDeviceProperties2(rig_gpu.context.physical_device, &properties);
    return limits.maxMemoryAllocationSize;
}

static uint64_t handle_of(const zcb_buffer *buffer)
{
    return (uintptr_t)zcb_vulkan_buffer(buffer);
}

static PFN_vkVoidFunction stand_in_function(const char *name)
{
    return VULKAN_DO(&rig_gpu, GetDeviceProcAddr, name);
}

static bool fail_next(const char *call, int error)
{
    standin_vulkan_fail_fn arm = (standin_vulkan_fail_fn)stand_in_function(STANDIN_VULKAN_FAIL);
    if (arm)
        CHECK(arm(call, error ? 1 : 0, error ? error : VK_ERROR_UNKNOWN));
    return arm != NULL;
}

static size_t take_violations(void)
{
    standin_vulkan_take_violations_fn take =
        (standin_vulkan_take_violations_fn)stand_in_function(STANDIN_VULKAN_TAKE_VIOLATIONS);
    return take ? take(NULL, 0) : 0;
}

const native_api native_vulkan = {
    .open = open_native,
    .close = vulkan_signals_close,
    .context_of = context_of,
    .adopt = adopt,
    .context_create = context_create,
    .context_destroy = context_destroy,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .finish = finish,
    .queue_behind = queue_behind,
    .memory_create = memory_create,
    .memory_read = memory_read,
    .memory_destroy = memory_destroy,
    .largest_allocation = largest_allocation,
    .hold = vulkan_hold,
    .let_go = vulkan_let_go,
    .end_at_event = vulkan_end_at_event,
    .handle_of = handle_of,
    .fail_next = fail_next,
    .take_violations = take_violations,
};
