/* Defines some of OpenCL's functions and finds the real ones itself, as some frameworks do. */
#include <dlfcn.h>
#include <stdlib.h>

#include "tools/intercept/intercept.h"

#define REAL(name) ((__typeof__(&(name)))dlsym(dlopen(getenv("WRAPPED"), RTLD_NOW), #name))

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}

cl_int clFlush(cl_command_queue command_queue)
{
    return REAL(clFlush)(command_queue);
}
