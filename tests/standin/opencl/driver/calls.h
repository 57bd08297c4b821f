/* Every entry point, with the OpenCL version that brought it. */
#ifndef STANDIN_CALLS_H
#define STANDIN_CALLS_H

#define IMPLEMENTED_CALLS(X)                                                                       \
    X(clGetPlatformIDs, 10)                                                                        \
    X(clGetPlatformInfo, 10)                                                                       \
    X(clGetDeviceIDs, 10)                                                                          \
    X(clGetDeviceInfo, 10)                                                                         \
    X(clGetExtensionFunctionAddress, 10)                                                           \
    X(clCreateContext, 10)                                                                         \
    X(clCreateContextFromType, 10)                                                                 \
    X(clRetainContext, 10)                                                                         \
    X(clReleaseContext, 10)                                                                        \
    X(clGetContextInfo, 10)                                                                        \
    X(clCreateCommandQueue, 10)                                                                    \
    X(clRetainCommandQueue, 10)                                                                    \
    X(clReleaseCommandQueue, 10)                                                                   \
    X(clGetCommandQueueInfo, 10)                                                                   \
    X(clFlush, 10)                                                                                 \
    X(clFinish, 10)                                                                                \
    X(clCreateBuffer, 10)                                                                          \
    X(clRetainMemObject, 10)                                                                       \
    X(clReleaseMemObject, 10)                                                                      \
    X(clGetMemObjectInfo, 10)                                                                      \
    X(clCreateProgramWithSource, 10)                                                               \
    X(clCreateProgramWithBinary, 10)                                                               \
    X(clRetainProgram, 10)                                                                         \
    X(clReleaseProgram, 10)                                                                        \
    X(clBuildProgram, 10)                                                                          \
    X(clUnloadCompiler, 10)                                                                        \
    X(clGetProgramInfo, 10)                                                                        \
    X(clGetProgramBuildInfo, 10)                                                                   \
    X(clCreateKernel, 10)                                                                          \
    X(clCreateKernelsInProgram, 10)                                                                \
    X(clRetainKernel, 10)                                                                          \
    X(clReleaseKernel, 10)                                                                         \
    X(clSetKernelArg, 10)                                                                          \
    X(clGetKernelInfo, 10)                                                                         \
    X(clGetKernelWorkGroupInfo, 10)                                                                \
    X(clWaitForEvents, 10)                                                                         \
    X(clGetEventInfo, 10)                                                                          \
    X(clRetainEvent, 10)                                                                           \
    X(clReleaseEvent, 10)                                                                          \
    X(clGetEventProfilingInfo, 10)                                                                 \
    X(clEnqueueReadBuffer, 10)                                                                     \
    X(clEnqueueWriteBuffer, 10)                                                                    \
    X(clEnqueueCopyBuffer, 10)                                                                     \
    X(clEnqueueMapBuffer, 10)                                                                      \
    X(clEnqueueUnmapMemObject, 10)                                                                 \
    X(clEnqueueNDRangeKernel, 10)                                                                  \
    X(clEnqueueTask, 10)                                                                           \
    X(clEnqueueMarker, 10)                                                                         \
    X(clEnqueueWaitForEvents, 10)                                                                  \
    X(clEnqueueBarrier, 10)                                                                        \
    X(clSetEventCallback, 11)                                                                      \
    X(clCreateSubBuffer, 11)                                                                       \
    X(clSetMemObjectDestructorCallback, 11)                                                        \
    X(clCreateUserEvent, 11)                                                                       \
    X(clSetUserEventStatus, 11)                                                                    \
    X(clEnqueueReadBufferRect, 11)                                                                 \
    X(clEnqueueWriteBufferRect, 11)                                                                \
    X(clEnqueueCopyBufferRect, 11)                                                                 \
    X(clRetainDevice, 12)                                                                          \
    X(clReleaseDevice, 12)                                                                         \
    X(clCompileProgram, 12)                                                                        \
    X(clLinkProgram, 12)                                                                           \
    X(clUnloadPlatformCompiler, 12)                                                                \
    X(clGetKernelArgInfo, 12)                                                                      \
    X(clEnqueueFillBuffer, 12)                                                                     \
    X(clEnqueueMigrateMemObjects, 12)                                                              \
    X(clEnqueueMarkerWithWaitList, 12)                                                             \
    X(clEnqueueBarrierWithWaitList, 12)                                                            \
    X(clGetExtensionFunctionAddressForPlatform, 12)                                                \
    X(clCreateCommandQueueWithProperties, 20)                                                      \
    X(clSVMAlloc, 20)                                                                              \
    X(clSVMFree, 20)                                                                               \
    X(clEnqueueSVMMap, 20)                                                                         \
    X(clEnqueueSVMUnmap, 20)                                                                       \
    X(clSetKernelArgSVMPointer, 20)                                                                \
    X(clCloneKernel, 21)                                                                           \
    X(clCreateBufferWithProperties, 30)                                                            \
    X(clSetContextDestructorCallback, 30)

