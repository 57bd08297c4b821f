/* OpenCL's functions, for programs that do not link to it: cl.CreateBuffer is clCreateBuffer. */
#ifndef SUPPORT_OPENCL_CALLS_H
#define SUPPORT_OPENCL_CALLS_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#include <CL/cl.h>
#include <zcbuf/opencl.h>

#define OPENCL_1_1_CALLS(X)                                                                        \
    X(GetPlatformIDs)                                                                              \
    X(GetPlatformInfo)                                                                             \
    X(GetDeviceIDs)                                                                                \
    X(GetDeviceInfo)                                                                               \
    X(GetExtensionFunctionAddress)                                                                 \
    X(CreateContext)                                                                               \
    X(RetainContext)                                                                               \
    X(ReleaseContext)                                                                              \
    X(GetContextInfo)                                                                              \
    X(CreateCommandQueue)                                                                          \
    X(RetainCommandQueue)                                                                          \
    X(ReleaseCommandQueue)                                                                         \
    X(GetCommandQueueInfo)                                                                         \
    X(Flush)                                                                                       \
    X(Finish)                                                                                      \
    X(CreateBuffer)                                                                                \
    X(CreateSubBuffer)                                                                             \
    X(RetainMemObject)                                                                             \
    X(ReleaseMemObject)                                                                            \
    X(GetMemObjectInfo)                                                                            \
    X(SetMemObjectDestructorCallback)                                                              \
    X(EnqueueMapBuffer)                                                                            \
    X(EnqueueUnmapMemObject)                                                                       \
    X(EnqueueReadBuffer)                                                                           \
    X(EnqueueWriteBuffer)                                                                          \
    X(EnqueueCopyBuffer)                                                                           \
    X(EnqueueReadBufferRect)                                                                       \
    X(EnqueueWriteBufferRect)                                                                      \
    X(EnqueueCopyBufferRect)                                                                       \
    X(CreateUserEvent)                                                                             \
    X(SetUserEventStatus)                                                                          \
    X(SetEventCallback)                                                                            \
    X(RetainEvent)                                                                                 \
    X(ReleaseEvent)                                                                                \
    X(WaitForEvents)                                                                               \
    X(GetEventInfo)                                                                                \
    X(GetEventProfilingInfo)                                                                       \
    X(EnqueueMarker)                                                                               \
    X(EnqueueBarrier)                                                                              \
    X(EnqueueWaitForEvents)                                                                        \
    X(CreateProgramWithSource)                                                                     \
    X(BuildProgram)                                                                                \
    X(GetProgramBuildInfo)                                                                         \
    X(ReleaseProgram)                                                                              \
    X(CreateKernel)                                                                                \
    X(ReleaseKernel)                                                                               \
    X(SetKernelArg)                                                                                \
    X(GetKernelWorkGroupInfo)                                                                      \
    X(EnqueueNDRangeKernel)

/* A loader exports these even for a 1.1 device, so check the device's version before a call. */
#define OPENCL_1_2_CALLS(X)                                                                        \
    X(GetExtensionFunctionAddressForPlatform)                                                      \
    X(EnqueueMarkerWithWaitList)                                                                   \
    X(EnqueueBarrierWithWaitList)                                                                  \
    X(EnqueueFillBuffer)                                                                           \
    X(EnqueueMigrateMemObjects)

typedef struct opencl_calls {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator. */
#define MEMBER(name) __typeof__(cl##name) *name;
    OPENCL_1_1_CALLS(MEMBER)
    OPENCL_1_2_CALLS(MEMBER)
#undef MEMBER
} opencl_calls;

/* Fills in the table, with NULL for what the driver lacks. Gives the first such name of OpenCL 1.1,
 * or NULL. */
const char *opencl_calls_load(zcb_device *device, opencl_calls *cl);

/* An extension's function on the device's platform, such as "clCreateBufferNV", or NULL. */
zcb_function opencl_extension(const opencl_calls *cl, cl_device_id id, const char *name);

/* A code's name, such as "CL_OUT_OF_RESOURCES". Never NULL. */
const char *opencl_result_name(cl_int result);

#endif
