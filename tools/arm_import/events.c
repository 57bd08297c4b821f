#include "tools/arm_import/events.h"

#include <stdlib.h>

#include "tools/arm_import/hooks.h"
#include "tools/arm_import/table.h"

typedef struct proxy {
    cl_event marker;
    cl_event kernel;
    size_t references; /* the program's */
} proxy;

static table proxies = TABLE_INIT;

void events_stand_for(cl_event marker, cl_event kernel)
{
    proxy *added = malloc(sizeof *added);
    if (!added)
        return;
    *added = (proxy){marker, kernel, 1};
    table_lock(&proxies);
    bool is_added = table_add(&proxies, added);
    table_unlock(&proxies);
    if (is_added)
        intercept_next.clRetainEvent(kernel);
    else
        free(added);
}

static cl_event kernel_behind(cl_event event)
{
    table_lock(&proxies);
    const proxy *found = table_find(&proxies, event);
    cl_event kernel = found ? found->kernel : event;
    table_unlock(&proxies);
    return kernel;
}

static cl_int retain(cl_event event)
{
    table_lock(&proxies);
    proxy *found = table_find(&proxies, event);
    if (found)
        found->references++;
    table_unlock(&proxies);
    return intercept_next.clRetainEvent(event);
}

static cl_int release(cl_event event)
{
    table_lock(&proxies);
    proxy *found = table_find(&proxies, event);
    bool is_last = found && --found->references == 0;
    if (is_last)
        table_remove(&proxies, found);
    table_unlock(&proxies);
    if (is_last) {
        intercept_next.clReleaseEvent(found->kernel);
        free(found);
    }
    return intercept_next.clReleaseEvent(event);
}

static cl_int get_info(cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
    cl_event asked = name == CL_EVENT_COMMAND_TYPE ? kernel_behind(event) : event;
    return intercept_next.clGetEventInfo(asked, name, room, value, size);
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void *value,
                                 size_t *size)
{
    return intercept_next.clGetEventProfilingInfo(kernel_behind(event), name, room, value, size);
}

void events_install(cl_icd_dispatch *hooks)
{
    hooks->clRetainEvent = retain;
    hooks->clReleaseEvent = release;
    hooks->clGetEventInfo = get_info;
    hooks->clGetEventProfilingInfo = get_profiling_info;
}
