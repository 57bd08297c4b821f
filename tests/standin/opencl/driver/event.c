#include "command.h"

#include <time.h>

static void destroy_event(void *handle)
{
    cl_event event = handle;
    if (event->queue)
        object_drop(event->queue);
}

cl_event event_new(cl_context context, cl_command_queue queue, cl_command_type type)
{
    cl_event event = object_new(EVENT, sizeof *event, context, destroy_event);
    event->queue = queue;
    event->type = type;
    if (queue)
        object_hold(queue);
    event_advance(event, queue ? CL_QUEUED : CL_SUBMITTED);
    return event;
}

void event_advance(cl_event event, cl_int status)
{
    event->status = status;
    if (status >= CL_COMPLETE) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        event->reached_at[status] = (cl_ulong)now.tv_sec * 1000000000 + (cl_ulong)now.tv_nsec;
    }
    callbacks_fire(&event->object, status);
    if (status <= CL_COMPLETE)
        scheduler_note_progress();
}

cl_event clCreateUserEvent(cl_context context, cl_int *error)
{
    ENTER_CREATOR(clCreateUserEvent, error);
    if (object_check(context, CONTEXT))
        return creation_failed(error, CL_INVALID_CONTEXT);
    return created(error, event_new(context, NULL, CL_COMMAND_USER));
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    ENTER(clSetUserEventStatus);
    TRY(object_check(event, EVENT));
    if (event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    if (event->status <= CL_COMPLETE)
        return CL_INVALID_OPERATION;
    event_advance(event, status);
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
    ENTER(clRetainEvent);
    return object_retain(event, EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    ENTER(clReleaseEvent);
    return object_release(event, EVENT);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    ENTER(clWaitForEvents);
    if (!count || !events)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        TRY(object_check(events[i], EVENT));
        if (events[i]->object.context != events[0]->object.context)
            return CL_INVALID_CONTEXT;
    }
    for (cl_uint i = 0; i < count; i++)
        if (events[i]->status == CL_QUEUED)
            scheduler_flush(events[i]->queue);

    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++)
        if (scheduler_wait(events[i]))
            error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return error;
}

cl_int clSetEventCallback(cl_event event, cl_int status,
                          void(CL_CALLBACK *notify)(cl_event, cl_int, void *), void *user_data)
{
    ENTER(clSetEventCallback);
    TRY(object_check(event, EVENT));
    if (!notify || status < CL_COMPLETE || status > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    object_hold(event); /* until the callback has run */
    callback_add(event,
                 (struct callback){.function.event = notify, .status = status, .data = user_data});
    callbacks_fire(&event->object, event->status);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *value,
                      size_t *size_ret)
{
    ENTER(clGetEventInfo);
    TRY(object_check(event, EVENT));
    struct query query = query_of(size, value, size_ret);
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return answer_pointer(query, event->queue);
    case CL_EVENT_CONTEXT:
        return answer_pointer(query, event->object.context);
    case CL_EVENT_COMMAND_TYPE:
        return ANSWER(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ANSWER(query, cl_int, event->status);
    case CL_EVENT_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, event->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void *value,
                               size_t *size_ret)
{
    ENTER(clGetEventProfilingInfo);
    TRY(object_check(event, EVENT));
    if (event->status != CL_COMPLETE || !event->queue ||
        !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (name == CL_PROFILING_COMMAND_COMPLETE && model->version >= 20)
        name = CL_PROFILING_COMMAND_END;
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_END)
        return CL_INVALID_VALUE;
    /* The queries count up as the statuses count down. */
    return ANSWER(query_of(size, value, size_ret), cl_ulong,
                  event->reached_at[CL_PROFILING_COMMAND_END - name]);
}
