/* Buffers that learn, on a driver. Which view wins depends on the clock, so nothing here asks. */
#include "tests/conformance/suite.h"

enum {
    FRAMES_TO_LEARN = 20,
    SIZE = 4096,
};

static bool learns(zcb_buffer *buffer)
{
    return !mentions(info_of(buffer).reason, "nothing to learn");
}

static void require_two_views(zcb_buffer *buffer)
{
    if (!learns(buffer))
        skip_because("%.100s", info_of(buffer).reason);
}

static bool is_mirrored(zcb_buffer *buffer)
{
    zcb_buffer_info info = info_of(buffer);
    CHECK(info.verdict == (is_mirror(info.method) ? ZCB_COPIED : ZCB_SHARED));
    return is_mirror(info.method);
}

/* Follows a buffer from frame to frame. */
typedef struct watch {
    zcb_buffer *buffer;
    void *address;
    size_t twinless_bytes;
    unsigned frames_in_view[2];
    bool has_learned;
} watch;

static watch watch_of(zcb_buffer *buffer)
{
    CHECK(zcb_buffer_data(buffer));
    return (watch){.buffer = buffer,
                   .address = zcb_buffer_data(buffer),
                   .twinless_bytes = info_of(buffer).reserved_bytes};
}

/* A busy machine can start another search at any time, so `has_learned` stays once it is set. */
static void tally(watch *self, zcb_buffer *buffer)
{
    zcb_buffer_info info = info_of(buffer);
    bool mirrored = is_mirrored(buffer);
    self->frames_in_view[mirrored]++;
    if (!mentions(info.reason, "learned:"))
        return;
    self->has_learned = true;
    CHECK(mentions(info.reason, mirrored ? "us mirrored against" : "us shared against"));
    if (!mirrored)
        assert_int_equal(info.reserved_bytes, self->twinless_bytes);
}

static void look(watch *self)
{
    tally(self, self->buffer);
    CHECK(zcb_buffer_data(self->buffer) == self->address);
}

static void check_has_learned(const watch *self)
{
    bool saw_both_views = self->frames_in_view[0] && self->frames_in_view[1];
    CHECK(saw_both_views == learns(self->buffer));
    if (self->has_learned != saw_both_views)
        FAIL("the reason is: %s", info_of(self->buffer).reason);
}

static void visit(const watch *self, zcb_access access)
{
    zcb_use use = ZCB_USE(self->buffer, access);
    OK(zcb_cpu_begin(&use));
    CHECK(use.data == self->address);
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
}

static void run_pair(watch *input, watch *output, unsigned frames)
{
    for (unsigned frame = 0; frame < frames; frame++) {
        note("frame %u", frame);
        visit(input, ZCB_OVERWRITE);
        transfer(rig.queue, input->buffer, output->buffer);
        visit(output, ZCB_READ);
        look(input);
        look(output);
    }
}

TEST_ONCE(a_pair_learns_within_20_frames_and_gives_unused_twins_back)
{
    watch input = watch_of(ALLOC(.size = SIZE, .flags = ZCB_LEARN));
    watch output = watch_of(ALLOC(.size = SIZE, .flags = ZCB_LEARN));
    CHECK(!learns(input.buffer) || mentions(info_of(input.buffer).reason, "learning:"));
    run_pair(&input, &output, FRAMES_TO_LEARN);
    check_has_learned(&input);
    check_has_learned(&output);
    /* Past the first check. */
    run_pair(&input, &output, 80);
}

TEST_ONCE(the_counters_show_the_view_that_is_reported)
{
    zcb_buffer *buffer = FILLED(.size = SIZE, .flags = ZCB_LEARN);
    require_two_views(buffer);
    for (unsigned frame = 0; frame < FRAMES_TO_LEARN; frame++) {
        uint64_t before = info_of(buffer).bytes_to_gpu;
        ON_CPU(buffer, ZCB_OVERWRITE);
        ON_GPU(buffer, ZCB_READ);
        assert_int_equal(info_of(buffer).bytes_to_gpu - before, is_mirrored(buffer) ? SIZE : 0);
    }
}

/* Each side writes only a part, so the rest has to survive every change of view. */
static void run_partial_writes(watch *self)
{
    zcb_buffer *buffer = self->buffer;
    for (size_t frame = 0; frame < FRAMES_TO_LEARN; frame++) {
        note("frame %zu", frame);
        ON_CPU(buffer, ZCB_WRITE, .offset = 7 * frame, .size = 33);
        ON_GPU(buffer, ZCB_OVERWRITE, .offset = 200 + 11 * frame, .size = 9);
        ON_QUEUE(rig.other_queue, buffer, ZCB_WRITE, .offset = 500 + 13 * frame, .size = 40);
        ON_GPU(buffer, ZCB_READ);
        look(self);
    }
    check_has_learned(self);
    visit(self, ZCB_READ);
}

