/* Describing, opening and adopting Vulkan devices. */
#include <string.h>

#include "backends/vulkan/lane.h"
#include "backends/vulkan/memory.h"
#include "core/abi.h"
#include "os/library.h"

static zcb_status describe(size_t index, zcb_device_info *info)
{
    zcb_vulkan_context context;
    zcb_vulkan_calls calls;
    zcb_vulkan_physical physical;
    ZCB_TRY(zcb_vulkan_context_at(index, &context));
    ZCB_TRY(zcb_vulkan_examine(&context, &calls, &physical));
    zcb_vulkan_describe(&physical, info);
    return ZCB_OK;
}

/* For a context that has its VkDevice. */
static zcb_status set_up(zcb_device *device, size_t index)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    zcb_vulkan_context *context = &vulkan->context;
    context->extensions = vulkan->enabled_names;
    context->extension_count = zcb_vulkan_extension_names(vulkan->enabled, vulkan->enabled_names);
    zcb_name_device(&device->info, &zcb_vulkan_backend, index);
    zcb_vulkan_describe(&vulkan->physical, &device->info);
    ZCB_TRY(zcb_vulkan_bind_device(context->device, &vulkan->calls));
    if (context->buffer_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT &&
        !vulkan->calls.vkGetBufferDeviceAddress)
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_vulkan_context.buffer_usage asks for addresses, but "
                                         "the device lacks vkGetBufferDeviceAddress");
    device->driver_sleeps = device->driver_never_spins = true;
    ZCB_TRY(zcb_vulkan_survey_memory(device));
    ZCB_TRY(zcb_vulkan_create_lanes(vulkan));
    zcb_vulkan_offer_methods(device);
    return ZCB_OK;
}

static zcb_status create(const zcb_options *options, zcb_device **device)
{
    ZCB_TRY(zcb_device_create(&zcb_vulkan_backend, options, device));
    zcb_vulkan *vulkan = zcb_vulkan_of(*device);
    pthread_mutex_init(&vulkan->slab_lock, NULL);
    zcb_list_init(&vulkan->slabs);
    return ZCB_OK;
}

static zcb_status set_up_own(zcb_device *device, size_t index)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    ZCB_TRY(zcb_vulkan_context_at(index, &vulkan->context));
    ZCB_TRY(zcb_vulkan_examine(&vulkan->context, &vulkan->calls, &vulkan->physical));
    ZCB_TRY(zcb_vulkan_create_device(vulkan));
    return set_up(device, index);
}

static zcb_status open_device(size_t index, const zcb_options *options, zcb_device **device)
{
    zcb_device *made;
    ZCB_TRY(create(options, &made));
    return zcb_device_start(made, set_up_own(made, index), device);
}

static zcb_status check_fields(const zcb_vulkan_context *context)
{
    if (!context->device)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the zcb_vulkan_context has no device");
    if (!context->lock_queue != !context->unlock_queue)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "the zcb_vulkan_context has only one of lock_queue and unlock_queue");
    for (uint32_t i = 0; i < context->extension_count; i++) {
        if (!context->extensions || !context->extensions[i])
            return ZCB_FAIL(ZCB_ERR_INVALID, "extension %u of the zcb_vulkan_context is NULL", i);
    }
    return ZCB_OK;
}

