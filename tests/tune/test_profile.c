/* Tuning a device once, and what later runs make of its profile. Nothing depends on the times. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checks.h"

/* A small pool keeps the timed frames small. */
#define OPTIONS(...) ZCB_OPTIONS(.max_bytes = 8 * MIB, __VA_ARGS__)
#define INPUT ZCB_DESC(.size = MIB, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE)

static zcb_device *device;
static zcb_profile_info profile;
static const char *mirror;
static char path[sizeof profile.path];
static char tuned_text[16384];
static char text[100000];
static zcb_costs tuned_costs = ZCB_INIT(zcb_costs);

static void look_at_profile(void)
{
    profile = (zcb_profile_info)ZCB_INIT(zcb_profile_info);
    assert_ok(zcb_device_get_profile(device, &profile));
}

static void reopen(const zcb_options *options)
{
    zcb_close(device);
    assert_ok(zcb_open(NULL, options, &device));
    look_at_profile();
}

static void read_text(char *into, size_t capacity)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    into[fread(into, 1, capacity - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
}

static void reopen_with_text(void)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    reopen(NULL);
}

static zcb_buffer_info allocated(const zcb_desc *desc)
{
    zcb_buffer *buffer;
    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    assert_ok(zcb_alloc(device, desc, &buffer));
    assert_ok(zcb_buffer_get_info(buffer, &info));
    assert_ok(zcb_release(buffer));
    return info;
}

static zcb_method_info proved(const char *method)
{
    zcb_method_info info = ZCB_INIT(zcb_method_info);
    assert_ok(zcb_prove(device, method, &info));
    return info;
}

static bool on(const char *runtime)
{
    const char *actual = getenv("ZCBUF_TEST_RUNTIME");
    return actual && strstr(actual, runtime);
}

static int tune_once(void **state)
{
    (void)state;
    reopen(OPTIONS(.policy = ZCB_MUST_SHARE));
    for (size_t i = 0; zcb_method_name(device, i); i++)
        mirror = zcb_method_name(device, i);
    memcpy(path, profile.path, sizeof path);
    assert_false(profile.has_timings);
    assert_int_equal(zcb_tuned_costs(device, mirror, &tuned_costs), ZCB_END);
    assert_ok(zcb_tune(device));
    assert_ok(zcb_tuned_costs(device, mirror, &tuned_costs));
    read_text(tuned_text, sizeof tuned_text);
    return 0;
}

static int restore(void **state)
{
    (void)state;
    memcpy(text, tuned_text, sizeof tuned_text);
    reopen_with_text();
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    zcb_close(device);
    return 0;
}

TEST(the_next_run_has_the_timings)
{
    assert_true(profile.has_timings);
    assert_string_equal(profile.state, "read");
    assert_has(path, "/cache/zcbuf/");
    zcb_costs costs = ZCB_INIT(zcb_costs);
    assert_ok(zcb_tuned_costs(device, mirror, &costs));
    assert_float_equal((float)costs.gpu_read_ns_per_byte, (float)tuned_costs.gpu_read_ns_per_byte,
                       1e-5F);
    assert_float_equal((float)costs.fixed_ns, (float)tuned_costs.fixed_ns, 1);

    zcb_rank_info info = ZCB_INIT(zcb_rank_info);
    size_t place = 0;
    for (bool usable = true; zcb_rank(device, INPUT, place, &info) == ZCB_OK; place++) {
        assert_true(usable || !info.usable);
        usable = info.usable;
        assert_int_equal(info.predicted_ns > 0,
                         (info.verdict == ZCB_SHARED && !strstr(info.method, "dma_buf")) ||
                             strcmp(info.method, mirror) == 0);
        if (place == 0)
            assert_string_equal(allocated(INPUT).method, info.method);
    }
    assert_true(zcb_method_name(device, place - 1) && !zcb_method_name(device, place));
}

TEST(timings_decide_unless_overridden)
{
    if (on("standin-opencl")) /* one cannot share, and the other's fresh proofs are slow */
        skip();
    char *end = strstr(text, "\nverdict") + 1;
    for (size_t i = 0; zcb_method_name(device, i); i++) {
        const char *name = zcb_method_name(device, i);
        end += sprintf(end,
                       "costs %s fixed %d cpu_write 1 cpu_read 1 gpu_read 1 gpu_write 1 gpu_pass 1 "
                       "cold 1 spread 0\n",
                       name, strcmp(name, mirror) == 0 ? 1000 : 1000000);
    }
    sprintf(end, "verdict later.method shared\nend\n");
    reopen_with_text();
    assert_has(profile.state, "no method \"later.method\"");
    zcb_buffer_info info = allocated(INPUT);
    assert_string_equal(info.method, mirror);
    assert_has(info.reason, "timings");

    reopen(ZCB_OPTIONS(.profile = ZCB_PROFILE_NONE));
    const char *by_rules = allocated(INPUT).method;
    assert_string_not_equal(by_rules, mirror);
    const char *const overrides[][2] = {{"ZCBUF_METHOD", by_rules}, {"ZCBUF_PROFILE", " None "}};
    for (size_t i = 0; i < 2; i++) {
        setenv(overrides[i][0], overrides[i][1], 1);
        reopen(NULL);
        unsetenv(overrides[i][0]);
        assert_string_equal(allocated(INPUT).method, by_rules);
    }
}

