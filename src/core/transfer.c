#include "core/transfer.h"

#include "core/bracket.h"
#include "core/error.h"
#include "core/fence.h"
#include "core/mirror.h"
#include "core/pending.h"
#include "core/place.h"
#include "core/upkeep.h"
#include "util/hot.h"
#include "util/numbers.h"

static zcb_area whole(const zcb_buffer *buffer)
{
    return zcb_range(0, buffer->layout.size);
}

static bool is_whole(const zcb_buffer *buffer, zcb_area area)
{
    return area.rows == 1 && area.size == buffer->layout.size;
}

static bool has_flag(const zcb_buffer *buffer, uint32_t flags)
{
    return (buffer->need.flags & flags) != 0;
}

static bool is_handed_over(const zcb_buffer *buffer)
{
    return !buffer->place.twin && buffer->place.host->region->method->to_cpu;
}

static zcb_view view_of(const zcb_buffer *buffer)
{
    return buffer->place.host->region->memory.view;
}

static zcb_status change_view(zcb_buffer *buffer, zcb_queue *queue, zcb_view view, bool *queued)
{
    zcb_view before = view_of(buffer);
    zcb_status status = zcb_hand_over(queue, buffer->place.host->region, view);
    zcb_view after = view_of(buffer);
    *queued |=
        after != before && !(buffer->place.host->region->method->traits & ZCB_TRAIT_CPU_HANDS_OVER);
    /* These copies are the driver's, but they are copies all the same. */
    if (after != before && buffer->place.proof->verdict == ZCB_COPIED) {
        if (before == ZCB_VIEW_CPU_WRITE)
            zcb_count_copy(buffer, ZCB_SIDE_CPU, buffer->layout.size);
        if (after != ZCB_VIEW_GPU)
            zcb_count_copy(buffer, ZCB_SIDE_GPU, buffer->layout.size);
    }
    return status;
}

/* The host gets a writable view unless it cannot or must not have one, because changing a view
 * under an open bracket could move its address. */
static zcb_view host_view(const zcb_buffer *buffer, zcb_access access)
{
    if (access != ZCB_READ || !has_flag(buffer, ZCB_READ_ONLY | ZCB_CONCURRENT_READS))
        return ZCB_VIEW_CPU_WRITE;
    if (has_flag(buffer, ZCB_CPU_AT_REST) && !buffer->lent)
        return ZCB_VIEW_CPU_WRITE;
    for (size_t i = 0; i < buffer->open.count; i++) {
        const zcb_bracket *open = &buffer->open.items[i];
        if (open->party != ZCB_PARTY_GPU && open->access != ZCB_READ)
            return ZCB_VIEW_CPU_WRITE;
    }
    return ZCB_VIEW_CPU_READ;
}

static zcb_status queue_to_host(zcb_buffer *buffer, zcb_queue *queue, zcb_area area,
                                zcb_access access, bool *queued)
{
    if (is_handed_over(buffer))
        return change_view(buffer, queue, host_view(buffer, access), queued);
    if (buffer->place.twin && access != ZCB_OVERWRITE)
        return zcb_mirror_update(buffer, queue, area, ZCB_SIDE_GPU, queued);
    return ZCB_OK;
}

/* Waits for what was put on the library's own queue, even if queueing the rest failed. */
static zcb_status await(zcb_buffer *buffer, zcb_queue *queue, bool queued, zcb_status status)
{
    zcb_status waited = queued ? zcb_queue_wait(queue, &buffer->wait_ns) : ZCB_OK;
    if (waited != ZCB_OK)
        zcb_mark_failed(buffer);
    return waited != ZCB_OK ? waited : status;
}

/* A dma-buf's cache upkeep has to end once the copy has, so the CPU waits for it. The library's own
 * queue will do, since whoever made the bytes stale has waited for the work on them. */
