/* Queues, and the commands that only order others. */
#include "command.h"

static cl_command_queue new_queue(cl_context context, cl_device_id device,
                                  cl_command_queue_properties properties, cl_int *error)
{
    if (object_check(context, CONTEXT))
        return creation_failed(error, CL_INVALID_CONTEXT);
    if (device != the_device)
        return creation_failed(error, CL_INVALID_DEVICE);
    if (properties & ~(cl_command_queue_properties)QUEUE_PROPERTIES)
        return creation_failed(error, CL_INVALID_VALUE);
    cl_command_queue queue = object_new(QUEUE, sizeof *queue, context, NULL);
    queue->properties = properties;
    TAILQ_INIT(&queue->commands);
    return created(error, queue);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *error)
{
    ENTER_CREATOR(clCreateCommandQueue, error);
    return new_queue(context, device, properties, error);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *list, cl_int *error)
{
    ENTER_CREATOR(clCreateCommandQueueWithProperties, error);
    bool has_bits = list && list[0];
    if (has_bits && (list[0] != CL_QUEUE_PROPERTIES || list[2]))
        return creation_failed(error, CL_INVALID_VALUE);
    cl_command_queue queue = new_queue(context, device, has_bits ? list[1] : 0, error);
    if (queue && list) {
        queue->property_count = has_bits ? 3 : 1;
        memcpy(queue->property_list, list, queue->property_count * sizeof *list);
    }
    return queue;
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    ENTER(clRetainCommandQueue);
    return object_retain(queue, QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    ENTER(clReleaseCommandQueue);
    TRY(object_check(queue, QUEUE));
    scheduler_flush(queue);
    return object_release(queue, QUEUE);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t size,
                             void *value, size_t *size_ret)
{
    ENTER(clGetCommandQueueInfo);
    TRY(object_check(queue, QUEUE));
    if (model->version < 30 && name > CL_QUEUE_PROPERTIES)
        return CL_INVALID_VALUE;
    struct query query = query_of(size, value, size_ret);
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return answer_pointer(query, queue->object.context);
    case CL_QUEUE_DEVICE:
        return answer_pointer(query, the_device);
    case CL_QUEUE_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return ANSWER(query, cl_command_queue_properties, queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return answer(query, queue->property_list,
                      queue->property_count * sizeof *queue->property_list);
    case CL_QUEUE_DEVICE_DEFAULT:
        return answer_pointer(query, NULL);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int enqueue_fence(struct order order, cl_command_type type)
{
    TRY(order_check(order));
    const char *name = type == CL_COMMAND_MARKER ? "a marker" : "a barrier";
    return command_enqueue(order, (struct work){.type = type, .name = name});
}

cl_int clFlush(cl_command_queue queue)
{
    ENTER(clFlush);
    TRY(object_check(queue, QUEUE));
    scheduler_flush(queue);
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    ENTER(clFinish);
    TRY(object_check(queue, QUEUE));
    /* A command's failure shows in its event, not here. */
    if (!TAILQ_EMPTY(&queue->commands))
        enqueue_fence((struct order){.queue = queue, .blocking = true}, CL_COMMAND_MARKER);
    return CL_SUCCESS;
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    ENTER(clEnqueueMarker);
    return event ? enqueue_fence(order_of(queue, 0, NULL, event), CL_COMMAND_MARKER)
                 : CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    ENTER(clEnqueueBarrier);
    return enqueue_fence(order_of(queue, 0, NULL, NULL), CL_COMMAND_BARRIER);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    ENTER(clEnqueueWaitForEvents);
    return count ? enqueue_fence(order_of(queue, count, events, NULL), CL_COMMAND_BARRIER)
                 : CL_INVALID_VALUE;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                   const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueMarkerWithWaitList);
    return enqueue_fence(order_of(queue, wait_count, wait_list, event), CL_COMMAND_MARKER);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueBarrierWithWaitList);
    return enqueue_fence(order_of(queue, wait_count, wait_list, event), CL_COMMAND_BARRIER);
}
