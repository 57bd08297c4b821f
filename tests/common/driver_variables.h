/* For tests that must not depend on which drivers the machine has. */
#ifndef COMMON_DRIVER_VARIABLES_H
#define COMMON_DRIVER_VARIABLES_H

#include <stdlib.h>

static inline void replace_every_driver_with(const char *library)
{
    setenv("ZCBUF_CUDA_LIBRARY", library, 1);
    setenv("ZCBUF_OPENCL_LIBRARY", library, 1);
    setenv("ZCBUF_VULKAN_LIBRARY", library, 1);
    setenv("ZCBUF_LEVEL_ZERO_LIBRARY", library, 1);
}

#endif
