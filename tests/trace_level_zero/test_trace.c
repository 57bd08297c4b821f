/* `zcbuf trace` on Level Zero programs, through the real loader and a stand-in driver. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/trace_common/trace_invoke.h"

#define BYTES(report, ...) SITE_SUM(report, "bytes", __VA_ARGS__)
#define COUNT(report, ...) SITE_SUM(report, "count", __VA_ARGS__)

enum {
    FRAMES = 30, /* as in gray.c */
    PIXELS = 640 * 360,
};

static bool integrated;
static const outcome *last;

static const json_t *trace(const char *program, const char *argument)
{
    last = TRACE(0, "--", built(program), argument);
    assert_true(has_attached(last->json, "level_zero"));
    return last->json;
}

static const json_t *play(const char *scene)
{
    return trace("level_zero_play", scene);
}

/* `mark` is the start of what the program's MARK printed. */
static void assert_marked(const json_t *item, const char *file, const char *mark)
{
    const char *found = strstr(last->out, mark);
    assert_non_null(found);
    assert_site_is(item, file, (int)strtol(found + strlen(mark), NULL, 10));
}

static void assert_totals(const json_t *report, uint64_t to_device, uint64_t to_host)
{
    assert_int_equal(total_of(report, "to_device_bytes"), to_device);
    assert_int_equal(total_of(report, "to_host_bytes"), to_host);
}

static void counts_by_direction_and_memory(void **state)
{
    (void)state;
    const json_t *report = play("directions");
    uint64_t into_host_usm = integrated ? 700000 : 0;
    assert_totals(report, 100204 + into_host_usm, 1030);
    assert_int_equal(total_of(report, "on_device_bytes"), 5000);
    assert_int_equal(BYTES(report, .action = "copy_to_device", .memory = "pageable"),
                     100000 + into_host_usm);
    assert_int_equal(BYTES(report, .action = "copy_to_device", .memory = "pinned"), 200);
    assert_int_equal(BYTES(report, .action = "copy_to_device", .memory = "managed"), 4);
    assert_int_equal(BYTES(report, .action = "copy_to_host", .memory = "pinned"), 30);
    assert_int_equal(BYTES(report, .action = "copy_on_host"), 760000 - into_host_usm);
    assert_int_equal(COUNT(report, .flag = "failed"), 1);
    assert_int_equal(COUNT(report, .flag = "blocking"), 8);
    assert_int_equal(COUNT(report, .action = "allocate"), 3);
    assert_int_equal(BYTES(report, .action = "allocate", .memory = "device_memory"), 1 << 20);

    const json_t *down = SITE(report, .action = "copy_to_host", .memory = "pageable");
    assert_marked(down, "scenes.c", "down=");
    assert_true(number_at(down, "wait_ms") == 0);
    assert_true(number_at(json_object_get(report, "totals"), "copy_ms") > 0);
    assert_false(mentions(report, "remarks", "timed only"));
}

static void counts_regions_and_images(void **state)
{
    (void)state;
    const json_t *report = play("shapes");
    assert_totals(report, 100 * 7 + 64 * 32 * 4, 99 + 10 * 3 * 4);
    assert_int_equal(total_of(report, "on_device_bytes"), 64 * 32 * 4 + 10 * 3 * 4);
    assert_int_equal(BYTES(report, .function = "zeImageCreate"), 2 * 64 * 32 * 4);
    assert_int_equal(json_array_size(array_at(report, "gaps")), 0);
}

static void counts_a_list_each_time_it_runs(void **state)
{
    (void)state;
    const json_t *report = play("replay");
    assert_totals(report, 15000, 14);
    assert_int_equal(COUNT(report, .action = "copy_to_device"), 5);
    assert_int_equal(COUNT(report, .action = "kernel"), 5);
    assert_int_equal(COUNT(report, .action = "wait"), 6);
    assert_marked(SITE(report, .action = "copy_to_device"), "scenes.c", "append=");
    assert_true(mentions(report, "remarks", "timed only"));
}

