#include "memory.h"

static struct mapping *first_mapping(cl_mem buffer)
{
    return LIST_FIRST(&buffer->storage->mappings);
}

static struct mapping *next(const struct mapping *mapping)
{
    return LIST_NEXT(mapping, link);
}

bool buffer_is_mapped(cl_mem buffer, bool for_writing)
{
    for (const struct mapping *mapping = first_mapping(buffer); mapping; mapping = next(mapping))
        if (mapping->has_run && mapped_for_writing(mapping) == for_writing &&
            ranges_overlap(device_bytes(buffer), buffer->size, device_bytes(mapping->buffer),
                           mapping->buffer->size))
            return true;
    return false;
}

cl_uint buffer_map_count(cl_mem buffer)
{
    cl_uint count = 0;
    for (const struct mapping *mapping = first_mapping(buffer); mapping; mapping = next(mapping))
        count += mapping->buffer == buffer;
    return count;
}

static struct mapping *mapping_new(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    struct storage *storage = buffer->storage;
    offset += buffer->offset;
    struct cache view = {.ram = storage->device + offset, .size = size};
    if (storage->sharing == CACHED) {
        size_t lead = offset % page_size();
        unsigned char *pages = pages_new(lead + size);
        if (!pages)
            return NULL;
        view.cpu = pages + lead;
        view.clean = allocate(size);
    } else {
        view.cpu = storage->host + offset;
    }
    struct mapping *mapping = allocate(sizeof *mapping);
    *mapping = (struct mapping){.buffer = buffer, .flags = flags, .view = view, .holds = 2};
    LIST_INSERT_HEAD(&storage->mappings, mapping, link);
    counts.live_mappings++;
    return mapping;
}

static void mapping_free(struct mapping *mapping)
{
    if (mapping->buffer->storage->sharing == CACHED) {
        size_t lead = (uintptr_t)mapping->view.cpu % page_size();
        pages_retire(mapping->view.cpu - lead, lead + mapping->view.size);
        free(mapping->view.clean);
    }
    LIST_REMOVE(mapping, link);
    counts.live_mappings--;
    free(mapping);
}

static void mapping_drop(struct mapping *mapping)
{
    if (--mapping->holds == 0)
        mapping_free(mapping);
}

void buffer_drop_mappings(cl_mem buffer)
{
    for (struct mapping *mapping = first_mapping(buffer), *after; mapping; mapping = after) {
        after = next(mapping);
        if (mapping->buffer != buffer)
            continue;
        if (!settings.leaks_allowed && mapping->has_run)
            violation("a buffer was released while it was still mapped");
        mapping_free(mapping);
    }
}

static struct mapping *mapping_of(const struct work *work)
{
    return *(struct mapping **)work->payload;
}

static void let_go(const struct work *work)
{
    mapping_drop(mapping_of(work));
}

static cl_int enqueue_on(struct mapping *mapping, struct order order, struct work work)
{
    struct use use = {mapping->buffer, MAPS};
    work.uses = &use;
    work.use_count = 1;
    work.payload = &mapping;
    work.payload_size = sizeof(struct mapping *);
    work.clean_up = let_go;
    return command_enqueue(order, work);
}

static cl_int run_map(const struct work *work)
{
    storage_map(mapping_of(work));
    mapping_of(work)->has_run = true;
    return CL_COMPLETE;
}

static cl_int run_unmap(const struct work *work)
{
    struct mapping *mapping = mapping_of(work);
    if (mapping->has_run)
        storage_unmap(mapping);
    else if (mapping->holds > 1)
        violation("an unmap ran before its map");
    storage_guard(mapping->buffer->storage, false);
    return CL_COMPLETE;
}

static cl_int check_map(struct order order, cl_mem buffer, cl_map_flags flags, size_t offset,
                        size_t size)
{
    TRY(order_check_buffer(order, buffer));
    if (!range_fits(offset, size, buffer->size) ||
        (flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE) &&
         flags != CL_MAP_WRITE_INVALIDATE_REGION))
        return CL_INVALID_VALUE;
    bool writes = flags & ~(cl_map_flags)CL_MAP_READ;
    for (const struct mapping *other = first_mapping(buffer); other; other = next(other))
        if (!other->unmap_enqueued && (writes || mapped_for_writing(other)) &&
            ranges_overlap(device_bytes(buffer) + offset, size, other->view.ram, other->view.size))
            return CL_INVALID_OPERATION;
    return buffer_check_host_access(buffer, flags & CL_MAP_READ, writes);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event, cl_int *error)
{
    ENTER_CREATOR(clEnqueueMapBuffer, error);
    struct order order = order_of(queue, wait_count, wait_list, event);
    order.blocking = blocking;
    cl_int problem = check_map(order, buffer, flags, offset, size);
    if (problem)
        return creation_failed(error, problem);
    struct mapping *mapping = mapping_new(buffer, flags, offset, size);
    if (!mapping)
        return creation_failed(error, CL_MAP_FAILURE);

    problem =
        enqueue_on(mapping, order,
                   (struct work){.type = CL_COMMAND_MAP_BUFFER, .name = "a map", .run = run_map});
    if (problem) {
        mapping_drop(mapping);
        return creation_failed(error, problem);
    }
    return created(error, mapping->view.cpu);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *pointer,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueUnmapMemObject);
    struct order order = order_of(queue, wait_count, wait_list, event);
    TRY(order_check_buffer(order, buffer));
    for (struct mapping *mapping = first_mapping(buffer); mapping; mapping = next(mapping)) {
        if (mapping->buffer == buffer && mapping->view.cpu == pointer && !mapping->unmap_enqueued) {
            mapping->unmap_enqueued = true;
            return enqueue_on(mapping, order,
                              (struct work){.type = CL_COMMAND_UNMAP_MEM_OBJECT,
                                            .name = "an unmap",
                                            .run = run_unmap});
        }
    }
    violation("an unmap named a pointer that is not a mapping of its buffer");
    return CL_INVALID_VALUE;
}
