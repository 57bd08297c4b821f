/* What the agent asks about a device, once. */
#include "tools/trace/opencl/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zcbuf/zcbuf.h>

#include "util/numbers.h"

/* The latest, since a program can make sub-devices without end. */
static struct {
    cl_device_id id;
    ocl_device device;
} known[32];
static size_t known_so_far;

/* Ends in a zero byte. The caller frees it. NULL if the driver would not say. */
static void *query(cl_device_id id, cl_device_info name, size_t *size)
{
    if (intercept_next.clGetDeviceInfo(id, name, 0, NULL, size) != CL_SUCCESS)
        return NULL;
    void *value = ocl_allocate(*size + 1);
    if (value && intercept_next.clGetDeviceInfo(id, name, *size, value, NULL) == CL_SUCCESS)
        return value;
    free(value);
    return NULL;
}

static void append_text(cl_device_id id, cl_device_info name, char *text, size_t capacity)
{
    size_t size;
    size_t length = strlen(text);
    char *value = query(id, name, &size);
    if (value)
        snprintf(text + length, capacity - length, "%s%s", length ? "; " : "", value);
    free(value);
}

static zcb_device_kind kind_of(cl_device_id id)
{
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    intercept_next.clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (type & CL_DEVICE_TYPE_CPU)
        return ZCB_DEVICE_CPU;
    intercept_next.clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified,
                                   NULL);
    return unified ? ZCB_DEVICE_INTEGRATED : ZCB_DEVICE_DISCRETE;
}

/* A driver too old to give versions is older than 1.1.0. */
static bool bans_calls_on_imports(cl_device_id id)
{
    size_t size;
    cl_name_version *extensions = query(id, CL_DEVICE_EXTENSIONS_WITH_VERSION, &size);
    bool lifted = false;
    for (size_t i = 0; extensions && i < size / sizeof *extensions; i++)
        lifted |= strcmp(extensions[i].name, "cl_arm_import_memory") == 0 &&
                  extensions[i].version >= CL_MAKE_VERSION(1, 1, 0);
    free(extensions);
    return !lifted;
}

static ocl_device describe(cl_device_id id)
{
    trace_device facts = {.api = TRACE_OPENCL, .kind = (uint8_t)kind_of(id)};
    append_text(id, CL_DEVICE_NAME, facts.name, sizeof facts.name);
    append_text(id, CL_DRIVER_VERSION, facts.driver, sizeof facts.driver);
    append_text(id, CL_DEVICE_VERSION, facts.driver, sizeof facts.driver);
    ocl_device device = {.number = trace_add_device(&facts),
                         .is_discrete = facts.kind == ZCB_DEVICE_DISCRETE};

    size_t size;
    char *extensions = query(id, CL_DEVICE_EXTENSIONS, &size);
    if (extensions && strstr(extensions, "cl_arm_")) {
        device.bans_calls_on_imports = bans_calls_on_imports(id);
        device.has_protected_memory = strstr(extensions, "cl_arm_import_memory_protected") ||
                                      strstr(extensions, "cl_arm_protected_memory_allocation");
    }
    free(extensions);
    return device;
}

static bool recall(cl_device_id id, ocl_device *device)
{
    size_t i = 0;
    ocl_lock();
    while (i < ZCB_COUNT(known) && known[i].id != id)
        i++;
    if (i < ZCB_COUNT(known))
        *device = known[i].device;
    ocl_unlock();
    return i < ZCB_COUNT(known);
}

ocl_device ocl_device_of(cl_device_id id)
{
    ocl_device device = OCL_NO_DEVICE;
    if (!id || recall(id, &device))
        return device;
    device = describe(id);
    ocl_lock();
    size_t oldest = known_so_far++ % ZCB_COUNT(known);
    known[oldest].id = id;
    known[oldest].device = device;
    ocl_unlock();
    return device;
}

ocl_device ocl_first_device_of(cl_context context)
{
    cl_device_id ids[256];
    size_t size;
    if (intercept_next.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof ids, ids, &size) ||
        size == 0)
        return OCL_NO_DEVICE;
    if (size > sizeof(cl_device_id))
        trace_remark("An OpenCL context has several devices. What its driver moves from one to "
                     "another by itself is not counted.");
    return ocl_device_of(ids[0]);
}

/* A new sub-device may have the handle of an old one. */
static cl_int create_sub_devices(cl_device_id parent, const cl_device_partition_property *how,
                                 cl_uint capacity, cl_device_id *ids, cl_uint *count)
{
    cl_int code = intercept_next.clCreateSubDevices(parent, how, capacity, ids, count);
    ocl_lock();
    memset(known, 0, sizeof known);
    ocl_unlock();
    return code;
}

void ocl_install_devices(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clCreateSubDevices, create_sub_devices);
}
