/* The rules that judge one site: when each fires, what it would save, and the ranking. */
#include <string.h>
#include <zcbuf/diagnose.h>

#include "tests/trace_report/scene.h"

static bool zcbuf_has_opencl(void)
{
    size_t i = 0;
    while (zcb_api_name(i) && strcmp(zcb_api_name(i), "opencl") != 0)
        i++;
    return zcb_api_name(i) != NULL;
}

static void use_card(void)
{
    scene.devices[0].facts.kind = ZCB_DEVICE_DISCRETE;
}

static trace_site *timed(trace_site *site, uint64_t copy_ns)
{
    site->tally.copy_ns = copy_ns;
    return site;
}

static trace_site *add_upload(trace_memory memory)
{
    trace_site *site = timed(add_per_frame(TRACE_COPY_TO_DEVICE, 1, MB), 60 * MS);
    site->kind.memory = (uint8_t)memory;
    return site;
}

static void assert_not_worth_changing(const char *why)
{
    const json_t *found = finding_at(0);
    assert_true(json_is_false(json_object_get(found, "worth_changing")));
    assert_holds(text_at(found, "advice"), why);
}

static void a_copy_in_shared_ram_is_all_waste(void **state)
{
    (void)state;
    add_loop();
    add_upload(TRACE_PAGEABLE);
    assert_string_equal(rules_found(), "explicit-copy");
    const json_t *found = finding_at(0);
    assert_string_equal(text_at(found, "evidence"), "observed");
    assert_string_equal(text_at(found, "site"), "/src/main.c:3 in process");
    assert_int_equal(count_at(found, "count"), FRAMES);
    assert_int_equal(count_at(found, "bytes"), FRAMES * MB);
    assert_int_equal(us_at(found, "saving_ms"), 60000);
    assert_true(json_is_true(json_object_get(found, "worth_changing")));
    assert_holds(text_at(found, "advice"), "CL_MEM_ALLOC_HOST_PTR");
    assert_int_equal(strstr(text_at(found, "advice"), "ZCB_TO_GPU") != NULL, zcbuf_has_opencl());
}

static void a_card_gains_more_from_pinning_than_from_sharing(void **state)
{
    (void)state;
    use_card();
    add_loop();
    add_upload(TRACE_PINNED);
    add_upload(TRACE_PAGEABLE)->kind.api = TRACE_CUDA;
    assert_string_equal(rules_found(), "pageable-transfer explicit-copy");
    assert_int_equal(us_at(finding_at(0), "saving_ms"), 30000);
    assert_holds(text_at(finding_at(0), "advice"), "cudaHostAlloc");
    assert_int_equal(us_at(finding_at(1), "saving_ms"), 10000);
}

static void advice_fits_the_framework(void **state)
{
    (void)state;
    trace_site *upload = add_upload(TRACE_PINNED);
    upload->place.through = "libzcbuf.so.0";
    assert_holds(text_at(finding_at(0), "advice"), "zcb_buffer_get_info");
    assert_lacks(text_at(finding_at(0), "advice"), "zcb_alloc");
    upload->place.through = "libopencv_core.so.406";
    assert_holds(text_at(finding_at(0), "advice"), "getUMat");
    upload->place.through = "libsycl.so.8";
    assert_lacks(text_at(finding_at(0), "advice"), "sycl::buffer");
    upload->kind.api = TRACE_LEVEL_ZERO;
    assert_holds(text_at(finding_at(0), "advice"), "sycl::buffer");
    upload->kind.api = TRACE_APIS;
    assert_lacks(text_at(finding_at(0), "advice"), "zcb_");
}

static void a_usm_copy_is_told_of_host_usm(void **state)
{
    (void)state;
    add_upload(TRACE_PAGEABLE)->function = "clEnqueueMemcpyINTEL";
    for (int round = 0; round < 2; round++) {
        assert_holds(text_at(finding_at(0), "advice"), "clHostMemAllocINTEL");
        assert_lacks(text_at(finding_at(0), "advice"), "CL_MEM_");
        use_card();
    }
}

