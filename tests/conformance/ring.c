/* The frame ring. */
#include "suite.h"

static void forget_model(void *buffer)
{
    free(model_take(buffer));
}

static void destroy_ring(void *ring)
{
    OK(zcb_ring_destroy(ring));
}

static zcb_ring *new_ring(size_t depth)
{
    zcb_ring *ring = NULL;
    OK(zcb_ring_create(rig.device, CONFIGURED(.size = 64, .flow = ZCB_TO_GPU),
                       CONFIGURED(.size = 64, .flow = ZCB_TO_CPU), depth, &ring));
    defer(destroy_ring, ring);
    return ring;
}

static zcb_frame *take(zcb_ring *ring, zcb_stage stage, uint64_t number)
{
    zcb_frame *frame = NULL;
    OK(zcb_ring_take(ring, stage, ZCB_POLL, &frame));
    assert_int_equal(frame->number, number);
    return frame;
}

static zcb_status try_take(zcb_ring *ring, zcb_stage stage, uint64_t timeout_ns)
{
    zcb_frame *frame = &(zcb_frame){0};
    zcb_status status = zcb_ring_take(ring, stage, timeout_ns, &frame);
    CHECK((status == ZCB_OK) == (frame != NULL));
    return status;
}

/* Only the fill stage may call this the first time round: it gives each slot its models. */
static void do_stage(zcb_ring *ring, zcb_stage stage, zcb_frame *frame)
{
    if (!frame->context) {
        model_add(frame->input, NULL);
        model_add(frame->output, NULL);
        defer(forget_model, frame->input);
        defer(forget_model, frame->output);
        frame->context = frame->input;
    }
    CHECK(frame->context == frame->input);
    if (stage == ZCB_STAGE_FILL)
        ON_CPU(frame->input, ZCB_OVERWRITE);
    else if (stage == ZCB_STAGE_WORK)
        transfer(rig.queue, frame->input, frame->output);
    else
        ON_CPU(frame->output, ZCB_READ);
    OK(zcb_ring_pass(ring, frame));
}

static void advance(zcb_ring *ring, zcb_stage stage, uint64_t number)
{
    do_stage(ring, stage, take(ring, stage, number));
}

TEST_EACH(one_thread_drives_a_ring_of_any_depth)
{
    for (size_t depth = 1; depth <= 3; depth++) {
        note("depth %zu", depth);
        zcb_ring *ring = new_ring(depth);
        uint64_t misses = counters_of(rig.device).pool_misses;
        for (uint64_t number = 0; number < 2 * depth + 1; number++) {
            advance(ring, ZCB_STAGE_FILL, number);
            advance(ring, ZCB_STAGE_WORK, number);
            if (number + 1 >= depth)
                advance(ring, ZCB_STAGE_READ, number + 1 - depth);
        }
        assert_int_equal(counters_of(rig.device).pool_misses, misses);
    }
}

static bool uploads_beside_kernels(void)
{
    return rig.info.kind == ZCB_DEVICE_DISCRETE &&
           (strcmp(rig.info.api, "cuda") == 0 || strcmp(rig.info.api, "opencl") == 0);
}

TEST_EACH(a_cards_upload_starts_as_soon_as_a_frame_is_filled)
{
    for (size_t depth = 1; depth <= 2; depth++) {
        note("depth %zu", depth);
        zcb_ring *ring = new_ring(depth);
        zcb_frame *frame = take(ring, ZCB_STAGE_FILL, 0);
        do_stage(ring, ZCB_STAGE_FILL, frame);
        COPIED(frame->input, uploads_beside_kernels() && depth > 1 ? 64 : 0, 0);
        advance(ring, ZCB_STAGE_WORK, 0);
        COPIED(frame->input, 64, 0);
        advance(ring, ZCB_STAGE_READ, 0);
    }
}

TEST_EACH(a_ring_stops_uploading_what_the_gpu_leaves_out)
{
    zcb_ring *ring = new_ring(2);
    zcb_frame *frame = take(ring, ZCB_STAGE_FILL, 0);
    do_stage(ring, ZCB_STAGE_FILL, frame);
    zcb_buffer *input = frame->input;
    ON_GPU(input, ZCB_READ);
    ON_CPU(input, ZCB_OVERWRITE);
    ON_GPU(input, ZCB_READ);
    COPIED(input, 128, 0);

    note("parts of frames");
    ON_CPU(input, ZCB_OVERWRITE);
    ON_GPU(input, ZCB_READ, .size = 16);
    ON_GPU(input, ZCB_READ, .offset = 16);
    COPIED(input, 192, 0);
    ON_CPU(input, ZCB_OVERWRITE);
    ON_GPU(input, ZCB_READ, .size = 16);
    COPIED(input, 208, 0);

    note("frames left out");
    ON_CPU(input, ZCB_OVERWRITE);
    ON_GPU(input, ZCB_READ);
    for (int left_out = 0; left_out < 3; left_out++)
        ON_CPU(input, ZCB_OVERWRITE);
    COPIED(input, uploads_beside_kernels() ? 336 : 272, 0);
}

