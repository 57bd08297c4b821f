/* Whole buffers carry the right bytes, frame after frame. */
#include "suite.h"

TEST_EACH(frames_reach_the_gpu_and_results_come_back)
{
    zcb_buffer *input = ALLOC(.size = SMALL, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE);
    zcb_buffer *output = ALLOC(.size = SMALL, .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_CPU(input, ZCB_OVERWRITE);
        transfer(rig.queue, input, output);
        ON_CPU(output, ZCB_READ);
    }
    COPIED(input, FRAMES * SMALL, 0);
    COPIED(output, 0, FRAMES * SMALL);
}

TEST_EACH(both_sides_take_turns_changing_one_buffer)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_GPU(buffer, ZCB_WRITE);
        ON_CPU(buffer, ZCB_WRITE);
    }
    COPIED(buffer, FRAMES * SMALL, FRAMES * SMALL);
}

TEST_EACH(any_size_works)
{
    const size_t sizes[] = {1, 3, 63, 65, 1000, page_size() + 1};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        note("size %zu", sizes[i]);
        zcb_buffer *buffer = FILLED(.size = sizes[i]);
        ON_GPU(buffer, ZCB_WRITE);
        ON_CPU(buffer, ZCB_READ);
    }
}

TEST_EACH(a_large_buffer_is_right_from_end_to_end)
{
    const size_t size = 3 * MIB + 5;
    zcb_buffer *buffer = ALLOC(.size = size);
    for (int frame = 0; frame < 2; frame++) {
        ON_CPU(buffer, ZCB_OVERWRITE);
        zcb_use whole = ZCB_USE(buffer, ZCB_WRITE);
        OK(gpu_begin(rig.queue, &whole, 1));
        zcb_use samples = whole;
        samples.size = 5;
        samples.rows = 49;
        samples.pitch = MIB / 16;
        gpu_work(rig.queue, &samples);
        OK(gpu_end(rig.queue, &whole, 1));
        ON_CPU(buffer, ZCB_READ, .size = 5, .rows = 97, .pitch = MIB / 32);
    }
}

TEST_EACH(hints_forbid_no_access)
{
    const zcb_desc *hints[] = {
        ZCB_DESC(.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE, .cpu_use = ZCB_CPU_FILLS),
        ZCB_DESC(.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_MANY, .gpu_passes = 50),
        ZCB_DESC(.flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_SPARSE, .gpu_width = ZCB_NARROW),
        ZCB_DESC(.flow = ZCB_GPU_ONLY),
    };
    for (size_t i = 0; i < COUNT(hints); i++) {
        note("description %zu", i);
        zcb_desc desc = *hints[i];
        desc.size = SMALL;
        zcb_buffer *buffer = filled(alloc_on(rig.device, &desc));
        ON_GPU(buffer, ZCB_WRITE);
        ON_CPU(buffer, ZCB_WRITE);
        ON_GPU(buffer, ZCB_READ);
    }
}

TEST_EACH(unchanged_bytes_are_not_copied_again)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    for (int round = 0; round < 2; round++) {
        ON_GPU(buffer, ZCB_READ);
        ON_CPU(buffer, ZCB_READ);
        ON_QUEUE(rig.other_queue, buffer, ZCB_READ);
    }
    COPIED(buffer, SMALL, 0);
}

TEST_EACH(an_overwrite_fetches_nothing)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    ON_GPU(buffer, ZCB_OVERWRITE);
    ON_CPU(buffer, ZCB_OVERWRITE);
    COPIED(buffer, 0, 0);
    ON_GPU(buffer, ZCB_READ);
    COPIED(buffer, SMALL, 0);
}

TEST_EACH(a_write_keeps_the_bytes_that_it_leaves_alone)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    OK(gpu_begin(rig.queue, &use, 1));
    zcb_use part = use;
    part.size = 100;
    gpu_work(rig.queue, &part);
    OK(gpu_end(rig.queue, &use, 1));

    OK(zcb_cpu_begin(&use));
    ((uint8_t *)use.data)[300] = ++model_of(buffer)[300];
    OK(zcb_cpu_end(&use));
    ON_GPU(buffer, ZCB_READ);
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(a_chain_of_kernels_stays_on_the_gpu)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    for (int bracket = 0; bracket < 2; bracket++) {
        OK(gpu_begin(rig.queue, &use, 1));
        gpu_work(rig.queue, &use);
        gpu_invert_wide(rig.queue, &use);
        OK(gpu_end(rig.queue, &use, 1));
    }
    ON_CPU(buffer, ZCB_READ);
    COPIED(buffer, SMALL, SMALL);
}

