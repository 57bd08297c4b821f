#include "tools/arm_import/native.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/arm_import/extensions.h"
#include "tools/arm_import/table.h"

typedef struct known_device {
    cl_device_id id;
    native_support support;
} known_device;

static table known_devices = TABLE_INIT;
static _Atomic(import_function) exported;

void native_note_export(import_function function)
{
    exported = function;
}

static import_function find_function(cl_device_id device, cl_platform_id platform)
{
    void *found = NULL;
    char *version = query_text(platform, NULL, CL_PLATFORM_VERSION);
    /* An older driver's table ends before this function, and a loader does not check. */
    if (version && strcmp(version, "OpenCL 1.2") >= 0 &&
        intercept_next.clGetExtensionFunctionAddressForPlatform)
        found = intercept_next.clGetExtensionFunctionAddressForPlatform(platform, IMPORT_FUNCTION);
    free(version);
    if (found)
        return (import_function)found;

    /* A mere export may be another platform's, which would crash on this one's context. */
    char *extensions = query_text(NULL, device, CL_DEVICE_EXTENSIONS);
    bool is_arms = extensions && strstr(extensions, "cl_arm_");
    free(extensions);
    return is_arms ? exported : NULL;
}

static cl_int try_import(import_function import, cl_context context, cl_import_properties_arm type,
                         void *memory, size_t size)
{
    const cl_import_properties_arm named[] = {CL_IMPORT_TYPE_ARM, type, 0};
    cl_int code = CL_SUCCESS;
    cl_mem buffer = import(context, CL_MEM_READ_WRITE, type ? named : NULL, memory, size, &code);
    return buffer ? intercept_next.clReleaseMemObject(buffer) : code;
}

static void run_trials(cl_device_id device, cl_platform_id platform, native_support *support)
{
    const cl_context_properties on[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    size_t size = (size_t)getpagesize();
    void *page = aligned_alloc(size, size);
    cl_context context =
        page ? intercept_next.clCreateContext(on, 1, &device, NULL, NULL, NULL) : NULL;
    if (context) {
        memset(page, 0, size);
        import_function import = support->import;
        support->takes_host_memory =
            try_import(import, context, 0, page, size) == CL_SUCCESS ||
            try_import(import, context, CL_IMPORT_TYPE_HOST_ARM, page, size) == CL_SUCCESS;
        /* A driver that knows the type complains of the descriptor instead. */
        int no_file = -1;
        support->knows_dma_buf = try_import(import, context, CL_IMPORT_TYPE_DMA_BUF_ARM, &no_file,
                                            size) != CL_INVALID_PROPERTY;
        intercept_next.clReleaseContext(context);
    }
    free(page);
}

static native_support examine(cl_device_id device)
{
    native_support support = {0};
    cl_platform_id platform;
    if (intercept_next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                                       &platform, NULL) == CL_SUCCESS)
        support.import = find_function(device, platform);
    if (support.import)
        run_trials(device, platform, &support);
    return support;
}

native_support native_support_of(cl_device_id device)
{
    table_lock(&known_devices);
    known_device *known = table_find(&known_devices, device);
    native_support support = known ? known->support : examine(device);
    /* Without a function nothing was tried, and the program may yet find an export. */
    known_device *added = !known && support.import ? malloc(sizeof *added) : NULL;
    if (added) {
        *added = (known_device){device, support};
        if (!table_add(&known_devices, added))
            free(added);
    }
    table_unlock(&known_devices);
    return support;
}
