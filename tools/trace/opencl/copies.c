/* Copies between memory objects, fills and migrations: commands with no pointer in them. */
#include "tools/trace/opencl/command.h"
#include "tools/trace/opencl/images.h"

typedef struct copy {
    ocl_command command;
    ocl_memory source;
    ocl_memory target;
} copy;

static void begin_copy(copy *made, const char *function, cl_command_queue queue, cl_mem source,
                       cl_mem target, cl_event *event)
{
    made->source = ocl_find_memory(source);
    made->target = ocl_find_memory(target);
    ocl_begin_transfer(&made->command, function, queue, CL_FALSE, 0, NULL, event);
}

static void use_on_device(const ocl_command *command, const ocl_memory *memory, size_t replaced)
{
    ocl_memory_accessed(memory->handle, replaced);
    ocl_also_hand_over(command, TRACE_HAND_TO_DEVICE, memory->storage.kind,
                       ocl_take_unsent(memory->handle));
}

static trace_memory side_of(const ocl_memory *memory)
{
    return memory->storage.kind.memory == TRACE_NV_HOST ? TRACE_PINNED : TRACE_DEVICE_MEMORY;
}

static cl_int end_copy(copy *made, cl_int code, size_t bytes)
{
    if (ocl_returned(&made->command, code)) {
        use_on_device(&made->command, &made->source, 0);
        use_on_device(&made->command, &made->target, bytes);
    }
    ocl_involve(&made->command, &made->source);
    ocl_involve(&made->command, &made->target);
    ocl_end_copy(&made->command, side_of(&made->source), side_of(&made->target), bytes);
    return code;
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                          size_t to, size_t size, OCL_EVENTS)
{
    copy made;
    begin_copy(&made, "clEnqueueCopyBuffer", queue, source, target, event);
    cl_int code = intercept_next.clEnqueueCopyBuffer(queue, source, target, from, to, size,
                                                     wait_count, waits, made.command.event);
    return end_copy(&made, code, size);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem source, cl_mem target,
                             const size_t *from, const size_t *to, const size_t *region,
                             size_t source_row, size_t source_slice, size_t target_row,
                             size_t target_slice, OCL_EVENTS)
{
    copy made;
    begin_copy(&made, "clEnqueueCopyBufferRect", queue, source, target, event);
    cl_int code = intercept_next.clEnqueueCopyBufferRect(
        queue, source, target, from, to, region, source_row, source_slice, target_row, target_slice,
        wait_count, waits, made.command.event);
    return end_copy(&made, code, code ? 0 : region[0] * region[1] * region[2]);
}

static cl_int copy_image(cl_command_queue queue, cl_mem source, cl_mem target, const size_t *from,
                         const size_t *to, const size_t *region, OCL_EVENTS)
{
    copy made;
    begin_copy(&made, "clEnqueueCopyImage", queue, source, target, event);
    cl_int code = intercept_next.clEnqueueCopyImage(queue, source, target, from, to, region,
                                                    wait_count, waits, made.command.event);
    return end_copy(&made, code, code ? 0 : ocl_image_bytes(&made.source, region));
}

static cl_int copy_image_to_buffer(cl_command_queue queue, cl_mem source, cl_mem target,
                                   const size_t *from, const size_t *region, size_t to, OCL_EVENTS)
{
    copy made;
    begin_copy(&made, "clEnqueueCopyImageToBuffer", queue, source, target, event);
    cl_int code = intercept_next.clEnqueueCopyImageToBuffer(queue, source, target, from, region, to,
                                                            wait_count, waits, made.command.event);
    return end_copy(&made, code, code ? 0 : ocl_image_bytes(&made.source, region));
}

static cl_int copy_buffer_to_image(cl_command_queue queue, cl_mem source, cl_mem target,
                                   size_t from, const size_t *to, const size_t *region, OCL_EVENTS)
{
    copy made;
    begin_copy(&made, "clEnqueueCopyBufferToImage", queue, source, target, event);
    cl_int code = intercept_next.clEnqueueCopyBufferToImage(queue, source, target, from, to, region,
                                                            wait_count, waits, made.command.event);
    return end_copy(&made, code, code ? 0 : ocl_image_bytes(&made.target, region));
}

/* A fill copies nothing, so it has a record only where it is forbidden. */
static cl_int end_fill(ocl_command *command, const ocl_memory *target, cl_int code, size_t bytes)
{
    if (ocl_returned(command, code))
        use_on_device(command, target, bytes);
    ocl_involve(command, target);
    if (command->call.kind.flags & TRACE_FORBIDDEN)
        ocl_end_copy(command, TRACE_DEVICE_MEMORY, TRACE_DEVICE_MEMORY, 0);
    return code;
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, OCL_EVENTS)
{
    ocl_memory target = ocl_find_memory(buffer);
    ocl_command command;
    ocl_begin(&command, "clEnqueueFillBuffer", queue);
    cl_int code = intercept_next.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset,
                                                     size, wait_count, waits, event);
    return end_fill(&command, &target, code, size);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *colour,
                         const size_t origin[3], const size_t region[3], OCL_EVENTS)
{
    ocl_memory target = ocl_find_memory(image);
    ocl_command command;
    ocl_begin(&command, "clEnqueueFillImage", queue);
    cl_int code = intercept_next.clEnqueueFillImage(queue, image, colour, origin, region,
                                                    wait_count, waits, event);
    return end_fill(&command, &target, code, code ? 0 : ocl_image_bytes(&target, region));
}

/* An object that is there already does not move. The first that does gets the command's time. */
static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                      cl_mem_migration_flags flags, OCL_EVENTS)
{
    bool to_host = flags & CL_MIGRATE_MEM_OBJECT_HOST;
    trace_action action = to_host ? TRACE_HAND_TO_HOST : TRACE_HAND_TO_DEVICE;
    ocl_command command;
    ocl_begin_transfer(&command, "clEnqueueMigrateMemObjects", queue, CL_FALSE, 0, NULL, event);
    command.call.kind.flags |= TRACE_ESTIMATED;
    cl_int code = intercept_next.clEnqueueMigrateMemObjects(queue, count, objects, flags,
                                                            wait_count, waits, command.event);
    ocl_storage first = {0};
    for (cl_uint i = 0, moved = ocl_returned(&command, code) ? count : 0; i < moved; i++) {
        ocl_storage storage = ocl_find_memory(objects[i]).storage;
        storage.size = to_host ? ocl_take_back(objects[i]) : ocl_take_unsent(objects[i]);
        if (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED || storage.size == 0)
            continue;
        if (first.size)
            ocl_also_hand_over(&command, action, storage.kind, storage.size);
        else
            first = storage;
    }
    command.storage[0] = first.identity;
    ocl_end_hand_over(&command, action, first.kind, first.size);
    return code;
}

void ocl_install_copies(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clEnqueueCopyBuffer, copy_buffer);
    OCL_REPLACE(table, clEnqueueCopyBufferRect, copy_rectangle);
    OCL_REPLACE(table, clEnqueueCopyImage, copy_image);
    OCL_REPLACE(table, clEnqueueCopyImageToBuffer, copy_image_to_buffer);
    OCL_REPLACE(table, clEnqueueCopyBufferToImage, copy_buffer_to_image);
    OCL_REPLACE(table, clEnqueueFillBuffer, fill_buffer);
    OCL_REPLACE(table, clEnqueueFillImage, fill_image);
    OCL_REPLACE(table, clEnqueueMigrateMemObjects, migrate);
}
