/* Maps and unmaps, each with the bytes that a driver which does not share has to move. */
#include "tools/trace/opencl/addresses.h"
#include "tools/trace/opencl/command.h"
#include "tools/trace/opencl/images.h"

static void end_map(ocl_command *command, trace_kind storage, cl_map_flags flags,
                    ocl_mapping mapping, size_t bytes)
{
    /* No flags at all is taken for both reading and writing. */
    mapping.written = flags == CL_MAP_READ ? 0 : bytes;
    mapping.is_pinned = storage.memory == TRACE_ALLOC_HOST_PTR || storage.memory == TRACE_NV_HOST ||
                        storage.memory == TRACE_USE_HOST_PTR || storage.memory == TRACE_SVM_COARSE;
    if (mapping.owner && !(command->call.kind.flags & TRACE_FAILED))
        ocl_add_mapping(mapping);
    ocl_end_hand_over(command, TRACE_HAND_TO_HOST, storage,
                      flags & CL_MAP_WRITE_INVALIDATE_REGION ? 0 : bytes);
}

static void end_object_map(ocl_command *command, const ocl_memory *memory, cl_map_flags flags,
                           const void *start, size_t span, size_t bytes)
{
    ocl_returned(command, start ? CL_SUCCESS : CL_MAP_FAILURE);
    ocl_involve(command, memory);
    if (start)
        ocl_memory_accessed(memory->handle, 0);
    end_map(command, memory->storage.kind, flags,
            (ocl_mapping){.owner = memory->handle, .start = start, .span = span}, bytes);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, OCL_EVENTS, cl_int *code)
{
    ocl_memory memory = ocl_find_memory(buffer);
    ocl_command command;
    ocl_begin_transfer(&command, "clEnqueueMapBuffer", queue, blocking, wait_count, waits, event);
    void *start = intercept_next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size,
                                                    wait_count, waits, command.event, code);
    end_object_map(&command, &memory, flags, start, size, size);
    return start;
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row, size_t *slice,
                       OCL_EVENTS, cl_int *code)
{
    ocl_memory memory = ocl_find_memory(image);
    ocl_command command;
    ocl_begin_transfer(&command, "clEnqueueMapImage", queue, blocking, wait_count, waits, event);
    void *start =
        intercept_next.clEnqueueMapImage(queue, image, blocking, flags, origin, region, row, slice,
                                         wait_count, waits, command.event, code);
    size_t bytes = 0;
    size_t span = 0;
    if (start) {
        bytes = ocl_image_bytes(&memory, region);
        span = ocl_image_bytes(&memory, (size_t[]){region[0], 1, 1}) + *row * (region[1] - 1) +
               (slice ? *slice * (region[2] - 1) : 0);
    }
    end_object_map(&command, &memory, flags, start, span, bytes);
    return start;
}

/* The mapping was taken before the call, after which another thread may map the same address. */
static cl_int end_unmap(ocl_command *command, trace_kind storage, ocl_mapping mapping, cl_int code)
{
    if (!ocl_returned(command, code) && mapping.owner)
        ocl_add_mapping(mapping);
    ocl_end_hand_over(command, TRACE_HAND_TO_DEVICE, storage, mapping.written);
    return code;
}

/* An unmap that moves nothing needs no time, and an event is the dearest part of tracing it. */
static void begin_unmap(ocl_command *command, const char *function, cl_command_queue queue,
                        ocl_mapping mapping, cl_event *event)
{
    ocl_begin_transfer(command, function, queue, CL_FALSE, 0, NULL, event);
    if (mapping.written == 0)
        command->event = event;
}

static cl_int unmap(cl_command_queue queue, cl_mem object, void *start, OCL_EVENTS)
{
    ocl_memory memory = ocl_find_memory(object);
    ocl_mapping mapping = ocl_take_mapping(object, start);
    ocl_command command;
    begin_unmap(&command, "clEnqueueUnmapMemObject", queue, mapping, event);
    cl_int code = intercept_next.clEnqueueUnmapMemObject(queue, object, start, wait_count, waits,
                                                         command.event);
    ocl_involve(&command, &memory);
    if (code == CL_SUCCESS)
        ocl_memory_accessed(object, mapping.written);
    return end_unmap(&command, memory.storage.kind, mapping, code);
}

/* Maps of other SVM only order the work. */
static trace_kind storage_of(ocl_allocation allocation)
{
    return (trace_kind){.memory = allocation.memory == TRACE_SVM_COARSE ? TRACE_SVM_COARSE : 0};
}

static cl_int map_svm(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *start,
                      size_t size, OCL_EVENTS)
{
    ocl_allocation allocation = ocl_find_allocation(start);
    ocl_command command;
    ocl_begin_transfer(&command, "clEnqueueSVMMap", queue, blocking, wait_count, waits, event);
    cl_int code = intercept_next.clEnqueueSVMMap(queue, blocking, flags, start, size, wait_count,
                                                 waits, command.event);
    ocl_returned(&command, code);
    end_map(&command, storage_of(allocation), flags,
            (ocl_mapping){.owner = allocation.start, .start = start, .span = size}, size);
    return code;
}

static cl_int unmap_svm(cl_command_queue queue, void *start, OCL_EVENTS)
{
    ocl_allocation allocation = ocl_find_allocation(start);
    ocl_mapping mapping = ocl_take_mapping(allocation.start, start);
    ocl_command command;
    begin_unmap(&command, "clEnqueueSVMUnmap", queue, mapping, event);
    cl_int code = intercept_next.clEnqueueSVMUnmap(queue, start, wait_count, waits, command.event);
    return end_unmap(&command, storage_of(allocation), mapping, code);
}

void ocl_install_maps(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clEnqueueMapBuffer, map_buffer);
    OCL_REPLACE(table, clEnqueueMapImage, map_image);
    OCL_REPLACE(table, clEnqueueUnmapMemObject, unmap);
    OCL_REPLACE(table, clEnqueueSVMMap, map_svm);
    OCL_REPLACE(table, clEnqueueSVMUnmap, unmap_svm);
}
