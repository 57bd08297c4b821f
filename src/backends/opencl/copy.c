/* A mirror's copies. */
#include "backends/opencl/backend.h"
#include "core/error.h"

static zcb_status copy_rectangle(zcb_queue *queue, const zcb_copy *copy)
{
    zcb_area area = copy->area;
    size_t offset = copy->twin_offset + area.offset;
    const size_t origin[3] = {offset % area.pitch, offset / area.pitch, 0};
    const size_t zero[3] = {0};
    const size_t region[3] = {area.size, area.rows, 1};
    unsigned char *cpu = copy->cpu + area.offset;
    cl_event event = NULL;
    cl_int code = copy->to_gpu
                      ? zcb_cl.clEnqueueWriteBufferRect(queue->native, copy->twin->handle, CL_FALSE,
                                                        origin, zero, region, area.pitch, 0,
                                                        area.pitch, 0, cpu, 0, NULL, &event)
                      : zcb_cl.clEnqueueReadBufferRect(queue->native, copy->twin->handle, CL_FALSE,
                                                       origin, zero, region, area.pitch, 0,
                                                       area.pitch, 0, cpu, 0, NULL, &event);
    zcb_status status = zcb_opencl_queued(
        queue, copy->to_gpu ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect", code, event);
    /* Some drivers want the last row's padding to lie within the buffer too. */
    return code == CL_INVALID_VALUE ? ZCB_ERR_INVALID : status;
}

static zcb_status copy_range(zcb_queue *queue, const zcb_copy *copy)
{
    size_t offset = copy->twin_offset + copy->area.offset;
    unsigned char *cpu = copy->cpu + copy->area.offset;
    cl_event event = NULL;
    cl_int code = copy->to_gpu
                      ? zcb_cl.clEnqueueWriteBuffer(queue->native, copy->twin->handle, CL_FALSE,
                                                    offset, copy->area.size, cpu, 0, NULL, &event)
                      : zcb_cl.clEnqueueReadBuffer(queue->native, copy->twin->handle, CL_FALSE,
                                                   offset, copy->area.size, cpu, 0, NULL, &event);
    return zcb_opencl_queued(queue, copy->to_gpu ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer",
                             code, event);
}

static zcb_status copy_usm(zcb_queue *queue, const zcb_copy *copy)
{
    void *gpu = (void *)(uintptr_t)(copy->twin->address + copy->twin_offset + copy->area.offset);
    void *cpu = copy->cpu + copy->area.offset;
    cl_event event = NULL;
    cl_int code = zcb_opencl_of(queue->device)
                      ->usm.copy(queue->native, CL_FALSE, copy->to_gpu ? gpu : cpu,
                                 copy->to_gpu ? cpu : gpu, copy->area.size, 0, NULL, &event);
    return zcb_opencl_queued(queue, "clEnqueueMemcpyINTEL", code, event);
}

enum {
    TRIAL_BYTES = 256
};

/* Sends a rectangle one way between memory and a twin that differ, and looks at both. */
static bool copies_rectangle_right(zcb_queue *queue, const zcb_memory *twin, bool to_gpu)
{
    const zcb_area rectangle = {.offset = 43, .size = 5, .rows = 4, .pitch = 32};
    unsigned char source[TRIAL_BYTES];
    unsigned char target[TRIAL_BYTES];
    for (size_t i = 0; i < TRIAL_BYTES; i++) {
        source[i] = (unsigned char)i;
        target[i] = (unsigned char)~i;
    }
    zcb_copy whole = {true, to_gpu ? target : source, twin, 0, zcb_range(0, TRIAL_BYTES), NULL};
    zcb_copy part = {to_gpu, to_gpu ? source : target, twin, 0, rectangle, NULL};
    bool queued = copy_range(queue, &whole) == ZCB_OK && copy_rectangle(queue, &part) == ZCB_OK;
    whole.to_gpu = false;
    queued = queued && (!to_gpu || copy_range(queue, &whole) == ZCB_OK);
    if (zcb_opencl_finish(queue) != ZCB_OK || !queued)
        return false;
    for (size_t i = 0; i < TRIAL_BYTES; i++) {
        bool inside = zcb_areas_overlap(rectangle, zcb_range(i, i + 1));
        if (target[i] != (unsigned char)(inside ? i : ~i))
            return false;
    }
    return true;
}

/* PoCL's remote driver ignores the host's pitch, and overwrites the bytes between the rows. */
static bool may_copy_rectangles(zcb_device *device)
{
    zcb_opencl *opencl = zcb_opencl_of(device);
    zcb_block *twin;
    if (!atomic_load(&opencl->tried_rectangles) &&
        zcb_block_allocate(device, &device->twin, TRIAL_BYTES, &twin) == ZCB_OK) {
        zcb_queue queue = device->own_queue;
        atomic_store(&opencl->rectangles_work,
                     copies_rectangle_right(&queue, &twin->region->memory, true) &&
                         copies_rectangle_right(&queue, &twin->region->memory, false));
        atomic_store(&opencl->tried_rectangles, true);
        zcb_region_destroy(device, twin->region);
    }
    return atomic_load(&opencl->rectangles_work);
}

zcb_status zcb_opencl_copy(zcb_queue *queue, const zcb_copy *copy)
{
    /* USM has no call for rectangles. */
    if (!copy->twin->handle)
        return copy->area.rows == 1 ? copy_usm(queue, copy) : ZCB_ERR_INVALID;
    if (copy->area.rows == 1)
        return copy_range(queue, copy);
    return may_copy_rectangles(queue->device) ? copy_rectangle(queue, copy) : ZCB_ERR_INVALID;
}
