#include "backends/opencl/driver.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/error.h"
#include "os/library.h"
#include "util/hot.h"
#include "util/numbers.h"

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 64
};

#if UINTPTR_MAX > UINT32_MAX
#define ANDROID_LIB "lib64"
#else
#define ANDROID_LIB "lib"
#endif

zcb_opencl_calls zcb_cl;

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
static void *library;
static cl_platform_id platforms[MOST_PLATFORMS];
static cl_uint platform_count;

typedef enum attempt {
    NOT_THERE,
    NO_USE,
    LOADED
} attempt;

/* A library that is of no use stays open: drivers that it started may have threads running. */
static attempt try_library(const char *file)
{
#define REQUIRED(name) {#name, offsetof(zcb_opencl_calls, name), false},
#define OPTIONAL(name) {#name, offsetof(zcb_opencl_calls, name), true},
    static const zcb_symbol symbols[] = {ZCB_OPENCL_1_1_CALLS(REQUIRED)
                                             ZCB_OPENCL_OPTIONAL_CALLS(OPTIONAL)};
    const char *why;
    void *opened = zcb_library_open(file, &why);
    if (!opened)
        return ZCB_FAIL(NOT_THERE, "%s", why);
    const char *missing = zcb_library_bind(opened, symbols, ZCB_COUNT(symbols), &zcb_cl);
    if (missing)
        return file ? ZCB_FAIL(NO_USE, "%s lacks %s", file, missing) : NOT_THERE;

    if (!zcb_watch_forks())
        return ZCB_FAIL(NO_USE, "no memory is left for book-keeping");
    cl_uint count = 0;
    cl_int code = zcb_cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (code != CL_SUCCESS || !count)
        return ZCB_FAIL_DRIVER(NO_USE, code,
                               "%s finds no platform (clGetPlatformIDs gave %s); install the "
                               "GPU's driver, or pocl-opencl-icd for the CPU, and look in "
                               "/etc/OpenCL/vendors",
                               file ? file : "the program's own OpenCL library",
                               zcb_opencl_code_name(code));
    platform_count = (cl_uint)zcb_min(count, MOST_PLATFORMS);
    library = opened;
    return LOADED;
}

/* A Python wheel such as PyOpenCL's brings its own loader, renamed and out of the global scope. */
static bool use_bundled_loader(void)
{
    char *path = zcb_loaded_library_path("libOpenCL-");
    bool loaded = path && try_library(path) == LOADED;
    free(path);
    return loaded;
}

static zcb_status load_locked(void)
{
    /* First what the program has itself, since its contexts come from there. */
    static const char *const files[] = {
        NULL,
        "libOpenCL.so.1",
        "libOpenCL.so",
        "libmali.so.1",
        "libmali.so",
        "libMali.so",
        "libGLES_mali.so",
        "/vendor/" ANDROID_LIB "/libOpenCL.so",
        "/system/vendor/" ANDROID_LIB "/libOpenCL.so",
        "/vendor/" ANDROID_LIB "/egl/libGLES_mali.so",
    };
    const char *named = zcb_environment("ZCBUF_OPENCL_LIBRARY");
    if (named) {
        if (try_library(named) == LOADED)
            return ZCB_OK;
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "no OpenCL driver (ZCBUF_OPENCL_LIBRARY is set): %s",
                        zcb_error());
    }
    if (use_bundled_loader())
        return ZCB_OK;
    char cause[ZCB_MESSAGE_SIZE] = "";
    for (size_t i = 0; i < ZCB_COUNT(files); i++) {
        attempt result = try_library(files[i]);
        if (result == LOADED)
            return ZCB_OK;
        if (result == NO_USE && !cause[0])
            zcb_append(cause, sizeof cause, "%s", zcb_error());
    }
    return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "no OpenCL driver: %s",
                    cause[0] ? cause
                             : "neither libOpenCL.so.1 nor a vendor's library was found; install "
                               "one, or name it in ZCBUF_OPENCL_LIBRARY");
}