TEST_ONCE(allocated_contents_survive)
{
    static const uint32_t flags[] = {0, ZCB_CONCURRENT_READS, ZCB_ACCEPT_POINTER};
    for (size_t i = 0; i < COUNT(flags); i++) {
        watch buffer = watch_of(FILLED(.size = SIZE, .flags = ZCB_LEARN | flags[i]));
        run_partial_writes(&buffer);
    }
}

TEST_ONCE(wrapped_contents_survive_at_any_offset)
{
    for (size_t offset = 0; offset <= 24; offset += 24) {
        uint8_t *data = pages(SIZE + offset) + offset;
        watch buffer =
            watch_of(TRY_WRAP(data, .size = SIZE, .flags = ZCB_LEARN | ZCB_ACCEPT_OFFSET));
        CHECK(buffer.address == data);
        run_partial_writes(&buffer);
        ON_GPU(buffer.buffer, ZCB_WRITE);
        release_into(buffer.buffer, data);
    }
}

TEST_ONCE(the_bytes_between_rows_are_left_alone)
{
    uint8_t *data = pages(SIZE);
    watch image = watch_of(
        TRY_WRAP(data, .planes = {{.row_bytes = 64, .rows = 8, .pitch = 256}}, .flags = ZCB_LEARN));
    for (unsigned frame = 0; frame < FRAMES_TO_LEARN; frame++) {
        visit(&image, ZCB_WRITE);
        data[100] = ++model_of(image.buffer)[100];
        ON_GPU(image.buffer, ZCB_WRITE);
        look(&image);
    }
    check_has_learned(&image);
    release_into(image.buffer, data);
}

TEST_ONCE(read_only_data_that_the_cpu_never_visits_learns_with_its_output)
{
    uint8_t *data = pages(SIZE);
    CHECK(mprotect(data, SIZE, PROT_READ) == 0);
    watch table = watch_of(TRY_WRAP(data, .size = SIZE, .flags = ZCB_LEARN | ZCB_READ_ONLY));
    watch output = watch_of(ALLOC(.size = SIZE, .flags = ZCB_LEARN));
    require_two_views(output.buffer);
    for (unsigned frame = 0; frame < FRAMES_TO_LEARN; frame++) {
        transfer(rig.queue, table.buffer, output.buffer);
        visit(&output, ZCB_READ);
        look(&table);
    }
    check_has_learned(&table);
}

/* It changes view while the GPU still has it, which memory with hand-overs has to mind. */
TEST_ONCE(data_that_the_cpu_seldom_visits_stays_within_its_reach)
{
    zcb_buffer *bystander = ALLOC(.size = SMALL, .policy = ZCB_MUST_COPY);
    watch table = watch_of(FILLED(.size = SIZE, .flags = ZCB_LEARN));
    watch output = watch_of(ALLOC(.size = SIZE, .flags = ZCB_LEARN));
    require_two_views(output.buffer);
    for (unsigned frame = 0; frame < FRAMES_TO_LEARN; frame++) {
        transfer(rig.queue, table.buffer, output.buffer);
        look(&table);
        /* A busy GPU takes all managed memory that is not the CPU's. */
        ON_QUEUE(rig.other_queue, bystander, ZCB_OVERWRITE);
        if (is_mirrored(table.buffer))
            visit(&table, ZCB_WRITE);
        visit(&output, ZCB_READ);
    }
    check_has_learned(&table);
}

TEST_ONCE(memory_that_is_the_cpus_at_rest_learns)
{
    watch vector = watch_of(FILLED(.size = SIZE, .flags = ZCB_LEARN | ZCB_CPU_AT_REST));
    for (unsigned frame = 0; frame < FRAMES_TO_LEARN; frame++) {
        cpu_work(&ZCB_USE(vector.buffer, ZCB_WRITE, .data = vector.address));
        ON_GPU(vector.buffer, ZCB_WRITE);
        OK(zcb_reclaim(vector.buffer, ZCB_FOREVER));
        look(&vector);
    }
    check_has_learned(&vector);
}

TEST_ONCE(cancelled_and_separately_ended_uses_lose_nothing)
{
    watch input = watch_of(FILLED(.size = SIZE, .flags = ZCB_LEARN));
    watch output = watch_of(FILLED(.size = SIZE, .flags = ZCB_LEARN));
    for (unsigned frame = 0; frame < 2 * FRAMES_TO_LEARN; frame++) {
        zcb_use uses[] = {ZCB_USE(input.buffer, ZCB_READ), ZCB_USE(output.buffer, ZCB_OVERWRITE)};
        visit(&input, ZCB_WRITE);
        OK(gpu_begin(rig.queue, uses, 2));
        if (frame % 3 == 1) {
            OK(zcb_gpu_cancel(uses, 2));
        } else {
            gpu_transfer(rig.queue, &uses[0], &uses[1]);
            OK(gpu_end(rig.queue, &uses[0], 1));
            OK(gpu_end(rig.queue, &uses[1], 1));
        }
        visit(&output, ZCB_READ);
        look(&input);
    }
    check_has_learned(&input);
}

