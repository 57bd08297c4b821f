/* The system's OpenCL, with the one fault that ZCBUF_TEST_FAULT names. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* Both scenes have been right by then, so only a check of every frame finds the fault. */
enum {
    GOOD_WRITES = 3
};

static bool fault_is(const char *name)
{
    const char *fault = getenv("ZCBUF_TEST_FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* Only blocking writes, which in a benchmark only the pageable copies use. */
cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event)
{
    static unsigned writes;
    if (blocking_write && !event && ++writes > GOOD_WRITES) {
        if (fault_is("lost-writes"))
            return CL_SUCCESS;
        if (fault_is("refused-writes"))
            return CL_OUT_OF_RESOURCES;
    }
    return REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset, size, ptr,
                                      num_events_in_wait_list, event_wait_list, event);
}

/* Changes the last argument of the benchmarks' kernels, which the proof's kernel does not have. */
cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    cl_uint less = 0;
    if (arg_index == 3 && fault_is("last-pixel")) {
        less = *(const cl_uint *)arg_value - 1;
        arg_value = &less;
    }
    if (arg_index == 3 && fault_is("refused-launches"))
        return CL_INVALID_ARG_INDEX;
    return REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    static const char odd[] = "GPU\xAE\033[2J";
    cl_int result = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                          param_value_size_ret);
    if (param_name == CL_DEVICE_NAME && param_value_size >= sizeof odd && fault_is("odd-name"))
        memcpy(param_value, odd, sizeof odd);
    return result;
}
