/* The callers that need more than plain brackets: the last table of docs/access.md. */
#include "suite.h"

#include <sys/eventfd.h>

static void write_without_bracket(zcb_buffer *buffer)
{
    zcb_use pretend = ZCB_USE(buffer, ZCB_WRITE, .size = SMALL, .data = zcb_buffer_data(buffer));
    cpu_work(&pretend);
}

static void run_at_rest(zcb_buffer *buffer)
{
    CHECK(info_of(buffer).flags & ZCB_FIXED_ADDRESS);
    OK(zcb_reclaim(buffer, ZCB_POLL));
    for (int frame = 0; frame < FRAMES; frame++) {
        write_without_bracket(buffer);
        ON_GPU(buffer, ZCB_WRITE, .size = 100);
        ON_QUEUE(rig.other_queue, buffer, ZCB_WRITE, .offset = 50, .size = 100);
        OK(zcb_reclaim(buffer, ZCB_FOREVER));
    }
    write_without_bracket(buffer);
    COPIED(buffer, (uint64_t)FRAMES * 150, (uint64_t)FRAMES * 150);
}

TEST_EACH(an_allocated_buffer_at_rest_needs_no_cpu_brackets)
{
    zcb_buffer *buffer = ALLOC(.size = SMALL, .flags = ZCB_CPU_AT_REST);
    memcpy(zcb_buffer_data(buffer), model_of(buffer), SMALL);
    run_at_rest(buffer);
}

TEST_EACH(a_wrapped_buffer_at_rest_needs_no_cpu_brackets)
{
    run_at_rest(WRAP(pages(page_size()), .size = page_size(), .flags = ZCB_CPU_AT_REST));
}

static zcb_status call_reclaim(void *buffer)
{
    return zcb_reclaim(buffer, ZCB_FOREVER);
}

TEST_EACH(reclaiming_waits_for_the_gpu)
{
    require_gate();
    zcb_buffer *buffer = FILLED(.size = SMALL, .flags = ZCB_CPU_AT_REST);
    gate_close(rig.queue);
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    OK(gpu_begin(rig.queue, &use, 1));
    gpu_work(rig.queue, &use);
    EXPECT(ZCB_ERR_CONFLICT, zcb_reclaim(buffer, ZCB_POLL));
    OK(gpu_end(rig.queue, &use, 1));
    EXPECT(ZCB_TIMEOUT, zcb_reclaim(buffer, ZCB_POLL));
    OK(waits_for_gate(call_reclaim, buffer));
    write_without_bracket(buffer);
    ON_GPU(buffer, ZCB_READ);
}

TEST_EACH(a_fixed_address_never_moves)
{
    zcb_buffer *buffer = FILLED(.size = SMALL, .flags = ZCB_FIXED_ADDRESS, .flow = ZCB_GPU_ONLY);
    uint8_t *address = zcb_buffer_data(buffer);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_GPU(buffer, ZCB_WRITE);
        zcb_use use = ZCB_USE(buffer, ZCB_WRITE, .offset = 5, .size = 100);
        OK(zcb_cpu_begin(&use));
        CHECK(use.data == address + 5 && zcb_buffer_data(buffer) == address);
        cpu_work(&use);
        OK(zcb_cpu_end(&use));
    }
}

TEST_EACH(a_pointer_leads_to_its_buffer)
{
    zcb_buffer *buffers[20];
    for (size_t i = 0; i < COUNT(buffers); i++)
        buffers[i] = ALLOC(.size = 100 + 777 * i, .flags = ZCB_FIXED_ADDRESS);
    for (size_t i = 0; i < COUNT(buffers); i++) {
        zcb_buffer *buffer = buffers[i * 7 % COUNT(buffers)];
        const uint8_t *start = zcb_buffer_data(buffer);
        size_t last = zcb_buffer_size(buffer) - 1;
        size_t offset = 0;
        CHECK(zcb_find(rig.device, start, NULL) == buffer);
        CHECK(zcb_find(rig.device, start + last, &offset) == buffer && offset == last);
        CHECK(zcb_find(rig.device, start + last + 1, NULL) != buffer);
        CHECK(zcb_find(rig.device, start - 1, NULL) != buffer);
        release(buffer);
        CHECK(zcb_find(rig.device, start, NULL) == NULL);
    }
}

TEST_EACH(only_the_devices_own_fixed_buffers_are_found)
{
    zcb_use loose = ZCB_USE(ALLOC(.size = SMALL), ZCB_OVERWRITE);
    CHECK(zcb_buffer_data(loose.buffer) == NULL);
    OK(zcb_cpu_begin(&loose));
    CHECK(zcb_find(rig.device, loose.data, NULL) == NULL);
    OK(zcb_cpu_end(&loose));

    uint8_t *memory = pages(page_size());
    zcb_buffer *wrapped = WRAP(memory, .size = page_size());
    CHECK(zcb_find(rig.device, memory + 9, NULL) == wrapped);
    CHECK(zcb_find(another_device(NULL), memory, NULL) == NULL);
}

