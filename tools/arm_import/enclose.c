/* marker READY -> upload -> user event UPLOADED -> the command, RAN -> download -> user event
 * DOWNLOADED -> marker FINISHED, which is what the program and its later commands wait for. */
#include "tools/arm_import/enclose.h"

#include "tools/arm_import/copier.h"
#include "tools/arm_import/events.h"

enum {
    READY,
    UPLOADED,
    RAN,
    DOWNLOADED,
    FINISHED,
    EVENT_COUNT
};

static cl_int create_user_event(cl_command_queue queue, cl_event *event)
{
    cl_context context;
    cl_int code = intercept_next.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                                                       &context, NULL);
    if (code == CL_SUCCESS)
        *event = intercept_next.clCreateUserEvent(context, &code);
    return code;
}

static cl_int mark_ready(const command *programs, cl_event *ready)
{
    cl_command_queue queue = programs->queue;
    if (programs->wait_count || programs->waits)
        return intercept_next.clEnqueueMarkerWithWaitList(queue, programs->wait_count,
                                                          programs->waits, ready);
    /* With no list, a marker would wait for everything on an out-of-order queue. */
    cl_event nothing;
    cl_int code = create_user_event(queue, &nothing);
    if (code != CL_SUCCESS)
        return code;
    intercept_next.clSetUserEventStatus(nothing, CL_COMPLETE);
    code = intercept_next.clEnqueueMarkerWithWaitList(queue, 1, &nothing, ready);
    intercept_next.clReleaseEvent(nothing);
    return code;
}

/* A user event that is left unset can keep a driver from ever releasing its context. */
static void abandon(cl_event user_event)
{
    if (user_event)
        intercept_next.clSetUserEventStatus(user_event, CL_COMPLETE);
}

static cl_int enqueue_between(const command *programs, cl_event *events, const cl_mem *handles,
                              size_t count)
{
    command held = *programs;
    held.wait_count = 2;
    held.waits = &events[READY];
    held.event = &events[RAN];
    cl_int code = mark_ready(programs, &events[READY]);
    if (code == CL_SUCCESS)
        code = create_user_event(programs->queue, &events[UPLOADED]);
    if (code == CL_SUCCESS)
        code = create_user_event(programs->queue, &events[DOWNLOADED]);
    if (code == CL_SUCCESS)
        code = held.enqueue(&held);

    if (code == CL_SUCCESS)
        code = copier_schedule(events[READY], upkeep_before, handles, count, events[UPLOADED]);
    else
        abandon(events[UPLOADED]);
    if (code == CL_SUCCESS)
        code = copier_schedule(events[RAN], upkeep_after, handles, count, events[DOWNLOADED]);
    else
        abandon(events[DOWNLOADED]);
    if (code != CL_SUCCESS)
        return code;
    return intercept_next.clEnqueueMarkerWithWaitList(programs->queue, 2, &events[RAN],
                                                      &events[FINISHED]);
}

cl_int enclose(const command *programs, const cl_mem *handles, size_t count)
{
    cl_event events[EVENT_COUNT] = {NULL};
    cl_int code = enqueue_between(programs, events, handles, count);
    if (code == CL_SUCCESS && programs->event) {
        events_stand_for(events[FINISHED], events[RAN]);
        *programs->event = events[FINISHED];
        events[FINISHED] = NULL;
    }
    for (size_t i = 0; i < EVENT_COUNT; i++)
        if (events[i])
            intercept_next.clReleaseEvent(events[i]);
    return code;
}