static void failed_and_inner_copies_are_no_findings(void **state)
{
    (void)state;
    add_loop();
    flagged(add_upload(TRACE_PAGEABLE), TRACE_FAILED | TRACE_BLOCKING);
    flagged(add_per_frame(TRACE_IMPORT, 1, MB), TRACE_FAILED | TRACE_UNTOUCHED);
    add_per_frame(TRACE_COPY_ON_DEVICE, 1, MB);
    add_per_frame(TRACE_COPY_ON_HOST, 1, MB);
    assert_string_equal(rules_found(), "");
}

static void an_untimed_copy_is_estimated_to_two_digits(void **state)
{
    (void)state;
    add_once(TRACE_COPY_TO_HOST, 12567 * MB);
    assert_int_equal(us_at(finding_at(0), "saving_ms"), 1300000);
    assert_holds(text_at(finding_at(0), "saving_basis"), "10 GB/s");
}

static void weights_on_a_card_are_left_alone(void **state)
{
    (void)state;
    use_card();
    timed(add_once(TRACE_COPY_TO_DEVICE, 500 * MB), 90 * MS)->kind.memory = TRACE_PAGEABLE;
    add_loop();
    assert_not_worth_changing("Sharing would save nothing: many kernels");
    assert_int_equal(us_at(finding_at(0), "saving_ms"), 0);
    scene.devices[0].facts.kind = ZCB_DEVICE_INTEGRATED;
    assert_int_equal(us_at(finding_at(0), "saving_ms"), 90000);
}

static void no_sharing_is_promised_where_none_was_found(void **state)
{
    (void)state;
    add_loop();
    add_upload(TRACE_PINNED);
    scene.devices[0].sharing_method[0] = '\0';
    assert_not_worth_changing("no method shares");
    assert_int_equal(us_at(finding_at(0), "saving_ms"), 0);
    scene.devices[0].examined = false;
    assert_holds(text_at(finding_at(0), "advice"), "zcbuf doctor");
}

static void trifling_copies_are_called_so(void **state)
{
    (void)state;
    add_loop();
    trace_site *upload = timed(add_upload(TRACE_PAGEABLE), FRAMES * FRAME_NS / 200);
    assert_not_worth_changing("next to nothing");
    assert_lacks(read_screen(), "saves");
    timed(upload, FRAMES * FRAME_NS / 50);
    assert_lacks(text_at(finding_at(0), "advice"), "nothing");
}

static void a_slow_start_does_not_make_copies_trifling(void **state)
{
    (void)state;
    add_once(TRACE_COPY_TO_DEVICE, 1)->tally.first_ns = 0;
    trace_site *upload = timed(add_upload(TRACE_PAGEABLE), FRAMES * FRAME_NS / 50);
    add_loop();
    /* The first launch compiles the kernel. */
    upload->tally.first_ns = scene.sites[2].tally.first_ns = LOOP_NS - 2000 * MS;
    assert_int_equal(count_at(finding_at(0), "frames"), FRAMES);
    assert_true(json_is_true(json_object_get(finding_at(0), "worth_changing")));
    assert_holds(text_at(finding_at(1), "advice"), "next to nothing");
}

static void the_proof_tells_hidden_from_misaligned(void **state)
{
    (void)state;
    add_loop();
    trace_site *map = proved(add_per_frame(TRACE_HAND_TO_HOST, 1, MB), ZCB_SHARED, ZCB_SHARED);
    assert_string_equal(rules_found(), "");
    proved(map, ZCB_COPIED, ZCB_COPIED);
    assert_string_equal(rules_found(), "hidden-copy");
    assert_string_equal(text_at(finding_at(0), "evidence"), "inferred");
    proved(map, ZCB_COPIED, ZCB_UNKNOWN);
    assert_string_equal(rules_found(), "hidden-copy");
    assert_lacks(text_at(finding_at(0), "advice"), "whatever its alignment");
    proved(map, ZCB_COPIED, ZCB_SHARED);
    assert_string_equal(rules_found(), "misaligned");
    assert_string_equal(text_at(finding_at(0), "evidence"), "inferred");
}

