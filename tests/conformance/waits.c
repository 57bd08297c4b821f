/* A new access against work that is still running: the second table of docs/access.md. */
#include "suite.h"

static zcb_buffer *busy_buffer(zcb_buffer *buffer, zcb_access access)
{
    require_gate();
    gate_close(rig.queue);
    ON_GPU(buffer, access);
    return buffer;
}

/* Read by the GPU once, so that no upload stands behind a gate. */
static zcb_buffer *uploaded(zcb_buffer *buffer)
{
    ON_GPU(buffer, ZCB_READ);
    witness_check();
    return buffer;
}

TEST_EACH(the_host_waits_for_running_gpu_work)
{
    zcb_buffer *buffer = FILLED(.size = 64);
    for (zcb_access running = ZCB_READ; running <= ZCB_OVERWRITE; running++) {
        for (zcb_access access = ZCB_READ; access <= ZCB_OVERWRITE; access++) {
            note("GPU access %d, then CPU access %d", running, access);
            zcb_use use = ZCB_USE(busy_buffer(buffer, running), access);
            CHECK(!is_ready(use));
            EXPECT(ZCB_TIMEOUT, zcb_outside_begin(&use, ZCB_POLL));
            OK(waits_for_gate(call_cpu_begin, &use));
            cpu_work(&use);
            OK(zcb_cpu_end(&use));
        }
    }
}

TEST_EACH(the_host_waits_even_for_work_on_another_range)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    require_gate();
    gate_close(rig.queue);
    ON_GPU(buffer, ZCB_WRITE, .size = 64);
    CHECK(!is_ready(ZCB_USE(buffer, ZCB_WRITE, .offset = 256, .size = 64)));
    gate_open();
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(a_wait_that_times_out_begins_nothing)
{
    zcb_buffer *buffer = busy_buffer(FILLED(.size = SMALL), ZCB_WRITE);
    zcb_use use = ZCB_USE(buffer, ZCB_OVERWRITE);
    EXPECT(ZCB_TIMEOUT, zcb_cpu_begin_within(&use, MILLISECOND));
    CHECK(use.token == 0);
    EXPECT(ZCB_ERR_INVALID, zcb_cpu_end(&use));
    ON_GPU(buffer, ZCB_WRITE);

    gate_open();
    use.access = ZCB_READ;
    OK(zcb_cpu_begin_within(&use, ZCB_FOREVER - 1));
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
}

TEST_EACH(polling_alone_sees_the_work_finish)
{
    const zcb_flow flows[] = {ZCB_BOTH_WAYS, ZCB_TO_CPU};
    for (size_t i = 0; i < COUNT(flows); i++) {
        zcb_buffer *buffer = FILLED(.size = SMALL, .flow = flows[i]);
        for (int frame = 0; frame < FRAMES; frame++) {
            ON_GPU(buffer, ZCB_WRITE);
            while (!is_ready(ZCB_USE(buffer, ZCB_WRITE)))
                usleep(50);
        }
    }
}

TEST_EACH(a_poll_succeeds_once_the_queue_is_done_even_if_a_copy_is_due)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    CHECK(is_ready(ZCB_USE(buffer, ZCB_WRITE)));
    ON_GPU(buffer, ZCB_WRITE);
    witness_check();
    CHECK(is_ready(ZCB_USE(buffer, ZCB_READ)));
}

TEST_EACH(time_spent_waiting_is_counted)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    zcb_counters before = counters_of(rig.device);
    uint64_t earlier = info_of(buffer).wait_ns;
    zcb_use use = ZCB_USE(busy_buffer(buffer, ZCB_WRITE), ZCB_READ);
    EXPECT(ZCB_TIMEOUT, zcb_cpu_begin_within(&use, MILLISECOND));
    OK(waits_for_gate(call_cpu_begin, &use));
    OK(zcb_cpu_end(&use));
    zcb_counters after = counters_of(rig.device);
    uint64_t waited = info_of(buffer).wait_ns;
    CHECK(waited > earlier && after.waits > before.waits);
    assert_int_equal(after.wait_ns - before.wait_ns, waited - earlier);

    ON_CPU(buffer, ZCB_READ);
    CHECK(counters_of(rig.device).waits == after.waits && info_of(buffer).wait_ns == waited);
}

static zcb_status begin_and_check_it_slept(void *use)
{
    long before = times_slept();
    OK(zcb_cpu_begin(use));
    return times_slept() > before ? ZCB_OK : ZCB_TIMEOUT;
}

