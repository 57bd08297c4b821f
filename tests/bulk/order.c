/* When a call returns, and where it stands among the queue's other work. */
#include "fixture.h"

typedef struct request {
    zcb_bulk *bulk;
    void *queue;
    void *memory;
    uint8_t *data;
    size_t size;
} request;

static zcb_status call_upload(void *argument)
{
    const request *copy = argument;
    zcb_status status =
        api()->upload(copy->bulk, copy->queue, copy->memory, 0, copy->data, copy->size);
    memset(copy->data, 0, copy->size);
    return status;
}

static zcb_status call_download(void *argument)
{
    const request *copy = argument;
    return api()->download(copy->bulk, copy->queue, copy->data, copy->memory, 0, copy->size);
}

static zcb_status call_destroy(void *bulk)
{
    zcb_bulk_destroy(bulk);
    return ZCB_OK;
}

static void *gpu_memory_with(const uint8_t *data, size_t size)
{
    void *memory = gpu_memory(size);
    OK(api()->upload(direct_bulk(), rig.queue, memory, 0, data, size));
    rig.native->finish(rig.queue);
    return memory;
}

TEST_ONCE(an_upload_falls_between_earlier_and_later_work)
{
    require_gate();
    uint8_t *old = pages(LAPS);
    uint8_t *new = pages(LAPS);
    void *before = gpu_memory(LAPS);
    void *after = gpu_memory(LAPS);
    request copy = {staging_bulk(4), rig.queue, gpu_memory_with(old, LAPS), copy_of(new, LAPS),
                    LAPS};

    gate_close(rig.queue);
    api()->copy_on_gpu(rig.queue, before, copy.memory, LAPS);
    /* Staging smaller than the copy has to wait, and the driver's own copy may. */
    bool staged = bulk_info(copy.bulk).staging_bytes;
    test_thread *uploader = (staged ? start_blocked : start_thread)(call_upload, &copy);
    gate_open();
    OK(join_thread(uploader));
    api()->copy_on_gpu(rig.queue, after, copy.memory, LAPS);
    check_gpu(rig.queue, before, old, LAPS);
    check_gpu(rig.queue, after, new, LAPS);
}

TEST_ONCE(a_download_waits_for_earlier_work)
{
    require_gate();
    zcb_bulk *bulks[] = {staging_bulk(4), direct_bulk()};
    for (size_t i = 0; i < COUNT(bulks); i++) {
        uint8_t *wanted = pages(LAPS);
        void *origin = gpu_memory_with(wanted, LAPS);
        request copy = {bulks[i], rig.queue, gpu_memory_with(pages(LAPS), LAPS), pages(LAPS), LAPS};
        gate_close(rig.queue);
        api()->copy_on_gpu(rig.queue, copy.memory, origin, LAPS);
        OK(waits_for_gate(call_download, &copy));
        check_bytes(copy.data, wanted, LAPS, "the download", 0);
    }
}

/* Fills the ring with an upload that cannot leave it until the gate opens. */
static request held_upload(zcb_bulk *bulk)
{
    require_gate();
    uint8_t *wanted = pages(RING);
    request copy = {bulk, rig.queue, gpu_memory_with(pages(RING), RING), copy_of(wanted, RING),
                    RING};
    gate_close(rig.queue);
    OK(call_upload(&copy));
    copy.data = wanted;
    return copy;
}

TEST_ONCE(an_upload_that_fits_returns_before_the_gpu_has_it)
{
    require_staging();
    request held = held_upload(staging_bulk(4));
    gate_open();
    check_gpu(rig.queue, held.memory, held.data, RING);
}

TEST_ONCE(another_queue_waits_for_chunks_that_are_still_in_use)
{
    require_staging();
    blocking_call *calls[] = {call_upload, call_download};
    for (size_t i = 0; i < COUNT(calls); i++) {
        request next = {staging_bulk(4), rig.other_queue, gpu_memory_with(pages(CHUNK), CHUNK),
                        pages(CHUNK), CHUNK};
        request held = held_upload(next.bulk);
        OK(waits_for_gate(calls[i], &next));
        check_gpu(rig.queue, held.memory, held.data, RING);
    }
}

TEST_ONCE(destroying_waits_for_chunks_that_are_still_in_use)
{
    require_staging();
    request held = held_upload(staging_bulk(4));
    keep(held.bulk);
    OK(waits_for_gate(call_destroy, held.bulk));
    check_gpu(rig.queue, held.memory, held.data, RING);
}