static zcb_status copy_with_upkeep(zcb_buffer *buffer, zcb_area area, zcb_side from)
{
    if (!zcb_mirror_is_newer(buffer, area, from))
        return ZCB_OK;
    ZCB_TRY(zcb_upkeep_begin(buffer, from == ZCB_SIDE_CPU ? ZCB_SYNC_READ : ZCB_SYNC_BOTH));
    zcb_queue queue = buffer->device->own_queue;
    bool queued = false;
    zcb_status status = zcb_mirror_update(buffer, &queue, area, from, &queued);
    status = await(buffer, &queue, queued, status);
    ZCB_TRY(zcb_upkeep_settle(buffer));
    return status;
}

static zcb_status fetch(zcb_buffer *buffer, zcb_area area, zcb_access access)
{
    if (buffer->need.dma_buf && buffer->place.twin)
        return access == ZCB_OVERWRITE ? ZCB_OK : copy_with_upkeep(buffer, area, ZCB_SIDE_GPU);
    zcb_queue queue = buffer->device->own_queue;
    bool queued = false;
    zcb_status status = queue_to_host(buffer, &queue, area, access, &queued);
    return await(buffer, &queue, queued, status);
}

static zcb_status hand_over_now(zcb_buffer *buffer, zcb_view view)
{
    zcb_queue queue = buffer->device->own_queue;
    bool queued = false;
    zcb_status status = change_view(buffer, &queue, view, &queued);
    return await(buffer, &queue, queued, status);
}

zcb_status zcb_transfer_start(zcb_buffer *buffer)
{
    zcb_flow flow = buffer->need.flow;
    buffer->habit = (zcb_habit){.cpu_was_last = true,
                                .cpu_comes_after = flow == ZCB_TO_CPU ? 1 : 0,
                                .cpu_reads = flow == ZCB_TO_CPU ? whole(buffer) : (zcb_area){0}};
    if (buffer->need.dma_buf && has_flag(buffer, ZCB_CPU_AT_REST))
        ZCB_TRY(zcb_upkeep_settle(buffer));
    if (buffer->place.twin && buffer->need.wrapped)
        return zcb_changes_mark(&buffer->changes, whole(buffer), ZCB_SIDE_CPU);
    if (has_flag(buffer, ZCB_CPU_AT_REST))
        return fetch(buffer, whole(buffer), ZCB_READ);
    /* Kernels may use a new temporary with no bracket. */
    return flow == ZCB_GPU_ONLY && is_handed_over(buffer) ? hand_over_now(buffer, ZCB_VIEW_GPU)
                                                          : ZCB_OK;
}

static void note_host_access(zcb_habit *habit, zcb_area area, zcb_access access)
{
    if (!habit->cpu_was_last)
        *habit = (zcb_habit){.cpu_was_last = true,
                             .gpu_took_parts = habit->gpu_took_parts,
                             .cpu_comes_after = habit->gpu_brackets,
                             .gpu_comes_after = habit->cpu_brackets};
    habit->cpu_brackets++;
    if (access != ZCB_OVERWRITE)
        habit->cpu_reads = zcb_areas_hull(habit->cpu_reads, area);
}

zcb_status zcb_transfer_to_host(zcb_buffer *buffer, zcb_area area, zcb_access access)
{
    if (!buffer->place.host)
        ZCB_TRY(zcb_place_staging(buffer));
    ZCB_TRY(fetch(buffer, area, access));
    note_host_access(&buffer->habit, area, access);
    if ((buffer->place.twin || zcb_is_watched(buffer)) && access != ZCB_READ)
        return zcb_changes_mark(&buffer->changes, area, ZCB_SIDE_CPU);
    return ZCB_OK;
}

ZCB_HOT zcb_status zcb_transfer_after_host_write(zcb_buffer *buffer)
{
    if (!has_flag(buffer, ZCB_CONCURRENT_READS) || !is_handed_over(buffer) ||
        zcb_pending_has(buffer, ZCB_WORK_WRITE))
        return ZCB_OK;
    return fetch(buffer, whole(buffer), ZCB_READ);
}

/* The upload need not wait for any queue: the CPU's write has waited for all work on the buffer,
 * and any work since has had its own bytes sent. */
