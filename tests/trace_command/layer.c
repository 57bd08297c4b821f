/* A user's OpenCL layer. It halves each write, so a tracer beneath it would count half. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>

static const cl_icd_dispatch *next;

static cl_int write_half(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                         size_t size, const void *data, cl_uint wait_count, const cl_event *waits,
                         cl_event *event)
{
    printf("the layer saw %zu bytes\n", size);
    return next->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size / 2, data, wait_count,
                                      waits, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    if (param_value_size >= sizeof(cl_layer_api_version))
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch ours = {.clEnqueueWriteBuffer = write_half};
    (void)num_entries;
    next = target_dispatch;
    *num_entries_ret = sizeof ours / sizeof(void *);
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}
