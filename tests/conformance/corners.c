/* Rare meetings of features, where sharing and copying could come to differ. */
#include "suite.h"

#include "tests/common/descriptors.h"

TEST_EACH(a_read_only_buffer_at_rest_is_taken_afresh_after_each_reclaim)
{
    uint8_t *memory = pages(page_size());
    zcb_buffer *buffer =
        WRAP(memory, .size = page_size(), .flags = ZCB_CPU_AT_REST | ZCB_READ_ONLY);
    for (int frame = 0; frame < FRAMES; frame++) {
        memset(memory, frame + 1, page_size());
        memcpy(model_of(buffer), memory, page_size());
        ON_GPU(buffer, ZCB_READ, .size = SMALL);
        OK(zcb_reclaim(buffer, ZCB_FOREVER));
    }
}

TEST_EACH(cancelling_the_first_bracket_at_rest_keeps_what_later_ones_wrote)
{
    zcb_buffer *buffer = FILLED(.size = SMALL, .flags = ZCB_CPU_AT_REST | ZCB_CONCURRENT_READS);
    zcb_use first = ZCB_USE(buffer, ZCB_READ, .size = 100);
    OK(gpu_begin(rig.queue, &first, 1));
    ON_GPU(buffer, ZCB_WRITE, .offset = 100, .size = 200);
    ON_CPU(buffer, ZCB_READ, .offset = 100, .size = 50);
    OK(zcb_gpu_cancel(&first, 1));
    ON_GPU(buffer, ZCB_READ);
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(writable_wrapped_memory_is_not_released_after_unbracketed_work)
{
    zcb_buffer *buffer = WRAP(pages(page_size()), .size = page_size());
    REFUSED(ZCB_ERR_INVALID, "bracket", runner_release_after(rig.runner, rig.queue, buffer));
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(a_view_of_part_of_a_range_does_not_keep_the_rest_pinned)
{
    size_t half = 4 * page_size();
    uint8_t *memory = pages(2 * half);
    zcb_buffer *whole = WRAP(memory, .size = 2 * half, .flags = ZCB_READ_ONLY);
    zcb_buffer *part = unless_refused(TRY_WRAP(memory, .size = half, .flags = ZCB_READ_ONLY),
                                      "a second view of read-only bytes");
    release(whole);
    OK(zcb_collect(rig.device, ZCB_FOREVER));

    uint8_t *fresh = mmap(memory + half, half, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    CHECK(fresh == memory + half);
    memset(fresh, 2, half);
    ON_GPU(WRAP(fresh, .size = half), ZCB_READ, .size = SMALL);
    ON_GPU(part, ZCB_READ, .size = SMALL);
}

TEST_EACH(a_buffer_that_a_thread_waits_for_is_not_released)
{
    require_gate();
    zcb_buffer *buffer = FILLED(.size = SMALL);
    gate_close(rig.queue);
    ON_GPU(buffer, ZCB_WRITE);
    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    test_thread *reader = start_blocked(call_cpu_begin, &use);
    EXPECT(ZCB_ERR_CONFLICT, zcb_release(buffer));
    gate_open();
    OK(join_thread(reader));
    OK(zcb_cpu_end(&use));
}

TEST_ONCE(a_full_pool_does_not_wait_for_buffers_that_cannot_make_room)
{
    require_gate();
    zcb_device *device = another_device(ZCB_OPTIONS(.policy = ZCB_MUST_COPY, .max_bytes = 3 * MIB));
    const zcb_desc temporary = {
        .struct_size = sizeof temporary, .size = 2 * MIB, .flow = ZCB_GPU_ONLY};
    zcb_buffer *large;
    zcb_buffer *small;
    zcb_buffer *refused;
    OK(zcb_alloc(device, &temporary, &large));
    OK(zcb_alloc(device, ZCB_DESC(.size = SMALL, .flow = ZCB_GPU_ONLY), &small));
    gate_close(rig.queue);
    OK(runner_release_after(rig.runner, rig.queue, small));
    REFUSED(ZCB_ERR_NO_MEMORY, "max_bytes", zcb_alloc(device, &temporary, &refused));
    gate_open();
    OK(zcb_release(large));
}

TEST_ONCE(memory_that_cannot_be_checked_is_not_taken_on_trust)
{
    uint8_t *memory = pages(page_size());
    use_up_descriptors();
    zcb_buffer *buffer;
    zcb_status status = zcb_wrap(rig.device, memory, ZCB_DESC(.size = page_size()), &buffer);
    give_descriptors_back();
    REFUSED(ZCB_ERR_NO_MEMORY, "/proc/self/maps", status);
}

TEST_ONCE(an_outside_party_that_dies_is_not_taken_to_have_finished)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    zcb_use use = ZCB_USE(ALLOC(.size = SMALL, .flags = ZCB_FIXED_ADDRESS), ZCB_OVERWRITE);
    OK(zcb_outside_begin(&use, ZCB_FOREVER));
    OK(zcb_outside_end(&use, ends[0]));
    close(ends[0]);
    close(ends[1]);
    REFUSED(ZCB_ERR_DRIVER, "hung up", zcb_cpu_begin(&use));
}
