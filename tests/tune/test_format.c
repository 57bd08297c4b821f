/* The profile's text: the sample of version 1, as people might edit or damage it. */
#include <ctype.h>
#include <stdio.h>

#include "checks.h"
#include "core/profile_format.h"
#include "os/files.h"

static char text[ZCB_PROFILE_MAX_BYTES + 1];
static char why[ZCB_PROFILE_WHY_SIZE];
static zcb_profile_key key;
static zcb_profile_entries entries;

static void start_over(void)
{
    static const char *const parts[] = {"opencl", "Sample GPU\xC2\xAE 100%",
                                        "3.0; OpenCL 3.0 v1.r32p1", "", "5.10.160-sample"};
    for (int part = 0; part < ZCB_KEY_PARTS; part++)
        zcb_set_key(&key, (zcb_key_part)part, parts[part]);
    size_t size;
    assert_int_equal(zcb_read_file(SAMPLE, text, ZCB_PROFILE_MAX_BYTES, &size), 0);
}

static bool parse(void)
{
    return zcb_parse_profile(text, strlen(text), &key, &entries, why);
}

static void assert_reads_as_the_sample(void)
{
    if (!parse())
        fail_msg("%s", why);
    const zcb_costs expected = {0, 180000, .125, .25, .1875, .21875, .09375, 1, .125};
    assert_int_equal(entries.count, 3);
    assert_string_equal(entries.items[0].method, "opencl.use_host_ptr");
    assert_int_equal(entries.items[0].verdict, ZCB_COPIED);
    assert_false(entries.items[0].has_costs);
    assert_int_equal(entries.items[1].verdict, ZCB_SHARED);
    assert_memory_equal(&entries.items[1].costs, &expected, sizeof expected);
    assert_true(entries.items[2].costs.gpu_read_ns_per_byte == .5);
}

static void assert_refused(const char *cause)
{
    assert_false(parse());
    assert_int_equal(entries.count, 0);
    assert_has(why, cause);
}

TEST(version_1_is_read_and_written_again)
{
    start_over();
    assert_reads_as_the_sample();
    zcb_format_profile(&key, &entries, text);
    assert_reads_as_the_sample();
}

static void replace_all(char old, const char *with)
{
    static char edited[sizeof text];
    char *to = edited;
    for (const char *from = text; *from; from++)
        to += *from == old ? sprintf(to, "%s", with) : sprintf(to, "%c", *from);
    memcpy(text, edited, sizeof text);
}

TEST(an_editors_habits_change_nothing)
{
    static const char *const line_ends[] = {"\r\n", "\r", " \t\n\n  ", "\n# note\n",
                                            " # caf\xC3\xA9\n"};
    for (size_t i = 0; i < sizeof line_ends / sizeof *line_ends; i++) {
        start_over();
        replace_all('\n', line_ends[i]);
        assert_reads_as_the_sample();
    }
    start_over();
    replace_all(' ', " \t ");
    replace(text, "end\n", "end # no line end");
    for (char *at = text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    replace(text, "Z", "\xEF\xBB\xBFZ");
    assert_reads_as_the_sample();
}

TEST(a_profile_cut_short_anywhere_is_refused)
{
    start_over();
    for (size_t size = strlen(text) - 1; size-- > 0;) {
        text[size] = '\0';
        assert_refused(size == 0 || size >= strlen("zcbuf-profile") ? "cut short" : "not start");
    }
}

TEST(a_change_to_any_part_of_the_key_drops_it)
{
    static const char *const names[] = {"api", "device", "driver", "layers", "kernel"};
    for (int part = 0; part < ZCB_KEY_PARTS; part++) {
        start_over();
        zcb_set_key(&key, (zcb_key_part)part, "5.10.160");
        assert_refused(names[part]);
    }
}

TEST(damage_is_named)
{
    static const char *const edits[][3] = {
        {"profile 1", "profile 2", "version 2"},
        {"zcbuf-profile", "something", "does not start"},
        {"180000", "180,000", "line 10 is damaged: a whole number"},
        {"180000", "1.5", "whole number"},
        {"180000", "-1", "whole number"},
        {"180000", "nan", "whole number"},
        {"180000", "18446744073709551617", "whole number"},
        {"180000", "180 000", "name is unknown"},
        {" cold 1048576", "", "\"cold\" is missing"},
        {" 1048576", " # 1048576", "expected, at its end"},
        {"cpu_read", "cpu-read", "at \"cpu-read\""},
        {"driver 3.0;",
         "driver\xC2\xA0"
         "3.0;",
         "line 5 is damaged: byte 7 is 0xC2"},
        {"opencl.mirror", "opencl.mirror\x1B", "0x1B"},
        {"-sample\n", "-sample 2\n", "\"kernel\" has changed"},
        {"cpu_read", "cpu_write", "repeated"},
        {"shared", "maybe", "verdict is expected"},
        {"shared", "shared copied", "too many words"},
        {"verdict opencl.mirror", "verdict opencl.use_host_ptr", "already"},
        {"costs opencl.mirror", "costs opencl.alloc_host_ptr", "already"},
        {"layers\n", "", "\"layers\" is missing"},
        {"layers\n", "colour blue\n", "first word"},
        {"end\n", "end\nend\n", "after"},
    };
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        start_over();
        replace(text, edits[i][0], edits[i][1]);
        assert_refused(edits[i][2]);
    }
    start_over();
    assert_false(zcb_parse_profile(text, strlen(text) + 1, &key, &entries, why));
    assert_has(why, "zero bytes");
}

TEST(the_limits_hold)
{
    char line[128];
    start_over();
    for (int i = 3; i <= ZCB_PROFILE_MAX_METHODS; i++) {
        assert_true(parse());
        snprintf(line, sizeof line, "\nverdict method%d shared\nend", i);
        replace(text, "\nend", line);
    }
    assert_refused("more than 32 methods");
    start_over();
    snprintf(line, sizeof line, "%064d", 0);
    replace(text, "opencl.mirror", line);
    assert_refused("63 bytes");
}

TEST(a_drivers_strings_stay_text)
{
    char name[2000] = "GPU\nend\r\n# \xFF\x1B[2J %s %0A\nverdict opencl.mirror shared ";
    memset(name + strlen(name), 'x', sizeof name - strlen(name) - 1);
    start_over();
    assert_true(parse());
    zcb_set_key(&key, ZCB_KEY_DEVICE, name);
    zcb_format_profile(&key, &entries, text);
    assert_reads_as_the_sample();
    name[sizeof name - 2] = 'y';
    zcb_set_key(&key, ZCB_KEY_DEVICE, name);
    assert_refused("device");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_is_read_and_written_again),
        cmocka_unit_test(an_editors_habits_change_nothing),
        cmocka_unit_test(a_profile_cut_short_anywhere_is_refused),
        cmocka_unit_test(a_change_to_any_part_of_the_key_drops_it),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(the_limits_hold),
        cmocka_unit_test(a_drivers_strings_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
