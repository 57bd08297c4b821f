/* dma-bufs. An Arm import is the RAM itself. External memory is a copy that an acquire fills and a
 * release stores, since its bytes are defined only between the two. */
#include "memory.h"

#include "../../dma_buf_pages.h"

struct dma_buf {
    dma_buf_facts facts;
    unsigned char *ram;

    bool is_external;
    int fd; /* which the import took over */
    bool is_acquired;
    struct cache copy; /* its `cpu` is what kernels see */
};

static struct storage *storage_over(int fd, dma_buf_facts facts, size_t size, bool is_external)
{
    unsigned char *ram = dma_buf_map_ram(fd, facts);
    struct storage *storage = ram ? storage_new(SHARED, size, is_external ? NULL : ram) : NULL;
    if (!storage)
        fatal("cannot map a dma-buf of %zu bytes", facts.size);
    storage->dma_buf = allocate(sizeof *storage->dma_buf);
    *storage->dma_buf =
        (struct dma_buf){.facts = facts, .ram = ram, .is_external = is_external, .fd = fd};
    if (is_external)
        storage->dma_buf->copy =
            (struct cache){storage->device, ram, duplicate(storage->device, size), size};
    return storage;
}

cl_mem dma_buf_import(cl_context context, cl_mem_flags flags, int fd, size_t size, bool is_external,
                      cl_int *error)
{
    dma_buf_facts facts = dma_buf_examine(fd);
    if (!facts.size)
        return creation_failed(error, is_external ? CL_INVALID_PROPERTY : CL_OUT_OF_HOST_MEMORY);
    if (size > facts.size)
        return creation_failed(error, CL_INVALID_BUFFER_SIZE);
    if (!facts.writable && is_external && !(flags & CL_MEM_READ_ONLY))
        return creation_failed(error, CL_INVALID_VALUE);
    if (!facts.writable)
        flags = (flags & ~KERNEL_ACCESS_FLAGS) | CL_MEM_READ_ONLY;
    return buffer_new(context, flags, storage_over(fd, facts, size, is_external), error);
}

bool dma_buf_is_arms(const struct dma_buf *self)
{
    return self && !self->is_external;
}

void dma_buf_free(struct dma_buf *self)
{
    if (self->is_acquired && !settings.leaks_allowed)
        violation("external memory was destroyed while it was acquired");
    if (self->is_external && dma_buf_examine(self->fd).inode != self->facts.inode)
        violation("descriptor %d was closed, though its import had taken it over", self->fd);
    else if (self->is_external)
        close(self->fd);
    munmap(self->ram, self->facts.size);
    free(self->copy.clean);
    free(self);
}

/* The proof looks at memory that stays acquired, and on hardware sees the RAM. */
void dma_buf_command_starts(const struct dma_buf *self, const struct work *work)
{
    if (self->is_external && !self->is_acquired)
        violation("%s ran on external memory that is not acquired", work->name);
    else if (self->is_external && work->is_proof)
        cache_invalidate(&self->copy);
}

void dma_buf_command_finished(const struct dma_buf *self, const struct work *work)
{
    if (self->is_acquired && work->is_proof)
        cache_write_back(&self->copy);
}

static cl_int run_hand_over(const struct work *work)
{
    bool acquires = work->type == CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR;
    for (size_t i = 0; i < work->use_count; i++) {
        struct dma_buf *each = work->uses[i].buffer->storage->dma_buf;
        if (each->is_acquired == acquires)
            violation("%s ran on external memory that is %s acquired", work->name,
                      acquires ? "already" : "not");
        else
            (acquires ? cache_invalidate : cache_write_back)(&each->copy);
        each->is_acquired = acquires;
    }
    return CL_COMPLETE;
}

static cl_int hand_over(struct order order, cl_command_type type, const char *name, cl_uint count,
                        const cl_mem *buffers)
{
    TRY(order_check(order));
    if (!count != !buffers)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        TRY(order_check_buffer(order, buffers[i]));
        const struct dma_buf *imported = buffers[i]->storage->dma_buf;
        if (!imported || !imported->is_external || buffers[i]->parent)
            return CL_INVALID_MEM_OBJECT;
    }
    struct use *uses = allocate(count * sizeof *uses);
    for (cl_uint i = 0; i < count; i++)
        uses[i] = (struct use){buffers[i], MAPS};
    cl_int error = command_enqueue(
        order,
        (struct work){
            .type = type, .name = name, .uses = uses, .use_count = count, .run = run_hand_over});
    free(uses);
    return error;
}

cl_int clEnqueueAcquireExternalMemObjectsKHR(cl_command_queue queue, cl_uint count,
                                             const cl_mem *buffers, cl_uint wait_count,
                                             const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueAcquireExternalMemObjectsKHR);
    return hand_over(order_of(queue, wait_count, wait_list, event),
                     CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, "an acquire", count, buffers);
}

cl_int clEnqueueReleaseExternalMemObjectsKHR(cl_command_queue queue, cl_uint count,
                                             const cl_mem *buffers, cl_uint wait_count,
                                             const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueReleaseExternalMemObjectsKHR);
    return hand_over(order_of(queue, wait_count, wait_list, event),
                     CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR, "a release", count, buffers);
}