static zcb_status check_enabled(const zcb_vulkan *vulkan)
{
    const zcb_vulkan_context *context = &vulkan->context;
    const zcb_vulkan_physical *physical = &vulkan->physical;
    if (!context->timeline_semaphores)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "zcbuf needs timeline semaphores: enable the feature "
                                           "timelineSemaphore, and set timeline_semaphores");
    if (physical->version < VK_API_VERSION_1_2 &&
        !zcb_vulkan_has(vulkan->enabled, ZCB_VULKAN_TIMELINE))
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "on Vulkan 1.1 zcbuf needs VK_KHR_timeline_semaphore: "
                                           "enable it, or set api_version if that is higher");
    if (context->queue_family >= physical->family_count ||
        !(physical->families[context->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        return ZCB_FAIL(
            ZCB_ERR_INVALID,
            "zcb_vulkan_context.queue_family is %u, which is no family that can compute",
            context->queue_family);
    if (context->queue_count > physical->families[context->queue_family].queueCount)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "zcb_vulkan_context.queue_count is %u, but the family has %u",
                        context->queue_count, physical->families[context->queue_family].queueCount);
    return ZCB_OK;
}

/* Where the caller's instance lists it, which with the system's loader is where zcbuf's does. */
static size_t index_of(const zcb_vulkan *vulkan)
{
    VkPhysicalDevice found[ZCB_VULKAN_MOST_DEVICES];
    uint32_t count = ZCB_VULKAN_MOST_DEVICES;
    if (vulkan->calls.vkEnumeratePhysicalDevices(vulkan->context.instance, &count, found) < 0)
        return SIZE_MAX;
    for (size_t index = 0; index < count; index++) {
        if (found[index] == vulkan->context.physical_device)
            return index;
    }
    return SIZE_MAX;
}

static zcb_status set_up_adopted(zcb_device *device, const zcb_vulkan_context *theirs)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    zcb_vulkan_context *context = &vulkan->context;
    zcb_vulkan_needs needs;
    ZCB_TRY(zcb_vulkan_read_context(theirs, context, &vulkan->calls, &vulkan->physical));
    ZCB_TRY(check_fields(context));
    ZCB_TRY(zcb_vulkan_find_needs(&vulkan->physical, &needs));
    if (!zcb_watch_forks())
        return ZCB_OUT_OF_MEMORY();
    context->queue_count = context->queue_count ? context->queue_count : 1;
    vulkan->enabled = vulkan->physical.extensions &
                      zcb_vulkan_extension_set(context->extensions, context->extension_count);
    ZCB_TRY(check_enabled(vulkan));
    return set_up(device, index_of(vulkan));
}

zcb_status zcb_vulkan_adopt(const zcb_vulkan_context *context, const zcb_options *options,
                            zcb_device **device)
{
    ZCB_REQUIRE(device);
    *device = NULL;
    ZCB_REQUIRE(context);
    zcb_device *made;
    ZCB_TRY(create(options, &made));
    return zcb_device_start(made, set_up_adopted(made, context), device);
}

static void close_device(zcb_device *device)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(device);
    zcb_vulkan_destroy_lanes(vulkan);
    zcb_vulkan_destroy_probe(vulkan);
    pthread_mutex_destroy(&vulkan->slab_lock);
    if (!vulkan->owns_device)
        return;
    VkDevice own = vulkan->context.device;
    ((PFN_vkDestroyDevice)vulkan->calls.vkGetDeviceProcAddr(own, "vkDestroyDevice"))(own, NULL);
}

static zcb_function find_function(const zcb_device *device, const char *name)
{
    const zcb_vulkan_context *context = &zcb_vulkan_of(device)->context;
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (zcb_function)context->get_instance_proc_addr;
    PFN_vkVoidFunction function = context->get_instance_proc_addr(context->instance, name);
    return function ? function : context->get_instance_proc_addr(NULL, name);
}

const zcb_backend zcb_vulkan_backend = {
    .api = "vulkan",
    .state_size = sizeof(zcb_vulkan),
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .device_function = find_function,
    .create_queue = zcb_vulkan_create_queue,
    .destroy_queue = zcb_vulkan_destroy_queue,
    .flush = zcb_vulkan_flush,
    .finish = zcb_vulkan_finish,
    .copy = zcb_vulkan_copy,
    .probe = zcb_vulkan_probe,
    .signal = zcb_vulkan_signal,
    .follow = zcb_vulkan_follow,
    .order = zcb_vulkan_order,
    .wait = zcb_vulkan_wait,
    .drop = zcb_vulkan_drop,
};