/* Not in the dispatch table. */
#define VENDOR_CALLS(X)                                                                            \
    X(clImportMemoryARM, 10)                                                                       \
    X(clEnqueueAcquireExternalMemObjectsKHR, 30)                                                   \
    X(clEnqueueReleaseExternalMemObjectsKHR, 30)                                                   \
    X(clCreateBufferNV, 10)

/* Features that no model's device has. These return a pointer or nothing... */
#define UNSUPPORTED_CREATORS(X)                                                                    \
    X(clCreateImage2D, 10)                                                                         \
    X(clCreateImage3D, 10)                                                                         \
    X(clCreateSampler, 10)                                                                         \
    X(clEnqueueMapImage, 10)                                                                       \
    X(clCreateImage, 12)                                                                           \
    X(clCreateProgramWithBuiltInKernels, 12)                                                       \
    X(clCreatePipe, 20)                                                                            \
    X(clCreateSamplerWithProperties, 20)                                                           \
    X(clCreateProgramWithIL, 21)                                                                   \
    X(clCreateImageWithProperties, 30)

/* ...and these a status. */
#define UNSUPPORTED_CALLS(X)                                                                       \
    X(clGetSupportedImageFormats, 10)                                                              \
    X(clGetImageInfo, 10)                                                                          \
    X(clRetainSampler, 10)                                                                         \
    X(clReleaseSampler, 10)                                                                        \
    X(clGetSamplerInfo, 10)                                                                        \
    X(clEnqueueReadImage, 10)                                                                      \
    X(clEnqueueWriteImage, 10)                                                                     \
    X(clEnqueueCopyImage, 10)                                                                      \
    X(clEnqueueCopyImageToBuffer, 10)                                                              \
    X(clEnqueueCopyBufferToImage, 10)                                                              \
    X(clEnqueueNativeKernel, 10)                                                                   \
    X(clCreateSubDevices, 12)                                                                      \
    X(clEnqueueFillImage, 12)                                                                      \
    X(clGetPipeInfo, 20)                                                                           \
    X(clEnqueueSVMFree, 20)                                                                        \
    X(clEnqueueSVMMemcpy, 20)                                                                      \
    X(clEnqueueSVMMemFill, 20)                                                                     \
    X(clSetKernelExecInfo, 20)                                                                     \
    X(clEnqueueSVMMigrateMem, 21)                                                                  \
    X(clGetDeviceAndHostTimer, 21)                                                                 \
    X(clGetHostTimer, 21)                                                                          \
    X(clGetKernelSubGroupInfo, 21)                                                                 \
    X(clSetDefaultDeviceCommandQueue, 21)                                                          \
    X(clSetProgramReleaseCallback, 22)                                                             \
    X(clSetProgramSpecializationConstant, 22)

#define CALL_ID(name, version) CALL_##name,
enum call {
    IMPLEMENTED_CALLS(CALL_ID) VENDOR_CALLS(CALL_ID) CALL_COUNT
};

#endif