static void misalignment_names_what_is_wrong_and_where(void **state)
{
    (void)state;
    trace_site *import = proved(add_once(TRACE_IMPORT, MB), ZCB_COPIED, ZCB_SHARED);
    trace_site *map = proved(add_once(TRACE_HAND_TO_HOST, MB), ZCB_COPIED, ZCB_SHARED);
    map->proof.min_alignment = map->proof.size_multiple = 64;
    import->kind.address_alignment = map->kind.address_alignment = 16;
    import->kind.size_alignment = map->kind.size_alignment = 64;
    const char *advice = text_at(finding_at(0), "advice");
    assert_holds(advice, "because the address is not a multiple of 64.");
    assert_holds(advice, "made at main.c:1.");
    proved(add_once(TRACE_IMPORT, MB), ZCB_COPIED, ZCB_SHARED)->kind = import->kind;
    advice = text_at(finding_at(0), "advice");
    assert_holds(advice, " or main.c:");
    assert_holds(advice, "main.c:3");

    map->kind.address_alignment = 4096;
    map->kind.size_alignment = 4;
    advice = text_at(finding_at(0), "advice");
    assert_holds(advice, "because the size is not a multiple of 64.");
    assert_lacks(advice, "made at");
}

static void migration_is_observed_unless_estimated(void **state)
{
    (void)state;
    trace_site *site = timed(add_per_frame(TRACE_MIGRATE_TO_HOST, 1, MB), 40 * MS);
    assert_string_equal(rules_found(), "managed-migration");
    assert_string_equal(text_at(finding_at(0), "evidence"), "observed");
    flagged(site, TRACE_ESTIMATED);
    assert_string_equal(text_at(finding_at(0), "evidence"), "inferred");
}

static void only_large_untouched_imports_matter(void **state)
{
    (void)state;
    add_once(TRACE_IMPORT, 8 * MB);
    flagged(add_spread(TRACE_IMPORT, 100, 1, 2), TRACE_UNTOUCHED)->tally.bytes = 10 * MB;
    assert_string_equal(rules_found(), "");
    flagged(add_once(TRACE_IMPORT, 8 * MB), TRACE_UNTOUCHED)->tally.call_ns = 4 * MS;
    assert_string_equal(rules_found(), "untouched-pages");
    assert_int_equal(us_at(finding_at(0), "saving_ms"), 2000);
}

static void a_fresh_block_in_every_frame_has_two_causes(void **state)
{
    (void)state;
    add_loop();
    flagged(add_per_frame(TRACE_IMPORT, 1, 8 * MB), TRACE_UNTOUCHED);
    assert_string_equal(rules_found(), "allocation-per-frame untouched-pages");
    assert_int_equal(us_at(finding_at(0), "saving_ms"), (FRAMES - 1) * 100);
    assert_int_equal(us_at(finding_at(1), "saving_ms"), 50);
    assert_holds(text_at(finding_at(1), "advice"), "recycle");
}

static void a_read_that_submits_each_kernel_has_two_causes(void **state)
{
    (void)state;
    add_loop();
    scene.sites[0].tally.count *= 4;
    flagged(add_per_frame(TRACE_COPY_TO_HOST, 4, MB), TRACE_SUBMITS_ONE_KERNEL);
    assert_string_equal(rules_found(), "explicit-copy flush-per-kernel");
    assert_int_equal(count_at(finding_at(1), "bytes"), 0);
}

/* The time of a buffer that is filled as it is created goes to the copy. */
static void an_untimed_allocation_is_not_called_free(void **state)
{
    (void)state;
    add_loop();
    add_per_frame(TRACE_ALLOCATE, 1, MB)->tally.call_ns = 0;
    assert_holds(read_screen(), "saving not measured");
}

