/* Nothing is reused, handed back or closed before the GPU has finished with it. */
#include "suite.h"

TEST_EACH(a_block_is_reused_only_when_every_queue_has_finished)
{
    require_separate_queues();
    require_gate();
    zcb_desc *desc = CONFIGURED(.size = MIB);
    OK(zcb_reserve(rig.device, desc, 2));
    zcb_buffer *first = filled(alloc_on(rig.device, desc));
    uint64_t handle = rig.native->handle_of(first);
    ON_GPU(first, ZCB_READ, .size = SMALL);
    gate_close(rig.other_queue);
    ON_QUEUE(rig.other_queue, first, ZCB_READ, .size = SMALL);
    ON_GPU(first, ZCB_READ, .size = SMALL);
    rig.native->finish(rig.queue);
    release(first);

    zcb_counters held = counters_of(rig.device);
    CHECK(held.live_buffers == 0 && held.retiring_buffers == 1);
    EXPECT(ZCB_TIMEOUT, zcb_collect(rig.device, MILLISECOND));
    zcb_buffer *second = filled(alloc_on(rig.device, desc));
    CHECK(rig.native->handle_of(second) != handle);

    gate_open();
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    CHECK(rig.native->handle_of(alloc_on(rig.device, desc)) == handle);
    assert_int_equal(counters_of(rig.device).pool_misses, held.pool_misses);
}

/* Uploads first, since a copy from ordinary memory may block behind a gate. */
static void hold_a_write(zcb_buffer *buffer)
{
    ON_GPU(buffer, ZCB_READ, .size = SMALL);
    witness_check();
    gate_close(rig.queue);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
}

TEST_EACH(releasing_wrapped_memory_waits_for_the_result)
{
    require_gate();
    uint8_t *memory = pages(page_size());
    zcb_buffer *buffer = WRAP(memory, .size = page_size());
    hold_a_write(buffer);
    const uint8_t *wanted = disown(buffer);
    OK(waits_for_gate(call_release, buffer));
    check_bytes(memory, wanted, page_size(), "the wrapped memory", 0);
}

typedef struct owner {
    uint8_t *memory;
    const uint8_t *wanted;
    atomic_int calls;
} owner;

/* Checks the result, and makes any later touch of the memory fault. */
static void take_memory_back(void *context)
{
    owner *lender = context;
    check_bytes(lender->memory, lender->wanted, page_size(), "the memory in the callback", 0);
    CHECK(mprotect(lender->memory, page_size(), PROT_NONE) == 0);
    lender->calls++;
}

static zcb_buffer *lend(zcb_device *device, owner *lender)
{
    lender->memory = pages(page_size());
    return wrap_on(
        device, lender->memory,
        ZCB_DESC(.size = page_size(), .on_release = take_memory_back, .context = lender));
}

static void release_lent(zcb_buffer *buffer, owner *lender)
{
    lender->wanted = disown(buffer);
    OK(zcb_release(buffer));
}

TEST_EACH(the_callback_runs_once_and_only_after_the_gpu)
{
    require_gate();
    owner lender = {0};
    zcb_buffer *buffer = lend(rig.device, &lender);
    hold_a_write(buffer);
    release_lent(buffer, &lender);
    EXPECT(ZCB_TIMEOUT, zcb_collect(rig.device, ZCB_POLL));
    assert_int_equal(lender.calls, 0);

    gate_open();
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    assert_int_equal(lender.calls, 1);
    OK(zcb_trim(rig.device, 0));
    OK(zcb_collect(rig.device, ZCB_POLL));
    assert_int_equal(lender.calls, 1);
}

TEST_EACH(ordinary_calls_run_the_callbacks_that_are_due)
{
    owner lender = {0};
    zcb_buffer *buffer = lend(rig.device, &lender);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_lent(buffer, &lender);
    while (lender.calls == 0) {
        release(ALLOC(.size = SMALL));
        usleep(50);
    }
    assert_int_equal(lender.calls, 1);
}

TEST_EACH(a_buffer_that_was_never_used_calls_back_too)
{
    owner lender = {0};
    release_lent(lend(rig.device, &lender), &lender);
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    assert_int_equal(lender.calls, 1);
}

TEST_EACH(a_callback_may_call_the_library)
{
    zcb_buffer *inner = ALLOC(.size = SMALL);
    zcb_buffer *outer =
        WRAP(pages(page_size()), .size = page_size(), .on_release = release, .context = inner);
    ON_GPU(outer, ZCB_WRITE, .size = SMALL);
    release(outer);
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    assert_int_equal(counters_of(rig.device).live_buffers, 0);
}

static zcb_status call_close(void *device)
{
    zcb_close(device);
    return ZCB_OK;
}

TEST_EACH(closing_waits_for_released_buffers)
{
    require_gate();
    require_support(0, true);
    zcb_device *device = another_device(NULL);
    owner lender = {0};
    zcb_buffer *buffer = lend(device, &lender);
    hold_a_write(buffer);
    release_lent(buffer, &lender);
    keep(device);
    OK(waits_for_gate(call_close, device));
    assert_int_equal(lender.calls, 1);
}

TEST_EACH(buffers_outlive_their_closed_device)
{
    zcb_device *device = another_device(NULL);
    zcb_buffer *input = filled(alloc_on(device, ZCB_DESC(.size = SMALL)));
    zcb_buffer *output = alloc_on(device, ZCB_DESC(.size = SMALL, .flow = ZCB_GPU_ONLY));
    close_device(device);
    transfer(rig.queue, input, output);
    release(input);
    ON_CPU(output, ZCB_WRITE);
    ON_GPU(output, ZCB_READ);
    release(output);
}

TEST_EACH(the_last_release_on_a_closed_device_runs_its_callback)
{
    require_support(0, true);
    zcb_device *device = another_device(NULL);
    owner lender = {0};
    zcb_buffer *buffer = lend(device, &lender);
    close_device(device);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_lent(buffer, &lender);
    assert_int_equal(lender.calls, 1);
}

TEST_EACH(one_memory_serves_two_devices_through_outside_brackets)
{
    uint8_t *memory = pages(page_size());
    zcb_buffer *views[] = {WRAP(memory, .size = page_size()),
                           try_wrap(another_device(NULL), memory, ZCB_DESC(.size = page_size()))};
    /* OpenCL leaves two buffers over one host range undefined; CUDA has no such excuse. */
    CHECK(views[1] || strcmp(rig.info.api, "opencl") == 0);
    unless_refused(views[1], "memory that another device has imported");
    for (size_t frame = 0; frame < FRAMES; frame++) {
        zcb_buffer *working = views[frame % 2];
        zcb_use loan = ZCB_USE(views[1 - frame % 2], ZCB_WRITE);
        OK(zcb_outside_begin(&loan, ZCB_FOREVER));
        zcb_use changed = ZCB_USE(working, ZCB_WRITE);
        OK(zcb_outside_begin(&changed, ZCB_FOREVER));
        OK(zcb_outside_end(&changed, -1));
        ON_GPU(working, ZCB_WRITE, .size = SMALL);
        ON_CPU(working, ZCB_READ);
        memcpy(model_of(loan.buffer), model_of(working), page_size());
        OK(zcb_outside_end(&loan, -1));
    }

    /* Whichever made the memory known to the driver, the other may still need that. */
    release(views[0]);
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    ON_GPU(views[1], ZCB_WRITE, .size = SMALL);
    release_into(views[1], memory);
}
