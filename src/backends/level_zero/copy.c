/* Copies between a mirror's two sides. */
#include "backends/level_zero/backend.h"

static zcb_status append_copy(ze_command_list_handle_t list, const void *context)
{
    const zcb_copy *copy = context;
    zcb_area area = copy->area;
    unsigned char *cpu = copy->cpu + area.offset;
    unsigned char *gpu =
        (unsigned char *)(uintptr_t)copy->twin->address + copy->twin_offset + area.offset;
    unsigned char *to = copy->to_gpu ? gpu : cpu;
    const unsigned char *from = copy->to_gpu ? cpu : gpu;

    /* A driver may take a region to span a whole pitch for each row, and the memory may end with
     * the last row's bytes. So that row goes by itself. */
    size_t before_last = (area.rows - 1) * area.pitch;
    if (area.rows > 1) {
        ze_copy_region_t rows = {
            .width = (uint32_t)area.size, .height = (uint32_t)area.rows - 1, .depth = 1};
        uint32_t pitch = (uint32_t)area.pitch;
        uint32_t slice = (uint32_t)before_last;
        ZCB_TRY(ZCB_ZE(zeCommandListAppendMemoryCopyRegion, list, to, &rows, pitch, slice, from,
                       &rows, pitch, slice, NULL, 0, NULL));
    }
    return ZCB_ZE(zeCommandListAppendMemoryCopy, list, to + before_last, from + before_last,
                  area.size, NULL, 0, NULL);
}

/* The driver reaches pageable bytes through any import of their page. One that is a neighbour's may
 * be freed at any time, so such a copy is waited for. */
static zcb_status copy_pageable(zcb_queue *queue, const zcb_copy *copy)
{
    uintptr_t cpu = (uintptr_t)copy->cpu;
    zcb_interval loan;
    if (!zcb_level_zero_borrow_imports(&loan, cpu + copy->area.offset,
                                       cpu + zcb_area_end(copy->area)))
        return zcb_level_zero_enqueue(queue, append_copy, copy);
    zcb_status status = zcb_level_zero_enqueue(queue, append_copy, copy);
    zcb_status finished = zcb_level_zero_finish(queue);
    zcb_level_zero_return_imports(&loan);
    return status == ZCB_OK ? finished : status;
}

zcb_status zcb_level_zero_copy(zcb_queue *queue, const zcb_copy *copy)
{
    /* A region's numbers have 32 bits. */
    if (copy->area.rows > 1 && (copy->area.rows - 1) * copy->area.pitch > UINT32_MAX)
        return ZCB_ERR_INVALID;
    if (copy->host && copy->host->address)
        return zcb_level_zero_enqueue(queue, append_copy, copy);
    return copy_pageable(queue, copy);
}
