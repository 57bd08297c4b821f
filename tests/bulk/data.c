/* The right bytes arrive, and no others change. */
#include "fixture.h"
#include "tests/common/model.h"

/* Whole pages of any size, so that its ends touch the pages that fault. */
#define ROOM ((size_t)128 << 10)

static void copy_part_both_ways(zcb_bulk *bulk, size_t size, size_t cpu_offset, size_t gpu_offset)
{
    void *memory = gpu_memory(ROOM);
    uint8_t *on_gpu = pages(ROOM);
    OK(api()->upload(bulk, rig.queue, memory, 0, on_gpu, ROOM));

    uint8_t *source = pages(ROOM);
    OK(api()->upload(bulk, rig.queue, memory, gpu_offset, source + cpu_offset, size));
    memcpy(on_gpu + gpu_offset, source + cpu_offset, size);
    memset(source, 0, ROOM);
    check_gpu(rig.queue, memory, on_gpu, ROOM);

    uint8_t *destination = pages(ROOM);
    uint8_t *wanted = copy_of(destination, ROOM);
    memcpy(wanted + cpu_offset, on_gpu + gpu_offset, size);
    OK(api()->download(bulk, rig.queue, destination + cpu_offset, memory, gpu_offset, size));
    check_bytes(destination, wanted, ROOM, "the destination and its surroundings", 0);
}

static void copy_odd_parts(zcb_bulk *bulk, size_t threads)
{
    static const size_t sizes[] = {1, 63, CHUNK - 1, CHUNK, CHUNK + 1, RING, RING + 1, LAPS};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        size_t size = sizes[i];
        size_t offsets[] = {0, ROOM - size, 1 + 9 * threads};
        note("%zu bytes on %zu threads", size, threads);
        copy_part_both_ways(bulk, size, offsets[(i + threads) % 3], offsets[(i + threads / 3) % 3]);
    }
}

TEST_ONCE(odd_sizes_and_alignments_arrive_on_1_to_8_threads)
{
    require_staging();
    for (size_t threads = 1; threads <= 8; threads++) {
        zcb_bulk *bulk = staging_bulk(threads);
        copy_odd_parts(bulk, threads);
        CHECK(bulk_info(bulk).threads == threads && bulk_info(bulk).direct_bytes == 0);
    }
}

TEST_ONCE(odd_sizes_and_alignments_arrive_by_the_drivers_copy)
{
    zcb_bulk *bulk = direct_bulk();
    for (size_t turn = 1; turn <= 3; turn++)
        copy_odd_parts(bulk, turn);
    CHECK(bulk_info(bulk).staged_bytes == 0);
}

TEST_ONCE(the_defaults_stage_only_large_copies_and_only_for_a_card)
{
    const size_t small = 64 << 10;
    const size_t large = 17 * MIB + 5;
    zcb_bulk *bulk = bulk_on(rig.device, NULL);
    void *memory = gpu_memory(large);
    zcb_counters before = counters_of(rig.device);
    round_trip(bulk, rig.queue, memory, small);
    round_trip(bulk, rig.queue, memory, large);

    zcb_bulk_info info = bulk_info(bulk);
    bool is_card = rig.info.kind == ZCB_DEVICE_DISCRETE;
    assert_int_equal(info.staging_bytes, is_card ? 16 * MIB : 0);
    assert_int_equal(info.staged_bytes, is_card ? 2 * large : 0);
    assert_int_equal(info.staged_bytes + info.direct_bytes, 2 * (small + large));
    assert_int_equal(counters_of(rig.device).bytes_to_gpu - before.bytes_to_gpu, small + large);
    assert_int_equal(counters_of(rig.device).bytes_to_cpu - before.bytes_to_cpu, small + large);
}

TEST_ONCE(rings_of_any_length_work_and_stay_within_the_bound)
{
    require_staging();
    static const size_t bounds[] = {2 * CHUNK, 4 * CHUNK - 1, 13 * CHUNK + 5, MIB + 1};
    void *memory = gpu_memory(LAPS);
    for (size_t i = 0; i < COUNT(bounds); i++) {
        note("a bound of %zu bytes", bounds[i]);
        zcb_bulk *bulk = bulk_on(rig.device, ZCB_BULK_OPTIONS(.threads = 5, .min_staged_bytes = 1,
                                                              .staging_bytes = bounds[i]));
        round_trip(bulk, rig.queue, memory, LAPS);
        round_trip(bulk, rig.queue, memory, LAPS - 2 * CHUNK);
        zcb_bulk_info info = bulk_info(bulk);
        CHECK(info.staging_bytes <= bounds[i] && info.staging_bytes + info.chunk_bytes > bounds[i]);
    }
}

TEST_ONCE(a_device_that_sleeps_in_its_waits_copies_too)
{
    zcb_device *device = another_device(ZCB_OPTIONS(.wait = ZCB_WAIT_SLEEP));
    zcb_bulk *bulk = bulk_on(
        device, ZCB_BULK_OPTIONS(.threads = 3, .staging_bytes = RING, .min_staged_bytes = RING));
    void *memory = gpu_memory(LAPS);
    round_trip(bulk, rig.queue, memory, 100);
    round_trip(bulk, rig.queue, memory, LAPS);
}

TEST_ONCE(it_outlives_the_close_of_its_device)
{
    zcb_device *device = another_device(NULL);
    zcb_bulk *bulk = bulk_on(device, TINY_RING(2));
    close_device(device);
    round_trip(bulk, rig.queue, gpu_memory(LAPS), LAPS);
}

TEST_EACH(a_buffer_is_reached_inside_a_gpu_bracket)
{
    const size_t offset = 1001;
    const size_t size = 2 * RING + 3;
    zcb_bulk *bulk = staging_bulk(3);
    zcb_buffer *buffer = FILLED(.size = LAPS);
    uint8_t *old = pages(size);
    uint8_t *new = pages(size);

    zcb_use use = ZCB_USE(buffer, ZCB_WRITE, .offset = offset, .size = size);
    OK(gpu_begin(rig.queue, &use, 1));
    void *memory = use.handle ? use.handle : (void *)(uintptr_t)use.address;
    size_t start = use.handle ? use.handle_offset : 0;
    if (!use.handle && strcmp(rig.info.api, "opencl") == 0) {
        OK(zcb_gpu_cancel(&use, 1));
        skip_because("the method gives no cl_mem");
    }
    OK(api()->download(bulk, rig.queue, old, memory, start, size));
    OK(api()->upload(bulk, rig.queue, memory, start, new, size));
    OK(gpu_end(rig.queue, &use, 1));

    check_bytes(old, model_of(buffer) + offset, size, "the buffer's old bytes", offset);
    memcpy(model_of(buffer) + offset, new, size);
    ON_CPU(buffer, ZCB_READ);
}
