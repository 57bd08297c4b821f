#include "core/mirror.h"

#include "core/error.h"

/* Gathers evenly spaced ranges of one size into rectangles, so that each is one driver call. */
typedef struct update {
    zcb_buffer *buffer;
    zcb_queue *queue;
    zcb_side from;
    zcb_area own[ZCB_MAX_PLANES];
    size_t own_count;
    zcb_area gathered;
    bool found_any;
    bool queued;
} update;

void zcb_count_copy(zcb_buffer *buffer, zcb_side from, size_t bytes)
{
    zcb_totals *totals = &buffer->device->totals;
    *(from == ZCB_SIDE_CPU ? &buffer->bytes_to_gpu : &buffer->bytes_to_cpu) += bytes;
    zcb_count(from == ZCB_SIDE_CPU ? &totals->bytes_to_gpu : &totals->bytes_to_cpu, bytes);
}

static zcb_status copy_area(update *job, zcb_area area)
{
    const zcb_placement *place = &job->buffer->place;
    zcb_copy copy = {.to_gpu = job->from == ZCB_SIDE_CPU,
                     .cpu = zcb_block_data(place->host),
                     .host = &place->host->region->memory,
                     .twin = &place->twin->region->memory,
                     .twin_offset = place->twin->offset,
                     .area = area};
    /* A copy may be several commands, so even one that fails may have queued some. */
    job->queued = true;
    ZCB_TRY(job->queue->device->backend->copy(job->queue, &copy));
    zcb_count_copy(job->buffer, job->from, area.rows * area.size);
    return ZCB_OK;
}

static zcb_status send_gathered(update *job)
{
    zcb_area area = job->gathered;
    zcb_status status = area.rows ? copy_area(job, area) : ZCB_OK;
    if (status != ZCB_ERR_INVALID || area.rows == 1)
        return status;
    for (size_t row = 0; row < area.rows; row++) {
        size_t begin = area.offset + row * area.pitch;
        ZCB_TRY(copy_area(job, zcb_range(begin, begin + area.size)));
    }
    return ZCB_OK;
}

static zcb_status gather(update *job, zcb_area next)
{
    zcb_area *gathered = &job->gathered;
    if (gathered->rows && next.rows == 1 && next.size == gathered->size &&
        next.offset >= zcb_area_end(*gathered)) {
        size_t pitch = gathered->rows == 1 ? next.offset - gathered->offset : gathered->pitch;
        if (next.offset == gathered->offset + gathered->rows * pitch) {
            gathered->pitch = pitch;
            gathered->rows++;
            return ZCB_OK;
        }
    }
    ZCB_TRY(send_gathered(job));
    *gathered = next;
    return ZCB_OK;
}

static zcb_status add_stale_range(size_t begin, size_t end, void *context)
{
    update *job = context;
    job->found_any = true;
    for (size_t i = 0; i < job->own_count; i++) {
        zcb_area parts[3];
        size_t count = zcb_area_clip(job->own[i], begin, end, parts);
        for (size_t part = 0; part < count; part++)
            ZCB_TRY(gather(job, parts[part]));
    }
    return ZCB_OK;
}

zcb_status zcb_mirror_update(zcb_buffer *buffer, zcb_queue *queue, zcb_area area, zcb_side from,
                             bool *queued)
{
    update job = {.buffer = buffer, .queue = queue, .from = from};
    job.own_count = zcb_layout_areas(&buffer->layout, job.own);
    zcb_status status = zcb_changes_visit(&buffer->changes, area, from, add_stale_range, &job);
    if (status == ZCB_OK)
        status = send_gathered(&job);
    *queued |= job.queued;
    if (status != ZCB_OK || !job.found_any)
        return status;
    return zcb_changes_clear(&buffer->changes, area, from);
}

static zcb_status stop_at_first(size_t begin, size_t end, void *context)
{
    (void)begin, (void)end, (void)context;
    return ZCB_END;
}

bool zcb_mirror_is_newer(const zcb_buffer *buffer, zcb_area area, zcb_side side)
{
    return buffer->place.twin &&
           zcb_changes_visit(&buffer->changes, area, side, stop_at_first, NULL) == ZCB_END;
}
