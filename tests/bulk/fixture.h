/* All that a test of uploads and downloads uses. What it gets here is given back after it. */
#ifndef BULK_FIXTURE_H
#define BULK_FIXTURE_H

#include <string.h>
#include <zcbuf/bulk.h>

#include "tests/common/buffers.h"
#include "tests/common/gate.h"
#include "tests/common/pattern.h"
#include "tests/common/rig.h"

#define CHUNK ((size_t)4096)
#define RING (8 * CHUNK)

/* Several times round the ring, and then part of a chunk. */
#define LAPS (3 * RING + CHUNK + 77)

/* What the tests do with an API, beside what the rig offers. */
typedef struct bulk_api {
    zcb_status (*upload)(zcb_bulk *bulk, void *queue, void *to, size_t offset, const void *from,
                         size_t size);
    zcb_status (*download)(zcb_bulk *bulk, void *queue, void *to, void *from, size_t offset,
                           size_t size);
    /* Queues the driver's own copy from one device memory to another. */
    void (*copy_on_gpu)(void *queue, void *to, void *from, size_t size);

    /* Makes the nth such call from now fail, or none with 0. False on a real driver. */
    bool (*fail_nth)(const char *call, unsigned nth);
    const char *pinning_call;
    const char *const *calls_of_a_copy; /* the upload first, and NULL last */
} bulk_api;

extern const bulk_api bulk_cuda;
extern const bulk_api bulk_opencl;

const bulk_api *api(void);

zcb_bulk *bulk_on(zcb_device *device, const zcb_bulk_options *options);
void destroy_bulk(void *bulk);
zcb_bulk_info bulk_info(zcb_bulk *bulk);

/* Sends every size through RING bytes of staging, on a device that has any. */
#define TINY_RING(count)                                                                           \
    ZCB_BULK_OPTIONS(.threads = (count), .staging_bytes = RING, .chunk_bytes = CHUNK,              \
                     .min_staged_bytes = 1)
zcb_bulk *staging_bulk(size_t threads);

/* Leaves every size to the driver. */
zcb_bulk *direct_bulk(void);

void require_staging(void);

void *gpu_memory(size_t size);
uint8_t *copy_of(const uint8_t *data, size_t size);

/* Reads with the driver's own copy. */
void check_gpu(void *queue, void *memory, const uint8_t *wanted, size_t size);

/* Uploads new bytes, downloads them, and checks both. Threads may call it. */
void round_trip(zcb_bulk *bulk, void *queue, void *memory, size_t size);

#endif
