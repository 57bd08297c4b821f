#include "memory.h"

#define HOST_POINTER_FLAGS                                                                         \
    ((cl_mem_flags)(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR))

enum {
    NV_LOCATION_HOST = 1,
    NV_PINNED = 2,
};

static bool several(cl_mem_flags flags)
{
    return flags & (flags - 1);
}

cl_int buffer_check(cl_context context, cl_mem_flags flags, cl_mem_flags other_flags, size_t size)
{
    TRY(object_check(context, CONTEXT));
    if (flags & ~(KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS | other_flags) ||
        several(flags & KERNEL_ACCESS_FLAGS) || several(flags & HOST_ACCESS_FLAGS))
        return CL_INVALID_VALUE;
    return size && size <= LARGEST_BUFFER ? CL_SUCCESS : CL_INVALID_BUFFER_SIZE;
}

cl_int buffer_check_host_access(cl_mem buffer, bool reads, bool writes)
{
    cl_mem_flags forbidding = CL_MEM_HOST_NO_ACCESS;
    if (reads)
        forbidding |= CL_MEM_HOST_WRITE_ONLY;
    if (writes)
        forbidding |= CL_MEM_HOST_READ_ONLY;
    bool only_hints = is_arm_import(buffer);
    return buffer->flags & forbidding && !only_hints ? CL_INVALID_OPERATION : CL_SUCCESS;
}

static void destroy_buffer(void *handle)
{
    cl_mem buffer = handle;
    buffer_drop_mappings(buffer);
    pocl()->cl->clReleaseMemObject(buffer->real);
    if (buffer->parent) {
        /* Before the parent's callbacks, which may free the memory. */
        callbacks_fire(&buffer->object, CL_COMPLETE);
        object_drop(buffer->parent);
    } else {
        storage_free(buffer->storage);
    }
}

static cl_mem new_view(cl_context context, cl_mem_flags flags, struct storage *storage,
                       cl_buffer_region region)
{
    cl_mem buffer = object_new(BUFFER, sizeof *buffer, context, destroy_buffer);
    buffer->storage = storage;
    buffer->flags = flags;
    buffer->offset = region.origin;
    buffer->size = region.size;
    cl_int error = CL_SUCCESS;
    buffer->real = pocl()->cl->clCreateBuffer(pocl()->context, CL_MEM_USE_HOST_PTR, region.size,
                                              device_bytes(buffer), &error);
    if (error)
        fatal("PoCL refused a buffer of %zu bytes (error %d)", region.size, error);
    return buffer;
}

