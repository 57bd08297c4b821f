#include "fixture.h"

#define BAD_OPTIONS(status, cause, ...)                                                            \
    REFUSED(status, cause, zcb_bulk_create(rig.device, ZCB_BULK_OPTIONS(__VA_ARGS__), &bulk))

TEST_ONCE(bad_options_are_named)
{
    zcb_bulk *bulk = (zcb_bulk *)&bulk;
    REFUSED(ZCB_ERR_INVALID, "device is NULL", zcb_bulk_create(NULL, NULL, &bulk));
    CHECK(!bulk);
    REFUSED(ZCB_ERR_INVALID, "bulk is NULL", zcb_bulk_create(rig.device, NULL, NULL));
    REFUSED(ZCB_ERR_INVALID, "struct_size",
            zcb_bulk_create(rig.device, &(zcb_bulk_options){0}, &bulk));
    BAD_OPTIONS(ZCB_ERR_INVALID, "threads", .threads = ZCB_BULK_MAX_THREADS + 1);
    BAD_OPTIONS(ZCB_ERR_INVALID, "threads", .threads = SIZE_MAX);
    BAD_OPTIONS(ZCB_ERR_INVALID, "chunk_bytes", .chunk_bytes = CHUNK + 1);
    BAD_OPTIONS(ZCB_ERR_INVALID, "two chunks", .staging_bytes = 2 * CHUNK - 1);
    BAD_OPTIONS(ZCB_ERR_INVALID, "two chunks", .chunk_bytes = SIZE_MAX / CHUNK * CHUNK);
    BAD_OPTIONS(ZCB_ERR_NO_MEMORY, "staging_bytes", .staging_bytes = SIZE_MAX);

    zcb_bulk_info info = ZCB_INIT(zcb_bulk_info);
    REFUSED(ZCB_ERR_INVALID, "bulk is NULL", zcb_bulk_get_info(NULL, &info));
    REFUSED(ZCB_ERR_INVALID, "info is NULL", zcb_bulk_get_info(direct_bulk(), NULL));
    zcb_bulk_destroy(NULL);
}

#define BOTH_REFUSED(status, cause, bulk, queue, memory, offset, data, size)                       \
    (REFUSED(status, cause, api()->upload(bulk, queue, memory, offset, data, size)),               \
     REFUSED(status, cause, api()->download(bulk, queue, data, memory, offset, size)))

TEST_ONCE(bad_copies_are_named_and_change_nothing)
{
    /* Whole pages of the GPU's, so that no driver rounds it up. */
    const size_t size = 2 * MIB;
    void *memory = gpu_memory(size);
    uint8_t *on_gpu = pages(size);
    uint8_t *data = pages(size + 1);
    uint8_t *on_cpu = copy_of(data, size + 1);
    void *foreign = foreign_queue(foreign_context());
    void *queue = rig.queue;
    zcb_bulk *bulks[] = {staging_bulk(2), direct_bulk()};
    OK(api()->upload(bulks[1], queue, memory, 0, on_gpu, size));

    BOTH_REFUSED(ZCB_ERR_INVALID, "bulk is NULL", NULL, queue, memory, 0, data, size);
    for (size_t i = 0; i < COUNT(bulks); i++) {
        zcb_bulk *bulk = bulks[i];
        BOTH_REFUSED(ZCB_ERR_INVALID, "is NULL", bulk, queue, NULL, 0, data, size);
        BOTH_REFUSED(ZCB_ERR_INVALID, "is NULL", bulk, queue, memory, 0, NULL, size);
        BOTH_REFUSED(ZCB_ERR_INVALID, "zero", bulk, queue, memory, 0, data, 0);
        BOTH_REFUSED(ZCB_ERR_INVALID, "overflows", bulk, queue, memory, 0, data, SIZE_MAX);
        BOTH_REFUSED(ZCB_ERR_INVALID, "past the end", bulk, queue, memory, 0, data, size + 1);
        BOTH_REFUSED(ZCB_ERR_INVALID, "past the end", bulk, queue, memory, size - 1, data, 2);
        BOTH_REFUSED(ZCB_ERR_WRONG_DEVICE, "another context", bulk, foreign, memory, 0, data, size);
    }
    check_bytes(data, on_cpu, size + 1, "the CPU's memory", 0);
    check_gpu(queue, memory, on_gpu, size);
}

TEST_ONCE(the_other_apis_calls_are_refused)
{
    uint8_t byte = 0;
    zcb_bulk *bulk = direct_bulk();
    zcb_status status = strcmp(rig.info.api, "cuda") == 0
                            ? zcb_opencl_upload(bulk, rig.queue, (void *)&byte, 0, &byte, 1)
                            : zcb_cuda_upload(bulk, rig.queue, 1, &byte, 1);
    CHECK(status == ZCB_ERR_WRONG_DEVICE ? mentions(zcb_error(), rig.info.id)
                                         : mentions(zcb_error(), "built without"));
    CHECK(status == ZCB_ERR_WRONG_DEVICE || status == ZCB_ERR_NO_DEVICE);
}

TEST_ONCE(a_sleeping_copy_past_the_end_writes_nothing)
{
    const size_t size = 5 * MIB;
    zcb_bulk *bulk = bulk_on(another_device(ZCB_OPTIONS(.wait = ZCB_WAIT_SLEEP)),
                             ZCB_BULK_OPTIONS(.min_staged_bytes = SIZE_MAX));
    void *memory = gpu_memory(size);
    uint8_t *data = pages(2 * size);
    const uint8_t *before = copy_of(data, size);
    OK(api()->upload(bulk, rig.queue, memory, 0, data, size));
    memset(data, ~data[0], size);
    REFUSED(ZCB_ERR_INVALID, "past the end",
            api()->upload(bulk, rig.queue, memory, 0, data, 2 * size));
    check_gpu(rig.queue, memory, before, size);
}
