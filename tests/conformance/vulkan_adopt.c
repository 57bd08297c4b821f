/* Adopting a VkDevice: what was enabled, what is refused, and the queues' locks. */
#include "vulkan_spy.h"

#define HOST_POINTER "vulkan.host_pointer"

static void check_refused(zcb_status status, const char *cause, const zcb_vulkan_context *context)
{
    zcb_device *device = rig.device;
    note("%s", cause);
    REFUSED(status, cause, zcb_vulkan_adopt(context, NULL, &device));
    CHECK(!device);
}

#define REFUSED_WITH(status, cause, change)                                                        \
    do {                                                                                           \
        zcb_vulkan_context context = spied_context();                                              \
        (change);                                                                                  \
        check_refused(status, cause, &context);                                                    \
    } while (0)

static void unused_lock(void *context, VkQueue queue)
{
    (void)context;
    (void)queue;
}

TEST_ONCE_ON("vulkan", a_bad_context_is_refused_by_name)
{
    REFUSED_WITH(ZCB_ERR_INVALID, "struct_size", context.struct_size = 0);
    REFUSED_WITH(ZCB_ERR_INVALID, "no instance", context.instance = NULL);
    REFUSED_WITH(ZCB_ERR_INVALID, "no physical_device", context.physical_device = NULL);
    REFUSED_WITH(ZCB_ERR_INVALID, "no device", context.device = NULL);
    REFUSED_WITH(ZCB_ERR_INVALID, "extension",
                 (context.extensions = NULL, context.extension_count = 1));
    REFUSED_WITH(ZCB_ERR_INVALID, "queue_family", context.queue_family = 99);
    REFUSED_WITH(ZCB_ERR_INVALID, "queue_count", context.queue_count = 9999);
    REFUSED_WITH(ZCB_ERR_INVALID, "unlock_queue", context.lock_queue = unused_lock);
}

TEST_ONCE_ON("vulkan", less_than_1_1_with_timeline_semaphores_is_refused_by_name)
{
    REFUSED_WITH(ZCB_ERR_NO_DEVICE, "needs Vulkan 1.1", context.api_version = VK_API_VERSION_1_0);
    REFUSED_WITH(ZCB_ERR_NO_DEVICE, "has Vulkan 1.0", spy.api_version = VK_API_VERSION_1_0);
    REFUSED_WITH(ZCB_ERR_NO_DEVICE, "lacks timeline semaphores", spy.lacks_timelines = true);
    REFUSED_WITH(ZCB_ERR_NO_DEVICE, "timelineSemaphore", context.timeline_semaphores = VK_FALSE);
    REFUSED_WITH(ZCB_ERR_NO_DEVICE, "VK_KHR_timeline_semaphore", context.api_version = 0);
    REFUSED_WITH(ZCB_ERR_NO_DEVICE, "vkWaitSemaphores", spy.hidden_function = "vkWaitSemaphores");
}

static void check_mirrors_because(zcb_device *device, const char *cause)
{
    uint8_t *memory = pages(MIB);
    zcb_buffer *buffer = wrap_on(device, memory, ZCB_DESC(.size = MIB, .gpu_use = ZCB_USE_SPARSE));
    zcb_buffer_info info = info_of(buffer);
    if (!is_mirror(info.method) || !mentions(info.reason, cause))
        FAIL("%s, because %s", info.method, info.reason);
    ON_GPU(buffer, ZCB_WRITE, .offset = 100, .size = 33, .rows = 150, .pitch = 1000);
    release_into(buffer, memory);
    assert_int_equal(counters_of(device).imports, 0);
}

TEST_ONCE_ON("vulkan", supported_enabled_and_working_are_told_apart)
{
    if (mentions(proof_of(HOST_POINTER).reason, "lacks")) {
        check_mirrors_because(another_device(NULL), "lacks VK_EXT_external_memory_host");
        return;
    }
    zcb_vulkan_context context = spied_context();
    spy.hidden_function = "vkGetMemoryHostPointerPropertiesEXT";
    check_mirrors_because(adopted(&context), "is enabled, but the driver has no");
    spy.hidden_function = NULL;
    context.extension_count = 0;
    check_mirrors_because(adopted(&context), "was made without it");
}

static void destroy_device(void *device)
{
    rig_gpu()->vk.DestroyDevice(device, NULL);
}

/* As a program would: with what zcbuf asks for, and features of its own. */
static zcb_device *adopt_new_device(zcb_vulkan_context context, void *more_features)
{
    zcb_vulkan_needs needs = ZCB_INIT(zcb_vulkan_needs);
    OK(zcb_vulkan_get_needs(&context, &needs));
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = needs.queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, more_features, VK_TRUE};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &timelines,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = needs.extension_count,
                               .ppEnabledExtensionNames = needs.extensions};
    CHECK(rig_gpu()->vk.CreateDevice(context.physical_device, &info, NULL, &context.device) ==
          VK_SUCCESS);
    defer(destroy_device, context.device);
    context.extensions = needs.extensions;
    context.extension_count = needs.extension_count;
    context.queue_family = needs.queue_family;
    context.queue_count = 0;
    return adopted(&context);
}

