/* The rules about frames: they must fire on frame loops, and not on set-up or separate phases. */
#include "tests/trace_report/scene.h"

#define LOOP_END_NS (LOOP_NS + (FRAMES - 1) * FRAME_NS)

static trace_site *add_blocking(trace_action action, uint64_t calls)
{
    return flagged(add_per_frame(action, calls, MB), TRACE_BLOCKING);
}

static trace_site *add_shared_map(uint64_t wait_ns)
{
    trace_site *map = proved(add_blocking(TRACE_HAND_TO_HOST, 1), ZCB_SHARED, ZCB_SHARED);
    map->tally.wait_ns = FRAMES * wait_ns;
    proved(add_per_frame(TRACE_HAND_TO_DEVICE, 1, MB), ZCB_SHARED, ZCB_SHARED);
    return map;
}

/* The first launch compiles the kernel, and takes far longer than all the frames. */
static void warm_up(trace_site *site)
{
    site->tally.count += site->tally.count / FRAMES;
    site->tally.first_ns -= 2000 * MS;
}

static void one_wait_a_frame_is_clean(void **state)
{
    (void)state;
    add_per_frame(TRACE_KERNEL, 8, 0);
    add_per_frame(TRACE_FLUSH, 8, 0);
    add_per_frame(TRACE_WAIT, 1, 0);
    add_once(TRACE_WAIT, 0);
    trace_site *timed_out = add_per_frame(TRACE_WAIT, 5, 0);
    timed_out->kind.flags = 0;
    assert_string_equal(text_at(read_json(), "verdict"), "clean");
}

static void allocation_and_import_in_every_frame(void **state)
{
    (void)state;
    add_per_frame(TRACE_IMPORT, 1, MB);
    trace_site *allocation = add_per_frame(TRACE_ALLOCATE, 2, MB);
    add_per_frame(TRACE_KERNEL, 5, 0);
    add_per_frame(TRACE_FLUSH, 5, 0);
    add_per_frame(TRACE_WAIT, 1, 0);
    assert_string_equal(rules_found(), "allocation-per-frame allocation-per-frame");
    assert_int_equal(count_at(finding_at(0), "frames"), FRAMES);
    assert_int_equal(us_at(finding_at(0), "saving_ms"), 2 * (FRAMES - 1) * 100);
    allocation->function = "cudaMallocAsync";
    assert_string_equal(rules_found(), "allocation-per-frame");
}

static void one_line_with_many_alignments_is_one_call(void **state)
{
    (void)state;
    add_loop();
    for (uint64_t i = 0; i < 10; i++) {
        trace_site *site =
            add_spread(TRACE_IMPORT, 3, LOOP_NS + i * FRAME_NS, LOOP_END_NS - i * FRAME_NS);
        site->place.line = 50;
        site->kind.address_alignment = (uint16_t)(4 << i);
    }
    assert_string_equal(rules_found(), "allocation-per-frame");
    assert_int_equal(count_at(finding_at(0), "count"), FRAMES);
}

/* As SYCL does with two buffers, of which one is released without a map. */
static void a_further_record_of_a_kernel_is_no_frame(void **state)
{
    (void)state;
    add_per_frame(TRACE_IMPORT, 2, MB);
    proved(add_per_frame(TRACE_HAND_TO_DEVICE, 2, MB), ZCB_SHARED, ZCB_SHARED);
    trace_site *kernel = add_per_frame(TRACE_KERNEL, 1, 0);
    trace_site *further = flagged(add_per_frame(TRACE_KERNEL, 1, 0), TRACE_NEVER_MAPPED);
    further->place = kernel->place;
    further->tally.call_ns = 0;
    add_per_frame(TRACE_WAIT, 2, 0);
    assert_string_equal(rules_found(), "allocation-per-frame");
    assert_int_equal(count_at(finding_at(0), "count"), 2 * FRAMES);
    assert_int_equal(count_at(finding_at(0), "frames"), FRAMES);
}

static void short_runs_are_loops_too(void **state)
{
    (void)state;
    for (uint64_t frames = 4; frames <= 30; frames++) {
        scene.site_count = 0;
        static const trace_action frame[] = {TRACE_ALLOCATE, TRACE_KERNEL, TRACE_WAIT};
        for (uint64_t i = 0; i < 3; i++)
            add_spread(frame[i], frames, 3 * i * MS, 3 * i * MS + (frames - 1) * FRAME_NS);
        assert_string_equal(rules_found(), frames < 5 ? "" : "allocation-per-frame");
    }
}

