/* Buffers made of the caller's memory. */
#include "suite.h"

TEST_EACH(wrapping_keeps_the_contents_and_the_address)
{
    uint8_t *memory = pages(page_size());
    zcb_buffer *buffer = WRAP(memory, .size = page_size());
    CHECK(zcb_buffer_data(buffer) == memory && (info_of(buffer).flags & ZCB_FIXED_ADDRESS));
    ON_GPU(buffer, ZCB_READ, .size = SMALL);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        zcb_use use = ZCB_USE(buffer, ZCB_WRITE, .offset = frame, .size = SMALL);
        OK(zcb_cpu_begin(&use));
        CHECK(use.data == memory + frame);
        cpu_work(&use);
        OK(zcb_cpu_end(&use));
        ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    }
    release_into(buffer, memory);
}

TEST_EACH(a_result_lands_in_the_callers_memory_past_a_native_buffer)
{
    uint8_t *result = pages(page_size());
    zcb_buffer *input = WRAP(pages(page_size()), .size = page_size(), .flow = ZCB_TO_GPU);
    zcb_buffer *output = WRAP(result, .size = page_size(), .flow = ZCB_TO_CPU);
    void *between = rig.native->memory_create(SMALL);
    defer(rig.native->memory_destroy, between);

    zcb_use uses[] = {ZCB_USE(input, ZCB_READ, .size = SMALL),
                      ZCB_USE(output, ZCB_OVERWRITE, .size = SMALL)};
    OK(gpu_begin(rig.queue, uses, 2));
    gpu_transfer_through(rig.queue, &uses[0], between, &uses[1]);
    OK(gpu_end(rig.queue, uses, 2));
    release_into(output, result);
}

static void check_handle_alignment(zcb_buffer *buffer, const uint8_t *data)
{
    zcb_buffer_info info = info_of(buffer);

    /* An address is that of byte 0, wherever an offset was accepted. */
    bool is_bare_address = (info.flags & ZCB_ACCEPT_OFFSET) && is_by_address(info.method);
    if (info.verdict == ZCB_SHARED && !is_bare_address)
        CHECK(((uintptr_t)data - info.handle_offset) % rig.info.alignment == 0);
}

static void wrap_between_guards(size_t offset, size_t size, uint32_t flags)
{
    note("%zu bytes at offset %zu", size, offset);
    size_t span = 2 * page_size();
    uint8_t *memory = pages(span);
    zcb_buffer *buffer = TRY_WRAP(memory + offset, .size = size, .flags = flags);
    if (!buffer)
        return;
    check_handle_alignment(buffer, memory + offset);

    /* The neighbours change after the wrap, so that writing their old bytes back would show. */
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    OK(gpu_begin(rig.queue, &use, 1));
    gpu_work(rig.queue, &use);
    gpu_invert_wide(rig.queue, &use);
    OK(gpu_end(rig.queue, &use, 1));
    witness_check();
    uint8_t *guards = pages(span);
    size_t end = offset + size;
    memcpy(memory, guards, offset);
    memcpy(memory + end, guards + end, span - end);

    ON_CPU(buffer, ZCB_WRITE);
    ON_GPU(buffer, ZCB_WRITE);
    release_into(buffer, memory + offset);
    check_bytes(memory, guards, offset, "the memory before", 0);
    check_bytes(memory + end, guards + end, span - end, "the memory after", end);
}

static void wrap_at_many_alignments(uint32_t flags)
{
    size_t page = page_size();
    const size_t places[][2] = {{0, 1},
                                {0, 191},
                                {1, 200},
                                {4, 256},
                                {16, 256},
                                {64, 128},
                                {736, 130},
                                {1024, 64},
                                {page - 3, 7},
                                {page, 256},
                                {2 * page - 131, 131}};
    WRAP(pages(page), .size = page, .flags = flags);
    for (size_t i = 0; i < COUNT(places); i++)
        wrap_between_guards(places[i][0], places[i][1], flags);
}

TEST_EACH(any_alignment_gives_an_aligned_handle_and_spares_the_neighbours)
{
    wrap_at_many_alignments(0);
}

