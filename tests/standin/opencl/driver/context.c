#include "driver.h"

typedef void(CL_CALLBACK *error_callback)(const char *, const void *, size_t, void *);

struct _cl_context { /* NOLINT(bugprone-reserved-identifier): Khronos chose the tag. */
    struct object object;
    cl_context_properties properties[5];
    size_t property_count;
};

static cl_int read_properties(const cl_context_properties *list, cl_platform_id *platform,
                              size_t *count)
{
    if (!list)
        return CL_SUCCESS;
    size_t i = 0;
    for (; list[i]; i += 2) {
        if (i == 4 || (i == 2 && list[i] == list[0]))
            return CL_INVALID_PROPERTY;
        if (list[i] == CL_CONTEXT_PLATFORM)
            *platform = (cl_platform_id)list[i + 1];
        else if (list[i] != CL_CONTEXT_INTEROP_USER_SYNC)
            return CL_INVALID_PROPERTY;
    }
    *count = i + 1;
    return platform_check(*platform);
}

static cl_context new_context(const cl_context_properties *properties, cl_device_type type,
                              error_callback notify, const void *user_data, cl_int *error)
{
    cl_platform_id platform = the_platform;
    size_t count = 0;
    cl_int problem = read_properties(properties, &platform, &count);
    if (!problem)
        problem = !notify && user_data ? CL_INVALID_VALUE : device_find(platform, type);
    if (problem)
        return creation_failed(error, problem);

    maybe_misbehave(AT_CONTEXT);
    pocl_load();
    cl_context context = object_new(CONTEXT, sizeof *context, NULL, NULL);
    for (; context->property_count < count; context->property_count++)
        context->properties[context->property_count] = *properties++;
    return created(error, context);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, error_callback notify, void *user_data,
                           cl_int *error)
{
    ENTER_CREATOR(clCreateContext, error);
    cl_int problem = devices ? device_list_check(num_devices, devices) : CL_INVALID_VALUE;
    if (problem)
        return creation_failed(error, problem);
    return new_context(properties, CL_DEVICE_TYPE_GPU, notify, user_data, error);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   error_callback notify, void *user_data, cl_int *error)
{
    ENTER_CREATOR(clCreateContextFromType, error);
    return new_context(properties, type, notify, user_data, error);
}

cl_int clRetainContext(cl_context context)
{
    ENTER(clRetainContext);
    return object_retain(context, CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    ENTER(clReleaseContext);
    return object_release(context, CONTEXT);
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t size, void *value,
                        size_t *size_ret)
{
    ENTER(clGetContextInfo);
    TRY(object_check(context, CONTEXT));
    struct query query = query_of(size, value, size_ret);
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, context->object.references);
    case CL_CONTEXT_NUM_DEVICES:
        return ANSWER(query, cl_uint, 1);
    case CL_CONTEXT_DEVICES:
        return answer_pointer(query, the_device);
    case CL_CONTEXT_PROPERTIES:
        return answer(query, context->properties,
                      context->property_count * sizeof *context->properties);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clSetContextDestructorCallback(cl_context context,
                                      void(CL_CALLBACK *notify)(cl_context, void *),
                                      void *user_data)
{
    ENTER(clSetContextDestructorCallback);
    TRY(object_check(context, CONTEXT));
    if (!notify)
        return CL_INVALID_VALUE;
    callback_add(context, (struct callback){.function.context = notify, .data = user_data});
    return CL_SUCCESS;
}
