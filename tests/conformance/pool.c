/* Reuse, reserves, caps, waste and the steady state. */
#include "suite.h"

TEST_EACH(a_released_block_is_taken_again)
{
    const size_t sizes[] = {100, 3 * MIB};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        note("size %zu", sizes[i]);
        release(ALLOC(.size = sizes[i]));
        zcb_counters before = counters_of(rig.device);
        CHECK(before.idle_bytes >= sizes[i] && before.idle_bytes == before.reserved_bytes);

        zcb_buffer *buffer = ALLOC(.size = sizes[i]);
        zcb_counters after = counters_of(rig.device);
        CHECK(after.pool_hits > before.pool_hits && after.pool_misses == before.pool_misses);
        CHECK(after.live_buffers == 1 && after.requested_bytes == sizes[i]);
        CHECK(after.reserved_bytes == before.reserved_bytes &&
              after.idle_bytes < before.idle_bytes);
        release(buffer);
    }
}

TEST_EACH(a_reused_block_remembers_nothing_of_its_last_owner)
{
    for (int round = 0; round < 4; round++) {
        zcb_buffer *buffer = ALLOC(.size = SMALL);
        if (round / 2) {
            ON_GPU(buffer, ZCB_OVERWRITE);
            ON_CPU(buffer, ZCB_READ, .size = 100);
            COPIED(buffer, 0, 100);
        } else {
            ON_CPU(buffer, ZCB_OVERWRITE);
            ON_GPU(buffer, ZCB_WRITE, .size = 100);
            COPIED(buffer, 100, 0);
        }
        release(buffer);
        OK(zcb_collect(rig.device, ZCB_FOREVER));
    }
}

TEST_ONCE(a_reused_block_is_found_only_under_its_present_owner)
{
    zcb_buffer *neighbour = ALLOC(.size = 200, .policy = ZCB_MUST_COPY);
    zcb_buffer *first = ALLOC(.size = 200, .flags = ZCB_FIXED_ADDRESS, .policy = ZCB_MUST_COPY);
    const uint8_t *data = zcb_buffer_data(first);
    release(first);
    zcb_buffer *loose = ALLOC(.size = 200, .policy = ZCB_MUST_COPY);
    CHECK(zcb_find(rig.device, data, NULL) == NULL);
    release(loose);

    zcb_buffer *smaller = ALLOC(.size = 100, .flags = ZCB_FIXED_ADDRESS, .policy = ZCB_MUST_COPY);
    CHECK(zcb_buffer_data(smaller) == data && zcb_find(rig.device, data + 99, NULL) == smaller);
    CHECK(zcb_find(rig.device, data + 100, NULL) == NULL);
    zcb_buffer *wrapped = NULL;
    EXPECT(ZCB_ERR_CONFLICT, zcb_wrap(rig.device, data + 99, ZCB_DESC(.size = 1), &wrapped));

    /* First the buffer's record is freed, and then its slab. */
    zcb_buffer *const last[] = {smaller, neighbour};
    for (size_t i = 0; i < COUNT(last); i++) {
        release(last[i]);
        OK(zcb_trim(rig.device, 0));
        CHECK(zcb_find(rig.device, data, NULL) == NULL);
    }
}

/* Going round many would miss every cache, and going round few would hide a stale handle. */
TEST_ONCE(after_a_crowd_new_buffers_go_round_a_few_dozen_records)
{
    zcb_desc *desc = ZCB_DESC(.size = 1);
    zcb_buffer *seen[200];
    OK(zcb_reserve(rig.device, desc, COUNT(seen)));
    size_t distinct = 0;
    for (size_t i = 0; i < COUNT(seen); i++) {
        OK(zcb_alloc(rig.device, desc, &seen[i]));
        OK(zcb_release(seen[i]));
        size_t age = 1;
        while (age <= i && seen[i - age] != seen[i])
            age++;
        CHECK(age > i || age >= 32);
        distinct += age > i;
    }
    CHECK(distinct <= 128);
}

TEST_EACH(reserved_buffers_are_taken_without_the_driver)
{
    const size_t sizes[] = {1000, MIB};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        note("size %zu", sizes[i]);
        OK(zcb_reserve(rig.device, CONFIGURED(.size = sizes[i]), 3));
        zcb_counters before = counters_of(rig.device);
        CHECK(before.live_buffers == 3 * i);
        for (int taken = 0; taken < 3; taken++)
            ALLOC(.size = sizes[i]);
        zcb_counters after = counters_of(rig.device);
        CHECK(after.pool_misses == before.pool_misses && after.pool_hits >= before.pool_hits + 3);
    }
}

static long faults_to_fill(const zcb_desc *desc, zcb_buffer **buffer)
{
    long before = page_faults();
    OK(zcb_alloc(rig.device, desc, buffer));
    zcb_use use = ZCB_USE(*buffer, ZCB_OVERWRITE);
    OK(zcb_cpu_begin(&use));
    touch_pages(use.data, desc->size);
    OK(zcb_cpu_end(&use));
    return page_faults() - before;
}

