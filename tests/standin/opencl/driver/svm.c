/* Shared virtual memory. An allocation is a buffer that the program never sees, and so is each
 * address within it that a kernel is given. */
#include "memory.h"

#include <unistd.h>

cl_mem svm_holding(const void *pointer)
{
    for (cl_mem buffer = object_first(BUFFER); buffer; buffer = object_next(buffer))
        if (buffer->is_svm && !buffer->parent && buffer->object.references &&
            ranges_overlap(pointer, 1, buffer->storage->host, buffer->size))
            return buffer;
    return NULL;
}

static size_t offset_in(cl_mem allocation, const void *pointer)
{
    return (size_t)((const unsigned char *)pointer - allocation->storage->host);
}

/* The driver's lock would keep these calls apart, so each lets go of it for a moment. */
static void check_alone(void)
{
    static unsigned under_way;
    if (!model->vendor->has_fragile_svm)
        return;
    if (under_way++)
        violation("two threads allocated or freed SVM at once");
    pthread_mutex_unlock(&driver_lock);
    usleep(200);
    pthread_mutex_lock(&driver_lock);
    under_way--;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    ENTER_OR_RETURN(clSVMAlloc, NULL);
    check_alone();
    bool fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
    if (model->svm < (fine ? SVM_COHERENT : SVM_COPIED) || alignment > sizeof(cl_long16) ||
        buffer_check(context, flags, CL_MEM_SVM_FINE_GRAIN_BUFFER, size))
        return NULL;
    struct storage *storage =
        storage_new(model->svm == SVM_COHERENT ? SHARED : SHADOWED, size, NULL);
    cl_mem allocation = buffer_new(context, CL_MEM_READ_WRITE, storage, NULL);
    if (!allocation)
        return NULL;
    allocation->is_svm = true;
    storage->faults_unless_mapped = model->svm == SVM_COPIED;
    storage_guard(storage, false);
    return storage->host;
}

static cl_mem view_of(cl_mem allocation, const size_t *offset)
{
    for (cl_mem view = object_first(BUFFER); view; view = object_next(view))
        if (view->is_svm && view->parent == allocation && view->object.references &&
            (!offset || view->offset == *offset))
            return view;
    return NULL;
}

void clSVMFree(cl_context context, void *pointer)
{
    ENTER_OR_RETURN(clSVMFree, );
    check_alone();
    cl_mem allocation = svm_holding(pointer);
    if (!allocation || allocation->object.context != context || offset_in(allocation, pointer)) {
        if (pointer)
            violation("clSVMFree was given a pointer that clSVMAlloc did not return");
        return;
    }
    if (allocation->storage->pending_commands)
        violation("SVM was freed while a command on it was unfinished");
    for (cl_mem view; (view = view_of(allocation, NULL));)
        object_release(view, BUFFER);
    object_release(allocation, BUFFER);
}

/* The functions below find the buffer under the lock, and then make the call that takes one. */

static cl_int find_for(enum call call, const void *pointer, cl_mem *allocation)
{
    __attribute__((cleanup(leave))) const cl_int refusal = enter(call);
    TRY(refusal);
    if (model->svm == SVM_ABSENT)
        return CL_INVALID_OPERATION;
    *allocation = svm_holding(pointer);
    if (!*allocation)
        return CL_INVALID_VALUE;
    size_t offset = offset_in(*allocation, pointer);
    if (call != CALL_clSetKernelArgSVMPointer)
        return CL_SUCCESS;
    cl_mem view = view_of(*allocation, &offset);
    if (!view) {
        view = buffer_part(*allocation, CL_MEM_READ_WRITE,
                           (cl_buffer_region){offset, (*allocation)->size - offset});
        view->is_svm = true;
    }
    *allocation = view;
    return CL_SUCCESS;
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    cl_mem allocation = NULL;
    TRY(find_for(CALL_clEnqueueSVMMap, pointer, &allocation));
    cl_int error = CL_SUCCESS;
    clEnqueueMapBuffer(queue, allocation, blocking, flags, offset_in(allocation, pointer), size,
                       wait_count, wait_list, event, &error);
    return error;
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event)
{
    cl_mem allocation = NULL;
    TRY(find_for(CALL_clEnqueueSVMUnmap, pointer, &allocation));
    return clEnqueueUnmapMemObject(queue, allocation, pointer, wait_count, wait_list, event);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_mem view = NULL;
    TRY(find_for(CALL_clSetKernelArgSVMPointer, pointer, &view));
    return clSetKernelArg(kernel, index, sizeof(cl_mem), &view);
}
