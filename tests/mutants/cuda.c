#include "backends/cuda/driver.h"
#include "mutation.h"

static zcb_cuda_calls real;

static CUresult upload(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return is_mutated("upload") ? CUDA_SUCCESS : real.cuMemcpyHtoDAsync_v2(to, from, size, stream);
}

static CUresult download(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    return is_mutated("download") ? CUDA_SUCCESS
                                  : real.cuMemcpyDtoHAsync_v2(to, from, size, stream);
}

static CUresult copy_rectangle(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    return is_mutated("rectangle") ? CUDA_SUCCESS : real.cuMemcpy2DAsync_v2(copy, stream);
}

static CUresult wait_for(CUevent event)
{
    return is_mutated("wait") ? CUDA_SUCCESS : real.cuEventSynchronize(event);
}

static CUresult poll_event(CUevent event)
{
    return is_mutated("wait") ? CUDA_SUCCESS : real.cuEventQuery(event);
}

static CUresult order(CUstream stream, CUevent event, unsigned flags)
{
    return is_mutated("order") ? CUDA_SUCCESS : real.cuStreamWaitEvent(stream, event, flags);
}

static CUresult attach(CUstream stream, CUdeviceptr address, size_t size, unsigned to)
{
    return is_mutated(to == CU_MEM_ATTACH_HOST ? "attach-to-host" : "attach-to-gpu")
               ? CUDA_SUCCESS
               : real.cuStreamAttachMemAsync(stream, address, size, to);
}

void mutate_cuda(void *table)
{
    /* An old driver's table is bound a second time, for one more call. */
    if (table != &zcb_cu || zcb_cu.cuStreamWaitEvent == order)
        return;
    real = zcb_cu;
    zcb_cu.cuMemcpyHtoDAsync_v2 = upload;
    zcb_cu.cuMemcpyDtoHAsync_v2 = download;
    zcb_cu.cuMemcpy2DAsync_v2 = copy_rectangle;
    zcb_cu.cuEventSynchronize = wait_for;
    zcb_cu.cuEventQuery = poll_event;
    zcb_cu.cuStreamWaitEvent = order;
    zcb_cu.cuStreamAttachMemAsync = attach;
}