static void require_own_pages(void)
{
    zcb_buffer *sample = ALLOC(.size = MIB);
    zcb_buffer_info info = info_of(sample);
    release(sample);
    if (info.verdict != ZCB_SHARED && !is_mirror(info.method))
        skip_because("the driver copies or moves the pages of %s, so their cost is its own",
                     info.method);
}

TEST_EACH(reserved_buffers_have_their_pages)
{
    require_usage_counts();
    require_own_pages();

    /* Below the size of a huge page, which would hide the faults. */
    const zcb_desc *desc = CONFIGURED(.size = 3 * MIB / 2);
    zcb_buffer *buffers[3];
    OK(zcb_reserve(rig.device, desc, COUNT(buffers)));
    long faults = 0;
    for (size_t i = 0; i < COUNT(buffers); i++)
        faults += faults_to_fill(desc, &buffers[i]);
    for (size_t i = 0; i < COUNT(buffers); i++)
        OK(zcb_release(buffers[i]));
    assert_in_range(faults, 0, desc->size / page_size() / 4);
}

static void take_and_release(void *desc)
{
    for (int round = 0; round < 100; round++) {
        zcb_buffer *buffer = NULL;
        CHECK(zcb_alloc(rig.device, desc, &buffer) == ZCB_OK && zcb_release(buffer) == ZCB_OK);
    }
}

TEST_EACH(a_warm_buffer_costs_no_system_call)
{
    assert_int_equal(count_system_calls(take_and_release, CONFIGURED(.size = 8294400)), 0);
    assert_int_equal(count_system_calls(take_and_release, CONFIGURED(.size = 100)), 0);
}

TEST_EACH(a_warm_buffer_costs_no_page_fault_and_no_miss)
{
    require_usage_counts();
    zcb_desc *desc = CONFIGURED(.size = 8294400);
    take_and_release(desc);
    uint64_t misses = counters_of(rig.device).pool_misses;

    /* The kernel itself takes a page away now and then. */
    long faults = 1;
    for (int attempt = 0; attempt < 3 && faults; attempt++) {
        long before = page_faults();
        take_and_release(desc);
        faults = page_faults() - before;
    }
    assert_int_equal(faults, 0);
    assert_int_equal(counters_of(rig.device).pool_misses, misses);
}

static void run_frames(zcb_buffer *lasting, size_t count)
{
    for (size_t frame = 0; frame < count; frame++) {
        zcb_buffer *input = FILLED(.size = 16, .flow = ZCB_TO_GPU);
        transfer(frame % 2 ? rig.queue : rig.other_queue, input, lasting);
        release(input);
        ON_CPU(lasting, ZCB_READ);
    }
    witness_check();
    OK(zcb_collect(rig.device, ZCB_FOREVER));
}

TEST_EACH(memory_stays_flat_over_many_frames)
{
    const size_t frames = 100;
    const size_t smallest_leak = 16;
    zcb_buffer *output = ALLOC(.size = 16, .flow = ZCB_TO_CPU);
    OK(zcb_reserve(rig.device, CONFIGURED(.size = 16, .flow = ZCB_TO_GPU), 4));
    run_frames(output, 10);
    zcb_counters warm = counters_of(rig.device);

    /* A leak grows in every round; a driver's caches fill up. */
    size_t before = 0;
    size_t after = SIZE_MAX;
    for (int round = 0; round < 20 && after >= before + frames * smallest_leak; round++) {
        before = heap_bytes();
        run_frames(output, frames);
        after = heap_bytes();
    }
    const char *runtime = getenv("ZCBUF_TEST_RUNTIME");
    bool driver_leaks = runtime && strcmp(runtime, "nvidia-opencl") == 0 &&
                        strcmp(info_of(output).method, "opencl.nv_host") == 0;
    if (driver_leaks && after >= before + frames * smallest_leak &&
        after < before + frames * (64 + smallest_leak))
        skip_because("NVIDIA's driver keeps 32 bytes for each map of host-located memory");
    if (after >= before + frames * smallest_leak)
        FAIL("the heap grows by %zu bytes a frame", (after - before) / frames);
    zcb_counters end = counters_of(rig.device);
    CHECK(end.reserved_bytes == warm.reserved_bytes && end.pool_misses == warm.pool_misses);
}

static void check_waste(size_t size)
{
    note("size %zu", size);
    zcb_use use = ZCB_USE(ALLOC(.size = size), ZCB_OVERWRITE);
    OK(zcb_cpu_begin(&use));
    touch_pages(use.data, size);
    zcb_buffer_info info = info_of(use.buffer);
    OK(zcb_cpu_end(&use));

    size_t most = size + size / 20;
    size_t sides = is_mirror(info.method) ? 2 : 1;
    assert_in_range(info.reserved_bytes, size, info.verdict == ZCB_COPIED ? 2 * most : most);
    if (rig.info.kind == ZCB_DEVICE_DISCRETE && mentions(info.method, "device_local"))
        assert_int_equal(info.resident_bytes, 0);
    else
        assert_in_range(info.resident_bytes, size - page_size(), most);
    zcb_counters counters = counters_of(rig.device);
    CHECK(counters.requested_bytes == size && info.reserved_bytes >= sides * size);
    assert_int_equal(counters.reserved_bytes - counters.idle_bytes, info.reserved_bytes);
    release(use.buffer);
}

