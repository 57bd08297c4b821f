/* The functions of the dispatch table that exist on Linux, as X(result, name, parameter types). */
#ifndef INTERCEPT_CALLS_H
#define INTERCEPT_CALLS_H

#include "tools/intercept/intercept.h"

typedef void (*context_notice)(const char *, const void *, size_t, void *);
typedef void (*context_end_notice)(cl_context, void *);
typedef void (*event_notice)(cl_event, cl_int, void *);
typedef void (*memory_notice)(cl_mem, void *);
typedef void (*program_notice)(cl_program, void *);
typedef void (*native_kernel)(void *);
typedef void (*svm_freer)(cl_command_queue, cl_uint, void **, void *);

#define OPENCL_CALLS(X)                                                                            \
    X(cl_int, clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *)                              \
    X(cl_int, clGetPlatformInfo, cl_platform_id, cl_platform_info, size_t, void *, size_t *)       \
    X(cl_int, clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *)  \
    X(cl_int, clGetDeviceInfo, cl_device_id, cl_device_info, size_t, void *, size_t *)             \
    X(cl_context, clCreateContext, const cl_context_properties *, cl_uint, const cl_device_id *,   \
      context_notice, void *, cl_int *)                                                            \
    X(cl_context, clCreateContextFromType, const cl_context_properties *, cl_device_type,          \
      context_notice, void *, cl_int *)                                                            \
    X(cl_int, clRetainContext, cl_context)                                                         \
    X(cl_int, clReleaseContext, cl_context)                                                        \
    X(cl_int, clGetContextInfo, cl_context, cl_context_info, size_t, void *, size_t *)             \
    X(cl_command_queue, clCreateCommandQueue, cl_context, cl_device_id,                            \
      cl_command_queue_properties, cl_int *)                                                       \
    X(cl_int, clRetainCommandQueue, cl_command_queue)                                              \
    X(cl_int, clReleaseCommandQueue, cl_command_queue)                                             \
    X(cl_int, clGetCommandQueueInfo, cl_command_queue, cl_command_queue_info, size_t, void *,      \
      size_t *)                                                                                    \
    X(cl_int, clSetCommandQueueProperty, cl_command_queue, cl_command_queue_properties, cl_bool,   \
      cl_command_queue_properties *)                                                               \
    X(cl_mem, clCreateBuffer, cl_context, cl_mem_flags, size_t, void *, cl_int *)                  \
    X(cl_mem, clCreateImage2D, cl_context, cl_mem_flags, const cl_image_format *, size_t, size_t,  \
      size_t, void *, cl_int *)                                                                    \
    X(cl_mem, clCreateImage3D, cl_context, cl_mem_flags, const cl_image_format *, size_t, size_t,  \
      size_t, size_t, size_t, void *, cl_int *)                                                    \
    X(cl_int, clRetainMemObject, cl_mem)                                                           \
    X(cl_int, clReleaseMemObject, cl_mem)                                                          \
    X(cl_int, clGetSupportedImageFormats, cl_context, cl_mem_flags, cl_mem_object_type, cl_uint,   \
      cl_image_format *, cl_uint *)                                                                \
    X(cl_int, clGetMemObjectInfo, cl_mem, cl_mem_info, size_t, void *, size_t *)                   \
    X(cl_int, clGetImageInfo, cl_mem, cl_image_info, size_t, void *, size_t *)                     \
    X(cl_sampler, clCreateSampler, cl_context, cl_bool, cl_addressing_mode, cl_filter_mode,        \
      cl_int *)                                                                                    \
    X(cl_int, clRetainSampler, cl_sampler)                                                         \
    X(cl_int, clReleaseSampler, cl_sampler)                                                        \
    X(cl_int, clGetSamplerInfo, cl_sampler, cl_sampler_info, size_t, void *, size_t *)             \
    X(cl_program, clCreateProgramWithSource, cl_context, cl_uint, const char **, const size_t *,   \
      cl_int *)                                                                                    \
    X(cl_program, clCreateProgramWithBinary, cl_context, cl_uint, const cl_device_id *,            \
      const size_t *, const unsigned char **, cl_int *, cl_int *)                                  \
    X(cl_int, clRetainProgram, cl_program)                                                         \
    X(cl_int, clReleaseProgram, cl_program)                                                        \
    X(cl_int, clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *,             \
      program_notice, void *)                                                                      \
    X(cl_int, clUnloadCompiler)                                                                    \
    X(cl_int, clGetProgramInfo, cl_program, cl_program_info, size_t, void *, size_t *)             \
    X(cl_int, clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info, size_t,      \
      void *, size_t *)                                                                            \
    X(cl_kernel, clCreateKernel, cl_program, const char *, cl_int *)                               \
    X(cl_int, clCreateKernelsInProgram, cl_program, cl_uint, cl_kernel *, cl_uint *)               \
    X(cl_int, clRetainKernel, cl_kernel)                                                           \
    X(cl_int, clReleaseKernel, cl_kernel)                                                          \
    X(cl_int, clSetKernelArg, cl_kernel, cl_uint, size_t, const void *)                            \
    X(cl_int, clGetKernelInfo, cl_kernel, cl_kernel_info, size_t, void *, size_t *)                \
    X(cl_int, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_kernel_work_group_info,        \
      size_t, void *, size_t *)                                                                    \
    X(cl_int, clWaitForEvents, cl_uint, const cl_event *)                                          \
    X(cl_int, clGetEventInfo, cl_event, cl_event_info, size_t, void *, size_t *)                   \
    X(cl_int, clRetainEvent, cl_event)                                                             \
    X(cl_int, clReleaseEvent, cl_event)                                                            \
    X(cl_int, clGetEventProfilingInfo, cl_event, cl_profiling_info, size_t, void *, size_t *)      \
    X(cl_int, clFlush, cl_command_queue)                                                           \
    X(cl_int, clFinish, cl_command_queue)                                                          \
    X(cl_int, clEnqueueReadBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *,      \
      cl_uint, const cl_event *, cl_event *)                                                       \
    X(cl_int, clEnqueueWriteBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t,             \
      const void *, cl_uint, const cl_event *, cl_event *)                                         \
    X(cl_int, clEnqueueCopyBuffer, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t,       \
      cl_uint, const cl_event *, cl_event *)                                                       \
    X(cl_int, clEnqueueReadImage, cl_command_queue, cl_mem, cl_bool, const size_t *,               \
      const size_t *, size_t, size_t, void *, cl_uint, const cl_event *, cl_event *)               \
    X(cl_int, clEnqueueWriteImage, cl_command_queue, cl_mem, cl_bool, const size_t *,              \
      const size_t *, size_t, size_t, const void *, cl_uint, const cl_event *, cl_event *)         \
    X(cl_int, clEnqueueCopyImage, cl_command_queue, cl_mem, cl_mem, const size_t *,                \
      const size_t *, const size_t *, cl_uint, const cl_event *, cl_event *)                       \
    X(cl_int, clEnqueueCopyImageToBuffer, cl_command_queue, cl_mem, cl_mem, const size_t *,        \
      const size_t *, size_t, cl_uint, const cl_event *, cl_event *)                               \
    X(cl_int, clEnqueueCopyBufferToImage, cl_command_queue, cl_mem, cl_mem, size_t,                \
      const size_t *, const size_t *, cl_uint, const cl_event *, cl_event *)                       \
    X(void *, clEnqueueMapBuffer, cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t, size_t, \
      cl_uint, const cl_event *, cl_event *, cl_int *)                                             \
    X(void *, clEnqueueMapImage, cl_command_queue, cl_mem, cl_bool, cl_map_flags, const size_t *,  \
      const size_t *, size_t *, size_t *, cl_uint, const cl_event *, cl_event *, cl_int *)         \
    X(cl_int, clEnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, cl_uint,                  \
      const cl_event *, cl_event *)                                                                \
    X(cl_int, clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, const size_t *,        \
      const size_t *, const size_t *, cl_uint, const cl_event *, cl_event *)                       \
    X(cl_int, clEnqueueTask, cl_command_queue, cl_kernel, cl_uint, const cl_event *, cl_event *)   \
    X(cl_int, clEnqueueNativeKernel, cl_command_queue, native_kernel, void *, size_t, cl_uint,     \
      const cl_mem *, const void **, cl_uint, const cl_event *, cl_event *)                        \
    X(cl_int, clEnqueueMarker, cl_command_queue, cl_event *)                                       \
    X(cl_int, clEnqueueWaitForEvents, cl_command_queue, cl_uint, const cl_event *)                 \
    X(cl_int, clEnqueueBarrier, cl_command_queue)                                                  \
    X(void *, clGetExtensionFunctionAddress, const char *)                                         \
    X(cl_mem, clCreateFromGLBuffer, cl_context, cl_mem_flags, cl_GLuint, cl_int *)                 \
    X(cl_mem, clCreateFromGLTexture2D, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,   \
      cl_int *)                                                                                    \
    X(cl_mem, clCreateFromGLTexture3D, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,   \
      cl_int *)                                                                                    \
    X(cl_mem, clCreateFromGLRenderbuffer, cl_context, cl_mem_flags, cl_GLuint, cl_int *)           \
    X(cl_int, clGetGLObjectInfo, cl_mem, cl_gl_object_type *, cl_GLuint *)                         \
    X(cl_int, clGetGLTextureInfo, cl_mem, cl_gl_texture_info, size_t, void *, size_t *)            \
    X(cl_int, clEnqueueAcquireGLObjects, cl_command_queue, cl_uint, const cl_mem *, cl_uint,       \
      const cl_event *, cl_event *)                                                                \
    X(cl_int, clEnqueueReleaseGLObjects, cl_command_queue, cl_uint, const cl_mem *, cl_uint,       \
      const cl_event *, cl_event *)                                                                \
    X(cl_int, clGetGLContextInfoKHR, const cl_context_properties *, cl_gl_context_info, size_t,    \
      void *, size_t *)                                                                            \
    X(cl_int, clSetEventCallback, cl_event, cl_int, event_notice, void *)                          \
    X(cl_mem, clCreateSubBuffer, cl_mem, cl_mem_flags, cl_buffer_create_type, const void *,        \
      cl_int *)                                                                                    \
    X(cl_int, clSetMemObjectDestructorCallback, cl_mem, memory_notice, void *)                     \
    X(cl_event, clCreateUserEvent, cl_context, cl_int *)                                           \
    X(cl_int, clSetUserEventStatus, cl_event, cl_int)                                              \
    X(cl_int, clEnqueueReadBufferRect, cl_command_queue, cl_mem, cl_bool, const size_t *,          \
      const size_t *, const size_t *, size_t, size_t, size_t, size_t, void *, cl_uint,             \
      const cl_event *, cl_event *)                                                                \
    X(cl_int, clEnqueueWriteBufferRect, cl_command_queue, cl_mem, cl_bool, const size_t *,         \
      const size_t *, const size_t *, size_t, size_t, size_t, size_t, const void *, cl_uint,       \
      const cl_event *, cl_event *)                                                                \
    X(cl_int, clEnqueueCopyBufferRect, cl_command_queue, cl_mem, cl_mem, const size_t *,           \
      const size_t *, const size_t *, size_t, size_t, size_t, size_t, cl_uint, const cl_event *,   \
      cl_event *)                                                                                  \
    X(cl_int, clCreateSubDevicesEXT, cl_device_id, const cl_device_partition_property_ext *,       \
      cl_uint, cl_device_id *, cl_uint *)                                                          \
    X(cl_int, clRetainDeviceEXT, cl_device_id)                                                     \
    X(cl_int, clReleaseDeviceEXT, cl_device_id)                                                    \
    X(cl_event, clCreateEventFromGLsyncKHR, cl_context, cl_GLsync, cl_int *)                       \
    X(cl_int, clCreateSubDevices, cl_device_id, const cl_device_partition_property *, cl_uint,     \
      cl_device_id *, cl_uint *)                                                                   \
    X(cl_int, clRetainDevice, cl_device_id)                                                        \
    X(cl_int, clReleaseDevice, cl_device_id)                                                       \
    X(cl_mem, clCreateImage, cl_context, cl_mem_flags, const cl_image_format *,                    \
      const cl_image_desc *, void *, cl_int *)                                                     \
    X(cl_program, clCreateProgramWithBuiltInKernels, cl_context, cl_uint, const cl_device_id *,    \
      const char *, cl_int *)                                                                      \
    X(cl_int, clCompileProgram, cl_program, cl_uint, const cl_device_id *, const char *, cl_uint,  \
      const cl_program *, const char **, program_notice, void *)                                   \
    X(cl_program, clLinkProgram, cl_context, cl_uint, const cl_device_id *, const char *, cl_uint, \
      const cl_program *, program_notice, void *, cl_int *)                                        \
    X(cl_int, clUnloadPlatformCompiler, cl_platform_id)                                            \
    X(cl_int, clGetKernelArgInfo, cl_kernel, cl_uint, cl_kernel_arg_info, size_t, void *,          \
      size_t *)                                                                                    \
    X(cl_int, clEnqueueFillBuffer, cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, \
      cl_uint, const cl_event *, cl_event *)                                                       \
    X(cl_int, clEnqueueFillImage, cl_command_queue, cl_mem, const void *, const size_t *,          \
      const size_t *, cl_uint, const cl_event *, cl_event *)                                       \
    X(cl_int, clEnqueueMigrateMemObjects, cl_command_queue, cl_uint, const cl_mem *,               \
      cl_mem_migration_flags, cl_uint, const cl_event *, cl_event *)                               \
    X(cl_int, clEnqueueMarkerWithWaitList, cl_command_queue, cl_uint, const cl_event *,            \
      cl_event *)                                                                                  \
    X(cl_int, clEnqueueBarrierWithWaitList, cl_command_queue, cl_uint, const cl_event *,           \
      cl_event *)                                                                                  \
    X(void *, clGetExtensionFunctionAddressForPlatform, cl_platform_id, const char *)              \
    X(cl_mem, clCreateFromGLTexture, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,     \
      cl_int *)                                                                                    \
    X(cl_mem, clCreateFromEGLImageKHR, cl_context, CLeglDisplayKHR, CLeglImageKHR, cl_mem_flags,   \
      const cl_egl_image_properties_khr *, cl_int *)                                               \
    X(cl_int, clEnqueueAcquireEGLObjectsKHR, cl_command_queue, cl_uint, const cl_mem *, cl_uint,   \
      const cl_event *, cl_event *)                                                                \
    X(cl_int, clEnqueueReleaseEGLObjectsKHR, cl_command_queue, cl_uint, const cl_mem *, cl_uint,   \
      const cl_event *, cl_event *)                                                                \
    X(cl_event, clCreateEventFromEGLSyncKHR, cl_context, CLeglSyncKHR, CLeglDisplayKHR, cl_int *)  \
    X(cl_command_queue, clCreateCommandQueueWithProperties, cl_context, cl_device_id,              \
      const cl_queue_properties *, cl_int *)                                                       \
    X(cl_mem, clCreatePipe, cl_context, cl_mem_flags, cl_uint, cl_uint,                            \
      const cl_pipe_properties *, cl_int *)                                                        \
    X(cl_int, clGetPipeInfo, cl_mem, cl_pipe_info, size_t, void *, size_t *)                       \
    X(void *, clSVMAlloc, cl_context, cl_svm_mem_flags, size_t, cl_uint)                           \
    X(void, clSVMFree, cl_context, void *)                                                         \
    X(cl_int, clEnqueueSVMFree, cl_command_queue, cl_uint, void **, svm_freer, void *, cl_uint,    \
      const cl_event *, cl_event *)                                                                \
    X(cl_int, clEnqueueSVMMemcpy, cl_command_queue, cl_bool, void *, const void *, size_t,         \
      cl_uint, const cl_event *, cl_event *)                                                       \
    X(cl_int, clEnqueueSVMMemFill, cl_command_queue, void *, const void *, size_t, size_t,         \
      cl_uint, const cl_event *, cl_event *)                                                       \
    X(cl_int, clEnqueueSVMMap, cl_command_queue, cl_bool, cl_map_flags, void *, size_t, cl_uint,   \
      const cl_event *, cl_event *)                                                                \
    X(cl_int, clEnqueueSVMUnmap, cl_command_queue, void *, cl_uint, const cl_event *, cl_event *)  \
    X(cl_sampler, clCreateSamplerWithProperties, cl_context, const cl_sampler_properties *,        \
      cl_int *)                                                                                    \
    X(cl_int, clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *)                          \
    X(cl_int, clSetKernelExecInfo, cl_kernel, cl_kernel_exec_info, size_t, const void *)           \
    X(cl_int, clGetKernelSubGroupInfoKHR, cl_kernel, cl_device_id, cl_kernel_sub_group_info,       \
      size_t, const void *, size_t, void *, size_t *)                                              \
    X(cl_kernel, clCloneKernel, cl_kernel, cl_int *)                                               \
    X(cl_program, clCreateProgramWithIL, cl_context, const void *, size_t, cl_int *)               \
    X(cl_int, clEnqueueSVMMigrateMem, cl_command_queue, cl_uint, const void **, const size_t *,    \
      cl_mem_migration_flags, cl_uint, const cl_event *, cl_event *)                               \
    X(cl_int, clGetDeviceAndHostTimer, cl_device_id, cl_ulong *, cl_ulong *)                       \
    X(cl_int, clGetHostTimer, cl_device_id, cl_ulong *)                                            \
    X(cl_int, clGetKernelSubGroupInfo, cl_kernel, cl_device_id, cl_kernel_sub_group_info, size_t,  \
      const void *, size_t, void *, size_t *)                                                      \
    X(cl_int, clSetDefaultDeviceCommandQueue, cl_context, cl_device_id, cl_command_queue)          \
    X(cl_int, clSetProgramReleaseCallback, cl_program, program_notice, void *)                     \
    X(cl_int, clSetProgramSpecializationConstant, cl_program, cl_uint, size_t, const void *)       \
    X(cl_mem, clCreateBufferWithProperties, cl_context, const cl_mem_properties *, cl_mem_flags,   \
      size_t, void *, cl_int *)                                                                    \
    X(cl_mem, clCreateImageWithProperties, cl_context, const cl_mem_properties *, cl_mem_flags,    \
      const cl_image_format *, const cl_image_desc *, void *, cl_int *)                            \
    X(cl_int, clSetContextDestructorCallback, cl_context, context_end_notice, void *)

#endif
