/* The CPU fills a buffer, an OpenCL kernel squares it, and the CPU reads the result. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <zcbuf/opencl.h>

#define FAIL(why) (fprintf(stderr, "%s\n", why), exit(1))
#define ZCB(call) ((call) == ZCB_OK ? (void)0 : FAIL(zcb_error()))
#define CL(call) ((call) == CL_SUCCESS ? (void)0 : FAIL(#call " failed"))

static const char *source = "kernel void square(global uint *v)"
                            "{ uint i = get_global_id(0); v[i] *= v[i]; }";

int main(void)
{
    const size_t count = 65536;
    zcb_device *device;
    zcb_buffer *numbers;
    ZCB(zcb_open("opencl", NULL, &device));
    ZCB(zcb_alloc(device, ZCB_DESC(.size = count * 4, .gpu_use = ZCB_USE_ONCE), &numbers));

    cl_context context = zcb_opencl_context(device);
    cl_command_queue queue = clCreateCommandQueue(context, zcb_opencl_device_id(device), 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel square = clCreateKernel(program, "square", NULL);

    zcb_use fill = ZCB_USE(numbers, ZCB_OVERWRITE);
    ZCB(zcb_cpu_begin(&fill));
    for (uint32_t i = 0; i < count; i++)
        ((uint32_t *)fill.data)[i] = i;
    ZCB(zcb_cpu_end(&fill));

    zcb_use work = ZCB_USE(numbers, ZCB_WRITE);
    ZCB(zcb_opencl_begin(queue, &work, 1));
    CL(clSetKernelArg(square, 0, sizeof(cl_mem), &work.handle));
    CL(clEnqueueNDRangeKernel(queue, square, 1, NULL, &count, NULL, 0, NULL, NULL));
    ZCB(zcb_opencl_end(queue, &work, 1));

    zcb_use result = ZCB_USE(numbers, ZCB_READ);
    ZCB(zcb_cpu_begin(&result)); /* the only wait */
    for (uint32_t i = 0; i < count; i++)
        if (((uint32_t *)result.data)[i] != i * i)
            FAIL("a square is wrong");
    ZCB(zcb_cpu_end(&result));

    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    ZCB(zcb_buffer_get_info(numbers, &info));
    printf("%zu squares are right: %s, %s\n", count, info.method, zcb_verdict_name(info.verdict));

    clReleaseKernel(square);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    ZCB(zcb_release(numbers));
    zcb_close(device);
}
