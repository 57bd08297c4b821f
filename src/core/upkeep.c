#include "core/upkeep.h"

#include <errno.h>
#include <string.h>

#include "core/error.h"
#include "core/mirror.h"
#include "core/pending.h"
#include "os/clock.h"

/* Touching a page past a file's end would raise SIGBUS. */
static zcb_status check_not_shrunk(const zcb_buffer *buffer)
{
    size_t reach = zcb_descriptor_offset(buffer) + buffer->layout.size;
    size_t size = 0;
    int error = zcb_file_size(buffer->descriptor->fd, &size);
    if (error)
        return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, error, "cannot find the memfd's size: %s",
                               strerror(error));
    if (size >= reach)
        return ZCB_OK;
    return ZCB_FAIL(ZCB_ERR_BAD_MEMORY,
                    "the memfd has shrunk to %zu bytes, and the buffer ends at %zu; have its owner "
                    "seal it with F_SEAL_SHRINK",
                    size, reach);
}

static int wait_unlocked(zcb_buffer *buffer, bool writes, uint64_t deadline)
{
    uint64_t start = zcb_now();
    buffer->waiters++;
    pthread_mutex_unlock(&buffer->lock);
    int error = zcb_wait_until_ready(buffer->descriptor->fd, writes, deadline);
    pthread_mutex_lock(&buffer->lock);
    buffer->waiters--;
    uint64_t waited = zcb_now() - start;
    buffer->wait_ns += waited;
    zcb_count(&buffer->device->totals.waits, 1);
    zcb_count(&buffer->device->totals.wait_ns, waited);
    return error;
}

zcb_status zcb_await_descriptor(zcb_buffer *buffer, zcb_access access, uint64_t deadline)
{
    const zcb_descriptor *descriptor = buffer->descriptor;
    if (!descriptor->file.is_dma_buf)
        return descriptor->file.may_shrink ? check_not_shrunk(buffer) : ZCB_OK;
    /* To read a mirror, the GPU's bytes may first have to be written into it. */
    bool writes = access != ZCB_READ ||
                  zcb_mirror_is_newer(buffer, zcb_range(0, buffer->layout.size), ZCB_SIDE_GPU);
    int error = zcb_wait_until_ready(descriptor->fd, writes, ZCB_POLL);
    if (error == ETIMEDOUT && deadline != ZCB_POLL)
        error = wait_unlocked(buffer, writes, deadline);
    if (error == ETIMEDOUT)
        return ZCB_FAIL(ZCB_TIMEOUT, "a device is still using the dma-buf, as its fences say");
    if (error)
        return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, error, "cannot wait for the dma-buf's fences: %s",
                               strerror(error));
    return ZCB_OK;
}

unsigned zcb_upkeep_direction(const zcb_buffer *buffer, const zcb_bracket *bracket)
{
    if (!buffer->need.dma_buf || bracket->access == ZCB_READ)
        return ZCB_SYNC_READ;
    /* Short of the whole, old bytes share cache lines with new ones and must be right too. */
    bool whole = bracket->area.rows == 1 && !buffer->layout.has_gaps &&
                 bracket->area.size == buffer->descriptor->file.size;
    return bracket->access == ZCB_OVERWRITE && whole ? ZCB_SYNC_WRITE : ZCB_SYNC_BOTH;
}

static unsigned directions_of(const zcb_buffer *buffer, zcb_party party)
{
    unsigned directions = 0;
    for (size_t i = 0; i < buffer->open.count; i++) {
        if (buffer->open.items[i].party == party)
            directions |= zcb_upkeep_direction(buffer, &buffer->open.items[i]);
    }
    return directions;
}