TEST_EACH(filling_goes_on_while_the_gpu_is_busy)
{
    require_gate();
    zcb_ring *ring = new_ring(3);
    gate_close(rig.queue);
    for (uint64_t number = 0; number < 3; number++) {
        advance(ring, ZCB_STAGE_FILL, number);
        advance(ring, ZCB_STAGE_WORK, number);
    }
    EXPECT(ZCB_TIMEOUT, try_take(ring, ZCB_STAGE_FILL, ZCB_POLL));
    zcb_frame *first = take(ring, ZCB_STAGE_READ, 0);
    CHECK(!is_ready(ZCB_USE(first->output, ZCB_READ)));
    gate_open();
    do_stage(ring, ZCB_STAGE_READ, first);
    advance(ring, ZCB_STAGE_READ, 1);
    advance(ring, ZCB_STAGE_READ, 2);
}

enum {
    STREAM_LENGTH = 40
};

typedef struct stage_thread {
    zcb_ring *ring;
    zcb_stage stage;
    uint64_t done;
} stage_thread;

static zcb_status run_stage(void *argument)
{
    stage_thread *self = argument;
    zcb_frame *frame = NULL;
    zcb_status status = ZCB_OK;
    while ((status = zcb_ring_take(self->ring, self->stage, ZCB_FOREVER, &frame)) == ZCB_OK) {
        CHECK(frame->number == self->done);
        if (self->done == STREAM_LENGTH)
            return zcb_ring_finish(self->ring);
        do_stage(self->ring, self->stage, frame);
        self->done++;
    }
    return status;
}

TEST_EACH(three_threads_drive_a_ring_to_its_end)
{
    require_thread_safe_driver();
    zcb_ring *ring = new_ring(3);
    stage_thread stages[3];
    test_thread *threads[3];
    for (zcb_stage stage = ZCB_STAGE_FILL; stage <= ZCB_STAGE_READ; stage++) {
        stages[stage] = (stage_thread){ring, stage, 0};
        threads[stage] = start_thread(run_stage, &stages[stage]);
    }
    for (zcb_stage stage = ZCB_STAGE_FILL; stage <= ZCB_STAGE_READ; stage++) {
        EXPECT(stage == ZCB_STAGE_FILL ? ZCB_OK : ZCB_END, join_thread(threads[stage]));
        assert_int_equal(stages[stage].done, STREAM_LENGTH);
    }
}

TEST_ONCE(frames_arrive_in_order_however_they_are_passed)
{
    zcb_ring *ring = new_ring(3);
    zcb_frame *frames[3];
    for (uint64_t number = 0; number < 3; number++)
        frames[number] = take(ring, ZCB_STAGE_FILL, number);
    OK(zcb_ring_pass(ring, frames[2]));
    OK(zcb_ring_pass(ring, frames[1]));
    EXPECT(ZCB_TIMEOUT, try_take(ring, ZCB_STAGE_WORK, MILLISECOND));
    OK(zcb_ring_pass(ring, frames[0]));
    EXPECT(ZCB_TIMEOUT, try_take(ring, ZCB_STAGE_READ, ZCB_POLL));
    for (uint64_t number = 0; number < 3; number++)
        CHECK(take(ring, ZCB_STAGE_WORK, number) == frames[number]);
}

TEST_ONCE(finishing_drops_frames_from_the_first_that_was_not_passed)
{
    zcb_ring *ring = new_ring(4);
    advance(ring, ZCB_STAGE_FILL, 0);
    take(ring, ZCB_STAGE_FILL, 1);
    advance(ring, ZCB_STAGE_FILL, 2);
    OK(zcb_ring_finish(ring));

    EXPECT(ZCB_END, try_take(ring, ZCB_STAGE_FILL, ZCB_FOREVER));
    EXPECT(ZCB_TIMEOUT, try_take(ring, ZCB_STAGE_READ, ZCB_POLL));
    for (zcb_stage stage = ZCB_STAGE_WORK; stage <= ZCB_STAGE_READ; stage++) {
        advance(ring, stage, 0);
        EXPECT(ZCB_END, try_take(ring, stage, ZCB_FOREVER));
    }
}

static zcb_status take_to_read(void *ring)
{
    return try_take(ring, ZCB_STAGE_READ, ZCB_FOREVER);
}

