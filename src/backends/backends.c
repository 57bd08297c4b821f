#include "core/backend.h"

extern const zcb_backend zcb_cuda_backend;
extern const zcb_backend zcb_opencl_backend;
extern const zcb_backend zcb_level_zero_backend;
extern const zcb_backend zcb_vulkan_backend;

const zcb_backend *const zcb_backends[] = {
#ifdef ZCB_HAVE_CUDA
    &zcb_cuda_backend,
#endif
#ifdef ZCB_HAVE_OPENCL
    &zcb_opencl_backend,
#endif
#ifdef ZCB_HAVE_VULKAN
    &zcb_vulkan_backend,
#endif
#ifdef ZCB_HAVE_LEVEL_ZERO
    &zcb_level_zero_backend,
#endif
    NULL,
};