/* What open brackets and unfinished kernels do to the mapping. */
static unsigned in_use(zcb_buffer *buffer)
{
    unsigned kernels = directions_of(buffer, ZCB_PARTY_GPU);
    kernels |= zcb_pending_has(buffer, ZCB_WORK_READ) ? ZCB_SYNC_READ : 0;
    kernels |= zcb_pending_has(buffer, ZCB_WORK_WRITE) ? ZCB_SYNC_WRITE : 0;
    buffer->upkeep.kernels &= kernels;
    return directions_of(buffer, ZCB_PARTY_CPU) | buffer->upkeep.kernels;
}

/* What CPU code with no brackets may do. */
static unsigned at_rest(const zcb_buffer *buffer)
{
    if (!(buffer->need.flags & ZCB_CPU_AT_REST) || buffer->lent ||
        directions_of(buffer, ZCB_PARTY_OUTSIDE) || zcb_pending_has(buffer, ZCB_WORK_OUTSIDE))
        return 0;
    return buffer->need.flags & ZCB_READ_ONLY ? ZCB_SYNC_READ : ZCB_SYNC_BOTH;
}

static zcb_status sync_failed(const char *step, int error)
{
    return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, error,
                           "DMA_BUF_IOCTL_SYNC failed at the %s of an access: %s", step,
                           strerror(error));
}

zcb_status zcb_upkeep_stop(zcb_buffer *buffer)
{
    unsigned window = buffer->upkeep.window;
    int error = window ? zcb_sync_end(buffer->descriptor->fd, window) : 0;
    /* The CPU's writes may still be in its caches, so the next access tries again. */
    if (error)
        return sync_failed("end", error);
    buffer->upkeep.window = 0;
    return ZCB_OK;
}

static zcb_status reopen(zcb_buffer *buffer, unsigned window)
{
    ZCB_TRY(zcb_upkeep_stop(buffer));
    int error = window ? zcb_sync_start(buffer->descriptor->fd, window) : 0;
    if (error)
        return sync_failed("start", error);
    buffer->upkeep.window = window;
    return ZCB_OK;
}

zcb_status zcb_upkeep_begin(zcb_buffer *buffer, unsigned direction)
{
    if (!buffer->need.dma_buf)
        return ZCB_OK;
    unsigned present = in_use(buffer);
    /* A start drops cache lines, which must not happen under a writer. */
    if (present & buffer->upkeep.window & ZCB_SYNC_WRITE)
        return ZCB_OK;
    return reopen(buffer, present | at_rest(buffer) | direction);
}

zcb_status zcb_upkeep_for_gpu(zcb_buffer *buffer, const zcb_bracket *bracket)
{
    if (!buffer->need.dma_buf || buffer->place.twin)
        return ZCB_OK;
    if (buffer->place.host->region->method->traits & ZCB_TRAIT_DMA_BUF)
        return buffer->upkeep.window && !at_rest(buffer) ? zcb_upkeep_settle(buffer) : ZCB_OK;
    /* Kernels that go through the mapping see the CPU's caches. Their window may serve later
     * brackets, so it is never for writing alone. */
    unsigned direction = bracket->access == ZCB_READ ? ZCB_SYNC_READ : ZCB_SYNC_BOTH;
    ZCB_TRY(zcb_upkeep_begin(buffer, direction));
    buffer->upkeep.kernels |= direction;
    return ZCB_OK;
}

static zcb_status narrow(zcb_buffer *buffer, unsigned unbracketed)
{
    unsigned present = in_use(buffer);
    unsigned window = present | unbracketed;
    if (window == buffer->upkeep.window || present & buffer->upkeep.window & ZCB_SYNC_WRITE)
        return ZCB_OK;
    return reopen(buffer, window);
}

zcb_status zcb_upkeep_for_outside(zcb_buffer *buffer)
{
    return buffer->need.dma_buf ? narrow(buffer, 0) : ZCB_OK;
}

zcb_status zcb_upkeep_settle(zcb_buffer *buffer)
{
    return buffer->need.dma_buf ? narrow(buffer, at_rest(buffer)) : ZCB_OK;
}