cl_mem buffer_new(cl_context context, cl_mem_flags flags, struct storage *storage, cl_int *error)
{
    if (!storage)
        return creation_failed(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return created(error, new_view(context, flags, storage, (cl_buffer_region){0, storage->size}));
}

cl_mem buffer_part(cl_mem parent, cl_mem_flags flags, cl_buffer_region region)
{
    cl_mem buffer = new_view(parent->object.context, flags, parent->storage, region);
    buffer->parent = parent;
    object_hold(parent);
    return buffer;
}

static bool is_drivers_own(const void *host)
{
    for (cl_mem buffer = object_first(BUFFER); buffer; buffer = object_next(buffer)) {
        const struct storage *storage = buffer->storage;
        if (!storage->host_is_borrowed && ranges_overlap(host, 1, storage->host, storage->size))
            return true;
    }
    return false;
}

static cl_int check_host_pointer(cl_mem_flags flags, const void *host)
{
    bool uses = flags & CL_MEM_USE_HOST_PTR;
    if (uses && several(flags & HOST_POINTER_FLAGS))
        return CL_INVALID_VALUE;
    if (!host == (uses || flags & CL_MEM_COPY_HOST_PTR))
        return CL_INVALID_HOST_PTR;
    if (uses && model->vendor->refuses_own_memory_as_host_pointer && is_drivers_own(host))
        return CL_INVALID_HOST_PTR;
    return CL_SUCCESS;
}

static cl_mem create(cl_context context, cl_mem_flags flags, size_t size, void *host,
                     enum sharing own_memory, cl_int *error)
{
    cl_int problem = buffer_check(context, flags, HOST_POINTER_FLAGS, size);
    if (!problem)
        problem = check_host_pointer(flags, host);
    if (problem)
        return creation_failed(error, problem);

    cl_mem svm = flags & CL_MEM_USE_HOST_PTR ? svm_holding(host) : NULL;
    if (svm && host == svm->storage->host && size <= svm->size)
        return created(error, buffer_part(svm, flags, (cl_buffer_region){0, size}));
    if (flags & CL_MEM_USE_HOST_PTR) {
        bool shares = model->vendor->host_pointer == SHARES_WHOLE_LINES &&
                      (uintptr_t)host % CACHE_LINE == 0 && size % CACHE_LINE == 0;
        return buffer_new(context, flags, storage_new(shares ? SHARED : SHADOWED, size, host),
                          error);
    }
    struct storage *storage = storage_new(own_memory, size, NULL);
    if (storage && host)
        memcpy(storage->device, host, size);
    return buffer_new(context, flags, storage, error);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *error)
{
    ENTER_CREATOR(clCreateBuffer, error);
    return create(context, flags, size, host_ptr, model->vendor->own_memory, error);
}

static cl_int check_external(cl_context context, const cl_mem_properties *properties,
                             cl_mem_flags flags, size_t size, const void *host)
{
    if (!model->external_dma_buf || properties[0] != CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR ||
        properties[1] > INT32_MAX || properties[2])
        return CL_INVALID_PROPERTY;
    return host ? CL_INVALID_HOST_PTR : buffer_check(context, flags, 0, size);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr, cl_int *error)
{
    ENTER_CREATOR(clCreateBufferWithProperties, error);
    if (!properties || !properties[0])
        return create(context, flags, size, host_ptr, model->vendor->own_memory, error);
    cl_int problem = check_external(context, properties, flags, size, host_ptr);
    if (problem)
        return creation_failed(error, problem);
    return dma_buf_import(context, flags, (int)properties[1], size, true, error);
}

cl_mem clCreateBufferNV(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags, size_t size,
                        void *host_ptr, cl_int *error)
{
    ENTER_CREATOR(clCreateBufferNV, error);
    bool on_host = nv_flags & NV_LOCATION_HOST;
    if (nv_flags & ~(cl_bitfield)(NV_LOCATION_HOST | NV_PINNED) ||
        (on_host && flags & CL_MEM_USE_HOST_PTR))
        return creation_failed(error, CL_INVALID_VALUE);
    return create(context, flags, size, host_ptr, on_host ? SHARED : SHADOWED, error);
}

/* A sub-buffer may narrow its parent's access, never widen it. */
static bool widens(cl_mem_flags flags, cl_mem_flags parent)
{
    cl_mem_flags kernel_limit = parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    cl_mem_flags host_limit = parent & HOST_ACCESS_FLAGS;
    return (kernel_limit && flags & KERNEL_ACCESS_FLAGS & ~kernel_limit) ||
           (host_limit && flags & HOST_ACCESS_FLAGS & ~(host_limit | CL_MEM_HOST_NO_ACCESS));
}

static cl_int check_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                               const cl_buffer_region *region)
{
    if (object_check(parent, BUFFER) || parent->parent)
        return CL_INVALID_MEM_OBJECT;
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region || widens(flags, parent->flags))
        return CL_INVALID_VALUE;
    TRY(buffer_check(parent->object.context, flags, 0, region->size));
    if (!range_fits(region->origin, region->size, parent->size))
        return CL_INVALID_VALUE;
    bool aligned = region->origin % (model->vendor->alignment_bits / 8) == 0;
    return aligned ? CL_SUCCESS : CL_MISALIGNED_SUB_BUFFER_OFFSET;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *error)
{
    ENTER_CREATOR(clCreateSubBuffer, error);
    const cl_buffer_region *region = info;
    cl_int problem = check_sub_buffer(parent, flags, type, region);
    if (problem)
        return creation_failed(error, problem);

    cl_mem_flags inherited = HOST_POINTER_FLAGS;
    if (!(flags & KERNEL_ACCESS_FLAGS))
        inherited |= KERNEL_ACCESS_FLAGS;
    if (!(flags & HOST_ACCESS_FLAGS))
        inherited |= HOST_ACCESS_FLAGS;
    return created(error, buffer_part(parent, flags | (parent->flags & inherited), *region));
}

cl_int clRetainMemObject(cl_mem buffer)
{
    ENTER(clRetainMemObject);
    return object_retain(buffer, BUFFER);
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    ENTER(clReleaseMemObject);
    return object_release(buffer, BUFFER);
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, void(CL_CALLBACK *notify)(cl_mem, void *),
                                        void *user_data)
{
    ENTER(clSetMemObjectDestructorCallback);
    TRY(object_check(buffer, BUFFER));
    if (!notify)
        return CL_INVALID_VALUE;
    callback_add(buffer, (struct callback){.function.buffer = notify, .data = user_data});
    return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t size, void *value,
                          size_t *size_ret)
{
    ENTER(clGetMemObjectInfo);
    TRY(object_check(buffer, BUFFER));
    if (model->version < 30 && name > CL_MEM_OFFSET)
        return CL_INVALID_VALUE;
    struct query query = query_of(size, value, size_ret);
    switch (name) {
    case CL_MEM_TYPE:
        return ANSWER(query, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
        return ANSWER(query, cl_mem_flags, buffer->flags);
    case CL_MEM_SIZE:
        return ANSWER(query, size_t, buffer->size);
    case CL_MEM_HOST_PTR:
        return answer_pointer(query, buffer->flags & CL_MEM_USE_HOST_PTR
                                         ? buffer->storage->host + buffer->offset
                                         : NULL);
    case CL_MEM_MAP_COUNT:
        return ANSWER(query, cl_uint, buffer_map_count(buffer));
    case CL_MEM_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, buffer->object.references);
    case CL_MEM_CONTEXT:
        return answer_pointer(query, buffer->object.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer_pointer(query, buffer->parent);
    case CL_MEM_OFFSET:
        return ANSWER(query, size_t, buffer->offset);
    case CL_MEM_USES_SVM_POINTER:
        return ANSWER(query, cl_bool, CL_FALSE);
    case CL_MEM_PROPERTIES:
        return answer(query, NULL, 0);
    default:
        return CL_INVALID_VALUE;
    }
}
