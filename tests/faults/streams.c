/* Rings, learning and bulk copies. */
#include <sys/mman.h>
#include <zcbuf/bulk.h>

#include "subject.h"

enum {
    DEPTH = 2
};

static void destroy_ring(void *ring)
{
    CHECK(ATTEMPT(zcb_ring_destroy(ring)) == ZCB_OK);
}

static subject *subject_of(subject **slot, zcb_buffer *buffer)
{
    if (!*slot)
        *slot = new_subject(NULL);
    (*slot)->buffer = buffer;
    (*slot)->borrowed = true;
    return *slot;
}

static zcb_frame *take(zcb_ring *ring, zcb_stage stage)
{
    zcb_frame *frame = NULL;
    CHECK(ATTEMPT(zcb_ring_take(ring, stage, ZCB_POLL, &frame)) == ZCB_OK);
    return frame;
}

static void ring_frames(uint32_t flags, size_t count)
{
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    zcb_ring *ring = NULL;
    if (!INSIST(zcb_ring_create(
            device, ZCB_DESC(.size = SUBJECT_BYTES, .flow = ZCB_TO_GPU, .flags = flags),
            ZCB_DESC(.size = SUBJECT_BYTES, .flow = ZCB_TO_CPU, .flags = flags), DEPTH, &ring)))
        return;
    defer(destroy_ring, ring);
    subject *slots[DEPTH][2] = {0};
    for (size_t number = 0; number < count; number++) {
        zcb_frame *frame = take(ring, ZCB_STAGE_FILL);
        subject *input = subject_of(&slots[number % DEPTH][0], frame->input);
        subject *output = subject_of(&slots[number % DEPTH][1], frame->output);
        on_cpu(input, WHOLE(ZCB_OVERWRITE));
        OK(zcb_ring_pass(ring, frame));
        on_gpu(rig.queue, input, output, WHOLE(ZCB_OVERWRITE), END_ON_QUEUE);
        OK(zcb_ring_pass(ring, take(ring, ZCB_STAGE_WORK)));
        on_cpu(output, WHOLE(ZCB_READ));
        OK(zcb_ring_pass(ring, take(ring, ZCB_STAGE_READ)));
    }
}

static void plain_ring(void)
{
    ring_frames(0, DEPTH + 1);
}

TEST_ONCE(a_ring_goes_round)
{
    sweep(plain_ring);
}

static void learning_ring(void)
{
    ring_frames(ZCB_LEARN, DEPTH + 1);
}

TEST_ONCE(a_ring_learns)
{
    sweep(learning_ring);
}

/* Partial writes, so that a change of view has old bytes to carry over. */
static void learning(void)
{
    subject *image = ALLOCATED(new_device(ZCB_WAIT_FAST), .flags = ZCB_LEARN);
    on_cpu(image, WHOLE(ZCB_OVERWRITE));
    for (size_t frame = 0; frame < 8; frame++) {
        on_gpu(rig.queue, image, image, WHOLE(ZCB_WRITE), END_ON_QUEUE);
        on_cpu(image, ROWS(ZCB_WRITE, frame, 1));
    }
    on_cpu(image, WHOLE(ZCB_READ));
}

TEST_ONCE(a_buffer_changes_its_view)
{
    sweep(learning);
}

enum {
    CHUNK = 4096,
    STAGED_BYTES = 6 * CHUNK
};

static zcb_status upload(zcb_bulk *bulk, void *memory, const void *data, size_t size)
{
    if (mentions(rig.info.api, "cuda"))
        return zcb_cuda_upload(bulk, rig.queue, (uintptr_t)memory, data, size);
    return zcb_opencl_upload(bulk, rig.queue, memory, 0, data, size);
}

static zcb_status download(zcb_bulk *bulk, void *data, void *memory, size_t size)
{
    if (mentions(rig.info.api, "cuda"))
        return zcb_cuda_download(bulk, rig.queue, data, (uintptr_t)memory, size);
    return zcb_opencl_download(bulk, rig.queue, data, memory, 0, size);
}

static void destroy_bulk(void *bulk)
{
    ATTEMPT_VOID(zcb_bulk_destroy(bulk));
}

static void bulk_copies_with(zcb_wait_mode wait)
{
    void *memory = rig.native->memory_create(STAGED_BYTES);
    defer(rig.native->memory_destroy, memory);
    zcb_bulk *bulk = NULL;
    zcb_device *device = new_device(wait);
    const zcb_bulk_options *options =
        ZCB_BULK_OPTIONS(.threads = 3, .staging_bytes = (size_t)4 * CHUNK, .chunk_bytes = CHUNK,
                         .min_staged_bytes = STAGED_BYTES);
    if (!INSIST(zcb_bulk_create(device, options, &bulk)))
        return;
    defer(destroy_bulk, bulk);
    static const size_t sizes[] = {CHUNK, STAGED_BYTES};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        uint8_t *source = pages(sizes[i]);
        uint8_t *target = pages(sizes[i]);
        if (INSIST(upload(bulk, memory, source, sizes[i])) &&
            INSIST(download(bulk, target, memory, sizes[i])))
            check_bytes(target, source, sizes[i], "the download", 0);
        /* A thread or a copy that was left at work would now fault. */
        CHECK(mprotect(source, sizes[i], PROT_NONE) == 0);
        CHECK(mprotect(target, sizes[i], PROT_NONE) == 0);
        CHECK(runner_finish(rig.runner, rig.queue));
    }
}

static void bulk_copies(void)
{
    bulk_copies_with(ZCB_WAIT_FAST);
}

static void sleeping_bulk_copies(void)
{
    bulk_copies_with(ZCB_WAIT_SLEEP);
}

static void sweep_bulk_copies(void)
{
    sweep(bulk_copies);
    sweep(sleeping_bulk_copies);
}

TEST_ONCE_ON("cuda", cuda_copies_in_bulk)
{
    sweep_bulk_copies();
}

TEST_ONCE_ON("opencl", opencl_copies_in_bulk)
{
    sweep_bulk_copies();
}
