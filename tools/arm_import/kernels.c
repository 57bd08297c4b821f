/* Knows which arguments of each kernel need upkeep, and encloses its launches. */
#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/enclose.h"
#include "tools/arm_import/hooks.h"
#include "tools/arm_import/table.h"
#include "tools/arm_import/views.h"

/* Only one thread at a time may set a kernel's arguments, so the lock covers just the table. */
typedef struct arguments {
    cl_kernel kernel;
    size_t count;
    cl_mem *imports; /* by index; NULL for any other argument */
} arguments;

static table kernels = TABLE_INIT;

static arguments *arguments_of(cl_kernel kernel)
{
    table_lock(&kernels);
    arguments *found = table_find(&kernels, kernel);
    table_unlock(&kernels);
    return found;
}

static void forget(cl_kernel kernel)
{
    table_lock(&kernels);
    arguments *found = table_find(&kernels, kernel);
    if (found) {
        table_remove(&kernels, found);
        free(found->imports);
        free(found);
    }
    table_unlock(&kernels);
}

static arguments *add_kernel(cl_kernel kernel)
{
    cl_uint count;
    if (intercept_next.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL))
        return NULL;
    arguments *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (arguments){kernel, count, calloc(count, sizeof(cl_mem))};
    table_lock(&kernels);
    bool is_added = added->imports && table_add(&kernels, added);
    table_unlock(&kernels);
    if (is_added)
        return added;
    free(added->imports);
    free(added);
    return NULL;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int code = intercept_next.clSetKernelArg(kernel, index, size, value);
    if (code != CL_SUCCESS)
        return code;
    cl_mem handle = NULL;
    if (value && size == sizeof(cl_mem))
        memcpy(&handle, value, size);
    if (!views_needs_upkeep(handle))
        handle = NULL;
    arguments *known = arguments_of(kernel);
    if (!known && handle)
        known = add_kernel(kernel);
    if (known && index < known->count)
        known->imports[index] = handle;
    return known || !handle ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/* The driver may hold the last reference, so a new kernel can still meet an old one's record. */
static cl_int release(cl_kernel kernel)
{
    cl_uint count = 0;
    if (arguments_of(kernel))
        intercept_next.clGetKernelInfo(kernel, CL_KERNEL_REFERENCE_COUNT, sizeof count, &count,
                                       NULL);
    if (count == 1)
        forget(kernel);
    return intercept_next.clReleaseKernel(kernel);
}

static cl_kernel create(cl_program program, const char *name, cl_int *error)
{
    cl_kernel kernel = intercept_next.clCreateKernel(program, name, error);
    forget(kernel);
    return kernel;
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *created, cl_uint *count)
{
    cl_uint own_count = 0;
    count = count ? count : &own_count;
    cl_int code = intercept_next.clCreateKernelsInProgram(program, room, created, count);
    for (cl_uint i = 0; code == CL_SUCCESS && created && i < *count; i++)
        forget(created[i]);
    return code;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *error)
{
    cl_kernel kernel = intercept_next.clCloneKernel(original, error);
    forget(kernel);
    const arguments *known = kernel ? arguments_of(original) : NULL;
    if (!known)
        return kernel;
    arguments *added = add_kernel(kernel);
    if (added) {
        memcpy(added->imports, known->imports, known->count * sizeof(cl_mem));
        return kernel;
    }
    intercept_next.clReleaseKernel(kernel);
    if (error)
        *error = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

static bool any_needs_upkeep(const cl_mem *handles, size_t count)
{
    for (size_t i = 0; handles && i < count; i++)
        if (views_needs_upkeep(handles[i]))
            return true;
    return false;
}

static cl_int submit(const command *launch, const cl_mem *handles, size_t count)
{
    return any_needs_upkeep(handles, count) ? enclose(launch, handles, count)
                                            : launch->enqueue(launch);
}

static cl_int submit_kernel(const command *launch, cl_kernel kernel)
{
    const arguments *known = arguments_of(kernel);
    return submit(launch, known ? known->imports : NULL, known ? known->count : 0);
}

typedef struct range {
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
} range;

static cl_int pass_range(const command *self)
{
    const range *grid = self->details;
    return intercept_next.clEnqueueNDRangeKernel(self->queue, grid->kernel, grid->dimensions,
                                                 grid->offset, grid->global, grid->local,
                                                 self->wait_count, self->waits, self->event);
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                            const size_t *offset, const size_t *global, const size_t *local,
                            cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    range grid = {kernel, dimensions, offset, global, local};
    return submit_kernel(&(command){queue, wait_count, waits, event, pass_range, &grid}, kernel);
}

static cl_int pass_task(const command *self)
{
    const cl_kernel *kernel = self->details;
    return intercept_next.clEnqueueTask(self->queue, *kernel, self->wait_count, self->waits,
                                        self->event);
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    return submit_kernel(&(command){queue, wait_count, waits, event, pass_task, &kernel}, kernel);
}

typedef struct native_call {
    void (*function)(void *);
    void *block;
    size_t block_size;
    cl_uint count;
    const cl_mem *handles;
    const void **places;
} native_call;

static cl_int pass_native(const command *self)
{
    const native_call *call = self->details;
    return intercept_next.clEnqueueNativeKernel(
        self->queue, call->function, call->block, call->block_size, call->count, call->handles,
        call->places, self->wait_count, self->waits, self->event);
}

static cl_int enqueue_native(cl_command_queue queue, void (*function)(void *), void *block,
                             size_t block_size, cl_uint count, const cl_mem *handles,
                             const void **places, cl_uint wait_count, const cl_event *waits,
                             cl_event *event)
{
    native_call call = {function, block, block_size, count, handles, places};
    return submit(&(command){queue, wait_count, waits, event, pass_native, &call}, handles, count);
}

/* A mirror counts on the device to keep its bytes. */
static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *handles,
                      cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                      cl_event *event)
{
    if (any_needs_upkeep(handles, count))
        flags &= ~(cl_mem_migration_flags)CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    return intercept_next.clEnqueueMigrateMemObjects(queue, count, handles, flags, wait_count,
                                                     waits, event);
}

void kernels_install(cl_icd_dispatch *hooks)
{
    hooks->clSetKernelArg = set_argument;
    hooks->clReleaseKernel = release;
    hooks->clCreateKernel = create;
    hooks->clCreateKernelsInProgram = create_all;
    hooks->clEnqueueNDRangeKernel = enqueue_range;
    HOOK(hooks, clCloneKernel, clone_kernel);
    HOOK(hooks, clEnqueueTask, enqueue_task);
    HOOK(hooks, clEnqueueNativeKernel, enqueue_native);
    HOOK(hooks, clEnqueueMigrateMemObjects, migrate);
}