ZCB_HOT static zcb_status upload_on_own_queue(zcb_buffer *buffer, zcb_area area)
{
    bool outside_still_writes = zcb_pending_has(buffer, ZCB_WORK_OUTSIDE);
    if (outside_still_writes || !buffer->place.twin || buffer->need.dma_buf ||
        has_flag(buffer, ZCB_CPU_AT_REST | ZCB_LEARN))
        return ZCB_OK;
    zcb_queue queue = buffer->device->own_queue;
    bool queued = false;
    zcb_status status = zcb_mirror_update(buffer, &queue, area, ZCB_SIDE_CPU, &queued);
    if (queued) {
        ZCB_TRY(zcb_pending_add_transfer(buffer, &queue, ZCB_WORK_UPLOAD));
        ZCB_TRY(buffer->device->backend->flush(&queue));
    }
    return status;
}

static bool gpu_takes_all_next(const zcb_habit *habit)
{
    return !habit->gpu_took_parts && habit->cpu_brackets == zcb_max(habit->gpu_comes_after, 1);
}

ZCB_HOT zcb_status zcb_transfer_early(zcb_buffer *buffer, zcb_area written)
{
    bool is_wanted = has_flag(buffer, ZCB_UPLOAD_EARLY) || gpu_takes_all_next(&buffer->habit);
    /* After a part, the next part's access would have to wait for the copy. */
    return is_wanted && is_whole(buffer, written) ? upload_on_own_queue(buffer, written) : ZCB_OK;
}

/* One of several parts that kernels go through once each. */
static bool is_band(const zcb_buffer *buffer, const zcb_bracket *bracket, zcb_flow flow)
{
    const zcb_need *need = &buffer->need;
    if (!buffer->place.twin || is_whole(buffer, bracket->area) || !buffer->device->overlaps_bands)
        return false;
    return need->flow == flow && need->gpu_use == ZCB_USE_ONCE && !need->dma_buf &&
           !has_flag(buffer, ZCB_CPU_AT_REST | ZCB_LEARN);
}

ZCB_HOT zcb_status zcb_transfer_band(zcb_buffer *buffer, const zcb_bracket *bracket)
{
    return bracket->access == ZCB_READ && is_band(buffer, bracket, ZCB_TO_GPU)
               ? upload_on_own_queue(buffer, bracket->area)
               : ZCB_OK;
}

zcb_status zcb_transfer_after_host_read(zcb_buffer *buffer)
{
    /* A card's hand-over of shared memory moves nothing, so this costs no more now than later. */
    if (buffer->device->info.kind != ZCB_DEVICE_DISCRETE || buffer->need.flow != ZCB_TO_CPU ||
        !is_handed_over(buffer) || buffer->place.proof->verdict != ZCB_SHARED ||
        buffer->habit.cpu_brackets != buffer->habit.gpu_comes_after || buffer->open.count ||
        buffer->pending.count || has_flag(buffer, ZCB_CPU_AT_REST | ZCB_CONCURRENT_READS))
        return ZCB_OK;
    return hand_over_now(buffer, ZCB_VIEW_GPU);
}

/* CPU code may have written any of the bytes since it last had them back. */
static zcb_status lend(zcb_buffer *buffer)
{
    if (!has_flag(buffer, ZCB_CPU_AT_REST) || buffer->lent)
        return ZCB_OK;
    if (buffer->place.twin)
        ZCB_TRY(zcb_changes_mark(&buffer->changes, whole(buffer), ZCB_SIDE_CPU));
    buffer->lent = true;
    buffer->loan_was_used = false;
    ZCB_TRY(zcb_upkeep_settle(buffer));
    return zcb_transfer_after_host_write(buffer);
}

/* At a bracket's end it is too late to fail: the kernel has run, and what it wrote would be lost.
 */
static inline bool make_room_to_note_writes(zcb_buffer *buffer, const zcb_bracket *opening)
{
    size_t rows = 0;
    for (size_t i = 0; i < buffer->open.count; i++)
        rows += buffer->open.items[i].access == ZCB_READ ? 0 : buffer->open.items[i].area.rows;
    return !rows || zcb_changes_reserve(&buffer->changes, rows + opening->area.rows + 1);
}

