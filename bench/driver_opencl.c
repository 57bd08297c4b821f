/* The hand-written ways of OpenCL, on in-order queues. A blocking read or map is the one wait. */
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "bench/driver.h"
#include "bench/failure.h"
#include "support/opencl_calls.h"

/* From cl_nv_create_buffer, which the Khronos headers lack. */
#define NV_LOCATION_HOST 1
typedef cl_mem(CL_API_CALL *create_buffer_nv)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *,
                                              cl_int *);

typedef struct opencl_state {
    opencl_calls cl;
    cl_context context;
    cl_map_flags overwrite;
    create_buffer_nv create_nv; /* NULL where the device has none */
} opencl_state;

static const opencl_state *state(const port *buffer)
{
    return buffer->rig->driver_state;
}

static bool checked(const char *call, cl_int result)
{
    return result == CL_SUCCESS ||
           fail("%s failed: %s (%d)", call, opencl_result_name(result), (int)result);
}

#define CALL(self, name, ...) checked("cl" #name, (self)->cl.name(__VA_ARGS__))

static bool device_text_has(const opencl_state *self, cl_device_id id, cl_device_info query,
                            const char *part)
{
    size_t size = 0;
    if (!CALL(self, GetDeviceInfo, id, query, 0, NULL, &size))
        return false;
    char *text = calloc(size + 1, 1);
    bool found = text && CALL(self, GetDeviceInfo, id, query, size, text, NULL) &&
                 strstr(text, part) != NULL;
    free(text);
    return found;
}

static bool open_driver(bench_rig *rig)
{
    opencl_state *self = rig->driver_state;
    const char *missing = opencl_calls_load(rig->device, &self->cl);
    if (missing)
        return fail("the driver has no %s", missing);
    cl_device_id id = zcb_opencl_device_id(rig->device);
    self->context = zcb_opencl_context(rig->device);
    self->overwrite = device_text_has(self, id, CL_DEVICE_VERSION, "OpenCL 1.1")
                          ? CL_MAP_WRITE
                          : CL_MAP_WRITE_INVALIDATE_REGION;
    if (device_text_has(self, id, CL_DEVICE_EXTENSIONS, "cl_nv_"))
        self->create_nv = (create_buffer_nv)opencl_extension(&self->cl, id, "clCreateBufferNV");
    return true;
}

static bool flush(bench_rig *rig, void *queue)
{
    return CALL((const opencl_state *)rig->driver_state, Flush, queue);
}

static runner_arg argument(const port *buffer)
{
    return RUNNER_VALUE(buffer->handle);
}

/* ---- Memory -------------------------------------------------------------------------------- */

static cl_mem create_mem(const port *buffer, cl_mem_flags flags, void *data)
{
    const opencl_state *self = state(buffer);
    cl_int result = CL_SUCCESS;
    cl_mem mem = self->cl.CreateBuffer(self->context, CL_MEM_READ_WRITE | flags, buffer->size, data,
                                       &result);
    return checked("clCreateBuffer", result) ? mem : NULL;
}

static bool create_plain(port *buffer)
{
    buffer->handle = create_mem(buffer, buffer->route->flags, NULL);
    return buffer->handle != NULL;
}

static bool map(port *buffer, cl_mem mem, cl_map_flags flags)
{
    cl_bool blocking = !(buffer->is_slot && flags == CL_MAP_READ);
    cl_int result = CL_SUCCESS;
    void *data = state(buffer)->cl.EnqueueMapBuffer(buffer->queue, mem, blocking, flags, 0,
                                                    buffer->size, 0, NULL, NULL, &result);
    if (!checked("clEnqueueMapBuffer", result))
        return false;
    buffer->data = data;
    return true;
}

static bool unmap(port *buffer, cl_mem mem)
{
    void *data = buffer->data;
    buffer->data = NULL;
    return CALL(state(buffer), EnqueueUnmapMemObject, buffer->queue, mem, data, 0, NULL, NULL);
}

static void CL_CALLBACK note_deletion(cl_mem mem, void *deleted)
{
    (void)mem;
    atomic_store((atomic_bool *)deleted, true);
}

/* NVIDIA's driver may delete a cl_mem after its release. Until then it would take new pages at
 * the same address for those that the cl_mem was made on. */
static void release_mem(const opencl_state *self, cl_mem mem)
{
    cl_mem_flags flags = 0;
    atomic_bool deleted = false;
    bool is_watched = self->create_nv &&
                      CALL(self, GetMemObjectInfo, mem, CL_MEM_FLAGS, sizeof flags, &flags, NULL) &&
                      flags & CL_MEM_USE_HOST_PTR &&
                      CALL(self, SetMemObjectDestructorCallback, mem, note_deletion, &deleted);
    if (CALL(self, ReleaseMemObject, mem))
        while (is_watched && !atomic_load(&deleted))
            sched_yield();
}

static void release(port *buffer)
{
    (void)CALL(state(buffer), Finish, buffer->queue);
    if (buffer->handle)
        release_mem(state(buffer), buffer->handle);
    if (buffer->staging)
        (void)CALL(state(buffer), ReleaseMemObject, buffer->staging);
    host_pages_free(&buffer->pages);
}

static void unmap_and_release(port *buffer)
{
    if (buffer->data)
        unmap(buffer, buffer->staging ? buffer->staging : buffer->handle);
    release(buffer);
}

