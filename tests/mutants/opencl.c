/* A command that is left out becomes a marker, so that its event and its place in the queue stay.
 */
#include <string.h>

#include "backends/opencl/backend.h"
#include "mutation.h"

static zcb_opencl_calls real;
static zcb_opencl_external real_external;

static cl_int flush(cl_command_queue queue)
{
    return is_mutated("flush") ? CL_SUCCESS : real.clFlush(queue);
}

static cl_int upload(cl_command_queue queue, cl_mem to, cl_bool blocking, size_t offset,
                     size_t size, const void *from, cl_uint count, const cl_event *after,
                     cl_event *event)
{
    if (is_mutated("upload"))
        return real.clEnqueueMarkerWithWaitList(queue, count, after, event);
    return real.clEnqueueWriteBuffer(queue, to, blocking, offset, size, from, count, after, event);
}

static cl_int download(cl_command_queue queue, cl_mem from, cl_bool blocking, size_t offset,
                       size_t size, void *to, cl_uint count, const cl_event *after, cl_event *event)
{
    if (is_mutated("download"))
        return real.clEnqueueMarkerWithWaitList(queue, count, after, event);
    return real.clEnqueueReadBuffer(queue, from, blocking, offset, size, to, count, after, event);
}

/* Maps and unmaps stay paired, and lose only their effect on the bytes: a map that invalidates
 * fetches nothing, and the unmap of a read-only map sends nothing back. */
static void *map(cl_command_queue queue, cl_mem memory, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t size, cl_uint count, const cl_event *after, cl_event *event,
                 cl_int *code)
{
    if (is_mutated("map"))
        flags = CL_MAP_WRITE_INVALIDATE_REGION;
    else if (is_mutated("write-back"))
        flags = CL_MAP_READ;
    return real.clEnqueueMapBuffer(queue, memory, blocking, flags, offset, size, count, after,
                                   event, code);
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *address, cl_uint count,
                    const cl_event *after, cl_event *event)
{
    if (is_mutated("unmap"))
        return real.clEnqueueMarkerWithWaitList(queue, count, after, event);
    return real.clEnqueueUnmapMemObject(queue, memory, address, count, after, event);
}

static cl_int wait_for(cl_uint count, const cl_event *events)
{
    return is_mutated("wait") ? CL_SUCCESS : real.clWaitForEvents(count, events);
}

static cl_int poll_event(cl_event event, cl_event_info name, size_t size, void *value,
                         size_t *needed)
{
    cl_int code = real.clGetEventInfo(event, name, size, value, needed);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && is_mutated("wait"))
        *(cl_int *)value = CL_COMPLETE;
    return code;
}

static cl_int order(cl_command_queue queue, cl_uint count, const cl_event *after, cl_event *event)
{
    if (count && is_mutated("order"))
        return real.clEnqueueBarrierWithWaitList(queue, 0, NULL, event);
    return real.clEnqueueBarrierWithWaitList(queue, count, after, event);
}

static cl_int acquire(cl_command_queue queue, cl_uint buffer_count, const cl_mem *buffers,
                      cl_uint count, const cl_event *after, cl_event *event)
{
    if (is_mutated("acquire"))
        return real.clEnqueueMarkerWithWaitList(queue, count, after, event);
    return real_external.acquire(queue, buffer_count, buffers, count, after, event);
}

static cl_int release(cl_command_queue queue, cl_uint buffer_count, const cl_mem *buffers,
                      cl_uint count, const cl_event *after, cl_event *event)
{
    if (is_mutated("release"))
        return real.clEnqueueMarkerWithWaitList(queue, count, after, event);
    return real_external.release(queue, buffer_count, buffers, count, after, event);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(zcb_opencl_extension_function) __real_zcb_opencl_extension_function,
    __wrap_zcb_opencl_extension_function;

zcb_function __wrap_zcb_opencl_extension_function(const zcb_opencl *opencl, const char *name)
{
    zcb_function found = __real_zcb_opencl_extension_function(opencl, name);
    if (found && strstr(name, "AcquireExternal")) {
        real_external.acquire = (zcb_hand_over_external *)found;
        return (zcb_function)acquire;
    }
    if (found && strstr(name, "ReleaseExternal")) {
        real_external.release = (zcb_hand_over_external *)found;
        return (zcb_function)release;
    }
    return found;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void mutate_opencl(void *table)
{
    if (table != &zcb_cl || zcb_cl.clFlush == flush)
        return;
    real = zcb_cl;
    zcb_cl.clFlush = flush;
    zcb_cl.clEnqueueWriteBuffer = upload;
    zcb_cl.clEnqueueReadBuffer = download;
    zcb_cl.clEnqueueMapBuffer = map;
    zcb_cl.clEnqueueUnmapMemObject = unmap;
    zcb_cl.clWaitForEvents = wait_for;
    zcb_cl.clGetEventInfo = poll_event;
    zcb_cl.clEnqueueBarrierWithWaitList = order;
}
