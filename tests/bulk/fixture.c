#include "fixture.h"

#include <stdlib.h>

const bulk_api *api(void)
{
#ifdef ZCB_HAVE_CUDA
    if (strcmp(rig.info.api, "cuda") == 0)
        return &bulk_cuda;
#endif
#ifdef ZCB_HAVE_OPENCL
    if (strcmp(rig.info.api, "opencl") == 0)
        return &bulk_opencl;
#endif
    FAIL("the tests cannot copy to a device of %s", rig.info.api);
}

void destroy_bulk(void *bulk)
{
    keep(bulk);
    zcb_bulk_destroy(bulk);
}

zcb_bulk *bulk_on(zcb_device *device, const zcb_bulk_options *options)
{
    zcb_bulk *bulk = NULL;
    OK(zcb_bulk_create(device, options, &bulk));
    defer(destroy_bulk, bulk);
    return bulk;
}

zcb_bulk_info bulk_info(zcb_bulk *bulk)
{
    zcb_bulk_info info = ZCB_INIT(zcb_bulk_info);
    OK(zcb_bulk_get_info(bulk, &info));
    return info;
}

zcb_bulk *staging_bulk(size_t threads)
{
    return bulk_on(rig.device, TINY_RING(threads));
}

zcb_bulk *direct_bulk(void)
{
    return bulk_on(rig.device,
                   ZCB_BULK_OPTIONS(.staging_bytes = RING, .min_staged_bytes = SIZE_MAX));
}

void require_staging(void)
{
    if (rig.info.kind != ZCB_DEVICE_DISCRETE)
        skip_because("only a GPU with its own memory gets staging");
}

static void destroy_memory(void *memory)
{
    rig.native->finish(rig.queue);
    rig.native->finish(rig.other_queue);
    rig.native->memory_destroy(memory);
}

void *gpu_memory(size_t size)
{
    void *memory = rig.native->memory_create(size);
    defer(destroy_memory, memory);
    return memory;
}

uint8_t *copy_of(const uint8_t *data, size_t size)
{
    return memcpy(pages(size), data, size);
}

void check_gpu(void *queue, void *memory, const uint8_t *wanted, size_t size)
{
    uint8_t *got = malloc(size);
    CHECK(got);
    rig.native->memory_read(queue, memory, got, size);
    check_bytes(got, wanted, size, "the GPU's memory", 0);
    free(got);
}

void round_trip(zcb_bulk *bulk, void *queue, void *memory, size_t size)
{
    uint8_t *sent = malloc(size);
    uint8_t *received = calloc(size, 1);
    CHECK(sent && received);
    pattern_fill(sent, size);
    OK(api()->upload(bulk, queue, memory, 0, sent, size));
    OK(api()->download(bulk, queue, received, memory, 0, size));
    check_bytes(received, sent, size, "the download", 0);
    check_gpu(queue, memory, sent, size);
    free(received);
    free(sent);
}
