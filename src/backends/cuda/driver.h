/* The CUDA driver, opened at run time. Only calls that 10.2 has are required. */
#ifndef ZCB_CUDA_DRIVER_H
#define ZCB_CUDA_DRIVER_H

#include <cuda.h>
#include <zcbuf/zcbuf.h>

/* By exported name, which fixes each call's version whichever header is used to build. */
#define ZCB_CUDA_CALLS(X)                                                                          \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxGetDevice)                                                                              \
    X(cuCtxPopCurrent_v2)                                                                          \
    X(cuCtxPushCurrent_v2)                                                                         \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGetName)                                                                             \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDriverGetVersion)                                                                          \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy_v2)                                                                           \
    X(cuEventQuery)                                                                                \
    X(cuEventRecord)                                                                               \
    X(cuEventSynchronize)                                                                          \
    X(cuGetErrorName)                                                                              \
    X(cuInit)                                                                                      \
    X(cuLaunchKernel)                                                                              \
    X(cuMemAllocManaged)                                                                           \
    X(cuMemAlloc_v2)                                                                               \
    X(cuMemFreeHost)                                                                               \
    X(cuMemFree_v2)                                                                                \
    X(cuMemGetInfo_v2)                                                                             \
    X(cuMemHostAlloc)                                                                              \
    X(cuMemHostGetDevicePointer_v2)                                                                \
    X(cuMemHostRegister_v2)                                                                        \
    X(cuMemHostUnregister)                                                                         \
    X(cuMemcpy2DAsync_v2)                                                                          \
    X(cuMemcpyDtoHAsync_v2)                                                                        \
    X(cuMemcpyHtoDAsync_v2)                                                                        \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuPointerGetAttribute)                                                                       \
    X(cuStreamAttachMemAsync)                                                                      \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy_v2)                                                                          \
    X(cuStreamGetCtx)                                                                              \
    X(cuStreamIsCapturing)                                                                         \
    X(cuStreamQuery)                                                                               \
    X(cuStreamSynchronize)                                                                         \
    X(cuStreamWaitEvent)                                                                           \
    X(cuThreadExchangeStreamCaptureMode)

/* Those that one method alone needs. */
#define ZCB_CUDA_EXTERNAL_MEMORY_CALLS(X)                                                          \
    X(cuDestroyExternalMemory)                                                                     \
    X(cuExternalMemoryGetMappedBuffer)                                                             \
    X(cuImportExternalMemory)

typedef struct zcb_cuda_calls {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define MEMBER(name) __typeof__(name) *name;
    ZCB_CUDA_CALLS(MEMBER)
    ZCB_CUDA_EXTERNAL_MEMORY_CALLS(MEMBER)
#undef MEMBER
    CUresult (*release_primary_context)(CUdevice device);
    CUresult (*stream_id)(CUstream stream, unsigned long long *id); /* NULL before 12.0 */
    /* NULL before 12.0 too, when it took a setting of the kernel module. */
    CUresult (*write_value)(CUstream stream, CUdeviceptr address, uint32_t value, unsigned flags);
    int version;
} zcb_cuda_calls;

/* Filled in by a successful zcb_cuda_load, and constant from then on. */
extern zcb_cuda_calls zcb_cu;

zcb_status zcb_cuda_load(void);
zcb_function zcb_cuda_function(const char *name);

/* ZCB_OK for CUDA_SUCCESS, or else sets the message. */
zcb_status zcb_cuda_check(const char *call, CUresult code);

#define ZCB_CU(call, ...) zcb_cuda_check(#call, zcb_cu.call(__VA_ARGS__))

/* Between these the context is current, and a graph capture elsewhere takes no offence at our
 * calls. They nest. */
typedef struct zcb_cuda_scope {
    bool pushed;
    CUstreamCaptureMode capture_mode;
} zcb_cuda_scope;

zcb_status zcb_cuda_enter(CUcontext context, zcb_cuda_scope *scope);
/* Gives `status` back. */
zcb_status zcb_cuda_leave(zcb_cuda_scope *scope, zcb_status status);

#endif
