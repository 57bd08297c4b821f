/* Calls that came after CUDA 10.2. The tx2 model's library is linked without this file. */
#include "call.h"
#include "graph.h"
#include "model.h"
#include "stream.h"
#include "violation.h"

static CUresult require_version(int version, const char *function)
{
    if (model->driver_version >= version)
        return CUDA_SUCCESS;
    return violation(CUDA_ERROR_NOT_SUPPORTED, "%s's driver has no %s", model->name, function);
}

CUresult cuStreamGetId(CUstream hStream, unsigned long long *streamId)
{
    ENTER(NEEDS_INIT);
    TRY(require_version(12000, __func__));
    REQUIRE(streamId, CUDA_ERROR_INVALID_VALUE);
    stream *found;
    TRY(stream_find(hStream, &found));
    *streamId = found->id;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags)
{
    ENTER(NEEDS_CONTEXT);
    TRY(require_version(11040, __func__));
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    return graph_instantiate(phGraphExec, hGraph);
}

CUresult cuStreamWriteValue32(CUstream hStream, CUdeviceptr addr, cuuint32_t value, unsigned flags)
{
    {
        ENTER(NEEDS_CONTEXT);
        TRY(require_version(11070, __func__));
        REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    }
    return cuMemsetD32Async(addr, value, 1, hStream);
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice dev)
{
    return cuDevicePrimaryCtxRelease(dev);
}
