/* The driver, its one device, and contexts. */
#include <stdio.h>
#include <string.h>

#include "driver.h"
#include "standin_level_zero.h"

static const hardware models[] = {
    {"integrated", .integrated = true, .imports_system_memory = true, .concurrent_access = true},
    {"discrete", .imports_system_memory = true},
    {"integrated-old", .integrated = true, .descriptors = LEAVES_OPEN},
    {"discrete-old", .concurrent_access = true, .descriptors = CLOSES_AT_FREE, .compute_group = 1},
};

const hardware *model;
static char the_driver, the_device;

/* Answers a query for a list that has one item. True if the caller wants the item itself. */
static bool list_one(uint32_t *count, const void *items)
{
    bool wanted = *count && items;
    *count = 1;
    return wanted;
}

static ze_result_t init(ze_init_flags_t flags)
{
    ENTER(zeInit);
    const char *name = getenv("STANDIN_LEVEL_ZERO_MODEL");
    for (size_t i = 0; name && !model && i < sizeof models / sizeof *models; i++) {
        if (strcmp(name, models[i].name) == 0)
            model = &models[i];
    }
    if (!model)
        fail("STANDIN_LEVEL_ZERO_MODEL names no model");
    return flags == ZE_INIT_FLAG_VPU_ONLY ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    if (list_one(count, drivers))
        *drivers = (ze_driver_handle_t)&the_driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_driver_properties(ze_driver_handle_t driver,
                                         ze_driver_properties_t *properties)
{
    properties->driverVersion = 0x01030000 + (model->imports_system_memory ? 38000 : 24000);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count,
                                  ze_driver_extension_properties_t *extensions)
{
    static const ze_driver_extension_properties_t all[] = {
        {"ZE_extension_float_atomics", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_external_memmap_sysmem", ZE_MAKE_VERSION(1, 0)}};
    uint32_t offered = model->imports_system_memory ? 2 : 1;
    if (*count && extensions)
        memcpy(extensions, all, (*count < offered ? *count : offered) * sizeof *all);
    *count = *count && *count < offered ? *count : offered;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_function(ze_driver_handle_t driver, const char *name, void **address)
{
    static const struct {
        const char *name;
        void *address;
    } functions[] = {
        {"zexDriverImportExternalPointer", (void *)import_pointer},
        {"zexDriverReleaseImportedPointer", (void *)release_pointer},
        {"zeCommandListIsImmediate", (void *)list_is_immediate},
        {"zeCommandListGetContextHandle", (void *)list_context},
        {"zeCommandListHostSynchronize", (void *)list_synchronize},
        {"zeMemAllocHost", (void *)allocate_host},
        {"standin_level_zero_fail", (void *)standin_level_zero_fail},
        {"standin_level_zero_live_objects", (void *)standin_level_zero_live_objects},
        {"standin_level_zero_objects_made", (void *)standin_level_zero_objects_made},
        {"standin_level_zero_take_violations", (void *)standin_level_zero_take_violations},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) == 0) {
            *address = functions[i].address;
            return ZE_RESULT_SUCCESS;
        }
    }
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count,
                               ze_device_handle_t *devices)
{
    if (list_one(count, devices))
        *devices = (ze_device_handle_t)&the_device;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    *properties = (ze_device_properties_t){
        .stype = properties->stype,
        .pNext = properties->pNext,
        .type = ZE_DEVICE_TYPE_GPU,
        .flags = model->integrated ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0,
        .maxMemAllocSize = MAX_ALLOCATION,
    };
    snprintf(properties->name, sizeof properties->name, "Stand-in %s GPU",
             model->integrated ? "integrated" : "discrete");
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_groups(ze_device_handle_t device, uint32_t *count,
                              ze_command_queue_group_properties_t *groups)
{
    for (uint32_t i = 0; groups && i < *count && i < GROUPS; i++) {
        groups[i].numQueues = 1;
        groups[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        groups[i].flags |=
            i == model->compute_group ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0;
    }
    *count = *count && *count < GROUPS ? *count : GROUPS;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_access(ze_device_handle_t device,
                              ze_device_memory_access_properties_t *access)
{
    ze_memory_access_cap_flags_t usm = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    access->deviceAllocCapabilities = usm;
    usm |= model->concurrent_access ? ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT : 0;
    access->hostAllocCapabilities = access->sharedSingleDeviceAllocCapabilities = usm;
    access->sharedCrossDeviceAllocCapabilities = access->sharedSystemAllocCapabilities = 0;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_external(ze_device_handle_t device,
                                ze_device_external_memory_properties_t *external)
{
    *external = (ze_device_external_memory_properties_t){.stype = external->stype,
                                                         .memoryAllocationImportTypes =
                                                             ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                  ze_context_handle_t *context)
{
    ENTER(zeContextCreate);
    *context = object_create(CONTEXT, sizeof(object), NULL);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_context(ze_context_handle_t context)
{
    ENTER(zeContextDestroy);
    return object_destroy(context, CONTEXT);
}

TABLE(Global, ze_global_dditable_t, .pfnInit = init)
TABLE(Driver, ze_driver_dditable_t, .pfnGet = get_drivers,
      .pfnGetProperties = get_driver_properties, .pfnGetExtensionProperties = get_extensions,
      .pfnGetExtensionFunctionAddress = get_function)
TABLE(Device, ze_device_dditable_t, .pfnGet = get_devices, .pfnGetProperties = get_properties,
      .pfnGetCommandQueueGroupProperties = get_groups, .pfnGetMemoryAccessProperties = get_access,
      .pfnGetExternalMemoryProperties = get_external)
TABLE(Context, ze_context_dditable_t, .pfnCreate = create_context, .pfnDestroy = destroy_context)
