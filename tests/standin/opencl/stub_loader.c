/* A libOpenCL.so.1 that leads nowhere, to hide the system's from a program. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    (void)num_entries;
    (void)platforms;
    if (num_platforms)
        *num_platforms = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}
