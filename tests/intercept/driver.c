/* A driver that says which calls reach it. It works behind a loader and without one. It is not
 * linked with -Bsymbolic, so a preloaded library captures its references to its own functions. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/intercept/intercept.h"

static const cl_icd_dispatch table;
static const cl_icd_dispatch *only_object = &table;

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms && room)
        *platforms = (cl_platform_id)&only_object;
    if (count)
        *count = PLATFORMS;
    return PLATFORMS ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    (void)platform, (void)type, (void)room, (void)devices;
    if (count)
        *count = 0;
    return CL_DEVICE_NOT_FOUND;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return get_platforms(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    (void)platform, (void)param_name;
    static const char answer[] = "cl_khr_icd";
    if (param_value)
        snprintf(param_value, param_value_size, "%s", answer);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof answer;
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue command_queue)
{
    (void)command_queue;
    printf("%s:finish ", LABEL);
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue command_queue)
{
    printf("%s:flush ", LABEL);
    return clFinish(command_queue);
}

cl_int clEnqueueNativeKernel(cl_command_queue command_queue, void (*user_func)(void *), void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint num_events_in_wait_list,
                             const cl_event *event_wait_list, cl_event *event)
{
    (void)command_queue, (void)cb_args, (void)num_mem_objects, (void)mem_list, (void)args_mem_loc;
    (void)num_events_in_wait_list, (void)event_wait_list, (void)event;
    user_func(args);
    return CL_SUCCESS;
}

/* An extension that opens another driver, both as a loader would and as a program would. */
static void delegate(void)
{
    void *inner = dlopen(getenv("INNER_DRIVER"), RTLD_LAZY);
    if (inner && dlsym(inner, "clGetExtensionFunctionAddress") && dlsym(inner, "clFinish"))
        printf("%s:delegated ", LABEL);
}

static void *find_for_platform(cl_platform_id platform, const char *name)
{
    (void)platform;
    return strcmp(name, "clDelegate") == 0 ? (void *)delegate : NULL;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    return strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)get_platforms : NULL;
}

__attribute__((constructor)) static void start(void)
{
    clGetPlatformIDs(0, NULL, NULL);
}

static const cl_icd_dispatch table = {
    .clGetPlatformInfo = clGetPlatformInfo,
    .clGetDeviceIDs = get_devices,
    .clGetExtensionFunctionAddressForPlatform = find_for_platform,
    .clFlush = clFlush,
    .clFinish = clFinish,
    .clEnqueueNativeKernel = clEnqueueNativeKernel,
};
