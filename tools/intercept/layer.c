/* The layer catches what preloading cannot: RTLD_DEEPBIND, dlvsym, a loader that is linked into the
 * program, and a process that has lost LD_PRELOAD. Both ocl-icd and the Khronos loader put the last
 * name in OPENCL_LAYERS nearest to the program. */
#include "tools/intercept/intercept.h"

#include <CL/cl_layer.h>
#include <string.h>

#include "tools/intercept/objects.h"
#include "tools/intercept/routes.h"

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    cl_icd_dispatch onward = {0};
    const cl_uint known = sizeof onward / sizeof(void *);
    const cl_uint count = num_entries < known ? num_entries : known;
    memcpy(&onward, target_dispatch, count * sizeof(void *));
    /* A loader goes on without a layer that fails. */
    if (!routes_open_layered(__builtin_return_address(0), &onward))
        return CL_INVALID_OPERATION;
    *num_entries_ret = count;
    *layer_dispatch_ret = &entries_layered;
    return CL_SUCCESS;
}
