/* Only the caller's thread talks to the driver, so nobody sleeps on the driver's lock, and helpers
 * need no context. It joins neighbouring chunks into one DMA with one fence, and copies chunks
 * itself in between.
 *
 * Chunks are numbered on from call to call, and chunk n uses slot n % slot_count. Each goes through
 * three steps, in an order that depends on the direction:
 *
 *     upload:   offered to the threads, copied by one of them, queued for DMA
 *     download: queued for DMA, offered to the threads, copied by one of them
 *
 * A chunk is offered only once its slot's last DMA is over, and starts only once the chunk before
 * it in that slot has taken all three steps. */
#include "core/relay.h"

#include <sched.h>
#include <stdlib.h>

#include "core/device.h"
#include "core/error.h"
#include "core/fence.h"
#include "os/clock.h"
#include "os/crew.h"
#include "os/stream_copy.h"
#include "util/numbers.h"

enum {
    /* A DMA this long dwarfs the cost of queueing it and its fence. */
    BATCH_BYTES = 1 << 20,
    /* Several times as long as it takes to wake a thread, or to copy a chunk. */
    PATIENCE_NS = 300000,
    /* With less work than this, a helper does not repay its waking. */
    CHUNKS_PER_HELPER = 2,
};

typedef struct slot {
    zcb_fence *fence;            /* of its last DMA, until that is seen to be over */
    _Atomic uint64_t copied_end; /* one more than the last chunk that a thread has copied */
} slot;

struct zcb_relay {
    zcb_device *device;
    zcb_block *staging;
    zcb_crew *crew;
    size_t chunk_bytes;
    size_t slot_count;
    size_t batch_chunks;

    pthread_mutex_t turn; /* for the rest; helpers read `copy` and `first` while they have a job */
    zcb_queue *queue;
    const zcb_copy *copy;
    uint64_t first, end;
    uint64_t offered, copied, queued; /* all chunks below each have taken that step */
    uint64_t stalled_since;
    slot slots[];
};

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static slot *slot_of(zcb_relay *relay, uint64_t chunk)
{
    return &relay->slots[chunk % relay->slot_count];
}

static unsigned char *staging_of(const zcb_relay *relay, uint64_t chunk)
{
    return zcb_block_data(relay->staging) + chunk % relay->slot_count * relay->chunk_bytes;
}

static size_t offset_of(const zcb_relay *relay, uint64_t chunk)
{
    return chunk == relay->end ? relay->copy->area.size
                               : (size_t)(chunk - relay->first) * relay->chunk_bytes;
}

/* ---- The threads' part --------------------------------------------------------------------- */

static void copy_chunk(void *context, uint64_t chunk)
{
    zcb_relay *relay = context;
    size_t offset = offset_of(relay, chunk);
    size_t size = offset_of(relay, chunk + 1) - offset;
    if (relay->copy->to_gpu)
        zcb_stream_copy(staging_of(relay, chunk), relay->copy->cpu + offset, size);
    else
        zcb_stream_copy(relay->copy->cpu + offset, staging_of(relay, chunk), size);
    slot_of(relay, chunk)->copied_end = chunk + 1;
}

static void wake_helpers(zcb_relay *relay)
{
    zcb_crew_wake(relay->crew, (size_t)(relay->end - relay->copied) / CHUNKS_PER_HELPER);
}

static void count_copied(zcb_relay *relay)
{
    while (relay->copied < relay->offered &&
           slot_of(relay, relay->copied)->copied_end > relay->copied) {
        relay->copied++;
        relay->stalled_since = 0;
    }
}

/* One pause in a wait for the oldest chunk on offer. Its helper can be held up for long, by a page
 * that must be read from disk. */
static void pause_for_helper(zcb_relay *relay)
{
    uint64_t now = zcb_now();
    if (!relay->stalled_since)
        relay->stalled_since = now;
    if (now - relay->stalled_since < PATIENCE_NS)
        sched_yield();
    else
        zcb_nap(relay->stalled_since, ZCB_FOREVER);
}

