/* Brackets for the CPU and for outside parties. */
#include <string.h>

#include "core/bracket.h"
#include "core/error.h"
#include "core/fence.h"
#include "core/pending.h"
#include "core/transfer.h"
#include "core/upkeep.h"
#include "os/clock.h"
#include "util/hot.h"

static zcb_status wait_for_others(zcb_buffer *buffer, const zcb_bracket *bracket, zcb_work least,
                                  uint64_t deadline)
{
    do {
        if (zcb_pending_has(buffer, least))
            ZCB_TRY(zcb_bracket_flush_others(buffer, NULL));
        if (!zcb_pending_wait(buffer, least, deadline))
            return ZCB_FAIL(ZCB_TIMEOUT, "the buffer is still busy with queued work");
        if (buffer->descriptor)
            ZCB_TRY(zcb_await_descriptor(buffer, bracket->access, deadline));
        /* Another thread may have begun an access during the wait. */
        ZCB_TRY(zcb_bracket_admit(buffer, bracket));
    } while (zcb_pending_has(buffer, least));
    return ZCB_OK;
}

/* Waits until the bracket may open, and brings its range up to date. */
static zcb_status prepare(zcb_buffer *buffer, const zcb_bracket *bracket, uint64_t timeout_ns)
{
    bool joins_readers = bracket->access == ZCB_READ && buffer->need.flags & ZCB_CONCURRENT_READS;
    zcb_work least = joins_readers ? ZCB_WORK_WRITE : ZCB_WORK_READ;
    ZCB_TRY(zcb_bracket_admit(buffer, bracket));
    if (buffer->descriptor || zcb_pending_has(buffer, least))
        ZCB_TRY(wait_for_others(buffer, bracket, least, zcb_deadline(timeout_ns)));
    return zcb_transfer_to_host(buffer, bracket->area, bracket->access);
}

static zcb_status open_locked(zcb_use *use, const zcb_bracket *bracket, uint64_t timeout_ns)
{
    zcb_buffer *buffer = use->buffer;
    bool by_cpu = bracket->party == ZCB_PARTY_CPU;
    if (by_cpu && buffer->need.unmappable)
        return ZCB_FAIL(
            ZCB_ERR_BAD_MEMORY,
            "the dma-buf cannot be mapped (%s), so only the GPU and outside parties can use it",
            strerror(buffer->descriptor->map_error));
    ZCB_TRY(prepare(buffer, bracket, timeout_ns));
    if (buffer->need.dma_buf)
        ZCB_TRY(by_cpu ? zcb_upkeep_begin(buffer, zcb_upkeep_direction(buffer, bracket))
                       : zcb_upkeep_for_outside(buffer));
    use->token = zcb_bracket_open(buffer, bracket);
    use->data =
        buffer->need.unmappable ? NULL : zcb_block_data(buffer->place.host) + bracket->area.offset;
    return ZCB_OK;
}

static zcb_status begin(zcb_use *use, zcb_party party, uint64_t timeout_ns)
{
    zcb_bracket bracket;
    ZCB_TRY(zcb_bracket_from_use(use, party, &bracket));
    zcb_buffer *buffer = use->buffer;
    pthread_mutex_lock(&buffer->lock);
    zcb_status status = open_locked(use, &bracket, timeout_ns);
    pthread_mutex_unlock(&buffer->lock);
    return status;
}

zcb_status zcb_cpu_begin(zcb_use *use)
{
    return begin(use, ZCB_PARTY_CPU, ZCB_FOREVER);
}

zcb_status zcb_cpu_begin_within(zcb_use *use, uint64_t timeout_ns)
{
    return begin(use, ZCB_PARTY_CPU, timeout_ns);
}

zcb_status zcb_outside_begin(zcb_use *use, uint64_t timeout_ns)
{
    return begin(use, ZCB_PARTY_OUTSIDE, timeout_ns);
}

static zcb_status end_locked(zcb_use *use, zcb_party party, int fence_fd)
{
    zcb_buffer *buffer = use->buffer;
    zcb_bracket *bracket;
    ZCB_TRY(zcb_bracket_find(use, party, &bracket));
    if (fence_fd != -1) {
        zcb_fence *fence;
        ZCB_TRY(zcb_fence_from_fd(buffer->device, fence_fd, &fence));
        zcb_pending_add(buffer, fence, ZCB_WORK_OUTSIDE);
        zcb_fence_release(fence);
    }
    bool wrote = bracket->access != ZCB_READ;
    zcb_area area = bracket->area;
    zcb_bracket_close(use, bracket);
    if (buffer->need.dma_buf)
        ZCB_TRY(zcb_upkeep_settle(buffer));
    if (wrote && (buffer->need.flags & ZCB_UPLOAD_EARLY || buffer->need.in_flight))
        ZCB_TRY(zcb_transfer_early(buffer, area));
    return wrote ? zcb_transfer_after_host_write(buffer) : zcb_transfer_after_host_read(buffer);
}

static zcb_status end(zcb_use *use, zcb_party party, int fence_fd)
{
    zcb_prefetch_buffer(use->buffer);
    ZCB_TRY(zcb_check_buffer(use->buffer));
    pthread_mutex_lock(&use->buffer->lock);
    zcb_status status = end_locked(use, party, fence_fd);
    pthread_mutex_unlock(&use->buffer->lock);
    return status;
}

ZCB_HOT zcb_status zcb_cpu_end(zcb_use *use)
{
    ZCB_REQUIRE(use);
    return end(use, ZCB_PARTY_CPU, -1);
}

zcb_status zcb_outside_end(zcb_use *use, int fence_fd)
{
    ZCB_REQUIRE(use);
    return end(use, ZCB_PARTY_OUTSIDE, fence_fd);
}

zcb_status zcb_cpu_keep_reading(zcb_use *use)
{
    ZCB_REQUIRE(use);
    zcb_buffer *buffer = use->buffer;
    ZCB_TRY(zcb_check_buffer(buffer));
    pthread_mutex_lock(&buffer->lock);
    zcb_bracket *bracket;
    zcb_status status = zcb_bracket_find(use, ZCB_PARTY_CPU, &bracket);
    if (status == ZCB_OK) {
        bracket->access = ZCB_READ;
        status = zcb_upkeep_settle(buffer);
    }
    if (status == ZCB_OK)
        status = zcb_transfer_after_host_write(buffer);
    pthread_mutex_unlock(&buffer->lock);
    return status;
}

zcb_status zcb_reclaim(zcb_buffer *buffer, uint64_t timeout_ns)
{
    ZCB_TRY(zcb_check_buffer(buffer));
    if (!(buffer->need.flags & ZCB_CPU_AT_REST))
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_reclaim is for buffers made with ZCB_CPU_AT_REST; "
                                         "use zcb_cpu_begin on this one");
    zcb_bracket all = {
        .party = ZCB_PARTY_CPU, .access = ZCB_WRITE, .area = zcb_range(0, buffer->layout.size)};
    pthread_mutex_lock(&buffer->lock);
    bool away = buffer->lent || zcb_pending_has(buffer, ZCB_WORK_READ);
    zcb_status status = away ? prepare(buffer, &all, timeout_ns) : ZCB_OK;
    if (status == ZCB_OK && !away && buffer->descriptor)
        status = zcb_await_descriptor(buffer, ZCB_WRITE, zcb_deadline(timeout_ns));
    if (status == ZCB_OK) {
        buffer->lent = false;
        status = zcb_upkeep_begin(buffer, 0);
    }
    pthread_mutex_unlock(&buffer->lock);
    return status;
}