static void never_counts_a_discarded_list(void **state)
{
    (void)state;
    const json_t *report = play("discard");
    assert_int_equal(COUNT(report, .function = "zeCommandListAppendMemoryCopy"), 0);
    assert_int_equal(COUNT(report, .action = "flush"), 1);
    assert_clean(report);
}

static void counts_all_threads(void **state)
{
    (void)state;
    const json_t *report = play("threads");
    assert_totals(report, 20000, 0);
    assert_int_equal(json_array_size(array_at(report, "gaps")), 0);
}

static void tells_waiting_from_copying(void **state)
{
    (void)state;
    const json_t *report = play("waits");
    assert_int_equal(COUNT(report, .function = "zeEventHostSynchronize"), 2);
    assert_int_equal(COUNT(report, .function = "zeFenceHostSynchronize"), 1);
    assert_int_equal(
        COUNT(report, .function = "zeCommandQueueExecuteCommandLists", .action = "wait"), 1);
    assert_int_equal(COUNT(report, .flag = "failed"), 0);
    assert_int_equal(COUNT(report, .action = "copy_to_device", .flag = "blocking"), 0);
    const json_t *after_event = SITE(report, .action = "copy_to_host", .flag = "blocking");
    assert_true(number_at(after_event, "wait_ms") > 0);
    assert_true(number_at(after_event, "copy_ms") == 0);
}

static void shared_memory_migrates_on_a_discrete_device(void **state)
{
    (void)state;
    const json_t *report = play("prefetch");
    if (integrated) {
        assert_totals(report, 0, 0);
        assert_clean(report);
        return;
    }
    assert_int_equal(BYTES(report, .action = "migrate_to_device", .flag = "estimated"), 8192);
    assert_string_equal(text_at(assert_finding(report, "managed-migration"), "evidence"),
                        "inferred");
    assert_true(mentions(report, "gaps", "Shared USM"));
}

static void shared_memory_that_was_freed_hides_nothing(void **state)
{
    (void)state;
    const json_t *report = play("freed");
    assert_int_equal(COUNT(report, .action = "kernel"), 1);
    assert_clean(report);
}

static void follows_imports(void **state)
{
    (void)state;
    const json_t *report = play("imports");
    assert_int_equal(BYTES(report, .action = "import"), (1 << 20) + 8000);
    assert_int_equal(COUNT(report, .flag = "untouched"), 1);
    assert_marked(assert_finding(report, "untouched-pages"), "scenes.c", "import=");
    assert_marked(SITE(report, .function = "zexDriverImportExternalPointer"), "scenes.c",
                  "pointer=");
    assert_int_equal(BYTES(report, .action = "copy_to_device", .memory = "pinned"), 1200);
    assert_int_equal(BYTES(report, .action = "copy_to_device", .memory = "pageable"), 34);
}

static void says_what_it_could_not_count(void **state)
{
    (void)state;
    assert_true(mentions(play("odd-image"), "gaps", "layout"));
    assert_true(mentions(play("long-list"), "gaps", "too long"));

    const json_t *report =
        TRACE(0, "--", "env", "-u", "ZE_ENABLE_TRACING_LAYER", built("level_zero_play"), "replay")
            ->json;
    assert_false(has_attached(report, "level_zero"));
    assert_true(mentions(report, "gaps", "ZE_ENABLE_TRACING_LAYER"));
}

static void attaches_to_a_plugin_that_is_opened_twice(void **state)
{
    (void)state;
    last = TRACE(0, "--", built("level_zero_plugin_host"), built("liblevel_zero_plugin.so"),
                 "replay", "replay");
    assert_totals(last->json, 30000, 28);
    assert_marked(SITE(last->json, .action = "copy_to_device"), "scenes.c", "append=");
}

static void attaches_to_a_loader_that_is_looked_up(void **state)
{
    (void)state;
    const json_t *report = trace("level_zero_looked_up", NULL);
    assert_totals(report, 1000, 0);
    assert_site_is(SITE(report, .action = "copy_to_device"), "looked_up.c", 0);
}

