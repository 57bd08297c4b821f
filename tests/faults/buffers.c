/* Allocated and wrapped buffers, their brackets, and the pool. */
#include <stdatomic.h>
#include <sys/mman.h>

#include "subject.h"

static void frames_on(zcb_device *device, uint32_t flags)
{
    subject *input = ALLOCATED(device, .flow = ZCB_TO_GPU, .flags = flags);
    subject *output = ALLOCATED(device, .flow = ZCB_TO_CPU, .flags = flags);
    for (ending how = END_ON_QUEUE; how <= END_WITH_WORK; how++) {
        on_cpu(input, WHOLE(ZCB_OVERWRITE));
        on_gpu(rig.queue, input, output, WHOLE(ZCB_OVERWRITE), how);
        on_cpu(output, WHOLE(ZCB_READ));
    }
    on_cpu(input, WHOLE(ZCB_READ));
}

static void frames(void)
{
    frames_on(new_device(ZCB_WAIT_FAST), 0);
}

TEST_ONCE(frames_go_round)
{
    sweep_methods(frames, 0, false);
}

static void early_frames_with_sleeping_waits(void)
{
    frames_on(new_device(ZCB_WAIT_SLEEP), ZCB_UPLOAD_EARLY | ZCB_CONCURRENT_READS);
}

TEST_ONCE(early_uploads_and_sleeping_waits)
{
    sweep_methods(early_frames_with_sleeping_waits, ZCB_CONCURRENT_READS, false);
}

/* Vulkan keeps a refused copy for the next submission, by when its buffer may have failed. */
TEST_ONCE_ON("vulkan", a_refused_copy_does_not_outlive_its_buffer)
{
    configured = (configuration){"must-copy", ZCB_MUST_COPY, NULL};
    sweep_thoroughly(early_frames_with_sleeping_waits);
}

static void rectangles_and_queues(void)
{
    subject *image = ALLOCATED(new_device(ZCB_WAIT_FAST), .flow = ZCB_BOTH_WAYS);
    on_cpu(image, WHOLE(ZCB_OVERWRITE));
    on_gpu(rig.queue, image, image, ROWS(ZCB_WRITE, 0, 3), END_ON_QUEUE);
    on_gpu(rig.other_queue, image, image, ROWS(ZCB_WRITE, 2, 20), END_AT_EVENT);
    on_gpu(rig.queue, image, image, WHOLE(ZCB_WRITE), END_CANCELLED);
    on_cpu(image, ROWS(ZCB_WRITE, 1, 30));
    on_gpu(rig.queue, image, image, WHOLE(ZCB_WRITE), END_ON_QUEUE);
    on_cpu(image, WHOLE(ZCB_READ));
}

TEST_ONCE(rectangles_on_two_queues)
{
    sweep_methods(rectangles_and_queues, 0, false);
}

static void bands(void)
{
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    subject *input = ALLOCATED(device, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE);
    subject *output = ALLOCATED(device, .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE);
    on_cpu(input, WHOLE(ZCB_OVERWRITE));
    on_gpu(rig.queue, input, output, WHOLE(ZCB_OVERWRITE), END_ON_QUEUE);
    on_cpu(output, WHOLE(ZCB_READ));
    on_cpu(input, WHOLE(ZCB_OVERWRITE));
    on_gpu(rig.queue, input, output, ROWS(ZCB_OVERWRITE, 0, 10), END_ON_QUEUE);
    on_gpu(rig.other_queue, input, output, ROWS(ZCB_OVERWRITE, 10, 10), END_ON_QUEUE);
    on_cpu(output, WHOLE(ZCB_READ));
}

TEST_ONCE_ON("cuda", a_frame_goes_through_in_bands)
{
    configured = (configuration){"must-copy", ZCB_MUST_COPY, NULL};
    sweep_thoroughly(bands);
}