ZCB_HOT zcb_status zcb_transfer_to_gpu(zcb_buffer *buffer, zcb_queue *queue, zcb_bracket *bracket)
{
    if (buffer->place.twin && !make_room_to_note_writes(buffer, bracket))
        return ZCB_OUT_OF_MEMORY();
    ZCB_TRY(lend(buffer));
    bool moved = false;
    zcb_status status = ZCB_OK;
    if (is_handed_over(buffer)) {
        bool cpu_may_stay = bracket->access == ZCB_READ && has_flag(buffer, ZCB_CONCURRENT_READS) &&
                            view_of(buffer) == ZCB_VIEW_CPU_READ;
        if (!cpu_may_stay)
            status = change_view(buffer, queue, ZCB_VIEW_GPU, &moved);
    } else if (buffer->place.twin && bracket->access != ZCB_OVERWRITE) {
        status = buffer->need.dma_buf
                     ? copy_with_upkeep(buffer, bracket->area, ZCB_SIDE_CPU)
                     : zcb_mirror_update(buffer, queue, bracket->area, ZCB_SIDE_CPU, &moved);
    }
    if (moved) {
        bracket->unflushed = true;
        zcb_work work = buffer->place.twin ? ZCB_WORK_UPLOAD : ZCB_WORK_WRITE;
        ZCB_TRY(zcb_pending_add_transfer(buffer, queue, work));
    }
    return status;
}

void zcb_transfer_cancel(zcb_buffer *buffer)
{
    /* An unused loan ends here. A used one must last, or the next bracket would upload all of the
     * CPU's bytes over what kernels wrote. */
    if (buffer->place.twin && !buffer->loan_was_used && buffer->open.count == 1)
        buffer->lent = false;
}

zcb_status zcb_transfer_note_gpu_access(zcb_buffer *buffer, const zcb_bracket *bracket)
{
    buffer->loan_was_used = true;
    if (buffer->place.twin && bracket->access != ZCB_READ)
        ZCB_TRY(zcb_changes_mark(&buffer->changes, bracket->area, ZCB_SIDE_GPU));
    zcb_habit *habit = &buffer->habit;
    habit->gpu_took_parts =
        (habit->cpu_was_last || habit->gpu_took_parts) && !is_whole(buffer, bracket->area);
    habit->gpu_brackets = habit->cpu_was_last ? 1 : habit->gpu_brackets + 1;
    habit->cpu_was_last = false;
    return ZCB_OK;
}

bool zcb_cpu_comes_next(const zcb_buffer *buffer)
{
    return buffer->habit.gpu_brackets == buffer->habit.cpu_comes_after;
}

static bool may_go_ahead(const zcb_buffer *buffer, const zcb_queue *queue, bool wrote)
{
    const zcb_block *host = buffer->place.host;
    if (buffer->open.count > 1 || buffer->need.flow == ZCB_GPU_ONLY || queue->out_of_order ||
        !host || buffer->failed)
        return false;
    if (buffer->place.twin && (!buffer->habit.cpu_reads.rows || buffer->need.dma_buf ||
                               host->region->method->traits & ZCB_TRAIT_COPIES_BLOCK))
        return false;
    if (is_handed_over(buffer) && !buffer->place.proof->chains_hand_overs)
        return false;
    /* It would make readers on the CPU wait for this one. */
    return wrote || !has_flag(buffer, ZCB_CONCURRENT_READS);
}

bool zcb_transfer_ahead(zcb_buffer *buffer, zcb_queue *queue, const zcb_bracket *ending)
{
    bool wrote = ending->access != ZCB_READ;
    bool is_due = zcb_cpu_comes_next(buffer) || (wrote && is_band(buffer, ending, ZCB_TO_CPU));
    bool queued = false;
    /* A failure is left for the CPU's own access to meet and report. */
    if (is_due && may_go_ahead(buffer, queue, wrote) && zcb_pending_precedes(buffer, queue, ending))
        queue_to_host(buffer, queue, buffer->habit.cpu_reads, ZCB_READ, &queued);
    return queued;
}

