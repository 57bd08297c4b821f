/* What the driver says of itself and its devices. */
#include "call.h"
#include "model.h"
#include "violation.h"

#include <limits.h>
#include <stdio.h>

CUresult cuDriverGetVersion(int *driverVersion)
{
    ENTER(NEEDS_NOTHING);
    REQUIRE(driverVersion, CUDA_ERROR_INVALID_VALUE);
    *driverVersion = model->driver_version;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER(NEEDS_INIT);
    REQUIRE(count, CUDA_ERROR_INVALID_VALUE);
    *count = model->devices;
    return CUDA_SUCCESS;
}

static CUresult check_query(CUdevice device, const void *answer)
{
    REQUIRE(answer, CUDA_ERROR_INVALID_VALUE);
    return model_has_device(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER(NEEDS_INIT);
    TRY(check_query(ordinal, device));
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    TRY(check_query(dev, name));
    REQUIRE(len > 0, CUDA_ERROR_INVALID_VALUE);
    snprintf(name, (size_t)len, "Stand-in CUDA (%s)", model->name);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    TRY(check_query(dev, bytes));
    *bytes = DEVICE_BYTES;
    return CUDA_SUCCESS;
}

/* -1 for one that is not modelled. */
static int attribute_value(CUdevice_attribute attribute)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
        return 1;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return MAX_BLOCK_THREADS;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
        return INT_MAX;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
        return 512;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
        return 512 << 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return model->multiprocessors;
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:
        return model->integrated ? 1 : 2;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
        return model->integrated;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return model->capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return model->capability % 10;
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
        return model->can_register;
    case CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED:
        return model->can_register_read_only;
    case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
        return model->registered_at_host_address;
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
        return model->concurrent_managed;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES:
    case CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST:
    case CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED:
        return model->host_page_tables;
    default:
        return -1;
    }
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    TRY(check_query(dev, pi));
    REQUIRE((int)attrib >= 1 && (int)attrib <= model->last_attribute, CUDA_ERROR_INVALID_VALUE);
    int value = attribute_value(attrib);
    if (value < 0)
        return violation(CUDA_ERROR_INVALID_VALUE, "device attribute %d is not modelled",
                         (int)attrib);
    *pi = value;
    return CUDA_SUCCESS;
}
