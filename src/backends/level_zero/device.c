/* Describing, opening and adopting Level Zero devices. */
#include <stdio.h>
#include <zcbuf/level_zero.h>

#include "backends/level_zero/backend.h"
#include "util/numbers.h"

enum {
    VECTOR_BYTES = 16, /* the widest load that a kernel makes */
    MOST_DEVICES = 64, /* of one driver */
};

typedef struct hardware {
    ze_driver_handle_t driver;
    ze_device_handle_t id;
} hardware;

static zcb_status properties_of(ze_device_handle_t id, ze_device_properties_t *properties)
{
    *properties = (ze_device_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    return ZCB_ZE(zeDeviceGetProperties, id, properties);
}

static zcb_status devices_of(ze_driver_handle_t driver, ze_device_handle_t ids[MOST_DEVICES],
                             uint32_t *count)
{
    *count = 0;
    ZCB_TRY(ZCB_ZE(zeDeviceGet, driver, count, NULL));
    *count = (uint32_t)zcb_min(*count, MOST_DEVICES);
    return ZCB_ZE(zeDeviceGet, driver, count, ids);
}

/* Only GPUs count: an NPU runs no kernels. A driver that fails hides no other's devices. */
static zcb_status device_at(size_t index, hardware *found)
{
    ZCB_TRY(zcb_level_zero_load());
    size_t seen = 0;
    bool any_failed = false;
    for (size_t i = 0; (found->driver = zcb_level_zero_driver_at(i)); i++) {
        ze_device_handle_t ids[MOST_DEVICES];
        uint32_t count;
        bool listed = devices_of(found->driver, ids, &count) == ZCB_OK;
        any_failed |= !listed;
        for (uint32_t at = 0; listed && at < count; at++) {
            ze_device_properties_t properties;
            found->id = ids[at];
            if (properties_of(found->id, &properties) != ZCB_OK)
                any_failed = true;
            else if (properties.type == ZE_DEVICE_TYPE_GPU && seen++ == index)
                return ZCB_OK;
        }
    }
    if (seen)
        return ZCB_END;
    return ZCB_FAIL_DRIVER(ZCB_ERR_NO_DEVICE, any_failed ? zcb_driver_error() : 0,
                           "no Level Zero driver has a GPU%s%s", any_failed ? ": " : "",
                           any_failed ? zcb_error() : "");
}

static size_t index_of(ze_device_handle_t wanted)
{
    hardware found;
    for (size_t index = 0; device_at(index, &found) == ZCB_OK; index++) {
        if (found.id == wanted)
            return index;
    }
    return SIZE_MAX;
}

static zcb_status describe_hardware(hardware gpu, zcb_device_info *info, size_t *largest_allocation)
{
    ze_device_properties_t properties;
    ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    ZCB_TRY(properties_of(gpu.id, &properties));
    ZCB_TRY(ZCB_ZE(zeDriverGetProperties, gpu.driver, &driver));
    bool integrated = properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    info->kind = integrated ? ZCB_DEVICE_INTEGRATED : ZCB_DEVICE_DISCRETE;
    info->alignment = VECTOR_BYTES;
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, properties.name);
    /* The API says only that the number grows. These are the parts of Intel's. */
    uint32_t version = driver.driverVersion;
    snprintf(info->driver, sizeof info->driver, "Level Zero %u.%u.%u", version >> 24,
             version >> 16 & 0xFF, version & 0xFFFF);
    *largest_allocation = properties.maxMemAllocSize;
    return ZCB_OK;
}

static zcb_status describe(size_t index, zcb_device_info *info)
{
    hardware gpu;
    size_t largest_allocation;
    ZCB_TRY(device_at(index, &gpu));
    return describe_hardware(gpu, info, &largest_allocation);
}