TEST_EACH(any_alignment_works_for_kernels_that_accept_an_offset)
{
    wrap_at_many_alignments(ZCB_ACCEPT_OFFSET);
}

TEST_EACH(a_misaligned_pointer_is_copied_or_refused_with_the_reason)
{
    require_support(0, true);
    zcb_buffer *buffer = TRY_WRAP(pages(page_size()) + 4, .size = SMALL);
    if (!buffer) {
        CHECK(mentions(zcb_error(), "align|multiple"));
        return;
    }
    assert_int_equal(info_of(buffer).verdict, ZCB_COPIED);
}

TEST_EACH(heap_and_stack_memory_can_be_wrapped)
{
    uint8_t on_stack[300];
    require_support(0, true);
    uint8_t *on_heap = malloc(sizeof on_stack);
    CHECK(on_heap);
    defer(free, on_heap);
    uint8_t *places[] = {on_heap, on_stack};
    for (size_t i = 0; i < COUNT(places); i++) {
        pattern_fill(places[i], sizeof on_stack);
        zcb_buffer *buffer =
            TRY_WRAP(places[i], .size = sizeof on_stack, .flags = ZCB_ACCEPT_OFFSET);
        ON_GPU(unless_refused(buffer, "misaligned memory"), ZCB_WRITE);
        release_into(buffer, places[i]);
    }
}

TEST_EACH(untouched_pages_read_as_zeros_and_take_a_result)
{
    size_t size = 64 * page_size();
    uint8_t *memory = pages(size);
    require_support(0, true);
    CHECK(madvise(memory, size, MADV_DONTNEED) == 0);
    zcb_buffer *buffer = WRAP(memory, .size = size);
    ON_GPU(buffer, ZCB_WRITE, .size = 4, .rows = 64, .pitch = page_size());
    release_into(buffer, memory);
    CHECK(memory[4] == 0 && memory[0] != 0);
}

TEST_EACH(two_buffers_in_one_page_have_separate_lives)
{
    uint8_t *memory = pages(page_size());
    zcb_buffer *low = unless_refused(TRY_WRAP(memory, .size = 1024), "part of a page");
    zcb_buffer *high = unless_refused(TRY_WRAP(memory + 1024, .size = SMALL), "part of a page");
    ON_GPU(low, ZCB_WRITE, .offset = 1000, .size = 24);
    ON_QUEUE(rig.other_queue, high, ZCB_WRITE);
    release_into(low, memory);
    ON_CPU(high, ZCB_WRITE);
    ON_GPU(high, ZCB_WRITE);
    release_into(high, memory + 1024);
}

enum {
    PITCH = 128,
    ROWS = 8,
    REGION = 40,
};

typedef struct gap_owner {
    volatile uint8_t *image;
    atomic_bool stop;
    atomic_uint rounds;
} gap_owner;

/* Counts up in the bytes right of the region, and notices any write that is not its own. */
static zcb_status count_in_the_gaps(void *argument)
{
    gap_owner *owner = argument;
    for (uint8_t count = 0; !owner->stop; count++, owner->rounds++) {
        for (size_t at = REGION; at < (size_t)ROWS * PITCH; at += PITCH) {
            CHECK(owner->image[at] == count);
            owner->image[at] = (uint8_t)(count + 1);
        }
        usleep(50);
    }
    return ZCB_OK;
}

TEST_EACH(the_gaps_between_rows_may_belong_to_another_thread)
{
    uint8_t *image = pages(page_size());
    for (size_t at = REGION; at < (size_t)ROWS * PITCH; at += PITCH)
        image[at] = 0;
    zcb_buffer *region = TRY_WRAP(image, .planes = {{REGION, ROWS, PITCH, 0}});
    unless_refused(region, "gaps between rows");

    gap_owner owner = {.image = image};
    test_thread *thread = start_thread(count_in_the_gaps, &owner);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_GPU(region, ZCB_WRITE);
        for (unsigned seen = owner.rounds; owner.rounds - seen < 2;)
            usleep(50);
        ON_CPU(region, ZCB_WRITE);
    }
    owner.stop = true;
    OK(join_thread(thread));
    COPIED(region, (uint64_t)FRAMES * REGION * ROWS, (uint64_t)FRAMES * REGION * ROWS);
}

