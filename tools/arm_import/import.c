/* clImportMemoryARM: by the driver's own, or else by what we supply. */
#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/hooks.h"
#include "tools/arm_import/native.h"
#include "tools/arm_import/process.h"
#include "tools/arm_import/supply.h"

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

static cl_int import_host_memory(import_request *request, device_list devices, cl_mem *buffer)
{
    cl_int code = request_check_host_memory(request);
    if (code != CL_SUCCESS)
        return code;
    native_support native = native_support_of(devices.ids[0]);
    if (!native.takes_host_memory)
        return supply_host_memory(request, devices, CL_INVALID_OPERATION, buffer);
    /* The driver may refuse this memory only, as for its alignment. */
    code = import_natively(native.import, request, buffer);
    return *buffer ? code : supply_host_memory(request, devices, code, buffer);
}

/* A driver that is older than the consistency key refuses it, and always does what it asks for. */
static cl_int import_dma_buf_natively(import_function import, import_request request,
                                      cl_mem *buffer)
{
    static const cl_import_properties_arm type_alone[] = {CL_IMPORT_TYPE_ARM,
                                                          CL_IMPORT_TYPE_DMA_BUF_ARM, 0};
    cl_int code = import_natively(import, &request, buffer);
    if (code != CL_INVALID_PROPERTY || !request_suits_dma_buf(&request))
        return code;
    request.properties = type_alone;
    return import_natively(import, &request, buffer);
}

static cl_int import_dma_buf(import_request *request, device_list devices, cl_mem *buffer)
{
    native_support native = native_support_of(devices.ids[0]);
    cl_int refusal = native.knows_dma_buf ? import_dma_buf_natively(native.import, *request, buffer)
                                          : CL_INVALID_OPERATION;
    if (*buffer)
        return CL_SUCCESS;
    cl_int code = request_check_dma_buf(request);
    return code == CL_SUCCESS ? supply_dma_buf(request, devices, refusal, buffer) : code;
}

/* Protected memory and Android's buffers. */
static cl_int import_other_type(const import_request *request, device_list devices, cl_mem *buffer)
{
    native_support native = native_support_of(devices.ids[0]);
    if (native.import)
        return import_natively(native.import, request, buffer);
    tally()->refused++;
    say("cannot import memory of type %#lx: only host memory and unprotected dma-bufs are supplied",
        (unsigned long)request_type(request));
    return CL_INVALID_PROPERTY;
}

static cl_int import_by_type(import_request *request, device_list devices, cl_mem *buffer)
{
    cl_import_properties_arm type = request_type(request);
    if (type == CL_IMPORT_TYPE_HOST_ARM)
        return import_host_memory(request, devices, buffer);
    if (type != CL_IMPORT_TYPE_DMA_BUF_ARM)
        return import_other_type(request, devices, buffer);
    if (!request_value(request, CL_IMPORT_TYPE_PROTECTED_ARM, CL_FALSE))
        return import_dma_buf(request, devices, buffer);
    return request->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY)
               ? CL_INVALID_OPERATION
               : import_other_type(request, devices, buffer);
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
        code = import_by_type(&request, devices, &buffer);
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
    kernels_install(table);
    events_install(table);
}

void *intercept_extension(cl_platform_id platform, const char *name, void *found)
{
    if (found && strcmp(name, "clCommandNDRangeKernelKHR") == 0)
        say("kernels in command buffers get no upkeep, so they must not use a mirrored import, or "
            "a dma-buf that is not imported natively");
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
