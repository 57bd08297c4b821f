#include "memory.h"

struct _cl_platform_id { /* NOLINT(bugprone-reserved-identifier): Khronos chose the tag. */
    const cl_icd_dispatch *dispatch;
    const char *decoy_name;
};

static struct _cl_platform_id platforms[] = {
    {&dispatch_table, "First decoy"},
    {&dispatch_table, "Second decoy"},
    {&dispatch_table, NULL},
};

struct _cl_platform_id *const the_platform = &platforms[LENGTH(platforms) - 1];

cl_version numeric_version(void)
{
    return CL_MAKE_VERSION(model->version / 10, model->version % 10, 0U);
}

cl_int platform_check(cl_platform_id platform)
{
    for (size_t i = 0; i < LENGTH(platforms); i++)
        if (platform == &platforms[i])
            return CL_SUCCESS;
    return CL_INVALID_PLATFORM;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *list, cl_uint *num_platforms)
{
    ENTER(clGetPlatformIDs);
    if (list ? !num_entries : !num_platforms)
        return CL_INVALID_VALUE;
    cl_uint count = settings.decoy_platforms ? LENGTH(platforms) : 1;
    for (cl_uint i = 0; list && i < count && i < num_entries; i++)
        list[i] = &platforms[LENGTH(platforms) - count + i];
    if (num_platforms)
        *num_platforms = count;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                         size_t *size_ret)
{
    ENTER(clGetPlatformInfo);
    platform = platform ? platform : the_platform;
    TRY(platform_check(platform));
    if (model->version < 30 && name >= CL_PLATFORM_HOST_TIMER_RESOLUTION &&
        name != CL_PLATFORM_ICD_SUFFIX_KHR)
        return CL_INVALID_VALUE;

    struct query query = query_of(size, value, size_ret);
    const char *decoy = platform->decoy_name;
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return answer_text(query, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return answer_text(query, model->version_text);
    case CL_PLATFORM_NAME:
        return answer_text(query, decoy ? decoy : model->vendor->platform_name);
    case CL_PLATFORM_VENDOR:
        return answer_text(query, decoy ? decoy : model->vendor->name);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answer_text(query, decoy ? "DECOY" : model->vendor->icd_suffix);
    case CL_PLATFORM_EXTENSIONS:
        return answer_text(query, "cl_khr_icd");
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer_extension_versions(query, "cl_khr_icd");
    case CL_PLATFORM_NUMERIC_VERSION:
        return ANSWER(query, cl_version, numeric_version());
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return ANSWER(query, cl_ulong, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

static void *import_function(const char *name)
{
    bool offered = model->import != IMPORT_ABSENT && strcmp(name, "clImportMemoryARM") == 0;
    return offered ? (void *)clImportMemoryARM : NULL;
}

static void *loader_function(const char *name)
{
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)clGetPlatformInfo;
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)clGetPlatformIDs : NULL;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    ENTER_OR_RETURN(clGetExtensionFunctionAddress, NULL);
    if (!name)
        return NULL;
    void *function = loader_function(name);
    return function || settings.decoy_platforms ? function : import_function(name);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    ENTER_OR_RETURN(clGetExtensionFunctionAddressForPlatform, NULL);
    if (!name || platform != the_platform)
        return NULL;
    if (model->vendor->creates_nv_buffers && strcmp(name, "clCreateBufferNV") == 0)
        return (void *)clCreateBufferNV;
    if (model->external_dma_buf && strcmp(name, "clEnqueueAcquireExternalMemObjectsKHR") == 0)
        return (void *)clEnqueueAcquireExternalMemObjectsKHR;
    if (model->external_dma_buf && strcmp(name, "clEnqueueReleaseExternalMemObjectsKHR") == 0)
        return (void *)clEnqueueReleaseExternalMemObjectsKHR;
    void *function = import_function(name);
    return function ? function : control_function(name);
}
