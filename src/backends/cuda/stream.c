/* Streams, copies and fences. */
#include <stdlib.h>
#include <string.h>

#include "backends/cuda/backend.h"
#include "core/fence.h"
#include "util/hot.h"
#include "util/numbers.h"

/* A handle is no identity: it can be reused, and the per-thread one names many streams. */
static uint64_t find_id(void *stream)
{
    unsigned long long id;
    return zcb_cu.stream_id && zcb_cu.stream_id(stream, &id) == CUDA_SUCCESS ? id + 1 : 0;
}

static zcb_status examine_stream(zcb_device *device, CUstream stream, zcb_queue *queue)
{
    CUstreamCaptureStatus capture;
    CUresult code = zcb_cu.cuStreamIsCapturing(stream, &capture);
    if (code == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
        (code == CUDA_SUCCESS && capture != CU_STREAM_CAPTURE_STATUS_NONE))
        return ZCB_FAIL(ZCB_ERR_INVALID, "the stream is capturing a graph; capture with "
                                         "zcb_cuda_address, and put the bracket round each launch");
    ZCB_TRY(zcb_cuda_check("cuStreamIsCapturing", code));
    CUcontext context;
    ZCB_TRY(ZCB_CU(cuStreamGetCtx, stream, &context));
    if (context != zcb_cuda_of(device)->context)
        return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE,
                        "the stream belongs to another context than that of the device %s",
                        device->info.id);

    *queue = (zcb_queue){
        .device = device, .native = stream ? stream : CU_STREAM_LEGACY, .id = find_id(stream)};
    return ZCB_OK;
}

zcb_status zcb_cuda_borrow_stream(zcb_device *device, CUstream stream, zcb_queue *queue)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(device, examine_stream(device, stream, queue));
}

ZCB_HOT zcb_status zcb_cuda_borrow_stream_quickly(zcb_device *device, CUstream stream,
                                                  zcb_queue *queue)
{
    zcb_cuda *cuda = zcb_cuda_of(device);
    CUstreamCaptureStatus capture;
    /* The special handles mean something only in the device's context. */
    if ((uintptr_t)stream > (uintptr_t)CU_STREAM_PER_THREAD &&
        stream == atomic_load(&cuda->checked_stream) &&
        zcb_cu.cuStreamIsCapturing(stream, &capture) == CUDA_SUCCESS &&
        capture == CU_STREAM_CAPTURE_STATUS_NONE) {
        *queue = (zcb_queue){.device = device, .native = stream, .find_id = find_id};
        return ZCB_OK;
    }
    ZCB_TRY(zcb_cuda_borrow_stream(device, stream, queue));
    atomic_store(&cuda->checked_stream, stream);
    return ZCB_OK;
}

static zcb_status create_stream(void **native)
{
    CUstream stream;
    ZCB_TRY(ZCB_CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    *native = stream;
    return ZCB_OK;
}

zcb_status zcb_cuda_create_queue(zcb_device *device, zcb_queue *queue)
{
    *queue = (zcb_queue){.device = device};
    ZCB_CUDA_RETURN_IN_CONTEXT(device, create_stream(&queue->native));
}

void zcb_cuda_destroy_queue(zcb_queue *queue)
{
    ZCB_CUDA_DO_IN_CONTEXT(queue->device, zcb_cu.cuStreamDestroy_v2(queue->native));
}

/* On Linux the driver submits each command as it is queued. */
zcb_status zcb_cuda_flush(zcb_queue *queue)
{
    (void)queue;
    return ZCB_OK;
}

zcb_status zcb_cuda_finish(zcb_queue *queue)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(queue->device, ZCB_CU(cuStreamSynchronize, queue->native));
}

static zcb_status copy_range(CUstream stream, bool to_gpu, unsigned char *cpu, CUdeviceptr gpu,
                             size_t size)
{
    return to_gpu ? ZCB_CU(cuMemcpyHtoDAsync_v2, gpu, cpu, size, stream)
                  : ZCB_CU(cuMemcpyDtoHAsync_v2, cpu, gpu, size, stream);
}

/* The driver refuses a range of which somebody has pinned only a part. */
static zcb_status copy_by_detour(CUstream stream, bool to_gpu, unsigned char *cpu, CUdeviceptr gpu,
                                 size_t size)
{
    size_t capacity = zcb_min(size, 4 * ZCB_MIB);
    unsigned char *detour = malloc(capacity);
    zcb_status status = detour ? ZCB_OK : ZCB_OUT_OF_MEMORY();
    for (size_t at = 0; at < size && status == ZCB_OK; at += capacity) {
        size_t part = zcb_min(capacity, size - at);
        /* Also orders the CPU's copy after the stream's earlier work. */
        status = ZCB_CU(cuStreamSynchronize, stream);
        if (status == ZCB_OK && to_gpu)
            memcpy(detour, cpu + at, part);
        if (status == ZCB_OK)
            status = copy_range(stream, to_gpu, detour, gpu + at, part);
        if (status == ZCB_OK)
            status = ZCB_CU(cuStreamSynchronize, stream);
        if (status == ZCB_OK && !to_gpu)
            memcpy(cpu + at, detour, part);
    }
    free(detour);
    return status;
}

