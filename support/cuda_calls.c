#include "support/cuda_calls.h"

#include "support/driver_lookup.h"

const char *cuda_calls_load(zcb_device *device, cuda_calls *cu)
{
    const char *missing = NULL;
#define LOAD(name, suffix)                                                                         \
    cu->name = (__typeof__(cu->name))driver_lookup(device, "cu" #name #suffix, &missing);
#define LOAD_REPLACED(name, suffix, parameters) LOAD(name, suffix)
    CUDA_CALLS(LOAD)
    CUDA_REPLACED_CALLS(LOAD_REPLACED)
    return missing;
}

const char *cuda_result_name(const cuda_calls *cu, CUresult result)
{
    const char *name = NULL;
    if (!cu->GetErrorName || cu->GetErrorName(result, &name) != CUDA_SUCCESS || !name)
        return "an unknown error";
    return name;
}
