/* Queues and fences. Where it can, the event of the library's last command serves as the fence,
 * which saves a marker. */
#include "backends/opencl/backend.h"
#include "core/error.h"
#include "core/fence.h"
#include "util/hot.h"

static zcb_queue describe_queue(zcb_device *device, cl_command_queue native, bool out_of_order)
{
    /* A driver reuses a queue's address only once all of its commands have finished. */
    return (zcb_queue){.device = device,
                       .native = native,
                       .id = out_of_order ? 0 : (uintptr_t)native,
                       .out_of_order = out_of_order};
}

ZCB_HOT static zcb_status ask_order(zcb_device *device, cl_command_queue native, zcb_queue *queue)
{
    cl_command_queue_properties properties;
    ZCB_TRY(ZCB_CL(clGetCommandQueueInfo, native, CL_QUEUE_PROPERTIES, sizeof properties,
                   &properties, NULL));
    *queue = describe_queue(device, native, properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return ZCB_OK;
}

zcb_status zcb_opencl_borrow_queue(zcb_device *device, cl_command_queue native, zcb_queue *queue)
{
    if (!native)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the command queue is NULL");
    const zcb_opencl *opencl = zcb_opencl_of(device);
    cl_context context;
    cl_device_id id;
    ZCB_TRY(ZCB_CL(clGetCommandQueueInfo, native, CL_QUEUE_CONTEXT, sizeof(cl_context), &context,
                   NULL));
    ZCB_TRY(
        ZCB_CL(clGetCommandQueueInfo, native, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL));
    if (context != opencl->context || id != opencl->id)
        return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE,
                        "the queue belongs to another context or device than %s", device->info.id);
    return ask_order(device, native, queue);
}

ZCB_HOT zcb_status zcb_opencl_borrow_queue_quickly(zcb_device *device, cl_command_queue native,
                                                   zcb_queue *queue)
{
    zcb_opencl *opencl = zcb_opencl_of(device);
    if (native && native == atomic_load(&opencl->checked_queue))
        return ask_order(device, native, queue);
    ZCB_TRY(zcb_opencl_borrow_queue(device, native, queue));
    atomic_store(&opencl->checked_queue, native);
    return ZCB_OK;
}

zcb_status zcb_opencl_create_queue(zcb_device *device, zcb_queue *queue)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    cl_int code;
    *queue = describe_queue(
        device, zcb_cl.clCreateCommandQueue(opencl->context, opencl->id, 0, &code), false);
    return zcb_opencl_check("clCreateCommandQueue", code);
}

static void set_last_command(zcb_queue *queue, cl_event event)
{
    if (queue->last_command)
        zcb_cl.clReleaseEvent(queue->last_command);
    queue->last_command = event;
}

void zcb_opencl_destroy_queue(zcb_queue *queue)
{
    set_last_command(queue, NULL);
    zcb_cl.clReleaseCommandQueue(queue->native);
}

ZCB_HOT zcb_status zcb_opencl_queued(zcb_queue *queue, const char *call, cl_int code,
                                     cl_event event)
{
    if (code == CL_SUCCESS)
        set_last_command(queue, event);
    return zcb_opencl_check(call, code);
}

bool zcb_opencl_last_hand_over(zcb_status (*hand_over)(zcb_queue *, zcb_memory *), zcb_queue *queue,
                               zcb_memory *memory)
{
    zcb_status status = hand_over(queue, memory);
    return status == ZCB_OK || hand_over(queue, memory) == ZCB_OK;
}

/* Polls and other queues would wait for ever for commands that were never flushed. */
zcb_status zcb_opencl_flush(zcb_queue *queue)
{
    zcb_status status = ZCB_CL(clFlush, queue->native);
    return status == ZCB_OK || zcb_cl.clFinish(queue->native) == CL_SUCCESS ? ZCB_OK : status;
}

static bool has_wait_lists(const zcb_queue *queue)
{
    return zcb_opencl_of(queue->device)->version >= 12;
}

static zcb_status mark(zcb_queue *queue, cl_event *event)
{
    return has_wait_lists(queue)
               ? ZCB_CL(clEnqueueMarkerWithWaitList, queue->native, 0, NULL, event)
               : ZCB_CL(clEnqueueMarker, queue->native, event);
}

