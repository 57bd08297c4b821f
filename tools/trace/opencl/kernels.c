/* Kernels, and the memory objects among their arguments. */
#include "tools/trace/opencl/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "tools/trace/opencl/command.h"
#include "tools/trace/opencl/waits.h"
#include "util/array.h"

typedef struct entry {
    zcb_interval key;
    unsigned references;
    ZCB_ARRAY(cl_mem) arguments; /* NULL where one is no memory object */
} entry;

static zcb_intervals kernels;

static void forget(entry *kernel)
{
    zcb_intervals_remove(&kernels, &kernel->key);
    free(kernel->arguments.items);
    free(kernel);
}

static void store_argument(entry *kernel, size_t index, cl_mem object)
{
    if (object && !zcb_array_reserve(&kernel->arguments.items, &kernel->arguments.capacity,
                                     index + 1, sizeof(cl_mem))) {
        ocl_out_of_memory();
        return;
    }
    while (object && kernel->arguments.count <= index)
        kernel->arguments.items[kernel->arguments.count++] = NULL;
    if (index < kernel->arguments.count)
        kernel->arguments.items[index] = object;
}

/* `original` is NULL unless the kernel is a clone. */
static cl_kernel remember(cl_kernel handle, cl_kernel original)
{
    entry *kernel = handle ? ocl_allocate(sizeof *kernel) : NULL;
    if (!kernel)
        return handle;
    kernel->references = 1;
    ocl_lock();
    entry *stale = ocl_table_find(&kernels, handle);
    if (stale)
        forget(stale);
    const entry *model = ocl_table_find(&kernels, original);
    for (size_t i = 0; model && i < model->arguments.count; i++)
        store_argument(kernel, i, model->arguments.items[i]);
    ocl_table_add(&kernels, &kernel->key, handle);
    ocl_unlock();
    return handle;
}

static cl_kernel create(cl_program program, const char *name, cl_int *code)
{
    return remember(intercept_next.clCreateKernel(program, name, code), NULL);
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *code)
{
    return remember(intercept_next.clCloneKernel(original, code), original);
}

static cl_int create_all(cl_program program, cl_uint capacity, cl_kernel *handles, cl_uint *count)
{
    cl_uint own_count = 0;
    if (handles && !count)
        count = &own_count;
    cl_int code = intercept_next.clCreateKernelsInProgram(program, capacity, handles, count);
    for (cl_uint i = 0; code == CL_SUCCESS && handles && i < *count && i < capacity; i++)
        remember(handles[i], NULL);
    return code;
}

static cl_int retain(cl_kernel handle)
{
    ocl_lock();
    entry *kernel = ocl_table_find(&kernels, handle);
    if (kernel)
        kernel->references++;
    ocl_unlock();
    return intercept_next.clRetainKernel(handle);
}

static cl_int release(cl_kernel handle)
{
    ocl_lock();
    entry *kernel = ocl_table_find(&kernels, handle);
    if (kernel && --kernel->references == 0)
        forget(kernel);
    ocl_unlock();
    return intercept_next.clReleaseKernel(handle);
}

static void note_argument(cl_kernel handle, cl_uint index, cl_mem candidate)
{
    ocl_lock();
    entry *kernel = ocl_table_find(&kernels, handle);
    if (kernel)
        store_argument(kernel, index, candidate && ocl_is_memory(candidate) ? candidate : NULL);
    ocl_unlock();
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
    cl_int code = intercept_next.clSetKernelArg(handle, index, size, value);
    /* Only an argument of this size can be a memory object, now or at any other time. */
    if (code == CL_SUCCESS && size == sizeof(cl_mem)) {
        cl_mem candidate = NULL;
        if (value)
            memcpy(&candidate, value, sizeof(cl_mem));
        note_argument(handle, index, candidate);
    }
    return code;
}