static zcb_status find_compute_group(zcb_level_zero *ze)
{
    ze_command_queue_group_properties_t groups[ZCB_LEVEL_ZERO_MOST_GROUPS];
    for (size_t i = 0; i < ZCB_LEVEL_ZERO_MOST_GROUPS; i++)
        groups[i] = (ze_command_queue_group_properties_t){
            .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    ZCB_TRY(ZCB_ZE(zeDeviceGetCommandQueueGroupProperties, ze->id, &ze->group_count, NULL));
    ze->group_count = (uint32_t)zcb_min(ze->group_count, ZCB_LEVEL_ZERO_MOST_GROUPS);
    ZCB_TRY(ZCB_ZE(zeDeviceGetCommandQueueGroupProperties, ze->id, &ze->group_count, groups));
    for (ze->compute_ordinal = 0; ze->compute_ordinal < ze->group_count; ze->compute_ordinal++) {
        if (groups[ze->compute_ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
            return ZCB_OK;
    }
    return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "the device has no queue group that runs kernels");
}

/* Makes a context if it is given none. */
static zcb_status set_up(zcb_device *device, hardware gpu, ze_context_handle_t context)
{
    zcb_level_zero *ze = zcb_level_zero_of(device);
    *ze = (zcb_level_zero){.driver = gpu.driver, .context = context, .id = gpu.id};
    pthread_mutex_init(&ze->own_list_lock, NULL);
    pthread_mutex_init(&ze->probe_lock, NULL);
    zcb_level_zero_init_marks(device);
    zcb_name_device(&device->info, &zcb_level_zero_backend, index_of(gpu.id));
    ZCB_TRY(describe_hardware(gpu, &device->info, &device->largest_allocation));
    ZCB_TRY(find_compute_group(ze));
    if (!context) {
        ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
        ZCB_TRY(ZCB_ZE(zeContextCreate, gpu.driver, &desc, &ze->context));
        ze->owns_context = true;
    }
    device->gives_addresses = true;
    return zcb_level_zero_offer_methods(device);
}

static zcb_status start(hardware gpu, ze_context_handle_t context, const zcb_options *options,
                        zcb_device **device)
{
    zcb_device *made;
    ZCB_TRY(zcb_device_create(&zcb_level_zero_backend, options, &made));
    return zcb_device_start(made, set_up(made, gpu, context), device);
}

static zcb_status open_device(size_t index, const zcb_options *options, zcb_device **device)
{
    hardware gpu;
    ZCB_TRY(device_at(index, &gpu));
    return start(gpu, NULL, options, device);
}

zcb_status zcb_level_zero_adopt(ze_driver_handle_t driver, ze_context_handle_t context,
                                ze_device_handle_t id, const zcb_options *options,
                                zcb_device **device)
{
    ZCB_REQUIRE(device);
    *device = NULL;
    ZCB_REQUIRE(driver);
    ZCB_REQUIRE(context);
    ZCB_REQUIRE(id);
    ZCB_TRY(zcb_level_zero_load());
    return start((hardware){driver, id}, context, options, device);
}

static void close_device(zcb_device *device)
{
    zcb_level_zero *ze = zcb_level_zero_of(device);
    zcb_level_zero_destroy_marks(device);
    if (ze->probe)
        zcb_ze.zeKernelDestroy(ze->probe);
    if (ze->module)
        zcb_ze.zeModuleDestroy(ze->module);
    if (ze->owns_context)
        zcb_ze.zeContextDestroy(ze->context);
    pthread_mutex_destroy(&ze->probe_lock);
    pthread_mutex_destroy(&ze->own_list_lock);
}

const zcb_backend zcb_level_zero_backend = {
    .api = "level_zero",
    .state_size = sizeof(zcb_level_zero),
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .function = zcb_level_zero_function,
    .create_queue = zcb_level_zero_create_queue,
    .destroy_queue = zcb_level_zero_destroy_queue,
    .flush = zcb_level_zero_flush,
    .finish = zcb_level_zero_finish,
    .copy = zcb_level_zero_copy,
    .probe = zcb_level_zero_probe,
    .signal = zcb_level_zero_signal,
    .follow = zcb_level_zero_follow,
    .order = zcb_level_zero_order,
    .wait = zcb_level_zero_wait,
    .drop = zcb_level_zero_drop,
};
