#include "tools/arm_import/supply.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/extensions.h"
#include "tools/arm_import/process.h"
#include "tools/arm_import/sharing.h"
#include "tools/arm_import/views.h"

/* On success the view has the upkeep. On failure the buffer and the mirror are gone. */
static cl_int publish(const import_request *request, cl_mem made, upkeep care, cl_mem *buffer)
{
    cl_int code = views_add_import(request, made, care);
    if (code != CL_SUCCESS) {
        mirror_destroy(care.mirror);
        intercept_next.clReleaseMemObject(made);
        return code;
    }
    ++*(care.mirror ? &tally()->mirrored : &tally()->shared);
    *buffer = made;
    return CL_SUCCESS;
}

static cl_int share(const import_request *request, dma_buf *source, cl_mem *buffer)
{
    cl_int code;
    cl_mem made = intercept_next.clCreateBuffer(
        request->context, (request->flags & KERNEL_ACCESS_FLAGS) | CL_MEM_USE_HOST_PTR,
        request->size, request->memory, &code);
    if (made)
        code = publish(request, made, (upkeep){.dma_buf = source}, buffer);
    if (code == CL_SUCCESS && source)
        dma_buf_leave_mapping_to(source, made);
    return code;
}

static cl_int copy(const import_request *request, cl_device_id device, dma_buf *source,
                   cl_mem *buffer)
{
    cl_int code;
    cl_mem made = intercept_next.clCreateBuffer(
        request->context, request->flags & KERNEL_ACCESS_FLAGS, request->size, NULL, &code);
    if (!made)
        return code;
    /* A dma-buf is first read with no cache upkeep, which could drop what the program is writing.
     * Each kernel's comparison comes after upkeep, and mends what was stale. */
    upkeep care = {.dma_buf = source};
    code = mirror_create(request, device, made, &care.mirror);
    if (code == CL_SUCCESS)
        return publish(request, made, care, buffer);
    intercept_next.clReleaseMemObject(made);
    return code;
}

static bool has_wait_lists(cl_device_id device)
{
    char *version = query_text(NULL, device, CL_DEVICE_VERSION);
    bool has = version && strcmp(version, "OpenCL 1.2") >= 0;
    free(version);
    return has;
}

static sharing sharing_on_all(const import_request *request, device_list devices, sharing_way way)
{
    sharing found = {.proved = true};
    for (size_t i = 0; i < devices.count && found.proved; i++)
        found = sharing_of(request, devices.ids[i], way);
    return found;
}

/* With a `source`, the request's memory is a mapping of it. */
static cl_int share_or_copy(const import_request *request, device_list devices, dma_buf *source,
                            cl_int refusal, cl_mem *buffer)
{
    bool may_copy = copies_are_allowed();
    sharing found = sharing_on_all(request, devices, source ? BY_MAPPED_DMA_BUF : BY_HOST_POINTER);
    if (found.proved) {
        cl_int code = share(request, source, buffer);
        if (code == CL_SUCCESS || !may_copy)
            return code;
    }
    if (may_copy && has_wait_lists(devices.ids[0]))
        return copy(request, devices.ids[0], source, buffer);

    char place[32];
    if (source)
        snprintf(place, sizeof place, "of dma-buf %d", request->fd);
    else
        snprintf(place, sizeof place, "at %p", request->memory);
    tally()->refused++;
    say("cannot import %zu bytes %s without copying: %s. %s", request->size, place, found.obstacle,
        may_copy ? "--allow-copy needs OpenCL 1.2." : "To copy instead, use --allow-copy.");
    return refusal;
}

cl_int supply_host_memory(const import_request *request, device_list devices, cl_int refusal,
                          cl_mem *buffer)
{
    return share_or_copy(request, devices, NULL, refusal, buffer);
}

static bool import_as_external(const import_request *request, device_list devices, cl_mem *buffer)
{
    if (!sharing_on_all(request, devices, BY_EXTERNAL_MEMORY).proved)
        return false;
    dma_buf *source = dma_buf_create(request);
    cl_mem made;
    if (source && dma_buf_import(source, request, devices.ids[0], &made) == CL_SUCCESS &&
        publish(request, made, (upkeep){.dma_buf = source}, buffer) == CL_SUCCESS)
        return true;
    dma_buf_destroy(source);
    return false;
}

cl_int supply_dma_buf(const import_request *request, device_list devices, cl_int refusal,
                      cl_mem *buffer)
{
    if (!has_wait_lists(devices.ids[0])) {
        tally()->refused++;
        say("cannot import dma-buf %d: that needs OpenCL 1.2", request->fd);
        return refusal;
    }
    if (import_as_external(request, devices, buffer))
        return CL_SUCCESS;

    dma_buf *source = dma_buf_create(request);
    import_request mapped = *request;
    mapped.memory = source ? dma_buf_map(source) : NULL;
    cl_int code = refusal;
    if (mapped.memory) {
        code = share_or_copy(&mapped, devices, source, refusal, buffer);
    } else {
        const char *why = strerror(errno);
        tally()->refused++;
        say("the driver does not import dma-buf %d, and it cannot be mapped: %s", request->fd, why);
    }
    if (code != CL_SUCCESS)
        dma_buf_destroy(source);
    return code;
}
