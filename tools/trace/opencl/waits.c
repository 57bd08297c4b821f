/* Calls that submit work, wait for it or ask after it. */
#include "tools/trace/opencl/waits.h"

#include <stdatomic.h>
#include <string.h>

#include "tools/trace/opencl/command.h"
#include "tools/trace/opencl/timing.h"

static _Atomic uint64_t waits_so_far;
static atomic_bool has_user_events;

void ocl_wait_ended(void)
{
    waits_so_far++;
}

uint64_t ocl_waits_so_far(void)
{
    return waits_so_far;
}

bool ocl_has_user_events(void)
{
    return has_user_events;
}

static cl_int flush(cl_command_queue queue)
{
    ocl_command command;
    ocl_begin(&command, "clFlush", queue);
    cl_int code = intercept_next.clFlush(queue);
    if (ocl_returned(&command, code))
        command.call.kind.flags |= ocl_submit(queue);
    ocl_end(&command, TRACE_FLUSH, 0);
    return code;
}

static cl_int finish(cl_command_queue queue)
{
    ocl_command command;
    ocl_begin(&command, "clFinish", queue);
    command.call.kind.flags = TRACE_BLOCKING;
    cl_int code = intercept_next.clFinish(queue);
    ocl_returned(&command, code);
    ocl_end(&command, TRACE_WAIT, 0);
    return code;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    ocl_command command;
    ocl_begin(&command, "clWaitForEvents", NULL);
    command.call.kind.flags = TRACE_BLOCKING;
    /* Asked first, since a callback may release an event as soon as it ends. */
    for (cl_uint i = 0; events && i < count && events[i]; i++) {
        if (command.queue.device.number != TRACE_NO_DEVICE && !ocl_submissions_matter())
            break;
        cl_command_queue queue = ocl_queue_of_event(events[i]);
        if (queue && ocl_find_queue(queue, &command.queue))
            command.call.kind.flags |= ocl_submit(queue);
    }
    cl_int code = intercept_next.clWaitForEvents(count, events);
    ocl_returned(&command, code);
    ocl_end(&command, TRACE_WAIT, 0);
    return code;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t capacity, void *value,
                             size_t *size)
{
    if (name == CL_EVENT_REFERENCE_COUNT)
        ocl_drop_events_of(event);
    cl_int code = intercept_next.clGetEventInfo(event, name, capacity, value, size);
    const cl_int complete = CL_COMPLETE;
    if (code == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
        memcmp(value, &complete, sizeof complete) == 0) {
        ocl_wait_ended();
        ocl_collect_times();
    }
    return code;
}

/* Events count among a context's references. */
static cl_int get_context_info(cl_context context, cl_context_info name, size_t capacity,
                               void *value, size_t *size)
{
    if (name == CL_CONTEXT_REFERENCE_COUNT)
        ocl_collect_times();
    return intercept_next.clGetContextInfo(context, name, capacity, value, size);
}

static cl_event create_user_event(cl_context context, cl_int *code)
{
    has_user_events = true;
    return intercept_next.clCreateUserEvent(context, code);
}

void ocl_install_waits(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clFlush, flush);
    OCL_REPLACE(table, clFinish, finish);
    OCL_REPLACE(table, clWaitForEvents, wait_for_events);
    OCL_REPLACE(table, clGetEventInfo, get_event_info);
    OCL_REPLACE(table, clGetContextInfo, get_context_info);
    OCL_REPLACE(table, clCreateUserEvent, create_user_event);
}