TEST_ONCE_ON("vulkan", a_device_that_will_not_start_with_dma_bufs_is_opened_without_them)
{
    if (!runtime_is("standin-vulkan-discrete"))
        skip_because("it takes a driver that has both imports, and can be made to fail");
    CHECK(rig.native->fail_next("vkCreateDevice", VK_ERROR_INITIALIZATION_FAILED));
    zcb_device *device = NULL;
    OK(zcb_open(rig.info.id, NULL, &device));
    defer(close_device, device);
    zcb_method_info info = ZCB_INIT(zcb_method_info);
    OK(zcb_prove(device, "vulkan.dma_buf", &info));
    CHECK(info.verdict == ZCB_UNAVAILABLE && mentions(info.reason, "made without it"));
    OK(zcb_prove(device, "vulkan.host_pointer", &info));
    CHECK(info.verdict == ZCB_SHARED);
}

TEST_ONCE_ON("vulkan", what_zcbuf_asks_for_is_enough_on_1_1)
{
    zcb_vulkan_context context = rig_gpu()->context;
    context.api_version = VK_API_VERSION_1_1;
    context.get_instance_proc_addr = NULL;
    zcb_device *device = adopt_new_device(context, NULL);
    CHECK(zcb_vulkan_queue(device, 0) && !zcb_vulkan_queue(device, 1));
    zcb_method_info info = ZCB_INIT(zcb_method_info);
    const char *method = NULL;
    for (size_t i = 0; (method = allocating_method(i)); i++) {
        OK(zcb_prove(device, method, &info));
        assert_int_equal(info.verdict, proof_of(method).verdict);
    }
}

TEST_EACH_ON("vulkan", buffers_have_addresses_if_the_usage_asks_for_them)
{
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &addresses};
    zcb_vulkan_context context = rig_gpu()->context;
    rig_gpu()->vk.GetPhysicalDeviceFeatures2(context.physical_device, &features);
    if (!addresses.bufferDeviceAddress)
        skip_because("the device lacks bufferDeviceAddress");
    addresses.bufferDeviceAddressCaptureReplay = addresses.bufferDeviceAddressMultiDevice =
        VK_FALSE;
    context.buffer_usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    zcb_device *device = adopt_new_device(context, &addresses);

    zcb_use use = ZCB_USE(alloc_on(device, ZCB_DESC(.size = SMALL)), ZCB_OVERWRITE, .offset = 64);
    OK(zcb_vulkan_prepare(zcb_vulkan_queue(device, 0), &use, 1));
    VkBufferDeviceAddressInfo which = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                       use.handle};
    uint64_t address = use.address;
    OK(zcb_gpu_cancel(&use, 1));
    OK(zcb_vulkan_get_context(device, &context));
    PFN_vkGetBufferDeviceAddress address_of =
        (PFN_vkGetBufferDeviceAddress)zcb_driver_function(device, "vkGetBufferDeviceAddress");
    CHECK(address == address_of(context.device, &which) + 64);
}

TEST_EACH_ON("vulkan", buffers_have_the_usage_that_the_caller_adds)
{
    zcb_vulkan_context context = spied_context();
    context.buffer_usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    zcb_device *device = adopted(&context);
    spy.last_usage = 0;
    ON_GPU(filled(alloc_on(device, ZCB_DESC(.size = SMALL))), ZCB_READ);
    CHECK(spy.last_usage & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
}

typedef struct lock_log {
    unsigned submits_at_lock;
    unsigned submits_under_lock;
} lock_log;

static void note_lock(void *context, VkQueue queue)
{
    (void)queue;
    ((lock_log *)context)->submits_at_lock = spy.seen.submits;
}

static void note_unlock(void *context, VkQueue queue)
{
    lock_log *log = context;
    log->submits_under_lock += queue ? spy.seen.submits - log->submits_at_lock : 0;
}

TEST_EACH_ON("vulkan", every_submission_is_made_under_the_callers_lock)
{
    static lock_log log;
    log = (lock_log){0};
    zcb_vulkan_context context = spied_context();
    context.lock_queue = note_lock;
    context.unlock_queue = note_unlock;
    context.lock_context = &log;
    zcb_buffer *buffer = filled(alloc_on(adopted(&context), ZCB_DESC(.size = SMALL)));
    ON_GPU(buffer, ZCB_WRITE);
    ON_CPU(buffer, ZCB_READ);
    CHECK(spy.seen.submits > 0);
    assert_int_equal(log.submits_under_lock, spy.seen.submits);
}

static zcb_status call_end(void *use)
{
    return zcb_vulkan_end(queue_of(rig.queue), use, 1);
}

TEST_ONCE_ON("vulkan", a_locked_queue_holds_up_every_device_on_it)
{
    zcb_use use =
        ZCB_USE(filled(alloc_on(another_device(NULL), ZCB_DESC(.size = SMALL))), ZCB_READ);
    OK(zcb_vulkan_begin(queue_of(rig.queue), &use, 1));
    OK(zcb_vulkan_lock_queue(rig.device, queue_of(rig.queue)));
    test_thread *ender = start_blocked(call_end, &use);
    zcb_vulkan_unlock_queue(rig.device, queue_of(rig.queue));
    OK(join_thread(ender));
    REFUSED(ZCB_ERR_WRONG_DEVICE, "queue",
            zcb_vulkan_lock_queue(rig.device, queue_of(foreign_queue(foreign_context()))));
}