TEST_EACH(two_regions_of_one_image_work_side_by_side)
{
    uint8_t *image = pages(page_size());
    uint8_t wanted[ROWS * PITCH];
    memcpy(wanted, image, sizeof wanted);
    zcb_buffer *regions[2];
    for (size_t i = 0; i < 2; i++)
        regions[i] =
            unless_refused(TRY_WRAP(image + i * REGION, .planes = {{REGION, ROWS, PITCH, 0}},
                                    .flags = ZCB_ACCEPT_OFFSET),
                           "regions whose rows interleave");

    for (size_t frame = 0; frame < FRAMES; frame++) {
        ON_GPU(regions[frame % 2], ZCB_WRITE);
        ON_CPU(regions[1 - frame % 2], ZCB_WRITE);
        ON_QUEUE(rig.other_queue, regions[1 - frame % 2], ZCB_WRITE);
    }
    for (size_t i = 0; i < 2; i++) {
        for (size_t row = 0; row < ROWS; row++)
            memcpy(wanted + row * PITCH + i * REGION, model_of(regions[i]) + row * PITCH, REGION);
        release(regions[i]);
    }
    check_bytes(image, wanted, sizeof wanted, "the image", 0);
}

TEST_EACH(bytes_in_common_are_refused_unless_both_only_read)
{
    size_t page = page_size();
    uint8_t *memory = pages(2 * page);
    zcb_buffer *first = WRAP(memory, .size = 2 * page);
    zcb_buffer *second = NULL;
    REFUSED(ZCB_ERR_CONFLICT, "overlap|common|another buffer|already",
            zcb_wrap(rig.device, memory + page, CONFIGURED(.size = page), &second));
    EXPECT(ZCB_ERR_CONFLICT,
           zcb_wrap(rig.device, memory, CONFIGURED(.size = page, .flags = ZCB_READ_ONLY), &second));
    release(first);

    first = WRAP(memory, .size = 2 * page, .flags = ZCB_READ_ONLY);
    EXPECT(ZCB_ERR_CONFLICT, zcb_wrap(rig.device, memory, CONFIGURED(.size = page), &second));
    second = unless_refused(TRY_WRAP(memory + page, .size = page, .flags = ZCB_READ_ONLY),
                            "a second view of read-only bytes");
    ON_GPU(first, ZCB_READ, .offset = page, .size = SMALL);
    release(first);
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    ON_GPU(second, ZCB_READ, .size = SMALL);
}

TEST_EACH(memory_of_an_allocated_buffer_cannot_be_wrapped)
{
    zcb_buffer *owner = ALLOC(.size = page_size(), .flags = ZCB_FIXED_ADDRESS);
    zcb_buffer *second = NULL;
    EXPECT(ZCB_ERR_CONFLICT,
           zcb_wrap(rig.device, zcb_buffer_data(owner), ZCB_DESC(.size = SMALL), &second));
}

TEST_EACH(wrapping_takes_no_requested_bytes_and_imports_once)
{
    uint8_t *memory = pages(page_size());
    zcb_counters before = counters_of(rig.device);
    zcb_buffer *buffer = WRAP(memory, .size = page_size());
    zcb_counters wrapped = counters_of(rig.device);
    CHECK(wrapped.live_buffers == 1 && wrapped.requested_bytes == 0);
    CHECK(wrapped.imports - before.imports <= 1);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_CPU(buffer, ZCB_WRITE, .size = 64);
        ON_GPU(buffer, ZCB_WRITE, .size = 64);
    }
    assert_int_equal(counters_of(rig.device).imports, wrapped.imports);
    if (mentions(info_of(buffer).method, "use_host_ptr|registered"))
        assert_int_equal(wrapped.imports - before.imports, 1);
}
