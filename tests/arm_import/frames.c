/* A program as written for Mali: it links clImportMemoryARM, and never maps or copies.
 * usage: frames [OFFSET [crash]], where OFFSET is how far past a page its memory starts. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PIXELS = 256 * 256,
    BYTES = PIXELS * sizeof(cl_uint),
    FRAMES = 30,
    PAGE = 65536
};

static const char *source = "__kernel void invert(__global const uint *in, __global uint *out)\n"
                            "{ out[get_global_id(0)] = ~in[get_global_id(0)]; }\n";

static void check(cl_int code, const char *what)
{
    if (code == CL_SUCCESS)
        return;
    printf("%s failed with %d\n", what, code);
    (void)fflush(stdout);
    _Exit(3);
}

static cl_uint pixel(cl_uint frame, cl_uint index)
{
    return index * 2654435761U + frame;
}

int main(int argc, char **argv)
{
    size_t offset = argc > 1 ? strtoul(argv[1], NULL, 10) % PAGE : 0;
    cl_platform_id platform;
    cl_device_id device;
    cl_int code;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    check(code, "clCreateCommandQueue");

    char *blocks[2];
    cl_mem buffers[2];
    for (int i = 0; i < 2; i++) {
        blocks[i] = aligned_alloc(PAGE, BYTES + PAGE);
        check(blocks[i] ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "aligned_alloc");
        buffers[i] = clImportMemoryARM(context, i ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY, NULL,
                                       blocks[i] + offset, BYTES, &code);
        check(code, "clImportMemoryARM");
    }
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "invert", NULL);
    for (cl_uint i = 0; i < 2; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "clSetKernelArg");

    cl_uint *in = (cl_uint *)(blocks[0] + offset);
    const cl_uint *out = (cl_uint *)(blocks[1] + offset);
    size_t wrong = 0;
    for (cl_uint frame = 0; frame < FRAMES; frame++) {
        for (cl_uint i = 0; i < PIXELS; i++)
            in[i] = pixel(frame, i);
        check(
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){PIXELS}, NULL, 0, NULL, NULL),
            "clEnqueueNDRangeKernel");
        check(clFinish(queue), "clFinish");
        for (cl_uint i = 0; i < PIXELS; i++)
            wrong += out[i] != ~pixel(frame, i);
    }
    printf("%d frames, %zu wrong pixels\n", FRAMES, wrong);
    if (argc > 2 && fflush(stdout) == 0)
        (void)raise(SIGKILL);

    clReleaseKernel(kernel);
    clReleaseProgram(program);
    for (int i = 0; i < 2; i++) {
        clReleaseMemObject(buffers[i]);
        free(blocks[i]);
    }
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return wrong != 0;
}