static void rings_and_weights_are_set_up(void **state)
{
    (void)state;
    add_loop();
    add_spread(TRACE_ALLOCATE, 4, LOOP_NS - 2 * MS, LOOP_NS - MS);
    add_spread(TRACE_IMPORT, FRAMES, LOOP_NS - 2 * MS, LOOP_NS - MS);
    add_spread(TRACE_ALLOCATE, 200, LOOP_NS - 900 * MS, LOOP_NS - MS);
    /* A ring that fills as the first frames need it. */
    add_spread(TRACE_ALLOCATE, 16, LOOP_NS, LOOP_NS + 15 * FRAME_NS);
    /* The helper that allocates the weights also allocates a result. */
    add_spread(TRACE_ALLOCATE, 201, LOOP_NS - 900 * MS, LOOP_END_NS + FRAME_NS);
    assert_string_equal(rules_found(), "");
    warm_up(&scene.sites[0]);
    warm_up(&scene.sites[1]);
    scene.site_count--;
    assert_string_equal(rules_found(), "");
}

static void weights_that_a_kernel_converts_are_set_up(void **state)
{
    (void)state;
    static const trace_action step[] = {TRACE_ALLOCATE, TRACE_COPY_TO_DEVICE, TRACE_KERNEL,
                                        TRACE_WAIT};
    for (uint64_t i = 0; i < 4; i++)
        add_spread(step[i], 200, LOOP_NS - 900 * MS + i, LOOP_NS - MS + i);
    flagged(&scene.sites[1], TRACE_BLOCKING)->tally.bytes = MB;
    add_loop();
    assert_string_equal(rules_found(), "explicit-copy");
}

static void phases_are_not_frames(void **state)
{
    (void)state;
    /* One helper launches and waits in the first phase and in the last. */
    add_spread(TRACE_KERNEL, 2000, 0, 10000 * MS);
    add_spread(TRACE_WAIT, 2000, 1, 10001 * MS);
    flagged(add_spread(TRACE_COPY_TO_DEVICE, 20, 6000 * MS, 7000 * MS), TRACE_BLOCKING);
    flagged(add_spread(TRACE_COPY_TO_HOST, 20, 7000 * MS, 8000 * MS), TRACE_BLOCKING);
    add_spread(TRACE_ALLOCATE, 20, 8000 * MS, 9400 * MS);
    add_spread(TRACE_WAIT, 20, 8000 * MS, 9400 * MS);
    assert_string_equal(rules_found(), "");
}

static void each_phase_is_a_loop_of_its_own(void **state)
{
    (void)state;
    for (uint64_t phase = 0; phase < 3; phase++) {
        add_spread(TRACE_KERNEL, 20, phase * 100 * MS, phase * 100 * MS + 95 * MS);
        add_spread(TRACE_WAIT, 20, phase * 100 * MS + MS, phase * 100 * MS + 96 * MS);
    }
    assert_string_equal(rules_found(), "");
    add_spread(TRACE_ALLOCATE, 20, 99 * MS, 194 * MS);
    assert_string_equal(rules_found(), "allocation-per-frame");
}

static void processes_do_not_share_frames(void **state)
{
    (void)state;
    scene.process_count = 2;
    add_loop();
    add_per_frame(TRACE_ALLOCATE, 1, MB)->process = 1;
    assert_string_equal(rules_found(), "");
}

static void three_writes_and_a_read(void **state)
{
    (void)state;
    add_blocking(TRACE_COPY_TO_DEVICE, 3);
    trace_site *kernel = add_per_frame(TRACE_KERNEL, 1, 0);
    add_blocking(TRACE_COPY_TO_HOST, 1);
    for (int round = 0; round < 2; round++) {
        assert_string_equal(rules_found(), "explicit-copy explicit-copy blocking-calls");
        const json_t *found = finding_at(2);
        assert_holds(text_at(found, "site"), "main.c:1 ");
        assert_int_equal(count_at(found, "count"), 4 * FRAMES);
        assert_int_equal(count_at(found, "frames"), FRAMES);
        assert_int_equal(count_at(found, "bytes"), 0);
        assert_int_equal(us_at(found, "saving_ms"), 3 * FRAMES * 10);
        warm_up(kernel);
    }
}

static void a_warm_up_frame_hides_nothing(void **state)
{
    (void)state;
    warm_up(add_blocking(TRACE_COPY_TO_DEVICE, 1));
    add_per_frame(TRACE_ALLOCATE, 1, MB);
    warm_up(add_per_frame(TRACE_KERNEL, 1, 0));
    warm_up(add_blocking(TRACE_COPY_TO_HOST, 1));
    assert_holds(rules_found(), "blocking-calls");
    assert_holds(rules_found(), "allocation-per-frame");
}

static void one_blocking_read_is_the_frames_wait(void **state)
{
    (void)state;
    add_per_frame(TRACE_COPY_TO_DEVICE, 3, MB);
    add_per_frame(TRACE_KERNEL, 1, 0);
    add_blocking(TRACE_COPY_TO_HOST, 1);
    assert_lacks(rules_found(), "blocking-calls");
}

