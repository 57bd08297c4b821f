#include "program.h"

typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

static void destroy_program(void *handle)
{
    pocl()->cl->clReleaseProgram(((cl_program)handle)->real);
}

static cl_program wrap(cl_context context, cl_program real)
{
    if (!real)
        return NULL;
    cl_program program = object_new(PROGRAM, sizeof *program, context, destroy_program);
    program->real = real;
    return program;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *error)
{
    ENTER_CREATOR(clCreateProgramWithSource, error);
    if (object_check(context, CONTEXT))
        return creation_failed(error, CL_INVALID_CONTEXT);
    return wrap(context, pocl()->cl->clCreateProgramWithSource(pocl()->context, count, strings,
                                                               lengths, error));
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *devices, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *error)
{
    ENTER_CREATOR(clCreateProgramWithBinary, error);
    cl_int problem = object_check(context, CONTEXT);
    if (!problem)
        problem = num_devices == 1 ? device_list_check(num_devices, devices) : CL_INVALID_VALUE;
    if (problem)
        return creation_failed(error, problem);
    return wrap(context,
                pocl()->cl->clCreateProgramWithBinary(pocl()->context, 1, &pocl()->device, lengths,
                                                      binaries, binary_status, error));
}

cl_int clRetainProgram(cl_program program)
{
    ENTER(clRetainProgram);
    return object_retain(program, PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
    ENTER(clReleaseProgram);
    return object_release(program, PROGRAM);
}

static void announce(cl_program program, build_callback notify, void *user_data)
{
    if (!notify || !program)
        return;
    pthread_mutex_unlock(&driver_lock);
    notify(program, user_data);
    pthread_mutex_lock(&driver_lock);
}

/* PoCL's programs, for the caller to free; NULL if one of the handles is bad. */
static cl_program *unwrap(cl_uint count, const cl_program *programs)
{
    for (cl_uint i = 0; i < count; i++)
        if (!programs || object_check(programs[i], PROGRAM))
            return NULL;
    cl_program *reals = allocate(count * sizeof(cl_program));
    for (cl_uint i = 0; i < count; i++)
        reals[i] = programs[i]->real;
    return reals;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *devices,
                      const char *options, build_callback notify, void *user_data)
{
    ENTER(clBuildProgram);
    TRY(object_check(program, PROGRAM));
    TRY(device_list_check(num_devices, devices));
    const cl_icd_dispatch *cl = pocl()->cl;
    /* A build takes seconds, and other threads' queues go on meanwhile. */
    pthread_mutex_unlock(&driver_lock);
    cl_int error = cl->clBuildProgram(program->real, 0, NULL, options, NULL, NULL);
    pthread_mutex_lock(&driver_lock);
    announce(program, notify, user_data);
    return error;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *devices,
                        const char *options, cl_uint header_count, const cl_program *headers,
                        const char **header_names, build_callback notify, void *user_data)
{
    ENTER(clCompileProgram);
    TRY(object_check(program, PROGRAM));
    TRY(device_list_check(num_devices, devices));
    cl_program *reals = unwrap(header_count, headers);
    if (!reals)
        return CL_INVALID_PROGRAM;
    cl_int error = pocl()->cl->clCompileProgram(program->real, 0, NULL, options, header_count,
                                                headers ? reals : NULL, header_names, NULL, NULL);
    free(reals);
    announce(program, notify, user_data);
    return error;
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *devices,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         build_callback notify, void *user_data, cl_int *error)
{
    ENTER_CREATOR(clLinkProgram, error);
    cl_int problem = object_check(context, CONTEXT);
    if (!problem)
        problem = device_list_check(num_devices, devices);
    cl_program *reals = problem ? NULL : unwrap(input_count, inputs);
    if (!reals)
        return creation_failed(error, problem ? problem : CL_INVALID_PROGRAM);
    cl_program program =
        wrap(context, pocl()->cl->clLinkProgram(pocl()->context, 0, NULL, options, input_count,
                                                reals, NULL, NULL, error));
    free(reals);
    announce(program, notify, user_data);
    return program;
}

cl_int clUnloadCompiler(void)
{
    ENTER(clUnloadCompiler);
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    ENTER(clUnloadPlatformCompiler);
    return platform_check(platform);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *value,
                        size_t *size_ret)
{
    ENTER(clGetProgramInfo);
    TRY(object_check(program, PROGRAM));
    struct query query = query_of(size, value, size_ret);
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return answer_pointer(query, program->object.context);
    case CL_PROGRAM_DEVICES:
        return answer_pointer(query, the_device);
    default:
        return pocl()->cl->clGetProgramInfo(program->real, name, size, value, size_ret);
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t size, void *value, size_t *size_ret)
{
    ENTER(clGetProgramBuildInfo);
    TRY(object_check(program, PROGRAM));
    TRY(device_list_check(1, &device));
    return pocl()->cl->clGetProgramBuildInfo(program->real, pocl()->device, name, size, value,
                                             size_ret);
}
