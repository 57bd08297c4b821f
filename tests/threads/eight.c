/* Eight threads on one device. The preset tsan runs these under ThreadSanitizer. */
#include "tests/conformance/suite.h"
#include "tests/walk/walk.h"

#include <pthread.h>

enum {
    THREADS = 8,
    STEPS = 300,
    ROUNDS = 40,
};

typedef struct member {
    walk_plan plan;
    size_t index;
    void (*job)(struct member *self);
    void *common;
} member;

static pthread_barrier_t meeting;

static void meet(void)
{
    pthread_barrier_wait(&meeting);
}

static zcb_status run_member(void *argument)
{
    member *self = argument;
    meet();
    self->job(self);
    return ZCB_OK;
}

/* Each thread gets the plan, with a seed and a queue of its own. */
static void on_all_threads(void (*job)(member *), walk_plan plan, void *common)
{
    require_thread_safe_driver();
    member members[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        members[i] = (member){plan, i, job, common};
        members[i].plan.seed += i;
        walk_add_queue(&members[i].plan);
    }
    CHECK(pthread_barrier_init(&meeting, NULL, THREADS) == 0);
    test_thread *threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(run_member, &members[i]);
    for (size_t i = 0; i < THREADS; i++)
        OK(join_thread(threads[i]));
    pthread_barrier_destroy(&meeting);
}

static void take_walk(member *self)
{
    walk(&self->plan);
}

static void walk_together(zcb_device *device)
{
    walk_plan plan = walk_plan_of(STEPS);
    plan.device = device;
    plan.mixes_methods = plan.wraps_neatly = plan.among_threads = true;
    zcb_desc *shared[] = {
        ZCB_DESC(.size = SMALL),
        ZCB_DESC(.size = SMALL, .flags = ZCB_CONCURRENT_READS, .gpu_use = ZCB_USE_ONCE),
        ZCB_DESC(.size = SMALL, .flags = ZCB_CONCURRENT_READS | ZCB_LEARN),
        ZCB_DESC(.size = SMALL, .flags = ZCB_CONCURRENT_READS | ZCB_UPLOAD_EARLY,
                 .policy = ZCB_MUST_COPY, .flow = ZCB_TO_CPU),
    };
    for (size_t i = 0; i < COUNT(shared); i++)
        plan.loans[plan.loan_count++].buffer = filled(alloc_on(device, shared[i]));
    note("seeds %ju and the next %d", (uintmax_t)plan.seed, THREADS - 1);
    on_all_threads(take_walk, plan, NULL);
    for (size_t i = 0; i < plan.loan_count; i++)
        ON_CPU(plan.loans[i].buffer, ZCB_READ);
}

TEST_ONCE(threads_walk_over_their_own_buffers_and_shared_ones)
{
    walk_together(rig.device);
}

TEST_ONCE(threads_walk_on_a_new_device_that_keeps_little_and_sleeps)
{
    walk_together(another_device(ZCB_OPTIONS(.max_idle_bytes = 16384, .wait = ZCB_WAIT_SLEEP)));
}

static zcb_buffer *modelled(zcb_device *device, const zcb_desc *desc)
{
    zcb_buffer *buffer = NULL;
    OK(zcb_alloc(device, desc, &buffer));
    model_add(buffer, NULL);
    return buffer;
}

static void let_go_of(zcb_buffer *buffer)
{
    free(model_take(buffer));
    OK(zcb_release(buffer));
}

static void release_busy_buffers(member *self)
{
    for (size_t round = 0; round < self->plan.steps; round++) {
        keep_alive();
        zcb_buffer *buffer = modelled(self->plan.device, self->common);
        ON_QUEUE(self->plan.queues[0], buffer, ZCB_OVERWRITE, .size = 1);
        let_go_of(buffer);
    }
}

/* A thread that asks holds nothing, so there is room as soon as the GPU has finished. */
TEST_ONCE(a_cap_with_room_for_one_buffer_each_refuses_no_thread)
{
    zcb_desc *desc = ZCB_DESC(.size = 256 << 10, .flow = ZCB_GPU_ONLY);
    size_t each = info_of(alloc_on(rig.device, desc)).reserved_bytes;
    walk_plan plan = walk_plan_of(ROUNDS);
    plan.device = another_device(ZCB_OPTIONS(.max_bytes = THREADS * each));
    on_all_threads(release_busy_buffers, plan, desc);
}