static void a_rare_read_does_not_set_the_frame(void **state)
{
    (void)state;
    add_loop();
    flagged(add_spread(TRACE_COPY_TO_HOST, 6, LOOP_NS, LOOP_END_NS), TRACE_BLOCKING);
    assert_string_equal(rules_found(), "");
}

/* Two threads of a pipeline, which poll before they wait. */
static void waits_that_depend_on_timing_do_not_set_the_frame(void **state)
{
    (void)state;
    add_per_frame(TRACE_KERNEL, 2, 0);
    add_per_frame(TRACE_FLUSH, 1, 0);
    trace_site *producer = add_per_frame(TRACE_WAIT, 1, 0);
    trace_site *consumer = add_per_frame(TRACE_WAIT, 1, 0);
    for (consumer->tally.count = 1; consumer->tally.count <= FRAMES; consumer->tally.count++) {
        for (producer->tally.count = 1; producer->tally.count <= FRAMES; producer->tally.count++)
            assert_string_equal(rules_found(), "");
    }
}

static void the_kernels_of_a_frame_may_vary(void **state)
{
    (void)state;
    add_per_frame(TRACE_ALLOCATE, 1, MB);
    add_per_frame(TRACE_KERNEL, 4, 0)->tally.count += FRAMES / 2;
    add_per_frame(TRACE_WAIT, 1, 0);
    assert_string_equal(rules_found(), "allocation-per-frame");
}

static void a_wait_after_each_kernel(void **state)
{
    (void)state;
    add_loop();
    add_loop();
    assert_string_equal(rules_found(), "");
    add_loop();
    assert_string_equal(rules_found(), "blocking-calls");
}

static void maps_count_only_if_several_wait(void **state)
{
    (void)state;
    add_loop();
    add_shared_map(MS);
    add_shared_map(MS);
    trace_site *third = add_shared_map(20 * US);
    assert_string_equal(rules_found(), "");
    third->tally.wait_ns = FRAMES * MS;
    assert_string_equal(rules_found(), "blocking-calls");
}

static void a_flush_per_kernel_needs_several_kernels(void **state)
{
    (void)state;
    add_loop();
    trace_site *flush = flagged(add_per_frame(TRACE_FLUSH, 1, 0), TRACE_SUBMITS_ONE_KERNEL);
    assert_string_equal(rules_found(), "");
    scene.sites[0].tally.count *= 4;
    flush->tally.count *= 4;
    assert_string_equal(rules_found(), "flush-per-kernel");
    scene.sites[1].tally.count = 1;
    assert_string_equal(rules_found(), "flush-per-kernel");
    flush->kind.flags = 0;
    assert_string_equal(rules_found(), "");
}

static void a_finish_per_kernel_is_one_finding(void **state)
{
    (void)state;
    add_shared_map(0);
    add_per_frame(TRACE_KERNEL, 4, 0);
    flagged(add_per_frame(TRACE_WAIT, 4, 0), TRACE_SUBMITS_ONE_KERNEL);
    assert_string_equal(rules_found(), "flush-per-kernel");
}

static void a_hundred_thousand_sites(void **state)
{
    (void)state;
    for (uint64_t phase = 0; phase < 25000; phase++) {
        static const trace_action frame[] = {TRACE_COPY_TO_HOST, TRACE_IMPORT, TRACE_KERNEL,
                                             TRACE_WAIT};
        for (size_t i = 0; i < 4; i++)
            add_spread(frame[i], 10, phase * MS, phase * MS + MS / 2)->tally.bytes = 40;
    }
    assert_holds(read_screen(), "1 MB copied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(one_wait_a_frame_is_clean),
        SCENE_TEST(allocation_and_import_in_every_frame),
        SCENE_TEST(one_line_with_many_alignments_is_one_call),
        SCENE_TEST(a_further_record_of_a_kernel_is_no_frame),
        SCENE_TEST(short_runs_are_loops_too),
        SCENE_TEST(rings_and_weights_are_set_up),
        SCENE_TEST(weights_that_a_kernel_converts_are_set_up),
        SCENE_TEST(phases_are_not_frames),
        SCENE_TEST(each_phase_is_a_loop_of_its_own),
        SCENE_TEST(processes_do_not_share_frames),
        SCENE_TEST(three_writes_and_a_read),
        SCENE_TEST(a_warm_up_frame_hides_nothing),
        SCENE_TEST(one_blocking_read_is_the_frames_wait),
        SCENE_TEST(a_rare_read_does_not_set_the_frame),
        SCENE_TEST(waits_that_depend_on_timing_do_not_set_the_frame),
        SCENE_TEST(the_kernels_of_a_frame_may_vary),
        SCENE_TEST(a_wait_after_each_kernel),
        SCENE_TEST(maps_count_only_if_several_wait),
        SCENE_TEST(a_flush_per_kernel_needs_several_kernels),
        SCENE_TEST(a_finish_per_kernel_is_one_finding),
        SCENE_TEST(a_hundred_thousand_sites),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
