/* Reads, writes, copies and fills. They act on the device's bytes, when they run. */
#include "memory.h"

/* One end of a transfer: a buffer, or else host memory. A pitch of 0 means tightly packed. */
struct end {
    cl_mem buffer;
    const void *host;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

struct grid {
    unsigned char *first;
    size_t row_pitch, slice_pitch;
};

struct transfer {
    struct grid to, from;
    size_t region[3];
};

struct fill {
    unsigned char *first;
    size_t size, pattern_size;
    unsigned char pattern[128];
};

static unsigned char *row_of(struct grid grid, const size_t region[3], size_t row)
{
    return grid.first + row / region[1] * grid.slice_pitch + row % region[1] * grid.row_pitch;
}

static cl_int run_transfer(const struct work *work)
{
    const struct transfer *transfer = work->payload;
    const size_t *region = transfer->region;
    for (size_t row = 0; row < region[1] * region[2]; row++)
        memmove(row_of(transfer->to, region, row), row_of(transfer->from, region, row), region[0]);
    return CL_COMPLETE;
}

/* False if the sum overflows. */
static bool add_offset(size_t *sum, struct grid grid, size_t x, size_t y, size_t z)
{
    return !__builtin_mul_overflow(y, grid.row_pitch, &y) &&
           !__builtin_mul_overflow(z, grid.slice_pitch, &z) &&
           !__builtin_add_overflow(*sum, x, sum) && !__builtin_add_overflow(*sum, y, sum) &&
           !__builtin_add_overflow(*sum, z, sum);
}

static cl_int locate(struct end end, const size_t region[3], struct grid *grid)
{
    if (!end.origin || (!end.buffer && !end.host))
        return CL_INVALID_VALUE;
    size_t packed_slice = 0;
    grid->row_pitch = end.row_pitch ? end.row_pitch : region[0];
    if (__builtin_mul_overflow(grid->row_pitch, region[1], &packed_slice))
        return CL_INVALID_VALUE;
    grid->slice_pitch = end.slice_pitch ? end.slice_pitch : packed_slice;
    if (grid->row_pitch < region[0] || grid->slice_pitch < packed_slice ||
        grid->slice_pitch % grid->row_pitch)
        return CL_INVALID_VALUE;

    size_t offset = 0;
    size_t span = 0;
    if (!add_offset(&offset, *grid, end.origin[0], end.origin[1], end.origin[2]) ||
        !add_offset(&span, *grid, region[0], region[1] - 1, region[2] - 1) ||
        !range_fits(offset, span, end.buffer ? end.buffer->size : SIZE_MAX))
        return CL_INVALID_VALUE;
    grid->first = (end.buffer ? device_bytes(end.buffer) : (unsigned char *)end.host) + offset;
    return CL_SUCCESS;
}

static bool overlaps_itself(const struct transfer *transfer)
{
    const size_t *region = transfer->region;
    size_t rows = region[1] * region[2];
    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        const unsigned char *to = row_of(transfer->to, region, i);
        const unsigned char *from = row_of(transfer->from, region, j);
        if (ranges_overlap(to, region[0], from, region[0]))
            return true;
        if ((uintptr_t)to < (uintptr_t)from)
            i++;
        else
            j++;
    }
    return false;
}

static cl_int enqueue_transfer(struct order order, cl_command_type type, struct end to,
                               struct end from, const size_t *region)
{
    if (!region || !region[0] || !region[1] || !region[2])
        return CL_INVALID_VALUE;
    struct transfer transfer = {.region = {region[0], region[1], region[2]}};
    TRY(locate(to, region, &transfer.to));
    TRY(locate(from, region, &transfer.from));
    if (to.buffer && from.buffer && overlaps_itself(&transfer))
        return CL_MEM_COPY_OVERLAP;

    struct use uses[2];
    size_t count = 0;
    if (to.buffer)
        uses[count++] = (struct use){to.buffer, WRITES};
    if (from.buffer)
        uses[count++] = (struct use){from.buffer, READS};
    return command_enqueue(order, (struct work){.type = type,
                                                .name = "a transfer",
                                                .uses = uses,
                                                .use_count = count,
                                                .payload = &transfer,
                                                .payload_size = sizeof transfer,
                                                .run = run_transfer});
}

static cl_int enqueue_with_host(struct order order, cl_bool blocking, cl_command_type type,
                                struct end device, struct end host, const size_t *region)
{
    bool reads = type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT;
    TRY(order_check_buffer(order, device.buffer));
    TRY(buffer_check_host_access(device.buffer, reads, !reads));
    order.blocking = blocking;
    return enqueue_transfer(order, type, reads ? host : device, reads ? device : host, region);
}

