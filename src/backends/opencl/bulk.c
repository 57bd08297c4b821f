/* The public uploads and downloads. */
#include "core/bulk.h"

#include "backends/opencl/backend.h"
#include "core/error.h"

static zcb_status check_range(const zcb_device *device, cl_mem mem, size_t offset, size_t size)
{
    if (!mem)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the cl_mem is NULL");
    cl_context context;
    size_t capacity;
    ZCB_TRY(ZCB_CL(clGetMemObjectInfo, mem, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL));
    if (context != zcb_opencl_of(device)->context)
        return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE, "the cl_mem belongs to another context than %s's",
                        device->info.id);
    ZCB_TRY(ZCB_CL(clGetMemObjectInfo, mem, CL_MEM_SIZE, sizeof capacity, &capacity, NULL));
    if (offset > capacity || size > capacity - offset)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "%zu bytes at offset %zu run past the end of the cl_mem, which has %zu",
                        size, offset, capacity);
    return ZCB_OK;
}

static zcb_status copy_directly(zcb_queue *queue, const zcb_copy *copy)
{
    cl_mem mem = copy->twin->handle;
    return copy->to_gpu ? ZCB_CL(clEnqueueWriteBuffer, queue->native, mem, CL_TRUE,
                                 copy->twin_offset, copy->area.size, copy->cpu, 0, NULL, NULL)
                        : ZCB_CL(clEnqueueReadBuffer, queue->native, mem, CL_TRUE,
                                 copy->twin_offset, copy->area.size, copy->cpu, 0, NULL, NULL);
}

static zcb_status transfer(zcb_bulk *bulk, cl_command_queue native, bool to_gpu, void *cpu,
                           cl_mem mem, size_t offset, size_t size)
{
    static const zcb_bulk_api api = {.copy_directly = copy_directly};
    const zcb_memory memory = {.handle = mem};
    const zcb_copy copy = {.to_gpu = to_gpu,
                           .cpu = cpu,
                           .twin = &memory,
                           .twin_offset = offset,
                           .area = zcb_range(0, size)};
    zcb_device *device;
    zcb_queue queue;
    ZCB_TRY(zcb_bulk_check(bulk, &zcb_opencl_backend, &copy, &device));
    ZCB_TRY(zcb_opencl_borrow_queue(device, native, &queue));
    ZCB_TRY(check_range(device, mem, offset, size));
    zcb_status status = zcb_bulk_copy(bulk, &api, &queue, &copy);
    if (status != ZCB_OK && zcb_driver_error() == CL_INVALID_OPERATION)
        zcb_set_error(CL_INVALID_OPERATION,
                      "%s; older Mali drivers forbid copies on imported memory, which is shared, "
                      "so use a CPU bracket and memcpy",
                      zcb_error());
    return status;
}

zcb_status zcb_opencl_upload(zcb_bulk *bulk, cl_command_queue queue, cl_mem to, size_t offset,
                             const void *from, size_t size)
{
    return transfer(bulk, queue, true, (void *)from, to, offset, size);
}

zcb_status zcb_opencl_download(zcb_bulk *bulk, cl_command_queue queue, void *to, cl_mem from,
                               size_t offset, size_t size)
{
    return transfer(bulk, queue, false, to, from, offset, size);
}
