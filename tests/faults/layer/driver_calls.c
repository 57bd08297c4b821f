#include "driver_calls.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

/* Out of memory, the catch-all, and a lost device. The numbers spare each API's header. */
static const struct {
    const char *prefix;
    int errors[FAULT_MODES];
} apis[] = {
    {"cu", {2, 999, 719}},
    {"cl", {-6, -5, -5}},
    {"vk", {-1, -2, -4}},
    {"ze", {0x70000002, 0x7ffffffe, 0x70000001}},
};

static const struct {
    const char *name;
    driver_call call;
} unusual_calls[] = {
    {"cuCtxPushCurrent_v2", {.never_lasts = true}},
    {"clCreateBuffer", {.gives_object = true, .code_at = 5}},
    {"clCreateBufferNV", {.gives_object = true, .code_at = 6}},
    {"clCreateBufferWithProperties", {.gives_object = true, .code_at = 6}},
    {"clCreateCommandQueue", {.gives_object = true, .code_at = 4}},
    {"clCreateContext", {.gives_object = true, .code_at = 6}},
    {"clCreateKernel", {.gives_object = true, .code_at = 3}},
    {"clCreateProgramWithSource", {.gives_object = true, .code_at = 5}},
    {"clCreateUserEvent", {.gives_object = true, .code_at = 2}},
    {"clDeviceMemAllocINTEL", {.gives_object = true, .code_at = 6}},
    {"clEnqueueMapBuffer", {.gives_object = true, .code_at = 10}},
    {"clHostMemAllocINTEL", {.gives_object = true, .code_at = 5}},
    {"clImportMemoryARM", {.gives_object = true, .code_at = 6}},
    {"clSVMAlloc", {.gives_object = true}},
    {"clSharedMemAllocINTEL", {.gives_object = true, .code_at = 6}},
    {"clGetExtensionFunctionAddress", {.name_at = 1}},
    {"clGetExtensionFunctionAddressForPlatform", {.name_at = 2}},
    {"vkGetDeviceProcAddr", {.name_at = 2}},
    {"vkGetInstanceProcAddr", {.name_at = 2}},
};

/* Parts of names. */
static const char *const infallible[] = {
    "Destroy", "Free",     "clRelease",   "CtxRelease",          "Unregister",
    "Unload",  "CtxPop",   "ErrorName",   "CaptureMode",         "Standin",
    "vkCmd",   "vkUpdate", "vkGetBuffer", "vkGetPhysicalDevice", "vkGetDeviceQueue",
};
static const char *const waiting[] = {"Synchronize", "clFinish", "clWait", "vkWait", "WaitIdle"};
static const char *const answered_when_lost[] = {"cuCtx", "cuDeviceGet", "clGetDevice", "clSVM"};
static const char *const tell_of_a_lost_vulkan_device[] = {"vkQueue", "vkWait", "Counter",
                                                           "vkCreateDevice"};

static bool has_any(const char *name, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

#define HAS_ANY(name, parts) has_any(name, parts, COUNT(parts))

bool describe_driver_call(const char *name, driver_call *call)
{
    *call = (driver_call){0};
    for (size_t i = 0; i < COUNT(unusual_calls); i++)
        if (strcmp(name, unusual_calls[i].name) == 0)
            *call = unusual_calls[i].call;
    for (size_t i = 0; i < COUNT(apis); i++)
        if (strncmp(name, apis[i].prefix, 2) == 0)
            call->errors = apis[i].errors;
    bool outlives_device = name[0] == 'v' ? !HAS_ANY(name, tell_of_a_lost_vulkan_device)
                                          : HAS_ANY(name, answered_when_lost);
    call->kind = outlives_device ? CALL_DRIVER_ALIVE : CALL_DRIVER;
    call->waits = HAS_ANY(name, waiting);
    return call->errors && !HAS_ANY(name, infallible);
}