cl_int ocl_set_pointer_argument(cl_api_clSetKernelArgSVMPointer set, cl_kernel kernel,
                                cl_uint index, const void *pointer)
{
    cl_int code = set(kernel, index, pointer);
    if (code == CL_SUCCESS)
        note_argument(kernel, index, NULL);
    return code;
}

static cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return ocl_set_pointer_argument(intercept_next.clSetKernelArgSVMPointer, kernel, index,
                                    pointer);
}

/* Needs the lock, and lets go of it for each record, so it finds the arguments afresh. */
static void use_arguments(const ocl_command *command, cl_kernel handle, const cl_mem *objects,
                          size_t count, ocl_kernel_use *use)
{
    const entry *kernel = ocl_table_find(&kernels, handle);
    for (size_t i = 0; i < (kernel ? kernel->arguments.count : count); i++) {
        ocl_storage unsent = ocl_kernel_uses(kernel ? kernel->arguments.items[i] : objects[i], use);
        if (unsent.size == 0)
            continue;
        ocl_unlock();
        ocl_also_hand_over(command, TRACE_HAND_TO_DEVICE, unsent.kind, unsent.size);
        ocl_lock();
        kernel = ocl_table_find(&kernels, handle);
    }
}

/* A native kernel has a list of objects in place of a handle. */
static cl_int end_launch(ocl_command *command, cl_int code, cl_kernel handle, const cl_mem *objects,
                         size_t count)
{
    ocl_kernel_use use = {.launch = &command->call, .waits_so_far = ocl_waits_so_far()};
    if (ocl_returned(command, code)) {
        ocl_lock();
        use_arguments(command, handle, objects, count, &use);
        ocl_unlock();
        ocl_queue_gets_kernel(command->handle, use.uses_import);
    }
    if (use.never_mapped.memory) {
        command->call.kind.flags |= TRACE_NEVER_MAPPED;
        ocl_end_hand_over(command, TRACE_KERNEL, use.never_mapped, 0);
    } else {
        ocl_end(command, TRACE_KERNEL, 0);
    }
    return code;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, OCL_EVENTS)
{
    ocl_command command;
    ocl_begin(&command, "clEnqueueNDRangeKernel", queue);
    cl_int code = intercept_next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                        local, wait_count, waits, event);
    return end_launch(&command, code, kernel, NULL, 0);
}

static cl_int launch_task(cl_command_queue queue, cl_kernel kernel, OCL_EVENTS)
{
    ocl_command command;
    ocl_begin(&command, "clEnqueueTask", queue);
    cl_int code = intercept_next.clEnqueueTask(queue, kernel, wait_count, waits, event);
    return end_launch(&command, code, kernel, NULL, 0);
}

static cl_int launch_native(cl_command_queue queue, void(CL_CALLBACK *function)(void *),
                            void *arguments, size_t size, cl_uint count, const cl_mem *objects,
                            const void **places, OCL_EVENTS)
{
    ocl_command command;
    ocl_begin(&command, "clEnqueueNativeKernel", queue);
    cl_int code = intercept_next.clEnqueueNativeKernel(queue, function, arguments, size, count,
                                                       objects, places, wait_count, waits, event);
    return end_launch(&command, code, NULL, objects, count);
}

void ocl_install_kernels(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clCreateKernel, create);
    OCL_REPLACE(table, clCloneKernel, clone_kernel);
    OCL_REPLACE(table, clCreateKernelsInProgram, create_all);
    OCL_REPLACE(table, clRetainKernel, retain);
    OCL_REPLACE(table, clReleaseKernel, release);
    OCL_REPLACE(table, clSetKernelArg, set_argument);
    OCL_REPLACE(table, clSetKernelArgSVMPointer, set_svm_argument);
    OCL_REPLACE(table, clEnqueueNDRangeKernel, launch);
    OCL_REPLACE(table, clEnqueueTask, launch_task);
    OCL_REPLACE(table, clEnqueueNativeKernel, launch_native);
}
