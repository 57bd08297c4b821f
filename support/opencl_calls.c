#include "support/opencl_calls.h"

#include <string.h>

#include "support/driver_lookup.h"

const char *opencl_calls_load(zcb_device *device, opencl_calls *cl)
{
    const char *missing = NULL;
#define LOAD(name) cl->name = (__typeof__(cl->name))driver_lookup(device, "cl" #name, &missing);
    OPENCL_1_1_CALLS(LOAD)
    const char *required = missing;
    OPENCL_1_2_CALLS(LOAD)
    return required;
}

zcb_function opencl_extension(const opencl_calls *cl, cl_device_id id, const char *name)
{
    cl_platform_id platform = NULL;
    char version[256] = "";
    if (cl->GetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform,
                          NULL) ||
        cl->GetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL))
        return NULL;
    if (!cl->GetExtensionFunctionAddressForPlatform || strstr(version, "OpenCL 1.1") == version)
        return (zcb_function)cl->GetExtensionFunctionAddress(name);
    return (zcb_function)cl->GetExtensionFunctionAddressForPlatform(platform, name);
}

const char *opencl_result_name(cl_int result)
{
#define NAMED(code)                                                                                \
    {                                                                                              \
        code, #code                                                                                \
    }
    static const struct {
        cl_int code;
        const char *name;
    } names[] = {
        NAMED(CL_SUCCESS),
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_QUEUE_PROPERTIES),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_HOST_PTR),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_EVENT),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i].code == result)
            return names[i].name;
    return "an unknown error";
}
