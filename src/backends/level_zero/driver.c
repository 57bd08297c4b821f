#include "backends/level_zero/driver.h"

#include <pthread.h>

#include "core/error.h"
#include "os/library.h"
#include "util/numbers.h"

enum {
    MOST_DRIVERS = 16,
    /* Numbers that older headers lack. */
    INIT_DRIVER_TYPE_DESC = 0x00020021,
    GPU_DRIVERS = 1,
};

zcb_level_zero_calls zcb_ze;

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
static void *library;
static ze_driver_handle_t drivers[MOST_DRIVERS];
static uint32_t driver_count;

static bool init_by_type(void)
{
    zcb_level_zero_driver_types types = {{.stype = (ze_structure_type_t)INIT_DRIVER_TYPE_DESC},
                                         GPU_DRIVERS};
    uint32_t count = 0;
    if (!zcb_ze.init_drivers || zcb_ze.init_drivers(&count, NULL, &types) != ZE_RESULT_SUCCESS)
        return false;
    driver_count = (uint32_t)zcb_min(count, MOST_DRIVERS);
    return count && zcb_ze.init_drivers(&driver_count, drivers, &types) == ZE_RESULT_SUCCESS;
}

static zcb_status init_all(void)
{
    /* The first call's flags hold for the whole process, so these rule nothing out. */
    ZCB_TRY(ZCB_ZE(zeInit, 0));
    uint32_t count = 0;
    ZCB_TRY(ZCB_ZE(zeDriverGet, &count, NULL));
    driver_count = (uint32_t)zcb_min(count, MOST_DRIVERS);
    return ZCB_ZE(zeDriverGet, &driver_count, drivers);
}

static zcb_status bind(void *opened, const char *file)
{
#define REQUIRED(name) {#name, offsetof(zcb_level_zero_calls, name), false},
    static const zcb_symbol symbols[] = {
        {"zeInitDrivers", offsetof(zcb_level_zero_calls, init_drivers), true},
        {"zeCommandListHostSynchronize", offsetof(zcb_level_zero_calls, synchronize_list), true},
        {"zeCommandListIsImmediate", offsetof(zcb_level_zero_calls, is_immediate), true},
        {"zeCommandListGetContextHandle", offsetof(zcb_level_zero_calls, context_of_list), true},
        ZCB_LEVEL_ZERO_CALLS(REQUIRED)};
    const char *missing = zcb_library_bind(opened, symbols, ZCB_COUNT(symbols), &zcb_ze);
    if (missing)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "%s lacks %s", file, missing);
    if (!zcb_watch_forks())
        return ZCB_OUT_OF_MEMORY();
    /* Drivers older than the loader answer only to zeInit. */
    return init_by_type() ? ZCB_OK : init_all();
}

static zcb_status load_locked(void)
{
    const char *named = zcb_environment("ZCBUF_LEVEL_ZERO_LIBRARY");
    const char *file = named ? named : "libze_loader.so.1";
    const char *why;
    void *opened = zcb_library_open(file, &why);
    if (opened && bind(opened, file) == ZCB_OK) {
        library = opened;
        return ZCB_OK;
    }
    /* Many machines have a loader and no driver, which is nobody's failure. */
    int code =
        opened && zcb_driver_error() != ZE_RESULT_ERROR_UNINITIALIZED ? zcb_driver_error() : 0;
    return ZCB_FAIL_DRIVER(ZCB_ERR_NO_DEVICE, code, "no Level Zero driver%s: %s",
                           named ? " (ZCBUF_LEVEL_ZERO_LIBRARY is set)" : "",
                           opened ? zcb_error() : why);
}

zcb_status zcb_level_zero_load(void)
{
    ZCB_TRY(zcb_check_not_forked());
    pthread_mutex_lock(&load_lock);
    zcb_status status = library ? ZCB_OK : load_locked();
    pthread_mutex_unlock(&load_lock);
    return status;
}

zcb_function zcb_level_zero_function(const char *name)
{
    return zcb_library_function(library, name);
}

ze_driver_handle_t zcb_level_zero_driver_at(size_t index)
{
    return index < driver_count ? drivers[index] : NULL;
}

static const char *name_of(ze_result_t code)
{
#define NAMED(error)                                                                               \
    case ZE_RESULT_ERROR_##error:                                                                  \
        return "ZE_RESULT_ERROR_" #error
    switch (code) {
        NAMED(DEPENDENCY_UNAVAILABLE);
        NAMED(DEVICE_LOST);
        NAMED(HANDLE_OBJECT_IN_USE);
        NAMED(INSUFFICIENT_PERMISSIONS);
        NAMED(INVALID_ARGUMENT);
        NAMED(INVALID_COMMAND_LIST_TYPE);
        NAMED(INVALID_ENUMERATION);
        NAMED(INVALID_NULL_HANDLE);
        NAMED(INVALID_NULL_POINTER);
        NAMED(INVALID_SIZE);
        NAMED(INVALID_SYNCHRONIZATION_OBJECT);
        NAMED(MODULE_BUILD_FAILURE);
        NAMED(NOT_AVAILABLE);
        NAMED(OUT_OF_DEVICE_MEMORY);
        NAMED(OUT_OF_HOST_MEMORY);
        NAMED(OVERLAPPING_REGIONS);
        NAMED(UNINITIALIZED);
        NAMED(UNKNOWN);
        NAMED(UNSUPPORTED_ALIGNMENT);
        NAMED(UNSUPPORTED_ENUMERATION);
        NAMED(UNSUPPORTED_FEATURE);
        NAMED(UNSUPPORTED_SIZE);
        NAMED(UNSUPPORTED_VERSION);
    default:
        return "an unlisted code";
    }
}

zcb_status zcb_level_zero_check(const char *call, ze_result_t code)
{
    if (code == ZE_RESULT_SUCCESS)
        return ZCB_OK;
    bool no_memory = code == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
                     code == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
                     code == ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    return ZCB_FAIL_DRIVER(no_memory ? ZCB_ERR_NO_MEMORY : ZCB_ERR_DRIVER, (int)code,
                           "%s failed with %s (0x%x)", call, name_of(code), (unsigned)code);
}