zcb_status zcb_opencl_load(void)
{
    ZCB_TRY(zcb_check_not_forked());
    pthread_mutex_lock(&load_lock);
    zcb_status status = library ? ZCB_OK : load_locked();
    pthread_mutex_unlock(&load_lock);
    return status;
}

zcb_function zcb_opencl_function(const char *name)
{
    return zcb_library_function(library, name);
}

static zcb_status find_device(size_t index, cl_device_id *id)
{
    size_t seen = 0;
    cl_int failure = CL_SUCCESS;
    for (cl_uint i = 0; i < platform_count; i++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint count = 0;
        cl_int code =
            zcb_cl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count);
        if (code != CL_SUCCESS) {
            failure = code == CL_DEVICE_NOT_FOUND ? failure : code;
            continue;
        }
        count = (cl_uint)zcb_min(count, MOST_DEVICES);
        if (index - seen < count) {
            *id = ids[index - seen];
            return ZCB_OK;
        }
        seen += count;
    }
    if (!seen && zcb_opencl_check("clGetDeviceIDs", failure) != ZCB_OK)
        return ZCB_FAIL_DRIVER(ZCB_ERR_NO_DEVICE, failure,
                               "no OpenCL driver has a device, of %u installed: %s", platform_count,
                               zcb_error());
    return seen ? ZCB_END
                : ZCB_FAIL(ZCB_ERR_NO_DEVICE, "no OpenCL driver has a device, of %u installed",
                           platform_count);
}

zcb_status zcb_opencl_device_at(size_t index, cl_device_id *id)
{
    ZCB_TRY(zcb_opencl_load());
    /* Some drivers start their devices in this call, and not safely from two threads. */
    pthread_mutex_lock(&load_lock);
    zcb_status status = find_device(index, id);
    pthread_mutex_unlock(&load_lock);
    return status;
}

const char *zcb_opencl_code_name(cl_int code)
{
#define NAME(constant) [-(constant)] = #constant
    static const char *const names[] = {
        NAME(CL_SUCCESS),
        NAME(CL_DEVICE_NOT_FOUND),
        NAME(CL_DEVICE_NOT_AVAILABLE),
        NAME(CL_COMPILER_NOT_AVAILABLE),
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAME(CL_OUT_OF_RESOURCES),
        NAME(CL_OUT_OF_HOST_MEMORY),
        NAME(CL_BUILD_PROGRAM_FAILURE),
        NAME(CL_MAP_FAILURE),
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAME(CL_INVALID_VALUE),
        NAME(CL_INVALID_PLATFORM),
        NAME(CL_INVALID_DEVICE),
        NAME(CL_INVALID_CONTEXT),
        NAME(CL_INVALID_COMMAND_QUEUE),
        NAME(CL_INVALID_HOST_PTR),
        NAME(CL_INVALID_MEM_OBJECT),
        NAME(CL_INVALID_PROGRAM),
        NAME(CL_INVALID_KERNEL),
        NAME(CL_INVALID_ARG_INDEX),
        NAME(CL_INVALID_ARG_VALUE),
        NAME(CL_INVALID_ARG_SIZE),
        NAME(CL_INVALID_KERNEL_ARGS),
        NAME(CL_INVALID_WORK_GROUP_SIZE),
        NAME(CL_INVALID_EVENT_WAIT_LIST),
        NAME(CL_INVALID_EVENT),
        NAME(CL_INVALID_OPERATION),
        NAME(CL_INVALID_BUFFER_SIZE),
        NAME(CL_INVALID_PROPERTY),
    };
#undef NAME
    if (code == -1001)
        return "CL_PLATFORM_NOT_FOUND_KHR";
    size_t index = (size_t) - (int64_t)code;
    return index < ZCB_COUNT(names) && names[index] ? names[index] : "an unlisted code";
}

ZCB_HOT zcb_status zcb_opencl_check(const char *call, cl_int code)
{
    if (code == CL_SUCCESS)
        return ZCB_OK;
    bool no_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return ZCB_FAIL_DRIVER(no_memory ? ZCB_ERR_NO_MEMORY : ZCB_ERR_DRIVER, code,
                           "%s failed with %s (%d)", call, zcb_opencl_code_name(code), code);
}