static void attaches_to_a_loader_that_binds_to_itself(void **state)
{
    (void)state;
    if (access(built("libzcbuf-arm-import.so"), F_OK) != 0)
        skip(); /* dlsym is wrapped only where OpenCL is intercepted */
    assert_totals(trace("level_zero_looked_up", "bound"), 1000, 0);
    last = TRACE(0, "--", built("zcbuf"), "run", built("level_zero_looked_up"), "bound");
    assert_totals(last->json, 1000, 0);
}

static void warns_of_sycls_own_copies(void **state)
{
    (void)state;
    const json_t *report = TRACE(0, "--", built("level_zero_plugin_host"),
                                 built("liblevel_zero_sycl_plugin.so"), "replay")
                               ->json;
    assert_int_equal(mentions(report, "gaps", "sycl::buffer"), integrated);
}

static void finds_the_copies_behind_buffers(void **state)
{
    (void)state;
    const json_t *report = trace("level_zero_gray", "buffers");
    assert_totals(report, (uint64_t)FRAMES * 3 * PIXELS, (uint64_t)FRAMES * PIXELS);
    assert_finding(report, "explicit-copy");
    assert_marked(SITE(report, .action = "copy_to_device"), "gray.c", "in=");
    assert_marked(SITE(report, .action = "copy_to_host"), "gray.c", "back=");
    assert_finding(report, "blocking-calls");
    assert_null(finding_of(report, "allocation-per-frame"));
}

static void finds_usm_allocated_in_every_frame(void **state)
{
    (void)state;
    const json_t *report = trace("level_zero_gray", "fresh-usm");
    assert_totals(report, 0, 0);
    const json_t *finding = assert_finding(report, "allocation-per-frame");
    assert_marked(finding, "gray.c", "allocate=");
    assert_int_equal(number_at(finding, "count"), FRAMES);
    assert_int_equal(json_array_size(array_at(report, "findings")), 1);
}

static void passes_the_mended_program(void **state)
{
    (void)state;
    const json_t *report =
        TRACE(0, "--fail-on-copy", "--", built("level_zero_gray"), "mended")->json;
    assert_int_equal(COUNT(report, .action = "kernel"), FRAMES);
    assert_clean(report);
}

int main(void)
{
    const char *model = getenv("STANDIN_LEVEL_ZERO_MODEL");
    if (!model) {
        fprintf(stderr, "run this through with-runtime.sh standin-level-zero-MODEL\n");
        return 2;
    }
    integrated = !strcmp(model, "integrated");

    const struct CMUnitTest on_both[] = {
        cmocka_unit_test(counts_by_direction_and_memory),
        cmocka_unit_test(shared_memory_migrates_on_a_discrete_device),
        cmocka_unit_test(warns_of_sycls_own_copies),
    };
    const struct CMUnitTest on_integrated[] = {
        cmocka_unit_test(finds_the_copies_behind_buffers),
        cmocka_unit_test(finds_usm_allocated_in_every_frame),
        cmocka_unit_test(passes_the_mended_program),
    };
    const struct CMUnitTest on_discrete[] = {
        cmocka_unit_test(counts_regions_and_images),
        cmocka_unit_test(counts_a_list_each_time_it_runs),
        cmocka_unit_test(never_counts_a_discarded_list),
        cmocka_unit_test(counts_all_threads),
        cmocka_unit_test(tells_waiting_from_copying),
        cmocka_unit_test(shared_memory_that_was_freed_hides_nothing),
        cmocka_unit_test(follows_imports),
        cmocka_unit_test(says_what_it_could_not_count),
        cmocka_unit_test(attaches_to_a_plugin_that_is_opened_twice),
        cmocka_unit_test(attaches_to_a_loader_that_is_looked_up),
        cmocka_unit_test(attaches_to_a_loader_that_binds_to_itself),
    };
    int failures = cmocka_run_group_tests(on_both, NULL, NULL);
    failures += integrated ? cmocka_run_group_tests(on_integrated, NULL, NULL)
                           : cmocka_run_group_tests(on_discrete, NULL, NULL);
    return failures != 0;
}