static void write_from_outside(zcb_buffer *buffer, int fence)
{
    zcb_use loan = ZCB_USE(buffer, ZCB_OVERWRITE, .size = SMALL);
    OK(zcb_outside_begin(&loan, ZCB_FOREVER));
    cpu_work(&loan);
    OK(zcb_outside_end(&loan, fence));
    CHECK(loan.token == 0);
}

TEST_EACH(each_frame_of_an_outside_party_reaches_the_gpu)
{
    zcb_buffer *slot = ALLOC(.size = SMALL, .flow = ZCB_TO_GPU);
    for (int frame = 0; frame < FRAMES; frame++) {
        write_from_outside(slot, -1);
        ON_GPU(slot, ZCB_READ);
    }
    COPIED(slot, FRAMES * SMALL, 0);
}

static zcb_status call_gpu_begin(void *use)
{
    return gpu_begin(rig.queue, use, 1);
}

/* The party writes after the loan has ended, as a camera does with a queued slot. */
static void finish_outside_work_under(blocking_call *call, void *argument, zcb_buffer *buffer)
{
    int fence = eventfd(0, EFD_CLOEXEC);
    int given = dup(fence);
    CHECK(fence >= 0 && given >= 0);
    zcb_use loan = ZCB_USE(buffer, ZCB_WRITE, .size = SMALL);
    OK(zcb_outside_begin(&loan, ZCB_FOREVER));
    zcb_use late = loan;
    OK(zcb_outside_end(&loan, given));
    CHECK(close(given) == 0);

    CHECK(!is_ready(ZCB_USE(buffer, ZCB_READ)));
    EXPECT(ZCB_TIMEOUT, zcb_outside_begin(&loan, MILLISECOND));
    test_thread *waiter = start_blocked(call, argument);
    cpu_work(&late);
    CHECK(eventfd_write(fence, 1) == 0);
    OK(join_thread(waiter));

    eventfd_t unread = 0;
    CHECK(eventfd_read(fence, &unread) == 0 && close(fence) == 0);
}

TEST_EACH(every_access_waits_for_an_outside_fence)
{
    const uint32_t flags[] = {0, ZCB_UPLOAD_EARLY};
    for (size_t i = 0; i < COUNT(flags); i++) {
        zcb_buffer *slot = FILLED(.size = SMALL, .flags = flags[i]);
        ON_GPU(slot, ZCB_WRITE);
        zcb_use use = ZCB_USE(slot, ZCB_READ);
        finish_outside_work_under(call_gpu_begin, &use, slot);
        gpu_work(rig.queue, &use);
        OK(gpu_end(rig.queue, &use, 1));

        finish_outside_work_under(call_cpu_begin, &use, slot);
        cpu_work(&use);
        OK(zcb_cpu_end(&use));
        ON_GPU(slot, ZCB_READ);
    }
}

TEST_EACH(memory_under_an_outside_fence_is_not_reused)
{
    zcb_buffer *slot = ALLOC(.size = SMALL);
    int fence = eventfd(0, EFD_CLOEXEC);
    write_from_outside(slot, fence);
    release(slot);
    EXPECT(ZCB_TIMEOUT, zcb_collect(rig.device, ZCB_POLL));
    CHECK(eventfd_write(fence, 1) == 0 && close(fence) == 0);
    OK(zcb_collect(rig.device, ZCB_FOREVER));
}

TEST_EACH(fences_leak_no_descriptors)
{
    zcb_buffer *slot = FILLED(.size = SMALL);
    size_t before = open_descriptors();
    int fence = eventfd(1, EFD_CLOEXEC);
    for (int frame = 0; frame < 20; frame++)
        write_from_outside(slot, fence);
    release(slot);
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    CHECK(close(fence) == 0);
    assert_int_equal(open_descriptors(), before);
}

TEST_EACH(a_decoder_keeps_reading_a_frame_that_the_gpu_reads)
{
    zcb_buffer *frame = ALLOC(.size = SMALL, .flags = ZCB_CONCURRENT_READS);
    CHECK(info_of(frame).flags & ZCB_FIXED_ADDRESS);
    for (int round = 0; round < FRAMES; round++) {
        zcb_use decoder = ZCB_USE(frame, ZCB_OVERWRITE);
        zcb_use reader = ZCB_USE(frame, ZCB_READ);
        OK(zcb_cpu_begin(&decoder));
        void *address = decoder.data;
        cpu_work(&decoder);
        EXPECT(ZCB_ERR_CONFLICT, gpu_begin(rig.queue, &reader, 1));
        OK(zcb_cpu_keep_reading(&decoder));
        CHECK(decoder.data == address);

        ON_GPU(frame, ZCB_READ);
        ON_CPU(frame, ZCB_READ);
        cpu_work(&ZCB_USE(frame, ZCB_READ, .data = address));
        reader.access = ZCB_WRITE;
        EXPECT(ZCB_ERR_CONFLICT, gpu_begin(rig.queue, &reader, 1));
        OK(zcb_cpu_end(&decoder));
    }
    COPIED(frame, FRAMES * SMALL, 0);
}

