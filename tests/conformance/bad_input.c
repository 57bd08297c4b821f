/* Bad input gets an error that names the cause, and loses nothing. */
#include "suite.h"

/* A failed call must clear the handle, so it starts as something else. */
static zcb_buffer *stale_handle(void)
{
    static max_align_t nothing;
    return (zcb_buffer *)&nothing;
}

static zcb_status try_alloc(zcb_device *device, const zcb_desc *desc)
{
    zcb_buffer *buffer = stale_handle();
    zcb_status status = zcb_alloc(device, desc, &buffer);
    CHECK(status == ZCB_OK || !buffer);
    return status;
}

static zcb_status try_to_wrap(const void *data, const zcb_desc *desc)
{
    zcb_buffer *buffer = stale_handle();
    zcb_status status = zcb_wrap(rig.device, data, desc, &buffer);
    CHECK(status == ZCB_OK || !buffer);
    return status;
}

#define INVALID(cause, call) REFUSED(ZCB_ERR_INVALID, cause, call)

TEST_ONCE(null_arguments_are_refused)
{
    const zcb_desc *desc = ZCB_DESC(.size = SMALL);
    zcb_buffer *buffer = ALLOC(.size = SMALL);
    INVALID("null", zcb_open(NULL, NULL, NULL));
    INVALID("null", zcb_list(0, NULL));
    INVALID("null", try_alloc(NULL, desc));
    INVALID("null", try_alloc(rig.device, NULL));
    INVALID("null", zcb_alloc(rig.device, desc, NULL));
    INVALID("null", try_to_wrap(NULL, desc));
    INVALID("null", try_to_wrap(pages(SMALL), NULL));
    INVALID("null", zcb_wrap(rig.device, pages(SMALL), desc, NULL));
    INVALID("null", zcb_reserve(NULL, desc, 1));
    INVALID("null", zcb_reserve(rig.device, NULL, 1));
    INVALID("null", zcb_trim(NULL, 0));
    INVALID("null", zcb_collect(NULL, ZCB_POLL));
    INVALID("null", zcb_reclaim(NULL, ZCB_POLL));
    INVALID("null", zcb_device_get_info(NULL, &(zcb_device_info)ZCB_INIT(zcb_device_info)));
    INVALID("null", zcb_device_get_info(rig.device, NULL));
    INVALID("null", zcb_device_get_counters(NULL, &(zcb_counters)ZCB_INIT(zcb_counters)));
    INVALID("null", zcb_device_get_counters(rig.device, NULL));
    INVALID("null", zcb_buffer_get_info(NULL, &(zcb_buffer_info)ZCB_INIT(zcb_buffer_info)));
    INVALID("null", zcb_buffer_get_info(buffer, NULL));
    INVALID("null", zcb_prove(rig.device, NULL, &(zcb_method_info)ZCB_INIT(zcb_method_info)));
    INVALID("null", zcb_prove(rig.device, zcb_method_name(rig.device, 0), NULL));
    INVALID("null", zcb_cpu_begin(NULL));
    INVALID("null", zcb_cpu_begin(&ZCB_USE(NULL, ZCB_READ)));
    INVALID("null", zcb_cpu_keep_reading(NULL));
    INVALID("null", zcb_cpu_end(NULL));
    INVALID("null", zcb_outside_begin(NULL, ZCB_POLL));
    INVALID("null", zcb_outside_end(NULL, -1));
    INVALID("null", gpu_begin(rig.queue, NULL, 1));
    INVALID("null", gpu_end(rig.queue, NULL, 1));
    INVALID("null", zcb_gpu_cancel(NULL, 1));
}

TEST_ONCE(null_handles_give_empty_answers)
{
    OK(zcb_release(NULL));
    zcb_close(NULL);
    CHECK(!zcb_buffer_size(NULL) && !zcb_buffer_plane(NULL, 0) && !zcb_buffer_data(NULL));
    CHECK(!zcb_find(NULL, &rig, NULL) && !zcb_find(rig.device, NULL, NULL));
    CHECK(!zcb_method_name(NULL, 0) && !zcb_method_name(rig.device, SIZE_MAX));
    CHECK(!zcb_driver_function(NULL, "clFinish") && !zcb_driver_function(rig.device, NULL));
    CHECK(!rig.native->context_of(NULL) && !rig.native->handle_of(NULL));
}

