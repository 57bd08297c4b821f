/* A Python program's calls are put down to its script. An argument names another interpreter. */
#include <stdio.h>

#include "fixture.h"

static const char *python = "python3";

static void play_script(const char *name)
{
    trace(WORDS(python, SCRIPT, BUILT, name));
}

static void each_thread_has_its_own_line(void **state)
{
    (void)state;
    play_script("threads");
    assert_int_equal(run.site_count, 3);
    for (size_t i = 0; i < run.site_count; i++) {
        assert_place(&run.sites[i], SCRIPT, i < 2 ? "work" : "frames");
        assert_int_equal(run.sites[i].tally.count, 900);
    }
}

static void a_framework_is_named_and_the_users_extension_wins(void **state)
{
    (void)state;
    play_script("libraries");
    assert_int_equal(run.site_count, 2);
    assert_place(&run.sites[0], SCRIPT, "libraries");
    assert_string_equal(run.sites[0].place.through, "libopencv_core.so.406");
    assert_string_equal(run.sites[1].place.module, BUILT "/first.so");
}

static void without_a_script_the_nearest_frame_is_taken(void **state)
{
    (void)state;
    play_script("only_installed");
    assert_place(&run.sites[0], "/site-packages/torch/cuda.py", "<lambda>");
}

static void a_script_may_have_any_name(void **state)
{
    (void)state;
    play_script("names");
    assert_int_equal(run.site_count, 4);
    assert_place(&run.sites[0], "\n%s\xc3\xa9.py", "call");
    assert_place(&run.sites[1], "\xe2\x82\xac\xff.py", "call");
    assert_place(&run.sites[2], "\xf0\x9f\x98\x80.py", "call");
    assert_place(&run.sites[3], "xxxx", "call");
}

static void too_many_places_keep_the_totals(void **state)
{
    (void)state;
    play_script("many_places");
    assert_int_equal(total().count, 5000);
    assert_int_equal(run.sites[1000].place.line, 1002);
    assert_null(run.sites[run.site_count - 1].place.module);
    assert_true(has_note(false, "more places"));
}

int main(int count, char **words)
{
    if (count > 1)
        python = words[1];
    if (status_of(WORDS(python, "-c",
                        "import ctypes, sys, sysconfig; sys.exit(sys.maxsize < 2**32 or "
                        "not (3, 8) <= sys.version_info[:2] <= (3, 14) or "
                        "bool(sysconfig.get_config_var('Py_GIL_DISABLED')))")) != 0) {
        printf("skipped: %s is not a 64-bit CPython 3.8 to 3.14 with ctypes and a GIL\n", python);
        return 77;
    }
    const struct CMUnitTest tests[] = {
        TEST(each_thread_has_its_own_line),
        TEST(a_framework_is_named_and_the_users_extension_wins),
        TEST(without_a_script_the_nearest_frame_is_taken),
        TEST(a_script_may_have_any_name),
        TEST(too_many_places_keep_the_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