TEST_EACH(large_blocks_waste_a_few_percent_at_most)
{
    /* The last must not be given the idle block of the first. */
    check_waste(12000000);
    check_waste(8 * MIB);
    check_waste(8 * MIB + 1);
}

TEST_ONCE(a_size_just_past_a_power_of_two_is_not_doubled)
{
    const size_t size = 135790592;
    check_waste(rig.native->largest_allocation() > 2 * size ? size : size / 4);
}

TEST_EACH(small_blocks_are_carved_from_slabs)
{
    const size_t count = 200;
    uint64_t misses = counters_of(rig.device).pool_misses;
    zcb_buffer *last = NULL;
    for (size_t i = 0; i < count; i++)
        last = ALLOC(.size = 100);
    CHECK(counters_of(rig.device).requested_bytes == count * 100);

    /* Not every method may be cut up: drivers own and flush some memory only as a whole. */
    const char *method = info_of(last).method;
    if (!mentions(method, "cuda.mapped|cuda.write_combined|cuda.registered|cuda.mirror"))
        skip_because("%s need not use slabs", method);
    assert_in_range(counters_of(rig.device).pool_misses - misses, 1, count / 10);
}

TEST_EACH(trimming_gives_idle_memory_back_oldest_first)
{
    zcb_buffer *live = FILLED(.size = SMALL);
    zcb_buffer *older = ALLOC(.size = 2 * MIB);
    zcb_buffer *newer = ALLOC(.size = 3 * MIB);
    size_t newer_bytes = info_of(newer).reserved_bytes;
    OK(zcb_trim(rig.device, 0));
    release(older);
    release(newer);

    OK(zcb_trim(rig.device, SIZE_MAX));
    zcb_counters before = counters_of(rig.device);
    CHECK(before.idle_bytes > newer_bytes);
    OK(zcb_trim(rig.device, newer_bytes));
    zcb_counters after = counters_of(rig.device);
    assert_int_equal(after.idle_bytes, newer_bytes);
    CHECK(before.reserved_bytes - after.reserved_bytes == before.idle_bytes - after.idle_bytes);

    ALLOC(.size = 3 * MIB);
    assert_int_equal(counters_of(rig.device).pool_misses, before.pool_misses);
    ALLOC(.size = 2 * MIB);
    CHECK(counters_of(rig.device).pool_misses > before.pool_misses);
    ON_GPU(live, ZCB_READ);
}

/* What the pool takes for one such buffer, which is twice its size under a mirror. */
static size_t cost_of(size_t size)
{
    zcb_buffer *sample = ALLOC(.size = size);
    size_t bytes = info_of(sample).reserved_bytes;
    release(sample);
    return bytes;
}

TEST_EACH(the_pool_keeps_no_more_idle_memory_than_allowed)
{
    size_t one = cost_of(2 * MIB);
    zcb_device *device = another_device(ZCB_OPTIONS(.max_idle_bytes = one + one / 2));
    zcb_buffer *buffers[3];
    for (size_t i = 0; i < COUNT(buffers); i++)
        buffers[i] = alloc_on(device, ZCB_DESC(.size = 2 * MIB));
    for (size_t i = 0; i < COUNT(buffers); i++)
        release(buffers[i]);
    assert_in_range(counters_of(device).idle_bytes, one, one + one / 2);
}

typedef struct request {
    zcb_device *device;
    const zcb_desc *desc;
    zcb_buffer *buffer;
} request;

static zcb_status call_alloc(void *argument)
{
    request *asked = argument;
    return zcb_alloc(asked->device, asked->desc, &asked->buffer);
}

TEST_EACH(a_full_pool_refuses_then_makes_room_then_waits)
{
    size_t cap = 2 * cost_of(4 * MIB) + MIB;
    request asked = {another_device(ZCB_OPTIONS(.max_bytes = cap)), CONFIGURED(.size = 4 * MIB),
                     NULL};
    zcb_buffer *first = alloc_on(asked.device, ZCB_DESC(.size = 4 * MIB));
    zcb_buffer *second = alloc_on(asked.device, ZCB_DESC(.size = 4 * MIB));
    REFUSED(ZCB_ERR_NO_MEMORY, "cap|max_bytes", call_alloc(&asked));
    EXPECT(ZCB_ERR_NO_MEMORY, zcb_reserve(asked.device, asked.desc, 1));

    release(second);
    release(alloc_on(asked.device, ZCB_DESC(.size = 3 * MIB)));
    alloc_on(asked.device, ZCB_DESC(.size = 4 * MIB));
    CHECK(counters_of(asked.device).reserved_bytes <= cap);

    require_gate();
    gate_close(rig.queue);
    ON_GPU(first, ZCB_OVERWRITE, .size = SMALL);
    release(first);
    OK(waits_for_gate(call_alloc, &asked));
    CHECK(counters_of(asked.device).reserved_bytes <= cap);
    OK(zcb_release(asked.buffer));
}