static zcb_status copy_rectangle(CUstream stream, bool to_gpu, unsigned char *cpu, CUdeviceptr gpu,
                                 zcb_area area)
{
    CUDA_MEMCPY2D rectangle = {
        .srcMemoryType = to_gpu ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
        .dstMemoryType = to_gpu ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .srcDevice = gpu,
        .dstDevice = gpu,
        .srcPitch = area.pitch,
        .dstPitch = area.pitch,
        .WidthInBytes = area.size,
        .Height = area.rows,
    };
    rectangle.srcHost = rectangle.dstHost = cpu;
    return ZCB_CU(cuMemcpy2DAsync_v2, &rectangle, stream);
}

static zcb_status copy_area(CUstream stream, const zcb_copy *copy)
{
    zcb_area area = copy->area;
    unsigned char *cpu = copy->cpu + area.offset;
    CUdeviceptr gpu = copy->twin->address + copy->twin_offset + area.offset;
    zcb_status status = area.rows > 1 ? copy_rectangle(stream, copy->to_gpu, cpu, gpu, area)
                                      : copy_range(stream, copy->to_gpu, cpu, gpu, area.size);
    if (status == ZCB_OK || zcb_driver_error() != CUDA_ERROR_INVALID_VALUE)
        return status;
    return area.rows > 1 ? ZCB_ERR_INVALID
                         : copy_by_detour(stream, copy->to_gpu, cpu, gpu, area.size);
}

zcb_status zcb_cuda_copy(zcb_queue *queue, const zcb_copy *copy)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(queue->device, copy_area(queue->native, copy));
}

/* fence->value holds the event's flags. One that can be slept on wakes a thread of the driver's,
 * whether or not anybody waits. */
static zcb_status record(zcb_fence *fence, CUstream stream)
{
    unsigned flags = CU_EVENT_DISABLE_TIMING | (fence->driver_sleeps ? CU_EVENT_BLOCKING_SYNC : 0);
    if (!fence->event || fence->value != flags) {
        CUevent event;
        ZCB_TRY(ZCB_CU(cuEventCreate, &event, flags));
        if (fence->event)
            zcb_cu.cuEventDestroy_v2(fence->event);
        fence->event = event;
        fence->value = flags;
    }
    return ZCB_CU(cuEventRecord, fence->event, stream);
}

static zcb_status signal_in_context(const zcb_queue *queue, zcb_fence *fence)
{
    if (queue->awaited)
        zcb_cuda_queue_beacon(fence, queue->native);
    return record(fence, queue->native);
}

zcb_status zcb_cuda_signal(zcb_queue *queue, zcb_fence *fence)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(queue->device, signal_in_context(queue, fence));
}

/* The caller may record its event again, so a stream of the fence's own waits for it now. */
static zcb_status record_after(zcb_fence *fence, CUevent event)
{
    /* One that was dropped unfinished would hold this fence up too. */
    if (fence->helper && zcb_cu.cuStreamQuery(fence->helper) != CUDA_SUCCESS) {
        zcb_cu.cuStreamDestroy_v2(fence->helper);
        fence->helper = NULL;
    }
    if (!fence->helper)
        ZCB_TRY(create_stream(&fence->helper));
    ZCB_TRY(ZCB_CU(cuStreamWaitEvent, fence->helper, event, 0));
    return record(fence, fence->helper);
}

zcb_status zcb_cuda_follow(zcb_fence *fence, void *event)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(fence->device, record_after(fence, event));
}

zcb_status zcb_cuda_order(zcb_queue *queue, zcb_fence *fence)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(queue->device,
                               ZCB_CU(cuStreamWaitEvent, queue->native, fence->event, 0));
}

static zcb_status wait_for_event(CUevent event, bool block)
{
    if (block)
        return ZCB_CU(cuEventSynchronize, event);
    CUresult code = zcb_cu.cuEventQuery(event);
    return code == CUDA_ERROR_NOT_READY ? ZCB_TIMEOUT : zcb_cuda_check("cuEventQuery", code);
}

zcb_status zcb_cuda_wait(zcb_fence *fence, bool block)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(fence->device, wait_for_event(fence->event, block));
}

void zcb_cuda_drop(zcb_fence *fence, bool for_good)
{
    if (for_good && fence->event)
        ZCB_CUDA_DO_IN_CONTEXT(fence->device, zcb_cu.cuEventDestroy_v2(fence->event));
    if (for_good && fence->helper)
        ZCB_CUDA_DO_IN_CONTEXT(fence->device, zcb_cu.cuStreamDestroy_v2(fence->helper));
}
