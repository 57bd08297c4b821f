/* A mirror's copies. */
#include <string.h>

#include "backends/vulkan/lane.h"
#include "backends/vulkan/memory.h"

/* The area is in the host's buffer. */
static void pass_through_shadow(const zcb_store *store, zcb_area area, bool to_gpu)
{
    for (size_t row = 0; row < area.rows; row++) {
        size_t at = area.offset + row * area.pitch;
        if (to_gpu)
            memcpy(store->backing.mapped + at, store->origin + at, area.size);
        else
            memcpy(store->origin + at, store->backing.mapped + at, area.size);
    }
}

static zcb_status queue_copy(zcb_queue *queue, const zcb_copy *copy, zcb_area area)
{
    const zcb_store *host = copy->host->state;
    const zcb_store *twin = copy->twin->state;
    zcb_step_end on_host = {host->buffer, host->serial, area.offset};
    zcb_step_end on_gpu = {twin->buffer, twin->serial, copy->twin_offset + copy->area.offset};
    zcb_step step = {.kind = copy->to_gpu ? ZCB_STEP_UPLOAD : ZCB_STEP_DOWNLOAD,
                     .from = copy->to_gpu ? on_host : on_gpu,
                     .to = copy->to_gpu ? on_gpu : on_host,
                     .size = area.size,
                     .rows = area.rows,
                     .pitch = area.pitch};
    if (host->is_foreign)
        ZCB_TRY(zcb_vulkan_queue_transfer(queue, ZCB_STEP_ACQUIRE, copy->host));
    ZCB_TRY(zcb_vulkan_queue_step(queue, &step));
    return host->is_foreign ? zcb_vulkan_queue_transfer(queue, ZCB_STEP_RELEASE, copy->host)
                            : ZCB_OK;
}

zcb_status zcb_vulkan_copy(zcb_queue *queue, const zcb_copy *copy)
{
    const zcb_vulkan *vulkan = zcb_vulkan_of(queue->device);
    const zcb_store *host = copy->host->state;
    zcb_area area = copy->area;
    area.offset += (size_t)(copy->cpu - host->origin);

    /* Nothing writes the CPU's bytes until the copy has run, so they can be taken now. */
    if (copy->to_gpu && host->is_shadow)
        pass_through_shadow(host, area, true);
    /* Before a download too, or the invalidation would drop writes beside it in its atoms. */
    ZCB_TRY(zcb_vulkan_keep_up(vulkan, host, true, area.offset, zcb_area_end(area)));
    ZCB_TRY(queue_copy(queue, copy, area));
    if (copy->to_gpu || !(host->is_shadow || host->needs_upkeep))
        return ZCB_OK;

    ZCB_TRY(zcb_vulkan_finish(queue));
    ZCB_TRY(zcb_vulkan_keep_up(vulkan, host, false, area.offset, zcb_area_end(area)));
    if (host->is_shadow)
        pass_through_shadow(host, area, false);
    return ZCB_OK;
}
