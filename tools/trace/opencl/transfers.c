/* Reads and writes of memory objects. The objects are looked up before the call,
 * since a callback may release them before it returns. Arrays are read only after it succeeds. */
#include "tools/trace/opencl/addresses.h"
#include "tools/trace/opencl/command.h"
#include "tools/trace/opencl/images.h"

typedef struct transfer {
    ocl_command command;
    ocl_memory memory;
    bool is_write;
    const char *pointer; /* the first byte on the host's side */
    size_t offset;       /* and in the object */
    size_t bytes;
} transfer;

static cl_int end_transfer(transfer *moved, cl_int code)
{
    const ocl_memory *memory = &moved->memory;
    ocl_involve(&moved->command, memory);
    if (code == CL_SUCCESS)
        ocl_memory_accessed(memory->handle, moved->is_write ? moved->bytes : 0);

    /* OpenCL's other way to bring a host pointer up to date, which is free where it is shared. */
    if (memory->host && moved->pointer == memory->host + moved->offset) {
        ocl_end_hand_over(&moved->command,
                          moved->is_write ? TRACE_HAND_TO_DEVICE : TRACE_HAND_TO_HOST,
                          memory->storage.kind, moved->bytes);
        return code;
    }
    trace_memory host = ocl_memory_at(moved->pointer, moved->bytes);
    if (moved->is_write)
        ocl_end_copy(&moved->command, host, TRACE_DEVICE_MEMORY, moved->bytes);
    else
        ocl_end_copy(&moved->command, TRACE_DEVICE_MEMORY, host, moved->bytes);
    return code;
}

static cl_int end_range(transfer *moved, cl_int code, const void *pointer, size_t offset,
                        size_t size)
{
    ocl_returned(&moved->command, code);
    moved->pointer = pointer;
    moved->offset = offset;
    moved->bytes = size;
    return end_transfer(moved, code);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *pointer, OCL_EVENTS)
{
    transfer moved = {.memory = ocl_find_memory(buffer)};
    ocl_begin_transfer(&moved.command, "clEnqueueReadBuffer", queue, blocking, wait_count, waits,
                       event);
    cl_int code = intercept_next.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, pointer,
                                                     wait_count, waits, moved.command.event);
    return end_range(&moved, code, pointer, offset, size);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *pointer, OCL_EVENTS)
{
    transfer moved = {.memory = ocl_find_memory(buffer), .is_write = true};
    ocl_begin_transfer(&moved.command, "clEnqueueWriteBuffer", queue, blocking, wait_count, waits,
                       event);
    cl_int code = intercept_next.clEnqueueWriteBuffer(
        queue, buffer, blocking, offset, size, pointer, wait_count, waits, moved.command.event);
    return end_range(&moved, code, pointer, offset, size);
}

typedef struct corner {
    const size_t *origin;
    size_t row_pitch;
    size_t slice_pitch;
} corner;

static size_t offset_of(corner at, const size_t *region)
{
    size_t row = at.row_pitch ? at.row_pitch : region[0];
    size_t slice = at.slice_pitch ? at.slice_pitch : row * region[1];
    return at.origin ? at.origin[0] + at.origin[1] * row + at.origin[2] * slice : 0;
}

static size_t volume_of(const size_t *region)
{
    return region[0] * region[1] * region[2];
}

static cl_int end_rectangle(transfer *moved, cl_int code, const char *pointer, corner in_buffer,
                            corner on_host, const size_t *region)
{
    if (ocl_returned(&moved->command, code)) {
        moved->pointer = pointer + offset_of(on_host, region);
        moved->offset = offset_of(in_buffer, region);
        moved->bytes = volume_of(region);
    }
    return end_transfer(moved, code);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             const size_t *origin, const size_t *host_origin, const size_t *region,
                             size_t row, size_t slice, size_t host_row, size_t host_slice,
                             void *pointer, OCL_EVENTS)
{
    transfer moved = {.memory = ocl_find_memory(buffer)};
    ocl_begin_transfer(&moved.command, "clEnqueueReadBufferRect", queue, blocking, wait_count,
                       waits, event);
    cl_int code = intercept_next.clEnqueueReadBufferRect(
        queue, buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice,
        pointer, wait_count, waits, moved.command.event);
    return end_rectangle(&moved, code, pointer, (corner){origin, row, slice},
                         (corner){host_origin, host_row, host_slice}, region);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                              const size_t *origin, const size_t *host_origin, const size_t *region,
                              size_t row, size_t slice, size_t host_row, size_t host_slice,
                              const void *pointer, OCL_EVENTS)
{
    transfer moved = {.memory = ocl_find_memory(buffer), .is_write = true};
    ocl_begin_transfer(&moved.command, "clEnqueueWriteBufferRect", queue, blocking, wait_count,
                       waits, event);
    cl_int code = intercept_next.clEnqueueWriteBufferRect(
        queue, buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice,
        pointer, wait_count, waits, moved.command.event);
    return end_rectangle(&moved, code, pointer, (corner){origin, row, slice},
                         (corner){host_origin, host_row, host_slice}, region);
}

static cl_int end_pixels(transfer *moved, cl_int code, const void *pointer, const size_t *origin,
                         const size_t *region)
{
    if (ocl_returned(&moved->command, code)) {
        moved->pointer = pointer;
        for (size_t i = 0; i < 3; i++)
            moved->offset += origin[i] * moved->memory.steps[i];
        moved->bytes = ocl_image_bytes(&moved->memory, region);
    }
    return end_transfer(moved, code);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                         const size_t *origin, const size_t *region, size_t row, size_t slice,
                         void *pointer, OCL_EVENTS)
{
    transfer moved = {.memory = ocl_find_memory(image)};
    ocl_begin_transfer(&moved.command, "clEnqueueReadImage", queue, blocking, wait_count, waits,
                       event);
    cl_int code =
        intercept_next.clEnqueueReadImage(queue, image, blocking, origin, region, row, slice,
                                          pointer, wait_count, waits, moved.command.event);
    return end_pixels(&moved, code, pointer, origin, region);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row, size_t slice,
                          const void *pointer, OCL_EVENTS)
{
    transfer moved = {.memory = ocl_find_memory(image), .is_write = true};
    ocl_begin_transfer(&moved.command, "clEnqueueWriteImage", queue, blocking, wait_count, waits,
                       event);
    cl_int code =
        intercept_next.clEnqueueWriteImage(queue, image, blocking, origin, region, row, slice,
                                           pointer, wait_count, waits, moved.command.event);
    return end_pixels(&moved, code, pointer, origin, region);
}

void ocl_install_transfers(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clEnqueueReadBuffer, read_buffer);
    OCL_REPLACE(table, clEnqueueWriteBuffer, write_buffer);
    OCL_REPLACE(table, clEnqueueReadBufferRect, read_rectangle);
    OCL_REPLACE(table, clEnqueueWriteBufferRect, write_rectangle);
    OCL_REPLACE(table, clEnqueueReadImage, read_image);
    OCL_REPLACE(table, clEnqueueWriteImage, write_image);
}