static void pool(void)
{
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    INSIST(zcb_reserve(device, CONFIGURED(.size = SUBJECT_BYTES), 2));
    subject *kept = ALLOCATED(device, .flow = ZCB_BOTH_WAYS);
    subject *temporary = ALLOCATED(device, .flow = ZCB_GPU_ONLY);
    subject *busy = ALLOCATED(device, .flow = ZCB_GPU_ONLY);
    on_cpu(kept, WHOLE(ZCB_OVERWRITE));
    on_gpu(rig.queue, kept, temporary, WHOLE(ZCB_OVERWRITE), END_ON_QUEUE);
    on_gpu(rig.queue, temporary, busy, WHOLE(ZCB_OVERWRITE), END_ON_QUEUE);
    if (!busy->lost && INSIST(runner_release_after(rig.runner, rig.queue, busy->buffer)))
        busy->buffer = NULL;
    on_cpu(temporary, WHOLE(ZCB_READ));
    let_go(temporary);
    INSIST(zcb_collect(device, ZCB_FOREVER));
    INSIST(zcb_trim(device, 0));
    on_cpu(kept, WHOLE(ZCB_READ));

    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    if (kept->buffer)
        INSIST(zcb_buffer_get_info(kept->buffer, &info));
    let_go(kept);
    let_go(busy);
    INSIST(zcb_collect(device, ZCB_FOREVER));
    INSIST(zcb_trim(device, 0));
    zcb_counters left = counters_of(device);
    CHECK(!left.live_buffers && !left.retiring_buffers && !left.reserved_bytes);
}

TEST_ONCE(reserving_retiring_and_trimming)
{
    sweep_methods(pool, 0, false);
}

static void wrapping(void)
{
    uint8_t *data = pages(SUBJECT_BYTES);
    uint8_t *later = pages(SUBJECT_BYTES);
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    subject *frame = wrapped(device, data, CONFIGURED(.size = SUBJECT_BYTES));
    on_gpu(rig.queue, frame, frame, WHOLE(ZCB_WRITE), END_ON_QUEUE);

    static atomic_int releases;
    releases = 0;
    subject *result = wrapped(
        device, later,
        CONFIGURED(.size = SUBJECT_BYTES, .on_release = count_release, .context = &releases));
    on_gpu(rig.queue, frame, result, ROWS(ZCB_WRITE, 1, 4), END_ON_QUEUE);
    int made = result->buffer != NULL;
    zcb_status released = ATTEMPT(zcb_release(result->buffer));
    result->buffer = NULL;
    zcb_status collected = ATTEMPT(zcb_collect(device, ZCB_FOREVER));
    CHECK(releases == made);
    if (released != ZCB_OK || collected != ZCB_OK)
        CHECK(bytes_may_be_lost());
    else if (!result->lost)
        check_bytes(later, result->model, SUBJECT_BYTES, "the memory after its callback", 0);
}

TEST_ONCE(wrapped_memory_gets_its_bytes_back)
{
    sweep_methods(wrapping, 0, true);
}

static void memory_at_rest(void)
{
    uint8_t *data = pages(SUBJECT_BYTES);
    subject *vector = wrapped(new_device(ZCB_WAIT_FAST), data,
                              CONFIGURED(.size = SUBJECT_BYTES, .flags = ZCB_CPU_AT_REST));
    for (int turn = 0; turn < 2; turn++) {
        on_gpu(rig.queue, vector, vector, WHOLE(ZCB_WRITE), END_ON_QUEUE);
        if (vector->lost || !INSIST(zcb_reclaim(vector->buffer, ZCB_FOREVER))) {
            vector->lost = true;
            return;
        }
        check_bytes(data, vector->model, SUBJECT_BYTES, "the reclaimed memory", 0);
        pattern_fill(data, SUBJECT_BYTES);
        memcpy(vector->model, data, SUBJECT_BYTES);
    }
}

TEST_ONCE(memory_at_rest_is_reclaimed)
{
    sweep_methods(memory_at_rest, ZCB_CPU_AT_REST, true);
}

static void awkward_memory(void)
{
    uint8_t *fixed = pages(SUBJECT_BYTES);
    uint8_t *odd = pages(SUBJECT_BYTES + 1) + 1;
    CHECK(mprotect(fixed, SUBJECT_BYTES, PROT_READ) == 0);
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    subject *source = wrapped(device, fixed, ZCB_DESC(.size = SUBJECT_BYTES, .flow = ZCB_TO_GPU));
    subject *target = wrapped(device, odd, ZCB_DESC(.size = SUBJECT_BYTES));
    on_gpu(rig.queue, source, target, WHOLE(ZCB_OVERWRITE), END_ON_QUEUE);
    on_cpu(target, ROWS(ZCB_WRITE, 0, 2));
}

TEST_ONCE(read_only_and_misaligned_memory)
{
    sweep(awkward_memory);
}
