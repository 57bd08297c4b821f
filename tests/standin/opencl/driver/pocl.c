/* PoCL is called through its own dispatch table, so the program's ICD loader and layers never see
 * it. */
#include "driver.h"

#include <dlfcn.h>

static void *(*look_up)(const char *);

void pocl_load(void)
{
    if (look_up)
        return;
    void *library = dlopen(settings.pocl_library, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        fatal("PoCL is needed to run kernels: %s", dlerror());
    look_up = dlsym(library, "clGetExtensionFunctionAddress");
}

const struct pocl *pocl(void)
{
    static struct pocl real;
    if (real.context)
        return &real;

    pocl_load();
    clIcdGetPlatformIDsKHR_fn get_platforms = look_up ? look_up("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform = NULL;
    if (!get_platforms || get_platforms(1, &platform, NULL) != CL_SUCCESS)
        fatal("%s has no OpenCL platform", settings.pocl_library);

    real.cl = *(const cl_icd_dispatch **)platform;
    cl_int error = real.cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &real.device, NULL);
    if (!error)
        real.context = real.cl->clCreateContext(NULL, 1, &real.device, NULL, NULL, &error);
    if (error)
        fatal("%s has no usable CPU device (error %d)", settings.pocl_library, error);
    return &real;
}