TEST_EACH(a_sleeping_wait_gives_the_core_away)
{
    require_gate();
    require_usage_counts();
    zcb_device *device = another_device(ZCB_OPTIONS(.wait = ZCB_WAIT_SLEEP));
    zcb_buffer *buffer = filled(alloc_on(device, ZCB_DESC(.size = SMALL)));

    /* A thread that starts late may find nothing to wait for, so it has several tries. */
    zcb_status slept = ZCB_TIMEOUT;
    for (int round = 0; round < 20 && slept != ZCB_OK; round++) {
        zcb_use use = ZCB_USE(busy_buffer(buffer, ZCB_WRITE), ZCB_WRITE);
        EXPECT(ZCB_TIMEOUT, zcb_cpu_begin_within(&use, MILLISECOND));
        slept = waits_for_gate(begin_and_check_it_slept, &use);
        cpu_work(&use);
        OK(zcb_cpu_end(&use));
    }
    CHECK(slept == ZCB_OK);
}

TEST_EACH(a_wait_is_for_one_buffer_and_not_for_the_device)
{
    require_separate_queues();
    zcb_buffer *held = uploaded(FILLED(.size = SMALL));
    zcb_buffer *idle = FILLED(.size = SMALL);
    zcb_buffer *elsewhere = FILLED(.size = SMALL);
    busy_buffer(held, ZCB_WRITE);
    CHECK(is_ready(ZCB_USE(idle, ZCB_WRITE)));
    ON_QUEUE(rig.other_queue, elsewhere, ZCB_WRITE);
    ON_CPU(elsewhere, ZCB_READ);
    CHECK(!is_ready(ZCB_USE(held, ZCB_READ)));
}

TEST_EACH(a_wait_leaves_out_later_work_on_the_same_queue)
{
    zcb_buffer *earlier = FILLED(.size = SMALL);
    zcb_buffer *later = uploaded(FILLED(.size = SMALL));
    require_gate();
    if (is_mirror(info_of(earlier).method))
        require_separate_queues();
    ON_GPU(earlier, ZCB_WRITE);
    busy_buffer(later, ZCB_WRITE);
    ON_CPU(earlier, ZCB_READ);
}

TEST_EACH(a_waiting_thread_does_not_hold_up_other_buffers)
{
    require_separate_queues();
    zcb_buffer *held = uploaded(FILLED(.size = SMALL));
    zcb_buffer *other = FILLED(.size = SMALL);
    zcb_use use = ZCB_USE(busy_buffer(held, ZCB_WRITE), ZCB_READ);
    test_thread *waiter = start_blocked(call_cpu_begin, &use);
    ON_QUEUE(rig.other_queue, other, ZCB_WRITE);
    ON_CPU(other, ZCB_READ);
    assert_int_equal(counters_of(rig.device).live_buffers, 2);
    CHECK(!is_ready(ZCB_USE(held, ZCB_READ)));
    gate_open();
    OK(join_thread(waiter));
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
}

TEST_EACH(another_queue_waits_but_the_call_does_not)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    zcb_buffer *sign = FILLED(.size = SMALL);
    const zcb_access pairs[][2] = {{ZCB_WRITE, ZCB_READ},
                                   {ZCB_READ, ZCB_WRITE},
                                   {ZCB_READ, ZCB_OVERWRITE},
                                   {ZCB_OVERWRITE, ZCB_OVERWRITE}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        note("access %d, then %d on another queue", pairs[i][0], pairs[i][1]);
        ON_QUEUE(rig.other_queue, busy_buffer(buffer, pairs[i][0]), pairs[i][1]);
        ON_QUEUE(rig.other_queue, sign, ZCB_OVERWRITE);
        zcb_use behind = ZCB_USE(sign, ZCB_READ);
        EXPECT(ZCB_TIMEOUT, zcb_cpu_begin_within(&behind, 5 * (uint64_t)MILLISECOND));
        gate_open();
        ON_CPU(buffer, ZCB_WRITE);
    }
}

TEST_EACH(readers_on_two_queues_run_side_by_side)
{
    require_separate_queues();
    zcb_buffer *input = uploaded(FILLED(.size = SMALL));
    zcb_buffer *output = ALLOC(.size = SMALL);
    transfer(rig.other_queue, busy_buffer(input, ZCB_READ), output);
    ON_CPU(output, ZCB_READ);
    CHECK(!is_ready(ZCB_USE(input, ZCB_WRITE)));
}

