/* Drivers that crash, hang or chatter. The stand-in's model says which of the first two. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/doctor/report.h"

static const char *fate;

/* A hang is waited out, so its limit is short; the steps before it only open the device. */
static const char *limit(void)
{
    return strcmp(fate, "hang") == 0 ? "5" : "500";
}

static int forget_settings(void **state)
{
    (void)state;
    setenv("ZCBUF_CUDA_LIBRARY", "/nonexistent/driver.so", 1);
    unsetenv("ZCBUF_OPENCL_LIBRARY");
    unsetenv("ZCBUF_TEST_UNRULY");
    unsetenv("ZCBUF_STANDIN_OPENCL_FAIL");
    return setenv("ZCBUF_STANDIN_OPENCL_TROUBLE_AT", "context", 1);
}

/* This process inherits whatever the command leaves behind, alive or as a zombie. */
static void assert_no_process_is_left(void)
{
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

static void the_step_is_named_and_earlier_results_are_kept(void **state)
{
    (void)state;
    setenv("ZCBUF_STANDIN_OPENCL_TROUBLE_AT", "kernel", 1);
    /* So that the first experiment has a result without reaching a kernel. */
    setenv("ZCBUF_STANDIN_OPENCL_FAIL", "clCreateBuffer:1:-5", 1);
    const json_t *device = only_device(ZCBUF(1, "doctor", "--json", "--time-limit", limit()));
    assert_true(json_is_false(json_object_get(device, "complete")));
    assert_contains(text_at(device, "driver_file"), "libstandin-opencl.so");
    assert_string_equal(text_at(finding_of(device, fate), "step"), "proving opencl.alloc_host_ptr");
    assert_contains(text_at(method_of(device, "opencl.use_host_ptr"), "reason"), "(-5)");
    assert_string_equal(text_at(method_of(device, "opencl.alloc_host_ptr"), "verdict"), "unknown");
    assert_null(json_object_get(device, "advice"));
    assert_no_process_is_left();
}

/* Registers a driver beside the stand-in. NULL takes it out again. */
static void set_entry(const char *name, const char *library)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("OCL_ICD_VENDORS"), name);
    if (!library) {
        assert_int_equal(remove(path), 0);
        return;
    }
    FILE *entry = fopen(path, "we");
    assert_non_null(entry);
    fprintf(entry, "%s\n", library);
    assert_int_equal(fclose(entry), 0);
}

static void the_next_device_is_still_examined(void **state)
{
    (void)state;
    set_entry("the-next.icd", getenv("ZCBUF_STANDIN_OPENCL_POCL"));
    const outcome *run = ZCBUF(1, "doctor", "--json", "--untimed", "--time-limit", limit());
    set_entry("the-next.icd", NULL);

    const json_t *broken = item_with(run->json, "devices", "kind", "integrated");
    assert_string_equal(text_at(finding_of(broken, fate), "step"), "opening the device");
    const json_t *sound = item_with(run->json, "devices", "kind", "cpu");
    assert_contains(text_at(sound, "driver_file"), "libpocl");
    assert_string_equal(text_at(method_of(sound, "opencl.use_host_ptr"), "verdict"), "shared");
    assert_no_process_is_left();
}

static void an_entry_that_kills_the_loader_is_singled_out(void **state)
{
    (void)state;
    set_entry("a-killer.icd", UNRULY_DRIVER);
    setenv("ZCBUF_TEST_UNRULY", "abort", 1);
    const outcome *run = ZCBUF(1, "doctor", "--json", "--time-limit", limit());
    set_entry("a-killer.icd", NULL);
    assert_contains(text_at(finding_of(run->json, "icd-faulty"), "problem"), "/a-killer.icd");
    assert_string_equal(text_at(only_device(run), "name"), "Stand-in GPU that crashes");
    assert_no_process_is_left();
}

static void the_text_tells_of_a_crash(void **state)
{
    (void)state;
    const outcome *run = ZCBUF(1, "doctor");
    assert_contains(run->out, "Stand-in GPU that crashes");
    assert_contains(run->out, "while opening the device");
}

static const outcome *load_unruly(const char *variable, const char *deed)
{
    setenv(variable, UNRULY_DRIVER, 1);
    setenv("ZCBUF_TEST_UNRULY", deed, 1);
    const outcome *run = ZCBUF(1, "doctor", "--json", "--time-limit", "500");
    assert_contains(run->err, "chatter");
    assert_string_equal(text_at(finding_of(run->json, "crash"), "step"), "loading the driver");
    return run;
}

static void a_driver_that_dies_while_loading_spoils_no_json(void **state)
{
    (void)state;
    const outcome *run = load_unruly("ZCBUF_OPENCL_LIBRARY", "abort");
    assert_contains(text_at(finding_of(run->json, "crash"), "problem"), "signal 6");
    run = load_unruly("ZCBUF_OPENCL_LIBRARY", "exit");
    assert_contains(text_at(finding_of(run->json, "crash"), "problem"), "status 0");
    assert_no_process_is_left();
}

static void a_drivers_helper_is_ended_too(void **state)
{
    (void)state;
    load_unruly("ZCBUF_OPENCL_LIBRARY", "fork");
    int how;
    assert_true(wait(&how) > 0);
    assert_true(WIFSIGNALED(how) && WTERMSIG(how) == SIGKILL);
}

#ifdef ZCB_HAVE_CUDA
static void one_apis_crash_hides_no_others_devices(void **state)
{
    (void)state;
    assert_string_equal(text_at(only_device(load_unruly("ZCBUF_CUDA_LIBRARY", "abort")), "id"),
                        "opencl:0");
}
#endif

#define TEST(name) cmocka_unit_test_setup(name, forget_settings)

int main(void)
{
    const struct CMUnitTest hangs[] = {TEST(the_step_is_named_and_earlier_results_are_kept)};
    const struct CMUnitTest crashes[] = {
        TEST(the_step_is_named_and_earlier_results_are_kept),
        TEST(the_next_device_is_still_examined),
        TEST(an_entry_that_kills_the_loader_is_singled_out),
        TEST(the_text_tells_of_a_crash),
        TEST(a_driver_that_dies_while_loading_spoils_no_json),
        TEST(a_drivers_helper_is_ended_too),
#ifdef ZCB_HAVE_CUDA
        TEST(one_apis_crash_hides_no_others_devices),
#endif
    };
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fate = strstr(runtime_name(), "hang") ? "hang" : "crash";
    if (strcmp(fate, "hang") == 0)
        return cmocka_run_group_tests(hangs, NULL, NULL);
    return cmocka_run_group_tests(crashes, NULL, NULL);
}