/* ---- The GPU's part ------------------------------------------------------------------------ */

/* ZCB_TIMEOUT at the deadline. A failed fence is dropped too, or it would fail every later call. */
static zcb_status settle(slot *place, uint64_t deadline)
{
    zcb_fence *fence = place->fence;
    zcb_status status = fence ? zcb_fence_wait(fence, deadline, NULL) : ZCB_OK;
    if (status == ZCB_TIMEOUT)
        return status;
    zcb_fence_release(fence);
    place->fence = NULL;
    return status;
}

/* Offers the chunks below `limit` whose slots the GPU has finished with. */
static zcb_status offer(zcb_relay *relay, uint64_t limit)
{
    uint64_t before = relay->offered;
    zcb_status status = ZCB_OK;
    while (relay->offered < limit &&
           (status = settle(slot_of(relay, relay->offered), ZCB_POLL)) == ZCB_OK)
        zcb_crew_offer(relay->crew, ++relay->offered);
    if (relay->offered > before)
        wake_helpers(relay);
    return status == ZCB_TIMEOUT ? ZCB_OK : status;
}

/* One DMA for the chunks below `limit`, or for as many as lie before the end of the ring. */
static zcb_status queue_dma(zcb_relay *relay, uint64_t limit)
{
    uint64_t begin = relay->queued;
    uint64_t end = earlier(limit, begin - begin % relay->slot_count + relay->slot_count);
    /* A download may meet the last chunks of an upload on another queue. */
    for (uint64_t chunk = begin; chunk < end; chunk++)
        ZCB_TRY(settle(slot_of(relay, chunk), ZCB_FOREVER));

    const zcb_backend *backend = relay->device->backend;
    zcb_copy part = *relay->copy;
    part.cpu = staging_of(relay, begin);
    part.twin_offset += offset_of(relay, begin);
    part.area = zcb_range(0, offset_of(relay, end) - offset_of(relay, begin));
    zcb_fence *fence;
    ZCB_TRY(backend->copy(relay->queue, &part));
    ZCB_TRY(zcb_fence_from_queue(relay->queue, &fence));
    for (uint64_t chunk = begin; fence && chunk < end; chunk++) {
        zcb_fence_retain(fence);
        slot_of(relay, chunk)->fence = fence;
    }
    zcb_fence_release(fence);
    relay->queued = end;
    return backend->flush(relay->queue);
}

/* ---- The caller's part --------------------------------------------------------------------- */

/* With nothing to queue or to copy, the next move is a helper's or else the GPU's. */
static zcb_status wait_for_progress(zcb_relay *relay)
{
    if (relay->copied == relay->offered)
        return settle(slot_of(relay, relay->offered), ZCB_FOREVER);
    pause_for_helper(relay);
    return ZCB_OK;
}

static zcb_status upload_step(zcb_relay *relay)
{
    ZCB_TRY(offer(relay, earlier(relay->end, relay->queued + relay->slot_count)));
    count_copied(relay);
    uint64_t ready = relay->copied - relay->queued;
    if (ready >= relay->batch_chunks)
        return queue_dma(relay, relay->copied);
    if (zcb_crew_work(relay->crew))
        return ZCB_OK;
    /* A short batch goes only if no more is coming, or to keep the last one short. */
    if (ready && (relay->copied == relay->offered || relay->offered == relay->end))
        return queue_dma(relay, relay->copied);
    return wait_for_progress(relay);
}

static zcb_status download_step(zcb_relay *relay)
{
    ZCB_TRY(offer(relay, relay->queued));
    count_copied(relay);
    uint64_t batch_end = earlier(relay->end, relay->queued + relay->batch_chunks);
    if (relay->queued < batch_end && batch_end <= relay->copied + relay->slot_count)
        return queue_dma(relay, batch_end);
    if (relay->copied == relay->end || zcb_crew_work(relay->crew))
        return ZCB_OK;
    return wait_for_progress(relay);
}