TEST_EACH(a_second_reader_waits_for_the_upload_that_the_first_queued)
{
    zcb_buffer *input = uploaded(FILLED(.size = SMALL));
    zcb_buffer *output = ALLOC(.size = SMALL);
    ON_CPU(input, ZCB_OVERWRITE);
    transfer(rig.other_queue, busy_buffer(input, ZCB_READ), output);

    /* Time for the second queue to run too early, if it can. */
    zcb_use result = ZCB_USE(output, ZCB_READ);
    if (zcb_cpu_begin_within(&result, 5 * (uint64_t)MILLISECOND) == ZCB_OK)
        OK(zcb_cpu_end(&result));
    gate_open();
    ON_CPU(output, ZCB_READ);
}

TEST_EACH(a_writer_waits_for_the_readers_on_every_queue)
{
    require_separate_queues();
    zcb_buffer *buffer = busy_buffer(uploaded(FILLED(.size = SMALL)), ZCB_READ);
    ON_QUEUE(rig.other_queue, buffer, ZCB_READ);
    rig.native->finish(rig.other_queue);
    CHECK(!is_ready(ZCB_USE(buffer, ZCB_OVERWRITE)));
    ON_QUEUE(rig.other_queue, buffer, ZCB_OVERWRITE);
    gate_open();
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(a_learnt_early_hand_back_waits_for_a_reader_on_another_queue)
{
    require_separate_queues();
    require_gate();
    zcb_buffer *input = ALLOC(.size = SMALL);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_CPU(input, ZCB_OVERWRITE);
        ON_QUEUE(rig.other_queue, busy_buffer(uploaded(input), ZCB_READ), ZCB_READ);
        rig.native->finish(rig.other_queue);
        CHECK(!is_ready(ZCB_USE(input, ZCB_OVERWRITE)));
        gate_open();
    }
}

TEST_EACH(a_bracket_may_end_at_an_event_on_another_queue)
{
    zcb_buffer *buffer = uploaded(FILLED(.size = SMALL));
    require_gate();
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    OK(gpu_begin(rig.queue, &use, 1));
    rig.native->finish(rig.queue);
    gate_close(rig.other_queue);
    gpu_work(rig.other_queue, &use);
    OK(rig.native->end_at_event(rig.other_queue, &use, 1));
    CHECK(use.token == 0 && !is_ready(ZCB_USE(buffer, ZCB_READ)));
    ON_GPU(buffer, ZCB_WRITE);
    gate_open();
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(frames_that_end_at_events_are_right)
{
    zcb_use uses[] = {ZCB_USE(ALLOC(.size = SMALL, .flow = ZCB_TO_GPU), ZCB_READ),
                      ZCB_USE(ALLOC(.size = SMALL, .flow = ZCB_TO_CPU), ZCB_OVERWRITE)};
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_CPU(uses[0].buffer, ZCB_OVERWRITE);
        OK(gpu_begin(rig.queue, uses, 2));
        gpu_transfer(rig.queue, &uses[0], &uses[1]);
        OK(rig.native->end_at_event(rig.queue, uses, 2));
        ON_CPU(uses[1].buffer, ZCB_READ);
    }
}

TEST_EACH(a_queue_may_be_destroyed_after_its_bracket)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    for (int frame = 0; frame < FRAMES; frame++) {
        void *queue = rig.native->queue_create(rig.context);
        ON_QUEUE(queue, buffer, ZCB_WRITE);
        rig.native->queue_destroy(queue);
        if (frame != 1)
            ON_CPU(buffer, ZCB_WRITE);
    }
}

TEST_EACH(cancelling_leaves_the_contents_as_they_were)
{
    zcb_buffer *buffer = FILLED(.size = SMALL, .flow = ZCB_TO_CPU);
    for (zcb_access access = ZCB_READ; access <= ZCB_OVERWRITE; access++) {
        note("access %d", access);
        ON_CPU(buffer, ZCB_OVERWRITE);
        ON_GPU(buffer, ZCB_OVERWRITE, .size = 100);
        zcb_use use = ZCB_USE(buffer, access);
        OK(gpu_begin(rig.queue, &use, 1));
        OK(zcb_gpu_cancel(&use, 1));
        CHECK(use.token == 0);
        ON_QUEUE(rig.other_queue, buffer, ZCB_READ);
        ON_CPU(buffer, ZCB_READ);
    }
}

TEST_EACH(an_upload_that_a_cancelled_bracket_queued_cannot_undo_a_later_write)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    require_gate();
    gate_close(rig.queue);
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    OK(gpu_begin(rig.queue, &use, 1));
    OK(zcb_gpu_cancel(&use, 1));
    ON_QUEUE(rig.other_queue, buffer, ZCB_OVERWRITE);
    gate_open();
    witness_check();
    ON_CPU(buffer, ZCB_READ);
}
