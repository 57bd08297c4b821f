#include "core/specialist.h"

extern const zcb_specialist zcb_cuda_specialist;
extern const zcb_specialist zcb_opencl_specialist;
extern const zcb_specialist zcb_level_zero_specialist;
extern const zcb_specialist zcb_vulkan_specialist;

const zcb_specialist *const zcb_specialists[] = {
#ifdef ZCB_HAVE_CUDA
    &zcb_cuda_specialist,
#endif
#ifdef ZCB_HAVE_OPENCL
    &zcb_opencl_specialist,
#endif
#ifdef ZCB_HAVE_VULKAN
    &zcb_vulkan_specialist,
#endif
#ifdef ZCB_HAVE_LEVEL_ZERO
    &zcb_level_zero_specialist,
#endif
    NULL,
};
