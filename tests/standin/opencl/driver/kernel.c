#include "memory.h"
#include "program.h"

struct argument *arguments_copy(cl_kernel kernel)
{
    struct argument *copy = duplicate(kernel->arguments, kernel->argument_count * sizeof *copy);
    for (cl_uint i = 0; i < kernel->argument_count; i++)
        if (copy[i].value)
            copy[i].value = duplicate(copy[i].value, copy[i].size);
    return copy;
}

void arguments_free(struct argument *arguments, cl_uint count)
{
    for (cl_uint i = 0; i < count; i++)
        free(arguments[i].value);
    free(arguments);
}

cl_int argument_pass_to_pocl(cl_kernel kernel, cl_uint index, const struct argument *argument)
{
    const void *value = argument->buffer ? &argument->buffer->real : argument->value;
    return pocl()->cl->clSetKernelArg(kernel->real, index, argument->size, value);
}

static void destroy_kernel(void *handle)
{
    cl_kernel kernel = handle;
    arguments_free(kernel->arguments, kernel->argument_count);
    free(kernel->name);
    pocl()->cl->clReleaseKernel(kernel->real);
    object_drop(kernel->program);
}

static cl_kernel wrap(cl_program program, cl_kernel real)
{
    if (!real)
        return NULL;
    cl_kernel kernel = object_new(KERNEL, sizeof *kernel, program->object.context, destroy_kernel);
    kernel->real = real;
    kernel->program = program;
    object_hold(program);

    const cl_icd_dispatch *cl = pocl()->cl;
    size_t name_size = 0;
    cl->clGetKernelInfo(real, CL_KERNEL_FUNCTION_NAME, 0, NULL, &name_size);
    kernel->name = allocate(name_size);
    cl->clGetKernelInfo(real, CL_KERNEL_FUNCTION_NAME, name_size, kernel->name, NULL);
    cl->clGetKernelInfo(real, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &kernel->argument_count, NULL);
    kernel->arguments = allocate(kernel->argument_count * sizeof *kernel->arguments);
    return kernel;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error)
{
    ENTER_CREATOR(clCreateKernel, error);
    if (object_check(program, PROGRAM))
        return creation_failed(error, CL_INVALID_PROGRAM);
    return wrap(program, pocl()->cl->clCreateKernel(program->real, name, error));
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels,
                                cl_uint *count_ret)
{
    ENTER(clCreateKernelsInProgram);
    TRY(object_check(program, PROGRAM));
    cl_uint count = 0;
    TRY(pocl()->cl->clCreateKernelsInProgram(program->real, capacity, kernels, &count));
    for (cl_uint i = 0; kernels && i < count; i++)
        kernels[i] = wrap(program, kernels[i]);
    if (count_ret)
        *count_ret = count;
    return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel source, cl_int *error)
{
    ENTER_CREATOR(clCloneKernel, error);
    if (object_check(source, KERNEL))
        return creation_failed(error, CL_INVALID_KERNEL);
    cl_program program = source->program;
    cl_kernel clone = wrap(program, pocl()->cl->clCreateKernel(program->real, source->name, error));
    if (clone) {
        free(clone->arguments);
        clone->arguments = arguments_copy(source);
    }
    return clone;
}

cl_int clRetainKernel(cl_kernel kernel)
{
    ENTER(clRetainKernel);
    return object_retain(kernel, KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    ENTER(clReleaseKernel);
    return object_release(kernel, KERNEL);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    ENTER(clSetKernelArg);
    TRY(object_check(kernel, KERNEL));
    if (index >= kernel->argument_count)
        return CL_INVALID_ARG_INDEX;

    struct argument argument = {.is_set = true, .size = size, .value = (void *)value};
    cl_mem maybe = NULL;
    if (value && size == sizeof(cl_mem))
        memcpy(&maybe, value, size);
    if (maybe && (object_is_live(maybe, BUFFER) || object_is_recently_dead(maybe))) {
        TRY(object_check(maybe, BUFFER));
        argument.buffer = maybe;
        argument.buffer_serial = maybe->object.serial;
    }
    /* Only for PoCL's checks: the arguments are passed again when a launch runs. */
    TRY(argument_pass_to_pocl(kernel, index, &argument));

    argument.value = value ? duplicate(value, size) : NULL;
    free(kernel->arguments[index].value);
    kernel->arguments[index] = argument;
    return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t size, void *value,
                       size_t *size_ret)
{
    ENTER(clGetKernelInfo);
    TRY(object_check(kernel, KERNEL));
    struct query query = query_of(size, value, size_ret);
    switch (name) {
    case CL_KERNEL_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return answer_pointer(query, kernel->object.context);
    case CL_KERNEL_PROGRAM:
        return answer_pointer(query, kernel->program);
    default:
        return pocl()->cl->clGetKernelInfo(kernel->real, name, size, value, size_ret);
    }
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size,
                          void *value, size_t *size_ret)
{
    ENTER(clGetKernelArgInfo);
    TRY(object_check(kernel, KERNEL));
    return pocl()->cl->clGetKernelArgInfo(kernel->real, index, name, size, value, size_ret);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void *value,
                                size_t *size_ret)
{
    ENTER(clGetKernelWorkGroupInfo);
    TRY(object_check(kernel, KERNEL));
    if (device && device != the_device)
        return CL_INVALID_DEVICE;
    return pocl()->cl->clGetKernelWorkGroupInfo(kernel->real, pocl()->device, name, size, value,
                                                size_ret);
}