TEST_ONCE(bad_descriptions_are_refused)
{
    const size_t half = SIZE_MAX / 2 + 1;
    const struct {
        const char *cause;
        const zcb_desc *desc;
    } cases[] = {
        {"size", ZCB_DESC(.size = 0)},
        {"row|plane", ZCB_DESC(.planes = {{.row_bytes = 10}})},
        {"row|plane", ZCB_DESC(.size = 100, .planes = {{.rows = 10}})},
        {"pitch", ZCB_DESC(.planes = {{10, 10, 9, 0}})},
        {"pitch", ZCB_DESC(.planes = {{10, 10, 48, 0}}, .pitch_alignment = 32)},
        {"fit|size", ZCB_DESC(.size = 99, .planes = {{10, 10, 0, 0}})},
        {"fit|size", ZCB_DESC(.size = 150, .planes = {{10, 10, 0, 0}, {10, 5, 10, 101}})},
        {"overflow|large", ZCB_DESC(.planes = {{half, 2, 0, 0}})},
        {"overflow|large", ZCB_DESC(.planes = {{1, 3, half, 0}})},
        {"overflow|large", ZCB_DESC(.planes = {{10, 10, 10, SIZE_MAX - 50}})},
        {"overflow|large", ZCB_DESC(.planes = {{SIZE_MAX - 1, 1, 0, 0}}, .pitch_alignment = 64)},
        {"flow", ZCB_DESC(.size = 64, .flow = (zcb_flow)4)},
        {"gpu_use", ZCB_DESC(.size = 64, .gpu_use = (zcb_gpu_use)4)},
        {"gpu_width", ZCB_DESC(.size = 64, .gpu_width = (zcb_gpu_width)2)},
        {"cpu_use", ZCB_DESC(.size = 64, .cpu_use = (zcb_cpu_use)2)},
        {"policy", ZCB_DESC(.size = 64, .policy = (zcb_policy)4)},
        {"flag", ZCB_DESC(.size = 64, .flags = 1U << 31)},
        {"no.such.method", ZCB_DESC(.size = 64, .method = "no.such.method")},
        {"100%s%n", ZCB_DESC(.size = 64, .method = "100%s%n")},
    };
    uint8_t *memory = pages(page_size());
    for (size_t i = 0; i < COUNT(cases); i++) {
        note("description %zu", i);
        INVALID(cases[i].cause, try_alloc(rig.device, cases[i].desc));
        INVALID(cases[i].cause, zcb_reserve(rig.device, cases[i].desc, 1));
        EXPECT(ZCB_ERR_INVALID, try_to_wrap(memory, cases[i].desc));
        assert_int_equal(zcb_driver_error(), 0);
    }
}

static void check_too_large(zcb_status status)
{
    if (status != ZCB_ERR_INVALID && status != ZCB_ERR_NO_MEMORY)
        FAIL("an impossible size gave %s: %s", zcb_status_name(status), zcb_error());
    CHECK(mentions(zcb_error(), "size|bytes|large|overflow|memory"));
}

TEST_EACH(impossible_sizes_are_refused)
{
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX - page_size(), SIZE_MAX / 2 + 1, SIZE_MAX / 16};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        note("size %zu", sizes[i]);
        check_too_large(try_alloc(rig.device, CONFIGURED(.size = sizes[i])));
    }
    note("a count whose bytes overflow");
    check_too_large(zcb_reserve(rig.device, CONFIGURED(.size = MIB), SIZE_MAX));
    ON_GPU(FILLED(.size = SMALL), ZCB_READ);
}

TEST_EACH(unmapped_and_protected_ranges_are_refused)
{
    require_support(0, true);
    size_t page = page_size();
    atomic_int calls = 0;
    zcb_desc *desc = CONFIGURED(.size = 3 * page, .on_release = count_release, .context = &calls);
    uint8_t *memory = pages(3 * page);
    REFUSED(ZCB_ERR_BAD_MEMORY, "map|access|readable", try_to_wrap(memory + 1, desc));
    REFUSED(ZCB_ERR_BAD_MEMORY, "map|access|readable", try_to_wrap(memory - 1, desc));
    REFUSED(ZCB_ERR_BAD_MEMORY, "map", try_to_wrap((void *)(uintptr_t)page, desc));
    zcb_status past_the_end = try_to_wrap((void *)(UINTPTR_MAX - page + 1), desc);
    CHECK(past_the_end == ZCB_ERR_BAD_MEMORY || past_the_end == ZCB_ERR_INVALID);

    CHECK(mprotect(memory + page, page, PROT_READ) == 0);
    REFUSED(ZCB_ERR_BAD_MEMORY, "read-only", try_to_wrap(memory, desc));
    desc->flow = ZCB_TO_CPU;
    REFUSED(ZCB_ERR_BAD_MEMORY, "read-only", try_to_wrap(memory, desc));

    desc->flow = ZCB_TO_GPU;
    CHECK(munmap(memory + page, page) == 0);
    REFUSED(ZCB_ERR_BAD_MEMORY, "map", try_to_wrap(memory, desc));
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    assert_int_equal(calls, 0);
}

