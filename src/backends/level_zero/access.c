/* The public handles and brackets. */
#include <zcbuf/level_zero.h>

#include "backends/level_zero/backend.h"
#include "core/buffer.h"
#include "core/gpu_access.h"

ze_driver_handle_t zcb_level_zero_driver(zcb_device *device)
{
    const zcb_level_zero *ze = zcb_device_state(device, &zcb_level_zero_backend);
    return ze ? ze->driver : NULL;
}

ze_context_handle_t zcb_level_zero_context(zcb_device *device)
{
    const zcb_level_zero *ze = zcb_device_state(device, &zcb_level_zero_backend);
    return ze ? ze->context : NULL;
}

ze_device_handle_t zcb_level_zero_device_id(zcb_device *device)
{
    const zcb_level_zero *ze = zcb_device_state(device, &zcb_level_zero_backend);
    return ze ? ze->id : NULL;
}

uint32_t zcb_level_zero_ordinal(zcb_device *device)
{
    const zcb_level_zero *ze = zcb_device_state(device, &zcb_level_zero_backend);
    return ze ? ze->compute_ordinal : UINT32_MAX;
}

void *zcb_level_zero_address(const zcb_buffer *buffer)
{
    if (zcb_check_buffer_api(buffer, &zcb_level_zero_backend) != ZCB_OK)
        return NULL;
    const zcb_block *block = zcb_gpu_block(buffer);
    return (void *)(uintptr_t)(block->region->memory.address + block->offset);
}

static zcb_status list_for(ze_command_list_handle_t list, const zcb_use *uses, size_t count,
                           zcb_queue *borrowed)
{
    zcb_device *device;
    ZCB_TRY(zcb_gpu_device(&zcb_level_zero_backend, uses, count, &device));
    return zcb_level_zero_borrow_list(device, list, borrowed);
}

zcb_status zcb_level_zero_begin(ze_command_list_handle_t list, zcb_use *uses, size_t count)
{
    zcb_queue borrowed;
    ZCB_TRY(list_for(list, uses, count, &borrowed));
    return zcb_gpu_prepare(&borrowed, uses, count);
}

zcb_status zcb_level_zero_end(ze_command_list_handle_t list, zcb_use *uses, size_t count)
{
    zcb_queue borrowed;
    ZCB_TRY(list_for(list, uses, count, &borrowed));
    return zcb_gpu_submitted(&borrowed, uses, count);
}

zcb_status zcb_level_zero_release_after(ze_command_list_handle_t list, zcb_buffer *buffer)
{
    if (!buffer)
        return ZCB_OK;
    zcb_queue borrowed;
    ZCB_TRY(list_for(list, &(zcb_use){.buffer = buffer}, 1, &borrowed));
    return zcb_gpu_release_after(&borrowed, buffer);
}

static zcb_status queue_for(ze_command_queue_handle_t queue, uint32_t ordinal, const zcb_use *uses,
                            size_t count, zcb_queue *borrowed)
{
    zcb_device *device;
    ZCB_TRY(zcb_gpu_device(&zcb_level_zero_backend, uses, count, &device));
    return zcb_level_zero_borrow_queue(device, queue, ordinal, borrowed);
}

zcb_status zcb_level_zero_queue_begin(ze_command_queue_handle_t queue, uint32_t ordinal,
                                      zcb_use *uses, size_t count)
{
    zcb_queue borrowed;
    ZCB_TRY(queue_for(queue, ordinal, uses, count, &borrowed));
    return zcb_gpu_prepare(&borrowed, uses, count);
}

zcb_status zcb_level_zero_queue_end(ze_command_queue_handle_t queue, uint32_t ordinal,
                                    zcb_use *uses, size_t count)
{
    zcb_queue borrowed;
    ZCB_TRY(queue_for(queue, ordinal, uses, count, &borrowed));
    return zcb_gpu_submitted(&borrowed, uses, count);
}

zcb_status zcb_level_zero_queue_release_after(ze_command_queue_handle_t queue, uint32_t ordinal,
                                              zcb_buffer *buffer)
{
    if (!buffer)
        return ZCB_OK;
    zcb_queue borrowed;
    ZCB_TRY(queue_for(queue, ordinal, &(zcb_use){.buffer = buffer}, 1, &borrowed));
    return zcb_gpu_release_after(&borrowed, buffer);
}

zcb_status zcb_level_zero_end_at(ze_event_handle_t event, zcb_use *uses, size_t count)
{
    zcb_device *device;
    ZCB_TRY(zcb_gpu_device(&zcb_level_zero_backend, uses, count, &device));
    ZCB_REQUIRE(event);
    return zcb_gpu_submitted_at(device, event, uses, count);
}
