/* The public handles and brackets. */
#include <zcbuf/cuda.h>

#include "backends/cuda/backend.h"
#include "core/buffer.h"
#include "core/gpu_access.h"
#include "util/hot.h"

CUcontext zcb_cuda_context(zcb_device *device)
{
    const zcb_cuda *cuda = zcb_device_state(device, &zcb_cuda_backend);
    return cuda ? cuda->context : NULL;
}

uint64_t zcb_cuda_address(const zcb_buffer *buffer)
{
    if (zcb_check_buffer_api(buffer, &zcb_cuda_backend) != ZCB_OK)
        return 0;
    const zcb_block *block = zcb_gpu_block(buffer);
    return block->region->memory.address + block->offset;
}

ZCB_HOT zcb_status zcb_cuda_begin(CUstream stream, zcb_use *uses, size_t count)
{
    zcb_device *device;
    zcb_queue queue;
    ZCB_TRY(zcb_gpu_device(&zcb_cuda_backend, uses, count, &device));
    ZCB_TRY(zcb_cuda_borrow_stream_quickly(device, stream, &queue));
    return zcb_gpu_prepare(&queue, uses, count);
}

zcb_status zcb_cuda_end(CUstream stream, zcb_use *uses, size_t count)
{
    zcb_device *device;
    zcb_queue queue;
    ZCB_TRY(zcb_gpu_device(&zcb_cuda_backend, uses, count, &device));
    zcb_status status = zcb_cuda_borrow_stream(device, stream, &queue);
    if (status == ZCB_OK)
        return zcb_gpu_submitted(&queue, uses, count);
    queue = (zcb_queue){.device = device, .native = stream ? stream : CU_STREAM_LEGACY};
    return zcb_gpu_submitted_blindly(status, queue, uses, count);
}

zcb_status zcb_cuda_end_at(CUevent event, zcb_use *uses, size_t count)
{
    zcb_device *device;
    ZCB_TRY(zcb_gpu_device(&zcb_cuda_backend, uses, count, &device));
    ZCB_REQUIRE(event);
    return zcb_gpu_submitted_at(device, event, uses, count);
}

zcb_status zcb_cuda_release_after(CUstream stream, zcb_buffer *buffer)
{
    if (!buffer)
        return ZCB_OK;
    zcb_queue queue;
    ZCB_TRY(zcb_check_buffer_api(buffer, &zcb_cuda_backend));
    ZCB_TRY(zcb_cuda_borrow_stream(buffer->device, stream, &queue));
    return zcb_gpu_release_after(&queue, buffer);
}