static void work_on_the_rigs_queue(member *self)
{
    const size_t band = SMALL / THREADS;
    zcb_buffer *own = filled(modelled(rig.device, ZCB_DESC(.size = band, .policy = ZCB_MUST_COPY)));
    for (size_t round = 0; round < self->plan.steps; round++) {
        keep_alive();
        zcb_use uses[] = {
            ZCB_USE(own, ZCB_READ),
            ZCB_USE(self->common, ZCB_OVERWRITE, .offset = self->index * band, .size = band),
        };
        OK(gpu_begin(rig.queue, uses, COUNT(uses)));
        gpu_transfer(rig.queue, &uses[0], &uses[1]);
        OK(gpu_end(rig.queue, uses, COUNT(uses)));
        ON_GPU(own, ZCB_WRITE);
        ON_CPU(own, ZCB_WRITE);
    }
    let_go_of(own);
}

TEST_ONCE(threads_on_one_queue_write_bands_of_one_buffer)
{
    if (mentions(rig.info.api, "vulkan|level_zero"))
        skip_because("the tests' queues on %s take one thread at a time", rig.info.api);
    zcb_buffer *image = FILLED(.size = SMALL, .flow = ZCB_TO_CPU, .policy = ZCB_MUST_COPY);
    on_all_threads(work_on_the_rigs_queue, walk_plan_of(ROUNDS), image);
    ON_CPU(image, ZCB_READ);
}

static void outlive_the_device(member *self)
{
    zcb_buffer *buffers[4];
    for (size_t i = 0; i < COUNT(buffers); i++)
        buffers[i] = modelled(self->plan.device, ZCB_DESC(.size = SMALL));
    meet();
    if (self->index == 0)
        zcb_close(self->plan.device);
    for (size_t i = 0; i < COUNT(buffers); i++) {
        /* The last is released after the close, however the threads take turns. */
        if (i == COUNT(buffers) - 1)
            meet();
        ON_CPU(buffers[i], ZCB_OVERWRITE);
        ON_QUEUE(self->plan.queues[0], buffers[i], ZCB_READ);
        let_go_of(buffers[i]);
    }
}

TEST_ONCE(a_device_closes_while_threads_use_and_release_its_buffers)
{
    walk_plan plan = walk_plan_of(0);
    plan.device = another_device(NULL);
    keep(plan.device);
    on_all_threads(outlive_the_device, plan, NULL);
}

static void serve_stage(member *self)
{
    zcb_ring *ring = self->common;
    zcb_stage stage = (zcb_stage)(self->index % (ZCB_STAGE_READ + 1));
    zcb_frame *frame = NULL;
    zcb_status status;
    while ((status = zcb_ring_take(ring, stage, ZCB_FOREVER, &frame)) == ZCB_OK) {
        keep_alive();
        if (stage == ZCB_STAGE_FILL && frame->number >= self->plan.steps) {
            OK(zcb_ring_finish(ring));
            return;
        }
        if (stage == ZCB_STAGE_FILL)
            ON_CPU(frame->input, ZCB_OVERWRITE);
        else if (stage == ZCB_STAGE_WORK)
            transfer(self->plan.queues[0], frame->input, frame->output);
        else
            ON_CPU(frame->output, ZCB_READ);
        OK(zcb_ring_pass(ring, frame));
    }
    EXPECT(ZCB_END, status);
}

/* Sends each slot round once, to meet its buffers. */
static void model_slots(zcb_ring *ring, size_t depth)
{
    for (size_t i = 0; i < depth; i++) {
        zcb_frame *frame = NULL;
        for (zcb_stage stage = ZCB_STAGE_FILL; stage <= ZCB_STAGE_READ; stage++) {
            OK(zcb_ring_take(ring, stage, ZCB_POLL, &frame));
            OK(zcb_ring_pass(ring, frame));
        }
        model_add(frame->input, NULL);
        model_add(frame->output, NULL);
    }
}

TEST_ONCE(each_stage_of_a_ring_that_learns_has_several_threads)
{
    zcb_desc *desc = ZCB_DESC(.size = SMALL, .flags = ZCB_LEARN);
    zcb_ring *ring = NULL;
    OK(zcb_ring_create(rig.device, desc, desc, THREADS, &ring));
    model_slots(ring, THREADS);
    on_all_threads(serve_stage, walk_plan_of(ROUNDS), ring);
    model_forget_all();
    OK(zcb_ring_destroy(ring));
}