static void never_mapping_is_wrong_only_with_a_shadow(void **state)
{
    (void)state;
    add_loop();
    trace_site *kernel = flagged(&scene.sites[0], TRACE_NEVER_MAPPED);
    proved(kernel, ZCB_SHARED, ZCB_SHARED);
    assert_string_equal(rules_found(), "");
    proved(kernel, ZCB_COPIED, ZCB_COPIED);
    proved(add_once(TRACE_HAND_TO_DEVICE, MB), ZCB_COPIED, ZCB_COPIED);
    assert_string_equal(rules_found(), "never-mapped hidden-copy");
    assert_string_equal(text_at(finding_at(0), "evidence"), "inferred");
    assert_true(json_is_true(json_object_get(finding_at(0), "wrong_results")));
}

static void a_chain_of_kernels_before_a_map_is_right(void **state)
{
    (void)state;
    trace_site *first = add_per_frame(TRACE_KERNEL, 1, 0);
    proved(flagged(add_per_frame(TRACE_KERNEL, 1, 0), TRACE_NEVER_MAPPED), ZCB_COPIED, ZCB_COPIED);
    proved(flagged(add_per_frame(TRACE_HAND_TO_HOST, 1, MB), TRACE_BLOCKING), ZCB_COPIED,
           ZCB_COPIED);
    assert_string_equal(rules_found(), "hidden-copy");
    proved(flagged(first, TRACE_NEVER_MAPPED), ZCB_COPIED, ZCB_COPIED);
    assert_holds(rules_found(), "never-mapped");
}

static void a_forbidden_call_comes_first_though_it_failed(void **state)
{
    (void)state;
    add_upload(TRACE_PAGEABLE);
    trace_site *read = flagged(add_once(TRACE_COPY_TO_HOST, MB), TRACE_FORBIDDEN);
    assert_string_equal(rules_found(), "forbidden-call explicit-copy");
    flagged(read, TRACE_FAILED);
    assert_string_equal(rules_found(), "forbidden-call explicit-copy");
    assert_int_equal(count_at(finding_at(0), "bytes"), 0);
}

static void equal_sites_merge_across_processes(void **state)
{
    (void)state;
    scene.process_count = 2;
    for (size_t process = 0; process < 2; process++) {
        add_loop();
        add_upload(TRACE_PAGEABLE)->place.line = 77;
        for (size_t i = 3 * process; i < scene.site_count; i++)
            scene.sites[i].process = process;
    }
    assert_string_equal(rules_found(), "explicit-copy");
    assert_int_equal(count_at(finding_at(0), "bytes"), MB * 2 * FRAMES);
    assert_int_equal(count_at(finding_at(0), "frames"), 2 * FRAMES);
    scene.sites[2].place.file = "/src/other.c";
    assert_string_equal(rules_found(), "explicit-copy explicit-copy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_copy_in_shared_ram_is_all_waste),
        SCENE_TEST(a_card_gains_more_from_pinning_than_from_sharing),
        SCENE_TEST(advice_fits_the_framework),
        SCENE_TEST(a_usm_copy_is_told_of_host_usm),
        SCENE_TEST(failed_and_inner_copies_are_no_findings),
        SCENE_TEST(an_untimed_copy_is_estimated_to_two_digits),
        SCENE_TEST(weights_on_a_card_are_left_alone),
        SCENE_TEST(no_sharing_is_promised_where_none_was_found),
        SCENE_TEST(trifling_copies_are_called_so),
        SCENE_TEST(a_slow_start_does_not_make_copies_trifling),
        SCENE_TEST(the_proof_tells_hidden_from_misaligned),
        SCENE_TEST(misalignment_names_what_is_wrong_and_where),
        SCENE_TEST(migration_is_observed_unless_estimated),
        SCENE_TEST(only_large_untouched_imports_matter),
        SCENE_TEST(a_fresh_block_in_every_frame_has_two_causes),
        SCENE_TEST(a_read_that_submits_each_kernel_has_two_causes),
        SCENE_TEST(an_untimed_allocation_is_not_called_free),
        SCENE_TEST(never_mapping_is_wrong_only_with_a_shadow),
        SCENE_TEST(a_chain_of_kernels_before_a_map_is_right),
        SCENE_TEST(a_forbidden_call_comes_first_though_it_failed),
        SCENE_TEST(equal_sites_merge_across_processes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