TEST_ONCE(finishing_an_empty_ring_wakes_its_reader)
{
    zcb_ring *ring = new_ring(2);
    test_thread *reader = start_blocked(take_to_read, ring);
    OK(zcb_ring_finish(ring));
    EXPECT(ZCB_END, join_thread(reader));
}

TEST_ONCE(stopping_wakes_and_ends_every_stage)
{
    zcb_ring *ring = new_ring(2);
    advance(ring, ZCB_STAGE_FILL, 0);
    test_thread *reader = start_blocked(take_to_read, ring);
    OK(zcb_ring_stop(ring));
    EXPECT(ZCB_END, join_thread(reader));
    for (zcb_stage stage = ZCB_STAGE_FILL; stage <= ZCB_STAGE_READ; stage++)
        EXPECT(ZCB_END, try_take(ring, stage, ZCB_FOREVER));
}

TEST_ONCE(a_ring_may_have_only_an_input_or_only_an_output)
{
    zcb_ring *rings[2] = {NULL, NULL};
    OK(zcb_ring_create(rig.device, ZCB_DESC(.size = 16), NULL, 1024, &rings[0]));
    OK(zcb_ring_create(rig.device, NULL, ZCB_DESC(.size = 32), 1, &rings[1]));
    assert_int_equal(counters_of(rig.device).live_buffers, 1025);
    for (size_t i = 0; i < 2; i++) {
        zcb_frame *frame = take(rings[i], ZCB_STAGE_FILL, 0);
        CHECK(!frame->context && !(i ? frame->input : frame->output));
        assert_int_equal(zcb_buffer_size(i ? frame->output : frame->input), 16 * (i + 1));
        OK(zcb_ring_destroy(rings[i]));
    }
}

TEST_ONCE(a_ring_with_an_open_access_stays_whole)
{
    zcb_ring *ring = new_ring(2);
    advance(ring, ZCB_STAGE_FILL, 0);
    zcb_use use = ZCB_USE(take(ring, ZCB_STAGE_FILL, 1)->output, ZCB_OVERWRITE);
    OK(zcb_cpu_begin(&use));
    CHECK(zcb_ring_destroy(ring) != ZCB_OK && mentions(zcb_error(), "open"));
    OK(zcb_cpu_end(&use));
    assert_int_equal(counters_of(rig.device).live_buffers, 4);
    advance(ring, ZCB_STAGE_WORK, 0);
    advance(ring, ZCB_STAGE_READ, 0);
}

TEST_ONCE(a_ring_refuses_bad_arguments_and_leaves_nothing_behind)
{
    const zcb_desc *good = ZCB_DESC(.size = 16);
    zcb_ring *ring = NULL;
    REFUSED(ZCB_ERR_INVALID, "depth", zcb_ring_create(rig.device, good, good, 0, &ring));
    REFUSED(ZCB_ERR_INVALID, "depth", zcb_ring_create(rig.device, good, good, 1025, &ring));
    EXPECT(ZCB_ERR_INVALID, zcb_ring_create(rig.device, NULL, NULL, 2, &ring));
    EXPECT(ZCB_ERR_INVALID, zcb_ring_create(NULL, good, good, 2, &ring));
    EXPECT(ZCB_ERR_INVALID, zcb_ring_create(rig.device, good, good, 2, NULL));
    REFUSED(ZCB_ERR_INVALID, "size",
            zcb_ring_create(rig.device, good, ZCB_DESC(.size = 0), 2, &ring));
    CHECK(!ring && counters_of(rig.device).live_buffers == 0);

    ring = new_ring(2);
    REFUSED(ZCB_ERR_INVALID, "stage", try_take(ring, (zcb_stage)3, ZCB_POLL));
    EXPECT(ZCB_ERR_INVALID, try_take(NULL, ZCB_STAGE_FILL, ZCB_POLL));
    EXPECT(ZCB_ERR_INVALID, zcb_ring_take(ring, ZCB_STAGE_FILL, ZCB_POLL, NULL));
    zcb_frame *frame = take(ring, ZCB_STAGE_FILL, 0);
    EXPECT(ZCB_ERR_INVALID, zcb_ring_pass(ring, NULL));
    EXPECT(ZCB_ERR_INVALID, zcb_ring_pass(new_ring(2), frame));
    OK(zcb_ring_pass(ring, frame));
    EXPECT(ZCB_ERR_INVALID, zcb_ring_pass(ring, frame));
    EXPECT(ZCB_ERR_INVALID, zcb_ring_finish(NULL));
    EXPECT(ZCB_ERR_INVALID, zcb_ring_stop(NULL));
}
