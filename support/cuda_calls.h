/* The CUDA driver's functions, for programs that do not link to it: cu.MemAlloc is cuMemAlloc.
 * Every one is in CUDA 10.2, and has the signature it had there. */
#ifndef SUPPORT_CUDA_CALLS_H
#define SUPPORT_CUDA_CALLS_H

#include <cuda.h>
#include <zcbuf/cuda.h>

/* X(name, suffix of the exported symbol). The types come from cuda.h. */
#define CUDA_CALLS(X)                                                                              \
    X(Init, )                                                                                      \
    X(DriverGetVersion, )                                                                          \
    X(GetErrorName, )                                                                              \
    X(GetErrorString, )                                                                            \
    X(DeviceGet, )                                                                                 \
    X(DeviceGetCount, )                                                                            \
    X(DeviceGetName, )                                                                             \
    X(DeviceGetAttribute, )                                                                        \
    X(DeviceTotalMem, _v2)                                                                         \
    X(DevicePrimaryCtxRetain, )                                                                    \
    X(DevicePrimaryCtxGetState, )                                                                  \
    X(CtxDestroy, _v2)                                                                             \
    X(CtxPushCurrent, _v2)                                                                         \
    X(CtxPopCurrent, _v2)                                                                          \
    X(CtxGetCurrent, )                                                                             \
    X(CtxSetCurrent, )                                                                             \
    X(CtxGetDevice, )                                                                              \
    X(CtxGetFlags, )                                                                               \
    X(CtxSynchronize, )                                                                            \
    X(MemGetInfo, _v2)                                                                             \
    X(MemAlloc, _v2)                                                                               \
    X(MemAllocPitch, _v2)                                                                          \
    X(MemFree, _v2)                                                                                \
    X(MemHostAlloc, )                                                                              \
    X(MemFreeHost, )                                                                               \
    X(MemHostRegister, _v2)                                                                        \
    X(MemHostUnregister, )                                                                         \
    X(MemHostGetDevicePointer, _v2)                                                                \
    X(MemHostGetFlags, )                                                                           \
    X(MemAllocManaged, )                                                                           \
    X(MemGetAddressRange, _v2)                                                                     \
    X(PointerGetAttribute, )                                                                       \
    X(PointerGetAttributes, )                                                                      \
    X(MemcpyAsync, )                                                                               \
    X(MemcpyHtoD, _v2)                                                                             \
    X(MemcpyDtoH, _v2)                                                                             \
    X(MemcpyHtoDAsync, _v2)                                                                        \
    X(MemcpyDtoHAsync, _v2)                                                                        \
    X(MemcpyDtoDAsync, _v2)                                                                        \
    X(Memcpy2D, _v2)                                                                               \
    X(Memcpy2DAsync, _v2)                                                                          \
    X(MemsetD8, _v2)                                                                               \
    X(MemsetD8Async, )                                                                             \
    X(MemsetD32Async, )                                                                            \
    X(StreamCreate, )                                                                              \
    X(StreamDestroy, _v2)                                                                          \
    X(StreamQuery, )                                                                               \
    X(StreamSynchronize, )                                                                         \
    X(StreamWaitEvent, )                                                                           \
    X(StreamAttachMemAsync, )                                                                      \
    X(StreamAddCallback, )                                                                         \
    X(StreamBeginCapture, _v2)                                                                     \
    X(StreamEndCapture, )                                                                          \
    X(StreamIsCapturing, )                                                                         \
    X(EventCreate, )                                                                               \
    X(EventDestroy, _v2)                                                                           \
    X(EventRecord, )                                                                               \
    X(EventQuery, )                                                                                \
    X(EventSynchronize, )                                                                          \
    X(LaunchHostFunc, )                                                                            \
    X(LaunchKernel, )                                                                              \
    X(GraphLaunch, )                                                                               \
    X(GraphExecDestroy, )                                                                          \
    X(GraphDestroy, )                                                                              \
    X(ModuleLoadData, )                                                                            \
    X(ModuleLoadDataEx, )                                                                          \
    X(ModuleUnload, )                                                                              \
    X(ModuleGetFunction, )                                                                         \
    X(FuncGetAttribute, )                                                                          \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, )

/* X(name, suffix, parameters), where later headers give the name to a different function. */
#define CUDA_REPLACED_CALLS(X)                                                                     \
    X(CtxCreate, _v2, (CUcontext *, unsigned flags, CUdevice))                                     \
    X(DevicePrimaryCtxRelease, , (CUdevice))                                                       \
    X(EventElapsedTime, , (float *milliseconds, CUevent start, CUevent end))                       \
    X(GraphInstantiate, , (CUgraphExec *, CUgraph, CUgraphNode * bad, char *log, size_t log_size)) \
    X(MemAdvise, , (CUdeviceptr, size_t, CUmem_advise, CUdevice))                                  \
    X(MemPrefetchAsync, , (CUdeviceptr, size_t, CUdevice, CUstream))

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarators. */
typedef struct cuda_calls {
#define MEMBER(name, suffix) __typeof__(cu##name##suffix) *name;
    CUDA_CALLS(MEMBER)
#undef MEMBER
#define MEMBER(name, suffix, parameters) CUresult(*name) parameters;
    CUDA_REPLACED_CALLS(MEMBER)
#undef MEMBER
} cuda_calls;
/* NOLINTEND(bugprone-macro-parentheses) */

/* Fills in the table, with NULL for what the driver lacks. Gives the first such name, or NULL. */
const char *cuda_calls_load(zcb_device *device, cuda_calls *cu);

/* A result's name, such as "CUDA_ERROR_OUT_OF_MEMORY". Never NULL. */
const char *cuda_result_name(const cuda_calls *cu, CUresult result);

#endif
