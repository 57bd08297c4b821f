/* Opens the library that it is given, as programs for phones and boards do, and writes once. */
#include <dlfcn.h>

#include "tests/trace_opencl/programs/rig.h"

#define FIND(name)                                                                                 \
    __typeof__(name) *found_##name;                                                                \
    memcpy(&found_##name, &(void *){dlsym(library, #name)}, sizeof found_##name);                  \
    REQUIRE(found_##name)

int main(int count, char **arguments)
{
    void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    REQUIRE(library);
    FIND(clGetPlatformIDs);
    FIND(clGetDeviceIDs);
    FIND(clCreateContext);
    FIND(clCreateBuffer);
    FIND(clReleaseMemObject);
    FIND(clReleaseContext);

    static char bytes[1001];
    cl_platform_id first;
    cl_device_id id;
    CL(found_clGetPlatformIDs(1, &first, NULL));
    CL(found_clGetDeviceIDs(first, CL_DEVICE_TYPE_ALL, 1, &id, NULL));
    cl_context own = found_clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    MARK("create");
    cl_mem buffer = found_clCreateBuffer(own, CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes, NULL);
    CL(found_clReleaseMemObject(buffer));
    CL(found_clReleaseContext(own));
    return 0;
}
