/* The public handles and brackets. */
#include <zcbuf/opencl.h>

#include "backends/opencl/backend.h"
#include "core/bracket.h"
#include "core/buffer.h"
#include "core/error.h"
#include "core/gpu_access.h"
#include "util/hot.h"

cl_context zcb_opencl_context(zcb_device *device)
{
    const zcb_opencl *opencl = zcb_device_state(device, &zcb_opencl_backend);
    return opencl ? opencl->context : NULL;
}

cl_device_id zcb_opencl_device_id(zcb_device *device)
{
    const zcb_opencl *opencl = zcb_device_state(device, &zcb_opencl_backend);
    return opencl ? opencl->id : NULL;
}

cl_mem zcb_opencl_mem(const zcb_buffer *buffer)
{
    if (zcb_check_buffer_api(buffer, &zcb_opencl_backend) != ZCB_OK)
        return NULL;
    return zcb_gpu_block(buffer)->region->memory.handle;
}

static uint64_t address_of(const zcb_buffer *buffer)
{
    const zcb_block *block = zcb_gpu_block(buffer);
    uint64_t start = block->region->memory.address;
    return start ? start + block->offset : 0;
}

void *zcb_opencl_address(const zcb_buffer *buffer)
{
    if (zcb_check_buffer_api(buffer, &zcb_opencl_backend) != ZCB_OK)
        return NULL;
    return (void *)(uintptr_t)address_of(buffer);
}

zcb_status zcb_opencl_set_arg(cl_kernel kernel, uint32_t index, const zcb_use *use)
{
    ZCB_REQUIRE(kernel);
    ZCB_REQUIRE(use);
    zcb_buffer *buffer = use->buffer;
    ZCB_TRY(zcb_check_buffer_api(buffer, &zcb_opencl_backend));
    if (!use->token && use->offset)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "a use with an offset must begin before it is an argument");
    pthread_mutex_lock(&buffer->lock);
    zcb_bracket *bracket;
    zcb_status status = use->token ? zcb_bracket_find(use, ZCB_PARTY_GPU, &bracket) : ZCB_OK;
    if (status == ZCB_OK)
        status = zcb_opencl_pass(zcb_opencl_of(buffer->device), kernel, index,
                                 &zcb_gpu_block(buffer)->region->memory,
                                 use->token ? use->address : address_of(buffer));
    pthread_mutex_unlock(&buffer->lock);
    return status;
}

ZCB_HOT zcb_status zcb_opencl_begin(cl_command_queue queue, zcb_use *uses, size_t count)
{
    zcb_device *device;
    zcb_queue borrowed;
    ZCB_TRY(zcb_gpu_device(&zcb_opencl_backend, uses, count, &device));
    ZCB_TRY(zcb_opencl_borrow_queue_quickly(device, queue, &borrowed));
    return zcb_gpu_prepare(&borrowed, uses, count);
}

zcb_status zcb_opencl_end(cl_command_queue queue, zcb_use *uses, size_t count)
{
    zcb_device *device;
    zcb_queue borrowed;
    ZCB_TRY(zcb_gpu_device(&zcb_opencl_backend, uses, count, &device));
    zcb_status status = zcb_opencl_borrow_queue(device, queue, &borrowed);
    if (status == ZCB_OK)
        return zcb_gpu_submitted(&borrowed, uses, count);
    borrowed = (zcb_queue){.device = device, .native = queue, .out_of_order = true};
    return zcb_gpu_submitted_blindly(status, borrowed, uses, count);
}

zcb_status zcb_opencl_end_at(cl_event event, zcb_use *uses, size_t count)
{
    zcb_device *device;
    ZCB_TRY(zcb_gpu_device(&zcb_opencl_backend, uses, count, &device));
    ZCB_REQUIRE(event);
    return zcb_gpu_submitted_at(device, event, uses, count);
}

zcb_status zcb_opencl_release_after(cl_command_queue queue, zcb_buffer *buffer)
{
    if (!buffer)
        return ZCB_OK;
    zcb_queue borrowed;
    ZCB_TRY(zcb_check_buffer_api(buffer, &zcb_opencl_backend));
    ZCB_TRY(zcb_opencl_borrow_queue(buffer->device, queue, &borrowed));
    return zcb_gpu_release_after(&borrowed, buffer);
}
