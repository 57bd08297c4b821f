/* clImportMemoryARM: by the driver's own, by a buffer that is proved to share, or by a mirror. */
#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/extensions.h"
#include "tools/arm_import/hooks.h"
#include "tools/arm_import/native.h"
#include "tools/arm_import/process.h"
#include "tools/arm_import/sharing.h"
#include "tools/arm_import/views.h"

typedef struct device_list {
    cl_device_id *ids;
    size_t count;
} device_list;

/* Read once: the hooks that mirrors need are there from the start, or never. */
static bool may_copy;

static cl_int list_devices(cl_context context, device_list *devices)
{
    size_t size = 0;
    if (!context || intercept_next.clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size) ||
        size < sizeof(cl_device_id))
        return CL_INVALID_CONTEXT;
    *devices = (device_list){malloc(size), size / sizeof(cl_device_id)};
    if (!devices->ids)
        return CL_OUT_OF_HOST_MEMORY;
    return intercept_next.clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices->ids, NULL);
}

static cl_int import_natively(import_function import, const import_request *request, cl_mem *buffer)
{
    cl_int code = CL_SUCCESS;
    *buffer = import(request->context, request->flags, request->properties, request->memory,
                     request->size, &code);
    tally()->native += *buffer != NULL;
    return code;
}

/* With `mirrored_on` the buffer is the device's own; without, it is the program's memory. */
static cl_int supply(const import_request *request, cl_device_id mirrored_on, cl_mem *buffer)
{
    cl_mem_flags flags = request->flags & KERNEL_ACCESS_FLAGS;
    cl_int code;
    cl_mem made = intercept_next.clCreateBuffer(
        request->context, mirrored_on ? flags : flags | CL_MEM_USE_HOST_PTR, request->size,
        mirrored_on ? NULL : request->memory, &code);
    if (!made)
        return code;
    mirror *copy = NULL;
    if (mirrored_on)
        code = mirror_create(request, mirrored_on, made, &copy);
    if (code == CL_SUCCESS)
        code = views_add_import(request, made, copy);
    if (code != CL_SUCCESS) {
        mirror_destroy(copy);
        intercept_next.clReleaseMemObject(made);
        return code;
    }
    ++*(mirrored_on ? &tally()->mirrored : &tally()->shared);
    *buffer = made;
    return CL_SUCCESS;
}

static bool has_wait_lists(cl_device_id device)
{
    char *version = query_text(NULL, device, CL_DEVICE_VERSION);
    bool has = version && strcmp(version, "OpenCL 1.2") >= 0;
    free(version);
    return has;
}

/* `refusal` is the code to give if there is no way. */
static cl_int share_or_mirror(const import_request *request, device_list devices, cl_int refusal,
                              cl_mem *buffer)
{
    sharing found = {.proved = true};
    for (size_t i = 0; i < devices.count && found.proved; i++)
        found = sharing_of(request, devices.ids[i]);
    if (found.proved) {
        cl_int code = supply(request, NULL, buffer);
        if (code == CL_SUCCESS || !may_copy)
            return code;
    }
    if (may_copy && has_wait_lists(devices.ids[0]))
        return supply(request, devices.ids[0], buffer);
    tally()->refused++;
    say("cannot import %zu bytes at %p without copying: %s. %s", request->size, request->memory,
        found.obstacle,
        may_copy ? "--allow-copy needs OpenCL 1.2." : "To copy instead, use --allow-copy.");
    return refusal;
}

static cl_int import_host_memory(import_request *request, device_list devices, cl_mem *buffer)
{
    cl_int code = request_check_host_memory(request);
    if (code != CL_SUCCESS)
        return code;
    native_support native = native_support_of(devices.ids[0]);
    if (!native.takes_host_memory)
        return share_or_mirror(request, devices, CL_INVALID_OPERATION, buffer);
    /* The driver may refuse this memory only, as for its alignment. */
    code = import_natively(native.import, request, buffer);
    return *buffer ? code : share_or_mirror(request, devices, code, buffer);
}

/* dma-buf and Android's buffers. */
static cl_int import_other_type(const import_request *request, device_list devices, cl_mem *buffer)
{
    native_support native = native_support_of(devices.ids[0]);
    if (native.import)
        return import_natively(native.import, request, buffer);
    tally()->refused++;
    say("cannot import memory of type %#lx: only host memory is supplied",
        (unsigned long)request_type(request));
    return CL_INVALID_PROPERTY;
}

static cl_mem import_memory(cl_context context, cl_mem_flags flags,
                            const cl_import_properties_arm *properties, void *memory, size_t size,
                            cl_int *error)
{
    import_request request = {.context = context,
                              .flags = flags,
                              .properties = properties,
                              .memory = memory,
                              .size = size};
    device_list devices = {0};
    cl_mem buffer = NULL;
    cl_int code = list_devices(context, &devices);
    if (code == CL_SUCCESS)
        code = request_check(&request);
    if (code == CL_SUCCESS)
        code = request_type(&request) == CL_IMPORT_TYPE_HOST_ARM
                   ? import_host_memory(&request, devices, &buffer)
                   : import_other_type(&request, devices, &buffer);
    free(devices.ids);
    if (error)
        *error = code;
    return buffer;
}

void intercept_install(cl_icd_dispatch *table)
{
    extensions_install(table);
    views_install(table);
    bans_install(table);
    may_copy = copies_are_allowed();
    if (may_copy) {
        kernels_install(table);
        events_install(table);
    }
}

void *intercept_extension(cl_platform_id platform, const char *name, void *found)
{
    if (may_copy && found && strcmp(name, "clCommandNDRangeKernelKHR") == 0)
        say("kernels in command buffers get no copies, so they must not use a mirrored import");
    if (strcmp(name, IMPORT_FUNCTION) != 0)
        return found;
    if (found && !platform)
        native_note_export((import_function)found);
    return (void *)import_memory;
}

void intercept_uncovered(const char *path)
{
    say("the program also uses OpenCL through %s, where the extension is not supplied", path);
}
