/* The driver, its one device, and contexts. */
#include <stdio.h>
#include <string.h>

#include "driver.h"

static char the_driver, the_device;
static bool integrated;

void fail(const char *reason)
{
    fprintf(stderr, "Level Zero stand-in: %s\n", reason);
    abort();
}

void *new_object(size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        fail("out of memory");
    return object;
}

bool list_one(uint32_t *count, const void *items)
{
    bool wanted = *count && items;
    *count = 1;
    return wanted;
}

static ze_result_t init(ze_init_flags_t flags)
{
    const char *model = getenv("STANDIN_LEVEL_ZERO_MODEL");
    integrated = model && !strcmp(model, "integrated");
    if (!integrated && (!model || strcmp(model, "discrete") != 0))
        fail("STANDIN_LEVEL_ZERO_MODEL must be integrated or discrete");
    return flags == ZE_INIT_FLAG_VPU_ONLY ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    if (list_one(count, drivers))
        *drivers = (ze_driver_handle_t)&the_driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_function(ze_driver_handle_t driver, const char *name, void **address)
{
    if (!strcmp(name, "zexDriverImportExternalPointer"))
        *address = (void *)import_pointer;
    else if (!strcmp(name, "zexDriverReleaseImportedPointer"))
        *address = (void *)release_pointer;
    else
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return ZE_RESULT_SUCCESS;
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
        .flags = integrated ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0,
        .maxMemAllocSize = MAX_ALLOCATION,
    };
    snprintf(properties->name, sizeof properties->name, "Stand-in %s GPU",
             integrated ? "integrated" : "discrete");
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                  ze_context_handle_t *context)
{
    *context = new_object(1);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_context(ze_context_handle_t context)
{
    free(context);
    return ZE_RESULT_SUCCESS;
}

TABLE(Global, ze_global_dditable_t, .pfnInit = init)
TABLE(Driver, ze_driver_dditable_t, .pfnGet = get_drivers,
      .pfnGetExtensionFunctionAddress = get_function)
TABLE(Device, ze_device_dditable_t, .pfnGet = get_devices, .pfnGetProperties = get_properties)
TABLE(Context, ze_context_dditable_t, .pfnCreate = create_context, .pfnDestroy = destroy_context)