/* ---- Routes that read and write ------------------------------------------------------------ */

static bool create_pageable(port *buffer)
{
    if (!host_pages_get(&buffer->pages, buffer->size, PAGES_POPULATED))
        return false;
    buffer->data = buffer->pages.data;
    return create_plain(buffer);
}

/* OpenCL's only pinned memory is a buffer that stays mapped. No kernel uses that one. */
static bool create_staged(port *buffer)
{
    buffer->staging = create_mem(buffer, CL_MEM_ALLOC_HOST_PTR, NULL);
    return buffer->staging && map(buffer, buffer->staging, CL_MAP_READ | CL_MAP_WRITE) &&
           create_plain(buffer);
}

static bool upload(port *input, void *queue, byte_range range)
{
    cl_bool blocking = input->staging ? CL_FALSE : CL_TRUE;
    return CALL(state(input), EnqueueWriteBuffer, queue, input->handle, blocking, range.offset,
                range.size, (char *)input->data + range.offset, 0, NULL, NULL);
}

static bool download(port *output, void *queue, byte_range range)
{
    return CALL(state(output), EnqueueReadBuffer, queue, output->handle, !output->is_slot,
                range.offset, range.size, (char *)output->data + range.offset, 0, NULL, NULL);
}

static const route device_only = {.create = create_plain, .destroy = release};

static const route pageable = {
    .create = create_pageable,
    .send = upload,
    .receive = download,
    .destroy = release,
};

static const route staged = {
    .create = create_staged,
    .send = upload,
    .receive = download,
    .destroy = unmap_and_release,
};

/* ---- Routes that map ----------------------------------------------------------------------- */

static bool create_on_pages(port *buffer)
{
    if (!host_pages_get(&buffer->pages, buffer->size, buffer->route->pages))
        return false;
    buffer->handle = create_mem(buffer, CL_MEM_USE_HOST_PTR, buffer->pages.data);
    return buffer->handle != NULL;
}

static bool has_nv_buffers(const bench_rig *rig)
{
    return ((const opencl_state *)rig->driver_state)->create_nv != NULL;
}

static bool create_nv_host(port *buffer)
{
    const opencl_state *self = state(buffer);
    cl_int result = CL_SUCCESS;
    buffer->handle = self->create_nv(self->context, CL_MEM_READ_WRITE, NV_LOCATION_HOST,
                                     buffer->size, NULL, &result);
    return checked("clCreateBufferNV", result);
}

static bool map_to_fill(port *input)
{
    return map(input, input->handle, input->is_slot ? CL_MAP_WRITE : state(input)->overwrite);
}

static bool unmap_filled(port *input, void *queue, byte_range range)
{
    (void)queue;
    (void)range;
    return unmap(input, input->handle);
}

static bool map_to_read(port *output, void *queue, byte_range range)
{
    (void)queue;
    (void)range;
    return map(output, output->handle, CL_MAP_READ);
}

/* Flushed, or the unmap would wait in the queue until the next frame is on the clock. */
static bool unmap_read(port *output)
{
    return unmap(output, output->handle) && CALL(state(output), Flush, output->queue);
}

#define MAPPED(...)                                                                                \
    {                                                                                              \
        __VA_ARGS__, .begin_fill = map_to_fill, .send = unmap_filled, .receive = map_to_read,      \
                     .end_read = unmap_read, .destroy = unmap_and_release                          \
    }

static const route untouched_pages = MAPPED(.create = create_on_pages, .pages = PAGES_UNTOUCHED);
static const route populated_pages = MAPPED(.create = create_on_pages, .pages = PAGES_POPULATED);
static const route huge_pages = MAPPED(.create = create_on_pages, .pages = PAGES_HUGE);
static const route allocated = MAPPED(.create = create_plain, .flags = CL_MEM_ALLOC_HOST_PTR);
static const route nv_host = MAPPED(.applies = has_nv_buffers, .create = create_nv_host);

static const recipe recipes[] = {
    {WAY_PAGEABLE, FOR_FRAMES, &pageable, &pageable},
    {WAY_PINNED, FOR_FRAMES | FOR_RINGS, &staged, &staged},
    {"use-host-ptr", FOR_FRAMES | FOR_RINGS, &huge_pages, &huge_pages},
    {"alloc-host-ptr", FOR_FRAMES, &allocated, &allocated},
    {"nv-host", FOR_FRAMES | FOR_RINGS, &nv_host, &nv_host},
    {"dma-in-nv-host-out", FOR_FRAMES | FOR_RINGS, &staged, &nv_host},
    {"nv-host-in-dma-out", FOR_FRAMES, &nv_host, &staged},
    {WAY_DRIVER_ALLOCATION, FOR_COLD | FOR_WARM, &allocated, &staged},
    {"nv-host-allocation", FOR_COLD, &nv_host, &staged},
    {WAY_UNTOUCHED, FOR_COLD, &untouched_pages, &staged},
    {"register-populated", FOR_COLD, &populated_pages, &staged},
    {"register-huge-pages", FOR_COLD, &huge_pages, &staged},
    {0},
};

const driver opencl_driver = {
    .api = "opencl",
    .state_size = sizeof(opencl_state),
    .queues = RING_DEPTH,
    .receive_waits = true,
    .open = open_driver,
    .flush = flush,
    .argument = argument,
    .temporary = &device_only,
    .pinned = &staged,
    .recipes = recipes,
};
