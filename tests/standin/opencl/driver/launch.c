/* Running a kernel. PoCL sees a launch only once its turn has come, and runs it to the end. */
#include "memory.h"
#include "program.h"

#define PROOF_KERNEL "zcb_probe"

struct launch {
    cl_kernel kernel;
    struct argument *arguments;
    cl_uint dimensions;
    bool has_local_size;
    size_t offset[3], global[3], local[3];
};

static cl_int run_on_pocl(const struct launch *launch)
{
    static _Thread_local cl_command_queue queue;
    const cl_icd_dispatch *cl = pocl()->cl;
    cl_int error = CL_SUCCESS;
    if (!queue)
        queue = cl->clCreateCommandQueue(pocl()->context, pocl()->device, 0, &error);
    TRY(error);
    for (cl_uint i = 0; i < launch->kernel->argument_count; i++)
        TRY(argument_pass_to_pocl(launch->kernel, i, &launch->arguments[i]));
    TRY(cl->clEnqueueNDRangeKernel(queue, launch->kernel->real, launch->dimensions, launch->offset,
                                   launch->global, launch->has_local_size ? launch->local : NULL, 0,
                                   NULL, NULL));
    pthread_mutex_unlock(&driver_lock);
    error = cl->clFinish(queue);
    pthread_mutex_lock(&driver_lock);
    return error;
}

static void check_kernel_is_kept(const struct work *work)
{
    const struct launch *launch = work->payload;
    if (!model->vendor->has_fragile_svm || launch->kernel->object.references)
        return;
    for (size_t i = 0; i < work->use_count; i++)
        if (work->uses[i].buffer->is_svm) {
            violation("%s was released before its launch on SVM ran", work->name);
            return;
        }
}

static cl_int run_launch(const struct work *work)
{
    maybe_misbehave(AT_KERNEL);
    check_kernel_is_kept(work);

    /* Only a comparison shows whether a kernel writes a buffer. */
    void **before = allocate(work->use_count * sizeof *before);
    for (size_t i = 0; i < work->use_count; i++) {
        cl_mem buffer = work->uses[i].buffer;
        if (!work->is_proof && buffer_is_mapped(buffer, false))
            before[i] = duplicate(device_bytes(buffer), buffer->size);
    }
    cl_int error = run_on_pocl(work->payload);
    for (size_t i = 0; i < work->use_count; i++) {
        cl_mem buffer = work->uses[i].buffer;
        if (before[i] && memcmp(before[i], device_bytes(buffer), buffer->size) != 0)
            violation("%s wrote a buffer that is mapped for reading", work->name);
        free(before[i]);
    }
    free(before);
    return error;
}

static void clean_up_launch(const struct work *work)
{
    const struct launch *launch = work->payload;
    arguments_free(launch->arguments, launch->kernel->argument_count);
    object_drop(launch->kernel);
}

static cl_int check_arguments(cl_kernel kernel)
{
    for (cl_uint i = 0; i < kernel->argument_count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        if (!argument->is_set)
            return CL_INVALID_KERNEL_ARGS;
        if (!argument->buffer)
            continue;
        if (!object_is_live(argument->buffer, BUFFER) ||
            argument->buffer->object.serial != argument->buffer_serial) {
            violation("argument %u of %s is a buffer that was released", i, kernel->name);
            return CL_INVALID_KERNEL_ARGS;
        }
        if (argument->buffer->object.context != kernel->object.context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

static cl_int set_grid(struct launch *launch, const size_t *offset, const size_t *global,
                       const size_t *local)
{
    if (launch->dimensions < 1 || launch->dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    size_t room = 0;
    TRY(pocl()->cl->clGetKernelWorkGroupInfo(launch->kernel->real, pocl()->device,
                                             CL_KERNEL_WORK_GROUP_SIZE, sizeof room, &room, NULL));
    for (cl_uint i = 0; i < launch->dimensions; i++) {
        if (!global || (!global[i] && model->version < 21))
            return CL_INVALID_GLOBAL_WORK_SIZE;
        launch->global[i] = global[i];
        launch->offset[i] = offset ? offset[i] : 0;
        launch->local[i] = local ? local[i] : 1;
        if (!launch->local[i] || launch->local[i] > room || global[i] % launch->local[i])
            return CL_INVALID_WORK_GROUP_SIZE;
        room /= launch->local[i];
    }
    launch->has_local_size = local != NULL;
    return CL_SUCCESS;
}

static cl_int enqueue_launch(struct order order, cl_command_type type, cl_kernel kernel,
                             cl_uint dimensions, const size_t *offset, const size_t *global,
                             const size_t *local)
{
    TRY(order_check(order));
    TRY(object_check(kernel, KERNEL));
    if (kernel->object.context != order.queue->object.context)
        return CL_INVALID_CONTEXT;
    TRY(check_arguments(kernel));
    struct launch launch = {.kernel = kernel, .dimensions = dimensions};
    TRY(set_grid(&launch, offset, global, local));

    launch.arguments = arguments_copy(kernel);
    object_hold(kernel);
    struct use *uses = allocate(kernel->argument_count * sizeof *uses);
    size_t count = 0;
    for (cl_uint i = 0; i < kernel->argument_count; i++)
        if (kernel->arguments[i].buffer)
            uses[count++] = (struct use){kernel->arguments[i].buffer, READS};
    cl_int error = command_enqueue(order, (struct work){
                                              .type = type,
                                              .name = kernel->name,
                                              .is_proof = strcmp(kernel->name, PROOF_KERNEL) == 0,
                                              .uses = uses,
                                              .use_count = count,
                                              .payload = &launch,
                                              .payload_size = sizeof launch,
                                              .run = run_launch,
                                              .clean_up = clean_up_launch,
                                          });
    free(uses);
    return error;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueNDRangeKernel);
    return enqueue_launch(order_of(queue, wait_count, wait_list, event), CL_COMMAND_NDRANGE_KERNEL,
                          kernel, dimensions, offset, global, local);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *event)
{
    ENTER(clEnqueueTask);
    const size_t one = 1;
    return enqueue_launch(order_of(queue, wait_count, wait_list, event), CL_COMMAND_TASK, kernel, 1,
                          NULL, &one, &one);
}