static cl_int enqueue_copy(struct order order, cl_command_type type, struct end to, struct end from,
                           const size_t *region)
{
    TRY(order_check_buffer(order, to.buffer));
    TRY(order_check_buffer(order, from.buffer));
    return enqueue_transfer(order, type, to, from, region);
}

#define BUFFER_AT(mem, offset) ((struct end){.buffer = (mem), .origin = (size_t[3]){offset}})
#define HOST_AT(pointer) ((struct end){.host = (pointer), .origin = (size_t[3]){0}})
#define ONE_ROW(size) ((size_t[3]){size, 1, 1})

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *ptr, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event)
{
    ENTER(clEnqueueReadBuffer);
    return enqueue_with_host(order_of(queue, wait_count, wait_list, event), blocking,
                             CL_COMMAND_READ_BUFFER, BUFFER_AT(buffer, offset), HOST_AT(ptr),
                             ONE_ROW(size));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *ptr, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueWriteBuffer);
    return enqueue_with_host(order_of(queue, wait_count, wait_list, event), blocking,
                             CL_COMMAND_WRITE_BUFFER, BUFFER_AT(buffer, offset), HOST_AT(ptr),
                             ONE_ROW(size));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem src, cl_mem dst, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueCopyBuffer);
    return enqueue_copy(order_of(queue, wait_count, wait_list, event), CL_COMMAND_COPY_BUFFER,
                        BUFFER_AT(dst, dst_offset), BUFFER_AT(src, src_offset), ONE_ROW(size));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *buffer_origin, const size_t *host_origin,
                               const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueReadBufferRect);
    return enqueue_with_host(
        order_of(queue, wait_count, wait_list, event), blocking, CL_COMMAND_READ_BUFFER_RECT,
        (struct end){buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
        (struct end){NULL, ptr, host_origin, host_row_pitch, host_slice_pitch}, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *buffer_origin, const size_t *host_origin,
                                const size_t *region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void *ptr, cl_uint wait_count,
                                const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueWriteBufferRect);
    return enqueue_with_host(
        order_of(queue, wait_count, wait_list, event), blocking, CL_COMMAND_WRITE_BUFFER_RECT,
        (struct end){buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
        (struct end){NULL, ptr, host_origin, host_row_pitch, host_slice_pitch}, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem src, cl_mem dst,
                               const size_t *src_origin, const size_t *dst_origin,
                               const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueCopyBufferRect);
    return enqueue_copy(order_of(queue, wait_count, wait_list, event), CL_COMMAND_COPY_BUFFER_RECT,
                        (struct end){dst, NULL, dst_origin, dst_row_pitch, dst_slice_pitch},
                        (struct end){src, NULL, src_origin, src_row_pitch, src_slice_pitch},
                        region);
}

static cl_int run_fill(const struct work *work)
{
    const struct fill *fill = work->payload;
    for (size_t at = 0; at < fill->size; at += fill->pattern_size)
        memcpy(fill->first + at, fill->pattern, fill->pattern_size);
    return CL_COMPLETE;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueFillBuffer);
    struct order order = order_of(queue, wait_count, wait_list, event);
    TRY(order_check_buffer(order, buffer));
    struct fill fill = {.size = size, .pattern_size = pattern_size};
    if (!pattern || !pattern_size || sizeof fill.pattern % pattern_size ||
        (offset | size) % pattern_size || !range_fits(offset, size, buffer->size))
        return CL_INVALID_VALUE;
    fill.first = device_bytes(buffer) + offset;
    memcpy(fill.pattern, pattern, pattern_size);
    return command_enqueue(order, (struct work){.type = CL_COMMAND_FILL_BUFFER,
                                                .name = "a fill",
                                                .uses = &(struct use){buffer, WRITES},
                                                .use_count = 1,
                                                .payload = &fill,
                                                .payload_size = sizeof fill,
                                                .run = run_fill});
}

/* Migration is a hint, and never stands in for a map. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueMigrateMemObjects);
    struct order order = order_of(queue, wait_count, wait_list, event);
    TRY(order_check(order));
    if (!count || !buffers ||
        flags > (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        TRY(object_check(buffers[i], BUFFER));
    return command_enqueue(
        order, (struct work){.type = CL_COMMAND_MIGRATE_MEM_OBJECTS, .name = "a migration"});
}