TEST_ONCE(a_policy_leaves_nothing_to_learn)
{
    watch input = watch_of(ALLOC(.size = SIZE, .flags = ZCB_LEARN, .policy = ZCB_MUST_COPY));
    watch output =
        watch_of(ALLOC(.size = SIZE, .flags = ZCB_LEARN, .method = info_of(input.buffer).method));
    run_pair(&input, &output, FRAMES_TO_LEARN);
    CHECK(!learns(input.buffer) && !input.frames_in_view[0]);
    CHECK(!learns(output.buffer) && !output.frames_in_view[0]);
}

TEST_ONCE(a_pool_with_no_room_for_a_twin_leaves_the_buffer_shared)
{
    zcb_device *device = another_device(ZCB_OPTIONS(.max_bytes = 3 * MIB / 32));
    require_two_views(ALLOC(.size = SIZE, .flags = ZCB_LEARN));
    watch buffer =
        watch_of(filled(alloc_on(device, ZCB_DESC(.size = MIB / 16, .flags = ZCB_LEARN))));
    for (unsigned frame = 0; frame < 8; frame++) {
        ON_GPU(buffer.buffer, ZCB_WRITE, .size = SMALL);
        visit(&buffer, ZCB_WRITE);
        look(&buffer);
    }
    CHECK(!buffer.frames_in_view[1]);
    CHECK(mentions(info_of(buffer.buffer).reason, "no memory for a mirror"));
}

TEST_ONCE(a_held_queue_delays_a_timed_frame_but_does_not_hang_it)
{
    require_gate();
    watch input = watch_of(ALLOC(.size = SIZE, .flags = ZCB_LEARN));
    watch output = watch_of(ALLOC(.size = SIZE, .flags = ZCB_LEARN));
    require_two_views(input.buffer);
    run_pair(&input, &output, 3);
    visit(&input, ZCB_OVERWRITE);
    gate_close(rig.queue);
    transfer(rig.queue, input.buffer, output.buffer);
    CHECK(!is_ready(ZCB_USE(output.buffer, ZCB_READ)));
    gate_open();
    visit(&output, ZCB_READ);
    run_pair(&input, &output, FRAMES_TO_LEARN);
    check_has_learned(&input);
}

typedef struct stage_thread {
    zcb_ring *ring;
    zcb_stage stage;
    uint64_t frames;
    watch input, output; /* of all slots together */
} stage_thread;

static void forget_model(void *buffer)
{
    free(model_take(buffer));
}

static void destroy_ring(void *ring)
{
    OK(zcb_ring_destroy(ring));
}

static void work_on(stage_thread *self, const zcb_frame *frame)
{
    if (frame->number == 0) {
        self->input = watch_of(frame->input);
        self->output = watch_of(frame->output);
    }
    transfer(rig.queue, frame->input, frame->output);
    if (frame->number < FRAMES_TO_LEARN) {
        tally(&self->input, frame->input);
        tally(&self->output, frame->output);
    }
}

static zcb_status run_stage(void *argument)
{
    stage_thread *self = argument;
    for (uint64_t number = 0; number < self->frames; number++) {
        zcb_frame *frame = NULL;
        OK(zcb_ring_take(self->ring, self->stage, ZCB_FOREVER, &frame));
        if (!frame->context) {
            model_add(frame->input, NULL);
            model_add(frame->output, NULL);
            defer(forget_model, frame->input);
            defer(forget_model, frame->output);
            frame->context = zcb_buffer_data(frame->output);
        }
        if (self->stage == ZCB_STAGE_FILL)
            ON_CPU(frame->input, ZCB_OVERWRITE);
        else if (self->stage == ZCB_STAGE_WORK)
            work_on(self, frame);
        else
            visit(&(watch){.buffer = frame->output, .address = frame->context}, ZCB_READ);
        OK(zcb_ring_pass(self->ring, frame));
    }
    return ZCB_OK;
}

TEST_ONCE(a_ring_of_any_depth_learns_within_20_frames_on_three_threads)
{
    require_thread_safe_driver();
    static const size_t depths[] = {1, 3, 24};
    for (size_t i = 0; i < COUNT(depths); i++) {
        const zcb_desc *desc = ZCB_DESC(.size = SIZE, .flags = ZCB_LEARN);
        zcb_ring *ring = NULL;
        OK(zcb_ring_create(rig.device, desc, desc, depths[i], &ring));
        defer(destroy_ring, ring);
        stage_thread stages[3];
        test_thread *threads[3];
        for (zcb_stage stage = ZCB_STAGE_FILL; stage <= ZCB_STAGE_READ; stage++) {
            stages[stage] = (stage_thread){.ring = ring, .stage = stage, .frames = 120};
            threads[stage] = start_thread(run_stage, &stages[stage]);
        }
        for (size_t stage = 0; stage < COUNT(threads); stage++)
            OK(join_thread(threads[stage]));
        check_has_learned(&stages[ZCB_STAGE_WORK].input);
        check_has_learned(&stages[ZCB_STAGE_WORK].output);
    }
}
