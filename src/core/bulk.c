#include "core/bulk.h"

#include <stdlib.h>

#include "core/abi.h"
#include "core/device.h"
#include "core/error.h"
#include "core/fence.h"
#include "core/relay.h"
#include "os/library.h"
#include "os/threads.h"
#include "util/numbers.h"

enum {
    CHUNK_UNIT = 4096,
    DEFAULT_THREADS = 8,
    DEFAULT_STAGING_BYTES = 16 << 20,
    DEFAULT_CHUNK_BYTES = 256 << 10,
    /* For each thread, one to fill, one that waits, and the same again for the GPU. */
    DEFAULT_CHUNKS_PER_THREAD = 4,
    /* A smaller copy is nearly over by the time that a helper has woken. */
    DEFAULT_MIN_STAGED_BYTES = 2 << 20,
};

struct zcb_bulk {
    zcb_device *device;
    zcb_bulk_options options; /* as they are in force */
    zcb_relay *relay;         /* NULL where every copy is left to the driver */
    _Atomic uint64_t staged_bytes;
    _Atomic uint64_t direct_bytes;
};

static size_t default_chunk_bytes(const zcb_bulk_options *options)
{
    size_t share = options->staging_bytes / options->threads / DEFAULT_CHUNKS_PER_THREAD;
    return zcb_max(CHUNK_UNIT, zcb_min(zcb_round_down(share, CHUNK_UNIT), DEFAULT_CHUNK_BYTES));
}

static zcb_status read_options(const zcb_bulk_options *theirs, zcb_bulk_options *options)
{
    ZCB_TRY(zcb_read_struct(options, sizeof *options, theirs, "zcb_bulk_options"));
    if (!options->threads)
        options->threads = zcb_min(zcb_usable_cores(), DEFAULT_THREADS);
    if (!options->staging_bytes)
        options->staging_bytes = DEFAULT_STAGING_BYTES;
    if (!options->chunk_bytes)
        options->chunk_bytes = default_chunk_bytes(options);
    if (!options->min_staged_bytes)
        options->min_staged_bytes = DEFAULT_MIN_STAGED_BYTES;

    if (options->threads > ZCB_BULK_MAX_THREADS)
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_bulk_options.threads is %zu, and the most is %d",
                        options->threads, ZCB_BULK_MAX_THREADS);
    if (options->chunk_bytes % CHUNK_UNIT)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "zcb_bulk_options.chunk_bytes is %zu, which is no multiple of %d",
                        options->chunk_bytes, CHUNK_UNIT);
    if (options->staging_bytes / options->chunk_bytes < 2)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "zcb_bulk_options.staging_bytes is %zu, too few for two chunks of %zu",
                        options->staging_bytes, options->chunk_bytes);
    if (options->staging_bytes > zcb_ram_size())
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY,
                        "zcb_bulk_options.staging_bytes is %zu, more memory than the machine has",
                        options->staging_bytes);
    options->staging_bytes = zcb_round_down(options->staging_bytes, options->chunk_bytes);
    return ZCB_OK;
}

/* Where the GPU has no memory of its own, staging would only add a copy within the same RAM. */
static bool gains_from_staging(const zcb_device *device)
{
    const zcb_method *staging = &device->staging;
    return device->info.kind == ZCB_DEVICE_DISCRETE && staging->name && !staging->missing;
}

zcb_status zcb_bulk_create(zcb_device *device, const zcb_bulk_options *options, zcb_bulk **bulk)
{
    ZCB_REQUIRE(bulk);
    *bulk = NULL;
    zcb_bulk_options asked;
    zcb_relay *relay = NULL;
    ZCB_TRY(zcb_check_device(device));
    ZCB_TRY(read_options(options, &asked));
    if (gains_from_staging(device))
        ZCB_TRY(zcb_relay_create(device, asked.threads, asked.staging_bytes / asked.chunk_bytes,
                                 asked.chunk_bytes, &relay));
    else
        asked = (zcb_bulk_options){.threads = 1};

    *bulk = malloc(sizeof **bulk);
    if (!*bulk) {
        zcb_relay_destroy(relay);
        return ZCB_OUT_OF_MEMORY();
    }
    **bulk = (zcb_bulk){.device = device, .options = asked, .relay = relay};
    zcb_device_retain(device);
    return ZCB_OK;
}

