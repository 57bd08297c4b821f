/* cuda.h, but with the CUDA 10.2 meaning of the names that later releases gave to new functions.
 * Every driver still exports these. */
#ifndef STANDIN_CUDA_CUDA_10_H
#define STANDIN_CUDA_CUDA_10_H

#include <cuda.h>

#undef cuDevicePrimaryCtxRelease
#undef cuEventElapsedTime
#undef cuGraphInstantiate
#undef cuMemAdvise
#undef cuMemPrefetchAsync

CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev);
CUresult cuDevicePrimaryCtxRelease(CUdevice dev);
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);
CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, CUgraphNode *phErrorNode,
                            char *logBuffer, size_t bufferSize);
CUresult cuMemAdvise(CUdeviceptr devPtr, size_t count, CUmem_advise advice, CUdevice device);
CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUdevice dstDevice, CUstream hStream);

#endif