/* The marker gives rusticl something to wait for: its clFinish skips what has been flushed. */
zcb_status zcb_opencl_finish(zcb_queue *queue)
{
    cl_event marker = NULL;
    set_last_command(queue, mark(queue, &marker) == ZCB_OK ? marker : NULL);
    zcb_status status = ZCB_CL(clFinish, queue->native);
    /* Then it was only the wait that failed, and the caller is about to free what is in use. */
    if (status == ZCB_ERR_NO_MEMORY)
        status = ZCB_CL(clFinish, queue->native);
    set_last_command(queue, NULL);
    return status;
}

ZCB_HOT zcb_status zcb_opencl_signal(zcb_queue *queue, zcb_fence *fence)
{
    /* Out of order, the caller's kernels would not wait for what the library has just queued. */
    if (queue->out_of_order && queue->last_command) {
        set_last_command(queue, NULL);
        ZCB_TRY(has_wait_lists(queue)
                    ? ZCB_CL(clEnqueueBarrierWithWaitList, queue->native, 0, NULL, NULL)
                    : ZCB_CL(clEnqueueBarrier, queue->native));
    }
    cl_event event = queue->last_command;
    if (!event)
        ZCB_TRY(mark(queue, &event));
    queue->last_command = NULL;
    fence->event = event;
    return ZCB_OK;
}

static zcb_status flush_queue_of(cl_event event)
{
    cl_command_queue queue;
    ZCB_TRY(ZCB_CL(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
                   NULL));
    return queue ? ZCB_CL(clFlush, queue) : ZCB_OK;
}

zcb_status zcb_opencl_follow(zcb_fence *fence, void *event)
{
    cl_context context;
    ZCB_TRY(ZCB_CL(clGetEventInfo, event, CL_EVENT_CONTEXT, sizeof(cl_context), &context, NULL));
    if (context != zcb_opencl_of(fence->device)->context)
        return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE,
                        "the event belongs to another context than the buffer's device (%s)",
                        fence->device->info.id);
    /* Polls and other queues would wait for ever for a command that was never flushed. */
    ZCB_TRY(flush_queue_of(event));
    ZCB_TRY(ZCB_CL(clRetainEvent, event));
    fence->event = event;
    return ZCB_OK;
}

zcb_status zcb_opencl_order(zcb_queue *queue, zcb_fence *fence)
{
    cl_event event = fence->event;
    if (!has_wait_lists(queue))
        return ZCB_CL(clEnqueueWaitForEvents, queue->native, 1, &event);
    if (!queue->out_of_order)
        return ZCB_CL(clEnqueueBarrierWithWaitList, queue->native, 1, &event, NULL);
    /* In PoCL such a barrier replaces the one before it, whereas a marker waits for that one. */
    cl_event marker;
    ZCB_TRY(ZCB_CL(clEnqueueMarkerWithWaitList, queue->native, 1, &event, &marker));
    zcb_status status = ZCB_CL(clEnqueueBarrierWithWaitList, queue->native, 1, &marker, NULL);
    zcb_cl.clReleaseEvent(marker);
    return status;
}

zcb_status zcb_opencl_wait(zcb_fence *fence, bool block)
{
    cl_event event = fence->event;
    cl_int waited = block ? zcb_cl.clWaitForEvents(1, &event) : CL_SUCCESS;
    /* Not every driver reports a failed command from the wait itself. */
    cl_int state;
    ZCB_TRY(ZCB_CL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                   NULL));
    if (state < 0)
        return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, state, "a queued command failed with %s (%d)",
                               zcb_opencl_code_name(state), state);
    if (block)
        return zcb_opencl_check("clWaitForEvents", waited);
    if (state == CL_COMPLETE)
        return ZCB_OK;
    /* Clover runs commands that a user event held back only at their queue's next flush. */
    if (zcb_opencl_of(fence->device)->version < 12)
        ZCB_TRY(flush_queue_of(event));
    return ZCB_TIMEOUT;
}

void zcb_opencl_drop(zcb_fence *fence, bool for_good)
{
    (void)for_good;
    if (fence->event)
        zcb_cl.clReleaseEvent(fence->event);
    fence->event = NULL;
}
