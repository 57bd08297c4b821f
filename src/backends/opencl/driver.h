/* The OpenCL library, opened at run time. */
#ifndef ZCB_OPENCL_DRIVER_H
#define ZCB_OPENCL_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <zcbuf/zcbuf.h>

#define ZCB_OPENCL_1_1_CALLS(X)                                                                    \
    X(clBuildProgram)                                                                              \
    X(clCreateBuffer)                                                                              \
    X(clCreateCommandQueue)                                                                        \
    X(clCreateContext)                                                                             \
    X(clCreateKernel)                                                                              \
    X(clCreateProgramWithSource)                                                                   \
    X(clEnqueueMapBuffer)                                                                          \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueReadBufferRect)                                                                     \
    X(clEnqueueUnmapMemObject)                                                                     \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clEnqueueWriteBufferRect)                                                                    \
    X(clFinish)                                                                                    \
    X(clFlush)                                                                                     \
    X(clGetCommandQueueInfo)                                                                       \
    X(clGetContextInfo)                                                                            \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clGetEventInfo)                                                                              \
    X(clGetKernelWorkGroupInfo)                                                                    \
    X(clGetMemObjectInfo)                                                                          \
    X(clGetPlatformIDs)                                                                            \
    X(clReleaseCommandQueue)                                                                       \
    X(clReleaseContext)                                                                            \
    X(clReleaseEvent)                                                                              \
    X(clReleaseKernel)                                                                             \
    X(clReleaseMemObject)                                                                          \
    X(clReleaseProgram)                                                                            \
    X(clRetainContext)                                                                             \
    X(clRetainEvent)                                                                               \
    X(clSetKernelArg)                                                                              \
    X(clSetMemObjectDestructorCallback)                                                            \
    X(clWaitForEvents)

/* Those that 1.2 added, and those that it replaced. */
#define ZCB_OPENCL_OPTIONAL_CALLS(X)                                                               \
    X(clEnqueueBarrierWithWaitList)                                                                \
    X(clEnqueueFillBuffer)                                                                         \
    X(clEnqueueMarkerWithWaitList)                                                                 \
    X(clGetExtensionFunctionAddressForPlatform)                                                    \
    X(clEnqueueBarrier)                                                                            \
    X(clEnqueueMarker)                                                                             \
    X(clEnqueueWaitForEvents)                                                                      \
    X(clGetExtensionFunctionAddress)

typedef struct zcb_opencl_calls {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define MEMBER(name) __typeof__(name) *name;
    ZCB_OPENCL_1_1_CALLS(MEMBER)
    ZCB_OPENCL_OPTIONAL_CALLS(MEMBER)
#undef MEMBER
} zcb_opencl_calls;

/* Filled in by a successful zcb_opencl_load, and constant from then on. */
extern zcb_opencl_calls zcb_cl;

zcb_status zcb_opencl_load(void);
zcb_function zcb_opencl_function(const char *name);

/* Counts across the platforms. ZCB_END past the last. */
zcb_status zcb_opencl_device_at(size_t index, cl_device_id *id);

/* ZCB_OK for CL_SUCCESS, or else sets the message. */
zcb_status zcb_opencl_check(const char *call, cl_int code);
const char *zcb_opencl_code_name(cl_int code);

#define ZCB_CL(call, ...) zcb_opencl_check(#call, zcb_cl.call(__VA_ARGS__))

#endif