TEST_EACH(bad_ranges_are_refused_on_every_side)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    const zcb_use uses[] = {
        ZCB_USE(buffer, (zcb_access)0),
        ZCB_USE(buffer, (zcb_access)4),
        ZCB_USE(buffer, ZCB_OVERWRITE, .size = SMALL + 1),
        ZCB_USE(buffer, ZCB_OVERWRITE, .offset = SMALL),
        ZCB_USE(buffer, ZCB_OVERWRITE, .offset = SMALL, .size = 1),
        ZCB_USE(buffer, ZCB_OVERWRITE, .offset = 2, .size = SIZE_MAX),
        ZCB_USE(buffer, ZCB_OVERWRITE, .offset = SIZE_MAX, .size = 2),
        ZCB_USE(buffer, ZCB_OVERWRITE, .size = 13, .rows = 6, .pitch = 100),
        ZCB_USE(buffer, ZCB_OVERWRITE, .size = 10, .rows = 2, .pitch = 9),
        ZCB_USE(buffer, ZCB_OVERWRITE, .size = 1, .rows = 3, .pitch = SIZE_MAX / 2 + 1),
        ZCB_USE(buffer, ZCB_OVERWRITE, .size = 1, .rows = SIZE_MAX / 2 + 2, .pitch = 2),
        ZCB_USE(buffer, ZCB_OVERWRITE, .size = 10, .rows = 2),
    };
    for (size_t i = 0; i < COUNT(uses); i++) {
        note("use %zu", i);
        const char *cause = i < 2 ? "access" : "range|rectangle|pitch|offset|size|row";
        zcb_use use = uses[i];
        INVALID(cause, zcb_cpu_begin(&use));
        INVALID(cause, zcb_outside_begin(&use, ZCB_POLL));
        INVALID(cause, gpu_begin(rig.queue, &use, 1));
    }
    ON_GPU(buffer, ZCB_READ);
    ON_CPU(buffer, ZCB_READ);
}

static void check_cannot_be_ended(zcb_use use)
{
    INVALID("open|begun|begin", zcb_cpu_end(&use));
    INVALID("open|begun|begin", zcb_cpu_keep_reading(&use));
    INVALID("open|begun|begin", zcb_outside_end(&use, -1));
    INVALID("open|begun|begin", gpu_end(rig.queue, &use, 1));
    INVALID("open|begun|begin", zcb_gpu_cancel(&use, 1));
}

TEST_EACH(an_end_without_its_begin_is_refused)
{
    zcb_use use = ZCB_USE(FILLED(.size = SMALL), ZCB_WRITE);
    check_cannot_be_ended(use);
    OK(zcb_cpu_begin(&use));
    zcb_use copy = use;
    OK(zcb_cpu_end(&use));
    check_cannot_be_ended(use);

    /* The copy of an ended use must not end the next one. */
    OK(zcb_cpu_begin(&use));
    check_cannot_be_ended(copy);
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
    ON_GPU(use.buffer, ZCB_READ);
}

TEST_EACH(an_open_use_cannot_be_begun_again_or_ended_by_another_side)
{
    zcb_use use = ZCB_USE(FILLED(.size = SMALL), ZCB_READ);
    OK(zcb_cpu_begin(&use));
    INVALID("open|already", zcb_cpu_begin(&use));
    INVALID("open|already", gpu_begin(rig.queue, &use, 1));
    EXPECT(ZCB_ERR_INVALID, gpu_end(rig.queue, &use, 1));
    EXPECT(ZCB_ERR_INVALID, zcb_gpu_cancel(&use, 1));
    EXPECT(ZCB_ERR_INVALID, zcb_outside_end(&use, -1));
    cpu_work(&use);
    OK(zcb_cpu_end(&use));

    use.access = ZCB_WRITE;
    OK(gpu_begin(rig.queue, &use, 1));
    gpu_work(rig.queue, &use);
    EXPECT(ZCB_ERR_INVALID, zcb_cpu_end(&use));
    EXPECT(ZCB_ERR_INVALID, zcb_cpu_keep_reading(&use));
    if (!rig.one_queue)
        INVALID("queue|stream", gpu_end(rig.other_queue, &use, 1));
    OK(gpu_end(rig.queue, &use, 1));
    ON_CPU(use.buffer, ZCB_READ);
}

TEST_EACH(a_bad_fence_leaves_the_loan_open)
{
    zcb_use loan = ZCB_USE(FILLED(.size = SMALL), ZCB_WRITE);
    OK(zcb_outside_begin(&loan, ZCB_FOREVER));
    cpu_work(&loan);
    INVALID("fence|descriptor", zcb_outside_end(&loan, INT32_MAX));
    EXPECT(ZCB_ERR_INVALID, zcb_cpu_end(&loan));
    OK(zcb_outside_end(&loan, -1));
    ON_GPU(loan.buffer, ZCB_READ);
}

TEST_ONCE(only_a_buffer_at_rest_can_be_reclaimed)
{
    INVALID("AT_REST|at rest", zcb_reclaim(ALLOC(.size = SMALL), ZCB_POLL));
}