TEST_EACH(keeping_on_reading_admits_only_cpu_readers_without_the_flag)
{
    zcb_use first = ZCB_USE(ALLOC(.size = SMALL), ZCB_OVERWRITE);
    zcb_use second = ZCB_USE(first.buffer, ZCB_READ);
    OK(zcb_cpu_begin(&first));
    cpu_work(&first);
    EXPECT(ZCB_ERR_CONFLICT, zcb_cpu_begin(&second));
    OK(zcb_cpu_keep_reading(&first));
    ON_CPU(first.buffer, ZCB_READ);
    EXPECT(ZCB_ERR_CONFLICT, gpu_begin(rig.queue, &second, 1));
    OK(zcb_cpu_end(&first));
    ON_GPU(first.buffer, ZCB_READ);
}

TEST_EACH(a_concurrent_read_waits_for_writers_but_not_for_readers)
{
    require_gate();
    zcb_buffer *frame = FILLED(.size = SMALL, .flags = ZCB_CONCURRENT_READS);
    gate_close(rig.queue);
    ON_GPU(frame, ZCB_READ);
    CHECK(is_ready(ZCB_USE(frame, ZCB_READ)));
    CHECK(!is_ready(ZCB_USE(frame, ZCB_WRITE)));
    ON_GPU(frame, ZCB_WRITE);
    CHECK(!is_ready(ZCB_USE(frame, ZCB_READ)));
    gate_open();
    ON_CPU(frame, ZCB_READ);
}

TEST_EACH(a_temporary_copies_nothing_until_the_cpu_asks)
{
    zcb_buffer *input = FILLED(.size = SMALL);
    zcb_buffer *temporary = ALLOC(.size = SMALL, .flow = ZCB_GPU_ONLY);
    zcb_buffer *output = ALLOC(.size = SMALL);
    transfer(rig.queue, input, temporary);
    transfer(rig.other_queue, temporary, output);
    ON_CPU(output, ZCB_READ);
    COPIED(temporary, 0, 0);
    ON_CPU(temporary, ZCB_READ);
    COPIED(temporary, 0, SMALL);
}

/* A use that was never begun, as a framework has that holds only the fixed handle. */
static zcb_use by_handle(zcb_buffer *buffer)
{
    uint64_t handle = rig.native->handle_of(buffer);
    if (is_by_address(info_of(buffer).method))
        return ZCB_USE(buffer, ZCB_OVERWRITE, .address = handle);
    return ZCB_USE(buffer, ZCB_OVERWRITE, .handle = (void *)(uintptr_t)handle);
}

static void empty_bracket(zcb_buffer *buffer)
{
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    OK(gpu_begin(rig.queue, &use, 1));
    OK(gpu_end(rig.queue, &use, 1));
}

TEST_EACH(empty_brackets_separate_unbracketed_work_from_the_cpu)
{
    /* The temporary gets a block that the CPU had last. */
    release(FILLED(.size = SMALL, .flow = ZCB_GPU_ONLY));
    zcb_use use = by_handle(ALLOC(.size = SMALL, .flow = ZCB_GPU_ONLY));
    for (int frame = 0; frame < FRAMES; frame++) {
        gpu_work(rig.queue, &use);
        empty_bracket(use.buffer);
        ON_CPU(use.buffer, ZCB_WRITE);
        empty_bracket(use.buffer);
        use.access = ZCB_WRITE;
    }
}

TEST_EACH(a_temporary_is_released_after_its_queue)
{
    require_gate();
    zcb_desc *desc = CONFIGURED(.size = SMALL, .flow = ZCB_GPU_ONLY);
    OK(zcb_reserve(rig.device, desc, 2));
    zcb_use use = by_handle(alloc_on(rig.device, desc));
    uint64_t handle = rig.native->handle_of(use.buffer);
    gate_close(rig.queue);
    gpu_work(rig.queue, &use);
    disown(use.buffer);
    OK(runner_release_after(rig.runner, rig.queue, use.buffer));

    EXPECT(ZCB_TIMEOUT, zcb_collect(rig.device, ZCB_POLL));
    CHECK(rig.native->handle_of(alloc_on(rig.device, desc)) != handle);
    gate_open();
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    assert_int_equal(counters_of(rig.device).retiring_buffers, 0);
}
