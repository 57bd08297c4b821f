/* A command that is left out becomes a marker, so that its event and its place in the queue stay.
 */
#include "backends/opencl/driver.h"
#include "mutation.h"

static zcb_opencl_calls real;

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

static cl_int order(cl_command_queue queue, cl_uint count, const cl_event *after, cl_event *event)
{
    if (count && is_mutated("order"))
        return real.clEnqueueBarrierWithWaitList(queue, 0, NULL, event);
    return real.clEnqueueBarrierWithWaitList(queue, count, after, event);
}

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
    zcb_cl.clEnqueueBarrierWithWaitList = order;
}
