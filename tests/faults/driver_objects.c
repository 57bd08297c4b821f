#include "driver_objects.h"

#include "tests/common/harness.h"
#include "tests/common/rig.h"

#include <stdlib.h>

#ifdef ZCB_HAVE_CUDA
#include "tests/standin/cuda/standin_cuda.h"
#endif
#ifdef ZCB_HAVE_LEVEL_ZERO
#include "tests/common/native_level_zero.h"
#endif
#ifdef ZCB_HAVE_OPENCL
#include "tests/common/native_opencl.h"
#endif
#ifdef ZCB_HAVE_VULKAN
#include "tests/common/native_vulkan.h"
#include "tests/standin/vulkan/standin_vulkan.h"
#endif

static bool runs_on(const char *standin)
{
    const char *runtime = getenv("ZCBUF_TEST_RUNTIME");
    return runtime && mentions(runtime, standin);
}

long live_driver_objects(void)
{
    long total = 0;
#ifdef ZCB_HAVE_CUDA
    for (standin_cuda_kind kind = 0; runs_on("standin-cuda") && kind < STANDIN_CUDA_KINDS; kind++)
        total += (long)DRIVER(standin_cuda_live)(kind);
#endif
#ifdef ZCB_HAVE_LEVEL_ZERO
    if (runs_on("standin-level-zero"))
        total = (long)STAND_IN(standin_level_zero_live_objects)();
#endif
#ifdef ZCB_HAVE_OPENCL
    if (runs_on("standin-opencl"))
        total = (long)stand_in_count("live_objects");
#endif
#ifdef ZCB_HAVE_VULKAN
    if (runs_on("standin-vulkan")) {
        PFN_vkVoidFunction count =
            VULKAN_DO(vulkan_gpu_of(rig.context), GetDeviceProcAddr, STANDIN_VULKAN_COUNT);
        total = (long)((standin_vulkan_count_fn)count)("live_memory");
    }
#endif
    return total;
}
