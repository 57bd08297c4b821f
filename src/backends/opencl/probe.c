/* The proof's kernel. Its vectors are the widest that every device has. */
#include "backends/opencl/backend.h"
#include "core/error.h"

static const char *source =
    "__kernel void zcb_probe(__global const uint16 *from, __global uint16 *to, uint count)\n"
    "{\n"
    "    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))\n"
    "        to[i] = ~from[i];\n"
    "}\n";

static zcb_status build(zcb_opencl *opencl)
{
    cl_int code;
    cl_program program = zcb_cl.clCreateProgramWithSource(opencl->context, 1, &source, NULL, &code);
    ZCB_TRY(zcb_opencl_check("clCreateProgramWithSource", code));
    zcb_status status = ZCB_CL(clBuildProgram, program, 1, &opencl->id, "", NULL, NULL);
    if (status == ZCB_OK) {
        opencl->probe = zcb_cl.clCreateKernel(program, "zcb_probe", &code);
        status = zcb_opencl_check("clCreateKernel", code);
    }
    zcb_cl.clReleaseProgram(program);
    return status;
}

zcb_status zcb_opencl_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                            size_t size)
{
    zcb_opencl *opencl = zcb_opencl_of(queue->device);
    if (!opencl->probe)
        ZCB_TRY(build(opencl));
    cl_uint count = (cl_uint)(size / sizeof(cl_uint16));
    /* One size for all trials, because some drivers compile anew for each. */
    size_t threads = 1024;
    ZCB_TRY(ZCB_CL(clSetKernelArg, opencl->probe, 0, sizeof(cl_mem), &from->handle));
    ZCB_TRY(ZCB_CL(clSetKernelArg, opencl->probe, 1, sizeof(cl_mem), &to->handle));
    ZCB_TRY(ZCB_CL(clSetKernelArg, opencl->probe, 2, sizeof count, &count));
    return ZCB_CL(clEnqueueNDRangeKernel, queue->native, opencl->probe, 1, NULL, &threads, NULL, 0,
                  NULL, NULL);
}
