/* Describing, opening and adopting OpenCL devices. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zcbuf/opencl.h>

#include "backends/opencl/backend.h"
#include "core/error.h"
#include "util/numbers.h"

#define QUERY(id, name, value) ZCB_CL(clGetDeviceInfo, id, name, sizeof(value), &(value), NULL)

/* The caller frees the text. */
static zcb_status query_text(cl_device_id id, cl_device_info name, char **text)
{
    size_t size;
    *text = NULL;
    ZCB_TRY(ZCB_CL(clGetDeviceInfo, id, name, 0, NULL, &size));
    *text = calloc(size + 1, 1);
    if (!*text)
        return ZCB_OUT_OF_MEMORY();
    return ZCB_CL(clGetDeviceInfo, id, name, size, *text, NULL);
}

static zcb_status append_text(cl_device_id id, cl_device_info name, char *text, size_t capacity)
{
    char *value;
    zcb_status status = query_text(id, name, &value);
    if (status == ZCB_OK)
        zcb_append(text, capacity, "%s%s", text[0] ? "; " : "", value);
    free(value);
    return status;
}

static zcb_status describe_id(cl_device_id id, zcb_device_info *info)
{
    cl_device_type type;
    cl_uint alignment_bits;
    ZCB_TRY(QUERY(id, CL_DEVICE_TYPE, type));
    ZCB_TRY(QUERY(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits));
    /* Deprecated since 2.0, so a driver may refuse it. */
    cl_bool unified = CL_FALSE;
    cl_int code =
        zcb_cl.clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    if (code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES)
        return zcb_opencl_check("clGetDeviceInfo", code);

    info->kind = unified ? ZCB_DEVICE_INTEGRATED : ZCB_DEVICE_DISCRETE;
    if (type & CL_DEVICE_TYPE_CPU)
        info->kind = ZCB_DEVICE_CPU;
    /* Every profile has 64-byte vectors. */
    info->alignment = (uint32_t)zcb_max(alignment_bits / 8, 64);
    ZCB_TRY(append_text(id, CL_DEVICE_NAME, info->name, sizeof info->name));
    ZCB_TRY(append_text(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver));
    return append_text(id, CL_DEVICE_VERSION, info->driver, sizeof info->driver);
}

static zcb_status describe(size_t index, zcb_device_info *info)
{
    cl_device_id id;
    ZCB_TRY(zcb_opencl_device_at(index, &id));
    return describe_id(id, info);
}