static zcb_status run(zcb_relay *relay)
{
    if (relay->copy->to_gpu) {
        while (relay->queued < relay->end)
            ZCB_TRY(upload_step(relay));
        return ZCB_OK;
    }
    /* The helpers wake while the first batch is on its way. */
    ZCB_TRY(download_step(relay));
    wake_helpers(relay);
    while (relay->copied < relay->end)
        ZCB_TRY(download_step(relay));
    return ZCB_OK;
}

/* Leaves no thread and no DMA at work, since a DMA may have been left without a fence. */
static zcb_status abandon(zcb_relay *relay, zcb_status status)
{
    zcb_failure failure;
    zcb_keep_failure(&failure, status);
    for (; relay->copied < relay->offered; count_copied(relay)) {
        if (!zcb_crew_work(relay->crew))
            pause_for_helper(relay);
    }
    relay->device->backend->finish(relay->queue);
    for (size_t i = 0; i < relay->slot_count; i++)
        settle(&relay->slots[i], ZCB_FOREVER);
    return zcb_restore_failure(&failure);
}

zcb_status zcb_relay_copy(zcb_relay *relay, zcb_queue *queue, const zcb_copy *copy)
{
    pthread_mutex_lock(&relay->turn);
    relay->queue = queue;
    relay->copy = copy;
    relay->first = relay->copied = relay->queued = relay->offered;
    relay->end = relay->first + (copy->area.size - 1) / relay->chunk_bytes + 1;
    zcb_status status = run(relay);
    zcb_crew_dismiss(relay->crew);
    if (status != ZCB_OK)
        status = abandon(relay, status);
    pthread_mutex_unlock(&relay->turn);
    return status;
}

static zcb_status equip(zcb_relay *relay, size_t threads)
{
    size_t bytes = relay->slot_count * relay->chunk_bytes;
    zcb_device *device = relay->device;
    zcb_status status = zcb_block_allocate(device, &device->staging, bytes, &relay->staging);
    if (status != ZCB_OK)
        return ZCB_FAIL_DRIVER(status, zcb_driver_error(), "cannot pin %zu bytes of staging: %s",
                               bytes, zcb_error());
    uint64_t patience_ns = device->wait == ZCB_WAIT_SLEEP ? 0 : PATIENCE_NS;
    relay->crew = zcb_crew_create(threads - 1, patience_ns, copy_chunk, relay);
    if (!relay->crew)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY,
                        "no memory or no right to start %zu threads; ask for fewer", threads - 1);
    return ZCB_OK;
}

zcb_status zcb_relay_create(zcb_device *device, size_t threads, size_t chunk_count,
                            size_t chunk_bytes, zcb_relay **relay)
{
    zcb_relay *made = calloc(1, sizeof *made + chunk_count * sizeof *made->slots);
    if (!made)
        return ZCB_OUT_OF_MEMORY();
    made->device = device;
    made->chunk_bytes = chunk_bytes;
    made->slot_count = chunk_count;
    made->batch_chunks = zcb_max(1, zcb_min(BATCH_BYTES / chunk_bytes, chunk_count / 4));
    pthread_mutex_init(&made->turn, NULL);
    zcb_status status = equip(made, threads);
    if (status == ZCB_OK)
        *relay = made;
    else
        zcb_relay_destroy(made);
    return status;
}

void zcb_relay_destroy(zcb_relay *relay)
{
    if (!relay)
        return;
    zcb_crew_destroy(relay->crew);
    for (size_t i = 0; i < relay->slot_count; i++)
        settle(&relay->slots[i], ZCB_FOREVER);
    if (relay->staging)
        zcb_region_destroy(relay->device, relay->staging->region);
    pthread_mutex_destroy(&relay->turn);
    free(relay);
}