TEST(a_profile_that_does_not_fit_is_ignored)
{
    static const char *const edits[][3] = {{"\ndriver ", "\ndriver 0", "driver"},
                                           {"\nkernel ", "\nkernel 0", "kernel"},
                                           {"\nend\n", "", "cut short"},
                                           {"profile 1", "profile 2", "version 2"}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        memcpy(text, tuned_text, sizeof tuned_text);
        replace(text, edits[i][0], edits[i][1]);
        reopen_with_text();
        assert_false(profile.has_timings);
        assert_has(profile.state, edits[i][2]);
    }
    memset(text, '\n', sizeof text - 1);
    reopen_with_text();
    assert_has(profile.state, "larger than 65536 bytes");

    assert_true(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    reopen(NULL);
    assert_int_equal(unlink(path), 0);
    assert_has(profile.state, "not a regular file");
    assert_int_equal(allocated(ZCB_DESC(.size = 64, .method = mirror)).size, 64);
}

TEST(layers_have_a_profile_of_their_own)
{
    /* The driver is loaded, so only zcbuf reads this. */
    setenv("OPENCL_LAYERS", "liblayer.so", 1);
    reopen(NULL);
    unsetenv("OPENCL_LAYERS");
    assert_false(profile.has_timings);
    assert_string_not_equal(profile.path, path);
}

TEST(the_end_of_the_longest_layers_counts)
{
    static const char *const names[] = {"OPENCL_LAYERS", "CUDA_INJECTION64_PATH",
                                        "VK_INSTANCE_LAYERS", "LD_PRELOAD"};
    if (!on("standin-cuda")) /* a real driver may read these again */
        skip();
    char value[200], first[sizeof path];
    snprintf(value, sizeof value, "%0150d", 1);
    for (size_t i = 0; i < 4; i++)
        setenv(names[i], value, 1);
    reopen(NULL);
    memcpy(first, profile.path, sizeof first);
    value[149] = '2';
    setenv("LD_PRELOAD", value, 1);
    reopen(NULL);
    for (size_t i = 0; i < 4; i++)
        unsetenv(names[i]);
    assert_string_not_equal(profile.path, first);
}

TEST(a_stored_verdict_saves_the_large_trial)
{
    if (!on("mali"))
        skip();
    zcb_method_info info = proved("opencl.alloc_host_ptr");
    assert_true(info.stored && info.needs_upkeep && info.verdict == ZCB_SHARED);
    info = proved("opencl.arm_import");
    assert_true(!info.stored && info.needs_upkeep && info.verdict == ZCB_SHARED);
    reopen(ZCB_OPTIONS(.profile = ZCB_PROFILE_TIMINGS));
    assert_true(profile.has_timings);
    assert_false(proved("opencl.alloc_host_ptr").stored);
}

TEST(a_false_verdict_does_no_harm)
{
    if (!on("shadow"))
        skip();
    replace(text, "use_host_ptr copied", "use_host_ptr shared");
    replace(text, "nv_host unavailable", "nv_host shared");
    reopen_with_text();
    assert_int_equal(proved("opencl.nv_host").verdict, ZCB_UNAVAILABLE);
    assert_true(proved("opencl.use_host_ptr").stored);
    zcb_costs costs = ZCB_INIT(zcb_costs);
    assert_ok(zcb_measure(device, "opencl.use_host_ptr", &costs)); /* which checks the data */

    static _Alignas(4096) unsigned char image[8192];
    zcb_buffer *buffer;
    assert_int_equal(zcb_wrap(device, image,
                              ZCB_DESC(.planes = {{.row_bytes = 64, .rows = 64, .pitch = 128}},
                                       .method = "opencl.use_host_ptr"),
                              &buffer),
                     ZCB_ERR_NO_METHOD);
    assert_ok(zcb_tune(device));
    read_text(text, sizeof text);
    assert_has(text, "use_host_ptr copied");
}

TEST(measuring_stores_nothing_and_ignores_overrides)
{
    assert_int_equal(unlink(path), 0);
    setenv("ZCBUF_POLICY", "must-share", 1);
    reopen(OPTIONS(.wait = ZCB_WAIT_FAST));
    unsetenv("ZCBUF_POLICY");
    zcb_costs costs = ZCB_INIT(zcb_costs);
    assert_ok(zcb_measure(device, mirror, &costs));
    assert_true(costs.fixed_ns + costs.gpu_read_ns_per_byte > 0 && costs.cold_ns_per_byte > 0);
    look_at_profile();
    assert_false(profile.has_timings);
    assert_int_not_equal(access(path, F_OK), 0);
    zcb_counters counters = ZCB_INIT(zcb_counters);
    assert_ok(zcb_device_get_counters(device, &counters));
    assert_true(counters.bytes_to_gpu > 0 && counters.bytes_to_cpu > 0);
    assert_int_equal(counters.live_buffers + counters.reserved_bytes, 0);
}

TEST(a_failure_to_store_is_named_and_the_timings_are_kept)
{
    if (!on("cuda"))
        skip();
    reopen(OPTIONS(.cache_folder = path));
    assert_int_equal(zcb_tune(device), ZCB_ERR_STORAGE);
    assert_has(zcb_error(), "Not a directory");
    assert_has(zcb_error(), path);
    look_at_profile();
    assert_true(profile.has_timings);
}

static void *tune_beside(void *status)
{
    *(zcb_status *)status = zcb_tune(device);
    return NULL;
}

TEST(two_at_once_leave_a_whole_profile_in_the_callers_folder)
{
    if (!on("cuda-discrete"))
        skip();
    char folder[sizeof path + 32];
    snprintf(folder, sizeof folder, "%s.new/app's cache", path);
    reopen(ZCB_OPTIONS(.cache_folder = folder, .max_bytes = 32 * MIB));
    pthread_t other;
    zcb_status its_status = ZCB_END;
    assert_int_equal(pthread_create(&other, NULL, tune_beside, &its_status), 0);
    zcb_status status = zcb_tune(device);
    pthread_join(other, NULL);
    assert_ok(status);
    assert_ok(its_status);
    reopen(ZCB_OPTIONS(.cache_folder = folder));
    assert_has(profile.path, folder);
    assert_true(profile.has_timings);
}

TEST(bad_arguments_are_refused)
{
    zcb_costs costs = ZCB_INIT(zcb_costs);
    zcb_rank_info info = ZCB_INIT(zcb_rank_info);
    zcb_device *other;
    assert_int_equal(zcb_tune(NULL), ZCB_ERR_INVALID);
    assert_int_equal(zcb_measure(device, "fastest", &costs), ZCB_ERR_INVALID);
    assert_has(zcb_error(), mirror);
    assert_int_equal(zcb_measure(device, NULL, &costs), ZCB_ERR_INVALID);
    assert_int_equal(zcb_measure(device, mirror, &(zcb_costs){0}), ZCB_ERR_INVALID);
    assert_int_equal(zcb_rank(device, NULL, 0, &info), ZCB_ERR_INVALID);
    assert_int_equal(zcb_rank(device, ZCB_DESC(.size = 0), 0, &info), ZCB_ERR_INVALID);
    assert_int_equal(zcb_open(NULL, ZCB_OPTIONS(.profile = 3), &other), ZCB_ERR_INVALID);
    const char *first = zcb_method_name(device, 0);
    if (proved(first).verdict == ZCB_UNAVAILABLE)
        assert_int_equal(zcb_measure(device, first, &costs), ZCB_ERR_NO_METHOD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_next_run_has_the_timings, restore),
        cmocka_unit_test_setup(timings_decide_unless_overridden, restore),
        cmocka_unit_test_setup(a_profile_that_does_not_fit_is_ignored, restore),
        cmocka_unit_test_setup(layers_have_a_profile_of_their_own, restore),
        cmocka_unit_test_setup(the_end_of_the_longest_layers_counts, restore),
        cmocka_unit_test_setup(a_stored_verdict_saves_the_large_trial, restore),
        cmocka_unit_test_setup(a_false_verdict_does_no_harm, restore),
        cmocka_unit_test_setup(measuring_stores_nothing_and_ignores_overrides, restore),
        cmocka_unit_test_setup(a_failure_to_store_is_named_and_the_timings_are_kept, restore),
        cmocka_unit_test_setup(two_at_once_leave_a_whole_profile_in_the_callers_folder, restore),
        cmocka_unit_test_setup(bad_arguments_are_refused, restore),
    };
    return cmocka_run_group_tests(tests, tune_once, close_device);
}