void zcb_bulk_destroy(zcb_bulk *bulk)
{
    if (!bulk || zcb_forked())
        return;
    zcb_relay_destroy(bulk->relay);
    zcb_device_release(bulk->device);
    free(bulk);
}

zcb_status zcb_bulk_get_info(zcb_bulk *bulk, zcb_bulk_info *info)
{
    ZCB_REQUIRE(bulk);
    zcb_bulk_info now = {
        .threads = bulk->options.threads,
        .staging_bytes = bulk->options.staging_bytes,
        .chunk_bytes = bulk->options.chunk_bytes,
        .min_staged_bytes = bulk->options.min_staged_bytes,
        .staged_bytes = bulk->staged_bytes,
        .direct_bytes = bulk->direct_bytes,
    };
    return zcb_write_struct(info, &now, sizeof now, "zcb_bulk_info");
}

zcb_status zcb_bulk_check(const zcb_bulk *bulk, const zcb_backend *backend, const zcb_copy *copy,
                          zcb_device **device)
{
    if (!bulk)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the zcb_bulk is NULL");
    ZCB_TRY(zcb_check_not_forked());
    *device = bulk->device;
    if (bulk->device->backend != backend)
        return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE, "the zcb_bulk belongs to %s, which is no %s device",
                        bulk->device->info.id, backend->api);
    size_t size = copy->area.size;
    if (!copy->cpu)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the %s is NULL", copy->to_gpu ? "source" : "destination");
    if (!size)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the size of the copy is zero");
    if (size > PTRDIFF_MAX || size > UINTPTR_MAX - (uintptr_t)copy->cpu)
        return ZCB_FAIL(ZCB_ERR_INVALID, "a size of %zu bytes overflows the CPU's addresses", size);
    return ZCB_OK;
}

/* Makes an out-of-order queue's next commands wait for those that it has now. */
static zcb_status close_ranks(zcb_queue *queue)
{
    zcb_fence *fence;
    ZCB_TRY(zcb_fence_from_queue(queue, &fence));
    zcb_status status = fence ? queue->device->backend->order(queue, fence) : ZCB_OK;
    zcb_fence_release(fence);
    return status;
}

/* The drivers' own waits may spin, and order nothing on an out-of-order queue. */
static zcb_status copy_and_wait(zcb_queue *queue, const zcb_copy *copy)
{
    const zcb_backend *backend = queue->device->backend;
    ZCB_TRY(backend->copy(queue, copy));
    zcb_status status = zcb_queue_wait(queue, NULL);
    if (status == ZCB_OK)
        return status;
    zcb_failure failure;
    zcb_keep_failure(&failure, status);
    backend->finish(queue);
    return zcb_restore_failure(&failure);
}

zcb_status zcb_bulk_copy(zcb_bulk *bulk, const zcb_bulk_api *api, zcb_queue *queue,
                         const zcb_copy *copy)
{
    zcb_device *device = bulk->device;
    size_t size = copy->area.size;
    bool stage = bulk->relay && size >= bulk->options.min_staged_bytes;
    bool awaited = queue->out_of_order || device->wait == ZCB_WAIT_SLEEP;
    /* Only the driver's own copy checks the whole range before it starts. */
    bool gains = stage;
    if ((stage || awaited) && api->examine)
        ZCB_TRY(api->examine(device, copy, &gains));
    stage = stage && gains;
    if (queue->out_of_order)
        ZCB_TRY(close_ranks(queue));

    if (stage)
        ZCB_TRY(zcb_relay_copy(bulk->relay, queue, copy));
    else if (awaited)
        ZCB_TRY(copy_and_wait(queue, copy));
    else
        ZCB_TRY(api->copy_directly(queue, copy));
    zcb_count(stage ? &bulk->staged_bytes : &bulk->direct_bytes, size);
    zcb_count(copy->to_gpu ? &device->totals.bytes_to_gpu : &device->totals.bytes_to_cpu, size);
    return ZCB_OK;
}