zcb_status zcb_transfer_expected(zcb_buffer *buffer)
{
    const zcb_habit *habit = &buffer->habit;
    if (habit->cpu_was_last || !zcb_cpu_comes_next(buffer) || buffer->open.count ||
        (buffer->place.twin && !habit->cpu_reads.rows))
        return ZCB_OK;
    return fetch(buffer, habit->cpu_reads, ZCB_READ);
}

static bool cpu_wrote_all(const zcb_buffer *buffer)
{
    const zcb_run *runs = buffer->changes.runs.items;
    return buffer->changes.runs.count == 1 && runs->end - runs->begin == buffer->layout.size;
}

/* Leaves the record of changes as it was. */
static zcb_status fill_twin(zcb_buffer *buffer)
{
    zcb_changes recent = buffer->changes;
    buffer->changes = (zcb_changes){0};
    zcb_queue queue = buffer->device->own_queue;
    bool queued = false;
    zcb_status status = zcb_changes_mark(&buffer->changes, whole(buffer), ZCB_SIDE_CPU);
    if (status == ZCB_OK)
        status = zcb_mirror_update(buffer, &queue, whole(buffer), ZCB_SIDE_CPU, &queued);
    zcb_changes_free(&buffer->changes);
    buffer->changes = recent;
    return await(buffer, &queue, queued, status);
}

zcb_status zcb_transfer_start_mirror(zcb_buffer *buffer, zcb_block **spare, bool to_be_overwritten)
{
    /* Memory with hand-overs stays with the CPU for as long as it is a mirror's side. */
    if (is_handed_over(buffer))
        ZCB_TRY(hand_over_now(buffer, ZCB_VIEW_CPU_WRITE));
    buffer->place.twin = *spare;
    zcb_status status = to_be_overwritten || cpu_wrote_all(buffer)
                            ? zcb_changes_mark(&buffer->changes, whole(buffer), ZCB_SIDE_CPU)
                            : fill_twin(buffer);
    if (status == ZCB_OK)
        *spare = NULL;
    else
        buffer->place.twin = NULL;
    return status;
}

zcb_status zcb_transfer_stop_mirror(zcb_buffer *buffer, zcb_block **spare)
{
    ZCB_TRY(fetch(buffer, whole(buffer), ZCB_READ));
    *spare = buffer->place.twin;
    buffer->place.twin = NULL;
    return zcb_transfer_after_host_write(buffer);
}

static zcb_status bring_home(zcb_buffer *buffer, uint64_t deadline)
{
    if (!has_flag(buffer, ZCB_READ_ONLY)) {
        ZCB_TRY(zcb_check_not_failed(buffer));
        if (buffer->descriptor && zcb_mirror_is_newer(buffer, whole(buffer), ZCB_SIDE_GPU))
            ZCB_TRY(zcb_await_descriptor(buffer, ZCB_WRITE, deadline));
        ZCB_TRY(fetch(buffer, whole(buffer), ZCB_READ));
    }
    /* Others may write while an import is idle, so the next buffer must start with a hand-over. */
    if (zcb_import_can_be_kept(buffer) && is_handed_over(buffer) && !buffer->failed &&
        hand_over_now(buffer, ZCB_VIEW_CPU_WRITE) != ZCB_OK)
        zcb_mark_failed(buffer);
    return zcb_upkeep_stop(buffer);
}

zcb_status zcb_transfer_back(zcb_buffer *buffer, uint64_t deadline)
{
    if (!buffer->need.wrapped)
        return ZCB_OK;
    /* The buffer goes whatever comes of this, so the caller cannot try again. */
    zcb_status status = bring_home(buffer, deadline);
    if (status == ZCB_ERR_NO_MEMORY || (status == ZCB_ERR_DRIVER && !buffer->failed))
        status = bring_home(buffer, deadline);
    return status == ZCB_ERR_NO_MEMORY ? ZCB_ERR_DRIVER : status;
}
