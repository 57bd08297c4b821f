/* The variables, as people type them and as files of settings deliver them. */
#include <stdio.h>
#include <stdlib.h>

#include "checks.h"
#include "core/settings.h"

static zcb_settings settings;

static zcb_status read_with(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    zcb_status status = zcb_read_settings(&settings);
    unsetenv(variable);
    return status;
}

TEST(an_editors_habits_change_nothing)
{
    static const char *const around[][2] = {
        {"", ""}, {" \t", " "}, {"", "\r"}, {"\r\n", "\r\n"}, {"\xEF\xBB\xBF ", "\r\n"}};
    static const char *const typed[][2] = {{"ZCBUF_POLICY", "Must_Copy"},
                                           {"ZCBUF_WAIT", "SLEEP"},
                                           {"ZCBUF_PROFILE", "Timings"},
                                           {"ZCBUF_METHOD", "CUDA.Mapped"}};
    for (size_t i = 0; i < sizeof around / sizeof *around; i++) {
        for (size_t which = 0; which < sizeof typed / sizeof *typed; which++) {
            char value[64];
            snprintf(value, sizeof value, "%s%s%s", around[i][0], typed[which][1], around[i][1]);
            assert_ok(read_with(typed[which][0], value));
            assert_int_equal(settings.policy, which == 0 ? ZCB_MUST_COPY : ZCB_POLICY_DEFAULT);
            assert_int_equal(settings.wait, which == 1 ? ZCB_WAIT_SLEEP : ZCB_WAIT_FAST);
            assert_int_equal(settings.profile, which == 2 ? ZCB_PROFILE_TIMINGS : ZCB_PROFILE_ALL);
            assert_string_equal(settings.method, which == 3 ? "cuda.mapped" : "");
        }
    }
}

static void assert_refused(const char *variable, const char *value, const char *cause)
{
    assert_int_equal(read_with(variable, value), ZCB_ERR_INVALID);
    assert_has(zcb_error(), variable);
    assert_has(zcb_error(), cause);
}

TEST(what_cannot_be_seen_is_named)
{
    assert_refused("ZCBUF_POLICY", "must\u2011copy", "0xE2 after \"must\"");
    assert_refused("ZCBUF_METHOD", "cuda.mapped\u00A0", "0xC2 after \"cuda.mapped\"");
    assert_refused("ZCBUF_WAIT", "fast\nsleep", "0x0A after \"fast\"");
    assert_refused("ZCBUF_PROFILE", "'none'", "\"'none'\", but must be one of: all, timings, none");
}

TEST(the_limit_is_on_the_word_and_not_on_the_space_round_it)
{
    char value[2048];
    snprintf(value, sizeof value, "%1500s%063d ", "", 0);
    assert_ok(read_with("ZCBUF_METHOD", value));
    assert_refused("ZCBUF_WAIT", value, "fast, sleep");
    snprintf(value, sizeof value, "%064d", 0);
    assert_refused("ZCBUF_METHOD", value, "longer than 63 bytes");
}

int main(void)
{
    unsetenv("ZCBUF_POLICY");
    unsetenv("ZCBUF_WAIT");
    unsetenv("ZCBUF_PROFILE");
    unsetenv("ZCBUF_METHOD");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_editors_habits_change_nothing),
        cmocka_unit_test(what_cannot_be_seen_is_named),
        cmocka_unit_test(the_limit_is_on_the_word_and_not_on_the_space_round_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
