/* A frame loop on the library, which ends by printing what its counters say was copied. */
#include <inttypes.h>
#include <zcbuf/opencl.h>

#include "tests/trace_opencl/programs/rig.h"

#define ZCB(call) REQUIRE((call) == ZCB_OK)

static void play_frame(cl_command_queue own, cl_kernel kernel, zcb_buffer *buffer, int frame)
{
    zcb_use input = ZCB_USE(buffer, ZCB_OVERWRITE);
    ZCB(zcb_cpu_begin(&input));
    memset(input.data, frame, FRAME);
    ZCB(zcb_cpu_end(&input));

    zcb_use work = ZCB_USE(buffer, ZCB_WRITE);
    ZCB(zcb_opencl_begin(own, &work, 1));
    ZCB(zcb_opencl_set_arg(kernel, 0, &work));
    CL(clEnqueueNDRangeKernel(own, kernel, 1, NULL, &(size_t){FRAME}, NULL, NO_EVENTS));
    ZCB(zcb_opencl_end(own, &work, 1));

    zcb_use output = ZCB_USE(buffer, ZCB_READ);
    ZCB(zcb_cpu_begin(&output));
    REQUIRE(((unsigned char *)output.data)[FRAME - 1] == frame + 4);
    ZCB(zcb_cpu_end(&output));
}

int main(void)
{
    const char *source = "kernel void add_four(global uchar *v) { v[get_global_id(0)] += 4; }";
    zcb_device *opened;
    zcb_buffer *buffer;
    ZCB(zcb_open("opencl", NULL, &opened));
    ZCB(zcb_alloc(opened, ZCB_DESC(.size = FRAME, .gpu_use = ZCB_USE_ONCE), &buffer));
    cl_context owner = zcb_opencl_context(opened);
    cl_command_queue own = clCreateCommandQueue(owner, zcb_opencl_device_id(opened), 0, NULL);
    cl_program program = clCreateProgramWithSource(owner, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "add_four", NULL);

    for (int frame = 0; frame < (int)FRAMES; frame++)
        play_frame(own, kernel, buffer, frame);

    zcb_counters counters = ZCB_INIT(zcb_counters);
    ZCB(zcb_device_get_counters(opened, &counters));
    printf("<to-gpu> %" PRIu64 "\n<to-cpu> %" PRIu64 "\n", counters.bytes_to_gpu,
           counters.bytes_to_cpu);
    CL(clReleaseKernel(kernel));
    CL(clReleaseProgram(program));
    CL(clReleaseCommandQueue(own));
    ZCB(zcb_release(buffer));
    zcb_close(opened);
    return 0;
}