bool zcb_opencl_lists(const zcb_opencl *opencl, const char *extension)
{
    size_t length = strlen(extension);
    for (const char *at = opencl->extensions; (at = strstr(at, extension)); at += length) {
        if ((at == opencl->extensions || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    }
    return false;
}

zcb_function zcb_opencl_platform_function(const zcb_opencl *opencl, const char *name)
{
    void *address = NULL;
    if (opencl->version >= 12)
        address = zcb_cl.clGetExtensionFunctionAddressForPlatform(opencl->platform, name);
    else if (zcb_cl.clGetExtensionFunctionAddress)
        address = zcb_cl.clGetExtensionFunctionAddress(name);
    zcb_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

zcb_function zcb_opencl_extension_function(const zcb_opencl *opencl, const char *name)
{
    zcb_function function = zcb_opencl_platform_function(opencl, name);
    /* With no ICD loader in between, the vendor's library may simply export it. */
    return function ? function : zcb_opencl_function(name);
}

/* The text reads "OpenCL major.minor anything". */
static zcb_status find_version(zcb_opencl *opencl)
{
    char text[32] = "";
    ZCB_TRY(append_text(opencl->id, CL_DEVICE_VERSION, text, sizeof text));
    char *dot;
    unsigned long major = strtoul(text + strcspn(text, "0123456789"), &dot, 10);
    opencl->version = (unsigned)(major * 10 + (*dot == '.' ? strtoul(dot + 1, NULL, 10) : 0));

    bool has_new_calls = zcb_cl.clEnqueueBarrierWithWaitList && zcb_cl.clEnqueueFillBuffer &&
                         zcb_cl.clEnqueueMarkerWithWaitList &&
                         zcb_cl.clGetExtensionFunctionAddressForPlatform;
    bool has_old_calls =
        zcb_cl.clEnqueueBarrier && zcb_cl.clEnqueueMarker && zcb_cl.clEnqueueWaitForEvents;
    if (opencl->version > 11 && !has_new_calls)
        opencl->version = 11;
    if (opencl->version < 11 || (opencl->version == 11 && !has_old_calls))
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "zcbuf needs all of OpenCL 1.1, but found \"%s\"", text);
    return ZCB_OK;
}

static size_t index_of(cl_device_id wanted)
{
    cl_device_id id;
    for (size_t index = 0; zcb_opencl_device_at(index, &id) == ZCB_OK; index++) {
        if (id == wanted)
            return index;
    }
    return SIZE_MAX;
}

/* Makes a context if it is given none. */
static zcb_status set_up(zcb_device *device, cl_context context, cl_device_id id)
{
    zcb_opencl *opencl = zcb_opencl_of(device);
    opencl->id = id;
    zcb_name_device(&device->info, &zcb_opencl_backend, index_of(id));
    cl_ulong largest;
    ZCB_TRY(describe_id(id, &device->info));
    ZCB_TRY(find_version(opencl));
    ZCB_TRY(QUERY(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest));
    ZCB_TRY(ZCB_CL(clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                   &opencl->platform, NULL));
    ZCB_TRY(query_text(id, CL_DEVICE_EXTENSIONS, &opencl->extensions));
    device->largest_allocation = largest < SIZE_MAX ? (size_t)largest : SIZE_MAX;

    if (context) {
        ZCB_TRY(ZCB_CL(clRetainContext, context));
        opencl->context = context;
    } else {
        cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              (cl_context_properties)opencl->platform, 0};
        cl_int code;
        opencl->context = zcb_cl.clCreateContext(properties, 1, &id, NULL, NULL, &code);
        ZCB_TRY(zcb_opencl_check("clCreateContext", code));
    }
    /* Not in bands: OpenCL lets no queue change a cl_mem while another is using it. */
    device->overlaps_copies = device->info.kind == ZCB_DEVICE_DISCRETE;
    zcb_opencl_offer_methods(device);
    return ZCB_OK;
}

static zcb_status start(cl_context context, cl_device_id id, const zcb_options *options,
                        zcb_device **device)
{
    zcb_device *made;
    ZCB_TRY(zcb_device_create(&zcb_opencl_backend, options, &made));
    return zcb_device_start(made, set_up(made, context, id), device);
}

static zcb_status open_device(size_t index, const zcb_options *options, zcb_device **device)
{
    cl_device_id id;
    ZCB_TRY(zcb_opencl_device_at(index, &id));
    return start(NULL, id, options, device);
}

zcb_status zcb_opencl_adopt(cl_context context, cl_device_id id, const zcb_options *options,
                            zcb_device **device)
{
    ZCB_REQUIRE(device);
    *device = NULL;
    ZCB_REQUIRE(context);
    ZCB_TRY(zcb_opencl_load());
    cl_device_id members[256];
    size_t size;
    ZCB_TRY(ZCB_CL(clGetContextInfo, context, CL_CONTEXT_DEVICES, sizeof members, members, &size));
    for (size_t i = 0; i < size / sizeof(cl_device_id); i++) {
        if (!id || members[i] == id)
            return start(context, members[i], options, device);
    }
    return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE, "the cl_device_id is not a device of the context");
}

static void release_prober(const zcb_opencl_prober *prober)
{
    for (size_t i = 0; i < ZCB_COUNT(prober->kernels); i++) {
        if (prober->kernels[i])
            zcb_cl.clReleaseKernel(prober->kernels[i]);
    }
    if (prober->program)
        zcb_cl.clReleaseProgram(prober->program);
}

static void close_device(zcb_device *device)
{
    zcb_opencl *opencl = zcb_opencl_of(device);
    for (size_t i = 0; i < ZCB_COUNT(opencl->probers); i++)
        release_prober(&opencl->probers[i]);
    if (opencl->context)
        zcb_cl.clReleaseContext(opencl->context);
    free(opencl->extensions);
}

const zcb_backend zcb_opencl_backend = {
    .api = "opencl",
    .state_size = sizeof(zcb_opencl),
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .function = zcb_opencl_function,
    .create_queue = zcb_opencl_create_queue,
    .destroy_queue = zcb_opencl_destroy_queue,
    .flush = zcb_opencl_flush,
    .finish = zcb_opencl_finish,
    .copy = zcb_opencl_copy,
    .probe = zcb_opencl_probe,
    .signal = zcb_opencl_signal,
    .follow = zcb_opencl_follow,
    .order = zcb_opencl_order,
    .wait = zcb_opencl_wait,
    .drop = zcb_opencl_drop,
};
