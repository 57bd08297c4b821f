#include "tests/trace_opencl/programs/rig.h"

void upload(cl_command_queue pipeline, cl_mem texture, const void *frame, size_t size);

void upload(cl_command_queue pipeline, cl_mem texture, const void *frame, size_t size)
{
    void *mapped = clEnqueueMapBuffer(pipeline, texture, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                      size, NO_EVENTS, NULL);
    REQUIRE(mapped);
    memcpy(mapped, frame, size);
    CL(clEnqueueUnmapMemObject(pipeline, texture, mapped, NO_EVENTS));
}
