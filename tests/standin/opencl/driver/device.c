#include "memory.h"

#include <stdio.h>

#define COMMON_EXTENSIONS                                                                          \
    "cl_khr_icd cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "                   \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "                        \
    "cl_khr_local_int32_extended_atomics cl_khr_fp64"

static struct _cl_device_id { /* NOLINT(bugprone-reserved-identifier): Khronos chose the tag. */
    const cl_icd_dispatch *dispatch;
} only_device = {&dispatch_table};

struct _cl_device_id *const the_device = &only_device;

cl_int device_find(cl_platform_id platform, cl_device_type type)
{
    platform = platform ? platform : the_platform;
    TRY(platform_check(platform));
    if (!type)
        return CL_INVALID_DEVICE_TYPE;
    bool found = platform == the_platform && (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT));
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int device_list_check(cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (devices[i] != the_device)
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    ENTER(clGetDeviceIDs);
    if (devices ? !num_entries : !num_devices)
        return CL_INVALID_VALUE;
    cl_int error = device_find(platform, type);
    if (num_devices)
        *num_devices = error ? 0 : 1;
    if (devices && !error)
        devices[0] = the_device;
    return error;
}

cl_int clRetainDevice(cl_device_id device)
{
    ENTER(clRetainDevice);
    return device_list_check(1, &device);
}

cl_int clReleaseDevice(cl_device_id device)
{
    ENTER(clReleaseDevice);
    return device_list_check(1, &device);
}

static cl_int answer_extensions(struct query query, cl_device_info name)
{
    char names[512];
    snprintf(names, sizeof names, COMMON_EXTENSIONS " %s",
             model->extensions ? model->extensions : "");
    return name == CL_DEVICE_EXTENSIONS ? answer_text(query, names)
                                        : answer_extension_versions(query, names);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *size_ret)
{
    ENTER(clGetDeviceInfo);
    TRY(device_list_check(1, &device));
    if (name == CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR && model->external_dma_buf)
        return ANSWER(query_of(size, value, size_ret), cl_uint,
                      CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR);
    if (name > (model->version < 20 ? CL_DEVICE_PRINTF_BUFFER_SIZE
                                    : CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED))
        return CL_INVALID_VALUE;

    struct query query = query_of(size, value, size_ret);
    switch (name) {
    case CL_DEVICE_TYPE:
        return ANSWER(query, cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM:
        return answer_pointer(query, the_platform);
    case CL_DEVICE_NAME:
        return answer_text(query, model->device_name);
    case CL_DEVICE_VENDOR:
        return answer_text(query, model->vendor->name);
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(query, cl_uint, model->vendor->id);
    case CL_DEVICE_VERSION:
        return answer_text(query, model->version_text);
    case CL_DEVICE_NUMERIC_VERSION:
        return ANSWER(query, cl_version, numeric_version());
    case CL_DRIVER_VERSION:
        return answer_text(query, model->driver_version);
    case CL_DEVICE_OPENCL_C_VERSION:
        return answer_text(query, "OpenCL C 1.2 ");
    case CL_DEVICE_EXTENSIONS:
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return answer_extensions(query, name);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(query, cl_bool, model->vendor->unified_memory);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
        return ANSWER(query, cl_uint, model->vendor->alignment_bits);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
        return ANSWER(query, cl_uint, CACHE_LINE);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return ANSWER(query, cl_ulong, CACHE_SIZE);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, 4 * (cl_ulong)LARGEST_BUFFER);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(query, cl_ulong, LARGEST_BUFFER);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return ANSWER(query, cl_bitfield, CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_PROPERTIES:
        return ANSWER(query, cl_bitfield, QUEUE_PROPERTIES);
    case CL_DEVICE_SVM_CAPABILITIES:
        return ANSWER(query, cl_bitfield,
                      (model->svm >= SVM_COPIED ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0U) |
                          (model->svm == SVM_COHERENT ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0U));
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return ANSWER(query, cl_bitfield, 0);
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return ANSWER(query, cl_uint, 0);
    case CL_DEVICE_BUILT_IN_KERNELS:
    case CL_DEVICE_IL_VERSION:
        return answer_text(query, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_OPENCL_C_FEATURES:
        return answer(query, NULL, 0);
    default:
        return pocl()->cl->clGetDeviceInfo(pocl()->device, name, size, value, size_ret);
    }
}
