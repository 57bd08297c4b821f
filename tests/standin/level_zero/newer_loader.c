/* Adds what zcbuf uses of newer API versions to a loader that is too old for that. This
 * library needs the real loader, so a search in it finds all the other calls there. */
#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdlib.h>

/* By other names, since newer headers declare the real ones with types of their own. */
#define EXPORT(name, as, ...)                                                                      \
    ZE_DLLEXPORT ze_result_t name(__VA_ARGS__) __asm__(#as);                                       \
    ze_result_t name(__VA_ARGS__)

enum {
    INIT_DRIVER_TYPE_DESC = 0x00020021,
    GPU_DRIVERS = 1,
    READ_ONLY_MEMORY = 16,
};

typedef struct driver_types {
    ze_base_desc_t base;
    uint32_t flags;
} driver_types;

static void *from_driver(const char *name)
{
    uint32_t count = 1;
    ze_driver_handle_t driver;
    void *address;
    if (zeDriverGet(&count, &driver) || zeDriverGetExtensionFunctionAddress(driver, name, &address))
        abort();
    return address;
}

EXPORT(init_drivers, zeInitDrivers, uint32_t *count, ze_driver_handle_t *drivers,
       const driver_types *types)
{
    if ((int)types->base.stype != INIT_DRIVER_TYPE_DESC || !(types->flags & GPU_DRIVERS))
        abort();
    ze_result_t result = zeInit(ZE_INIT_FLAG_GPU_ONLY);
    return result == ZE_RESULT_SUCCESS ? zeDriverGet(count, drivers) : result;
}

EXPORT(is_immediate, zeCommandListIsImmediate, ze_command_list_handle_t list, ze_bool_t *answer)
{
    return ((__typeof__(is_immediate) *)from_driver("zeCommandListIsImmediate"))(list, answer);
}

EXPORT(context_of, zeCommandListGetContextHandle, ze_command_list_handle_t list,
       ze_context_handle_t *answer)
{
    return ((__typeof__(context_of) *)from_driver("zeCommandListGetContextHandle"))(list, answer);
}

EXPORT(synchronize, zeCommandListHostSynchronize, ze_command_list_handle_t list, uint64_t timeout)
{
    return ((__typeof__(synchronize) *)from_driver("zeCommandListHostSynchronize"))(list, timeout);
}

/* An old validation layer would refuse the flag. */
ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                           size_t size, size_t alignment, void **address)
{
    void *next = desc->flags & READ_ONLY_MEMORY ? from_driver("zeMemAllocHost")
                                                : dlsym(RTLD_NEXT, "zeMemAllocHost");
    return ((__typeof__(zeMemAllocHost) *)next)(context, desc, size, alignment, address);
}