TEST_EACH(one_bracket_holds_many_buffers_and_ends_them_one_by_one)
{
    zcb_use uses[40];
    for (size_t i = 0; i < COUNT(uses); i++)
        uses[i] = ZCB_USE(FILLED(.size = 16), ZCB_WRITE);
    OK(gpu_begin(rig.queue, uses, COUNT(uses)));
    for (size_t i = 0; i < COUNT(uses); i += 3)
        gpu_work(rig.queue, &uses[i]);
    for (size_t i = COUNT(uses); i-- > 0;) {
        CHECK(uses[i].token != 0);
        OK(gpu_end(rig.queue, &uses[i], 1));
        CHECK(uses[i].token == 0);
        ON_CPU(uses[i].buffer, ZCB_READ);
    }
}

TEST_EACH(a_result_that_is_fetched_early_is_never_stale)
{
    zcb_buffer *result = ALLOC(.size = SMALL, .flow = ZCB_TO_CPU);
    ON_GPU(result, ZCB_OVERWRITE);
    ON_GPU(result, ZCB_WRITE);
    ON_CPU(result, ZCB_READ);

    /* Nor may a late copy land on what the CPU wrote since. */
    ON_GPU(result, ZCB_OVERWRITE);
    ON_CPU(result, ZCB_OVERWRITE, .offset = 10, .size = 100);
    ON_QUEUE(rig.other_queue, result, ZCB_WRITE, .offset = 300, .size = 50);
    ON_CPU(result, ZCB_READ);
    ON_GPU(result, ZCB_READ);
}

TEST_EACH(a_result_that_nobody_reads_stops_being_fetched)
{
    zcb_buffer *result = ALLOC(.size = SMALL, .flow = ZCB_TO_CPU);
    for (int frame = 0; frame < FRAMES; frame++)
        ON_GPU(result, ZCB_OVERWRITE);
    uint64_t fetched = info_of(result).bytes_to_cpu;
    ON_GPU(result, ZCB_OVERWRITE);
    COPIED(result, 0, fetched);
    ON_CPU(result, ZCB_READ);
}

TEST_EACH(the_device_counts_what_its_buffers_copy)
{
    zcb_counters before = counters_of(rig.device);
    zcb_buffer *buffer = FILLED(.size = SMALL);
    ON_GPU(buffer, ZCB_WRITE);
    ON_CPU(buffer, ZCB_READ, .size = 100);
    COPIED(buffer, SMALL, 100);

    zcb_buffer_info info = info_of(buffer);
    release(buffer);
    zcb_counters after = counters_of(rig.device);
    assert_int_equal(after.bytes_to_gpu - before.bytes_to_gpu, info.bytes_to_gpu);
    assert_int_equal(after.bytes_to_cpu - before.bytes_to_cpu, info.bytes_to_cpu);
}

TEST_EACH(handles_never_change)
{
    zcb_buffer *buffer = ALLOC(.size = SMALL);
    uint64_t handle = rig.native->handle_of(buffer);
    CHECK(handle != 0);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        ON_CPU(buffer, ZCB_OVERWRITE);
        zcb_use use = ZCB_USE(buffer, ZCB_WRITE, .offset = 7 * frame, .size = 9);
        OK(gpu_begin(rig.queue, &use, 1));
        if (use.handle)
            CHECK((uintptr_t)use.handle == handle && use.handle_offset == use.offset);
        else
            CHECK(use.address == handle + use.offset && handle % rig.info.alignment == 0);
        OK(gpu_end(rig.queue, &use, 1));
        OK(zcb_trim(rig.device, 0));
        CHECK(rig.native->handle_of(buffer) == handle);
    }
}
