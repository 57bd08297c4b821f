#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Before cmocka.h, whose fail() macro would replace the declaration of a function of that name. */
#include "examples/video/y4m.h"

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Parses from a block of the exact size, so that ASan sees any read beyond it. */
static bool parse(const char *text, size_t length, video_format *format, failure *why)
{
    char *line = malloc(length ? length : 1);
    assert_non_null(line);
    memcpy(line, text, length);
    *why = (failure){""};
    bool parsed = format ? y4m_parse_header(line, length, format, why)
                         : y4m_parse_frame_line(line, length, why);
    free(line);
    assert_int_equal(parsed, why->text[0] == '\0');
    return parsed;
}

static video_format accepted(const char *text)
{
    video_format format = {0};
    failure why;
    if (!parse(text, strlen(text), &format, &why))
        fail_msg("%s was refused: %s", text, why.text);
    return format;
}

static void expect_refusal(const char *text, size_t length, video_format *format, const char *cause)
{
    failure why;
    if (parse(text, length, format, &why) || !strstr(why.text, cause))
        fail_msg("%.*s gave \"%s\", not \"%s\"", (int)length, text, why.text, cause);
}

static void tags_come_in_any_order(void **state)
{
    (void)state;
    video_format format = accepted("YUV4MPEG2 XA=1 C422 Q A10:11  It H480 F30000:1001 W720 X \n");
    assert_int_equal(format.width, 720);
    assert_int_equal(format.height, 480);
    assert_string_equal(format.pixels->name, "yuv422p");
    char line[Y4M_MAX_LINE];
    size_t length = y4m_gray_header(&format, line);
    assert_string_equal(line, "YUV4MPEG2 W720 H480 F30000:1001 It A10:11 Cmono XCOLORRANGE=FULL\n");
    assert_int_equal(length, strlen(line));
}

static void unknowns_stay_unknown(void **state)
{
    (void)state;
    video_format format = accepted("YUV4MPEG2 W1 H1 F25:0 Im\n");
    assert_int_equal(format.rate.numerator, 0);
    assert_int_equal(format.aspect.numerator, 0);
    assert_int_equal(format.interlacing, '?');
}

static void layouts_have_their_size_and_range(void **state)
{
    (void)state;
    static const struct {
        const char *header;
        size_t bytes;
        bool limited;
    } cases[] = {
        {"YUV4MPEG2 W5 H3\n", 27, true},
        {"YUV4MPEG2 W5 H3 C420\n", 27, true},
        {"YUV4MPEG2 W5 H3 C420jpeg\n", 27, true},
        {"YUV4MPEG2 W5 H3 C420mpeg2\n", 27, true},
        {"YUV4MPEG2 W5 H3 C420paldv\n", 27, true},
        {"YUV4MPEG2 W5 H3 C411\n", 27, true},
        {"YUV4MPEG2 W9 H1 C411\n", 15, true},
        {"YUV4MPEG2 W5 H3 C422\n", 33, true},
        {"YUV4MPEG2 W5 H3 C444\n", 45, true},
        {"YUV4MPEG2 W5 H3 C444alpha\n", 60, true},
        {"YUV4MPEG2 W5 H3 Cmono\n", 15, false},
        {"YUV4MPEG2 W5 H3 XYSCSS=444\n", 45, true},
        {"YUV4MPEG2 W5 H3 C422 XYSCSS=420JPEG\n", 33, true},
        {"YUV4MPEG2 W5 H3 XCOLORRANGE=FULL C420\n", 27, false},
        {"YUV4MPEG2 W5 H3 XCOLORRANGE=LIMITED Cmono\n", 15, true},
        {"YUV4MPEG2 W1 H1\n", 3, true},
        {"YUV4MPEG2 W8192 H8192 C444alpha\n", 268435456, true},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        video_format format = accepted(cases[i].header);
        if (frame_bytes(&format) != cases[i].bytes || format.limited_range != cases[i].limited)
            fail_msg("%s was misread", cases[i].header);
    }
}

static void bad_headers_name_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"RIFF....AVI ", "does not start with YUV4MPEG2"},
        {"YUV4MPEG22 W1 H1\n", "does not start with YUV4MPEG2"},
        {"YUV4MPEG2\n", "no width"},
        {"YUV4MPEG2 W4\n", "no height"},
        {"YUV4MPEG2 W4 H4\r\n", "CR LF"},
        {"YUV4MPEG2 W0 H4\n", "width '0'"},
        {"YUV4MPEG2 W H4\n", "width ''"},
        {"YUV4MPEG2 W-4 H4\n", "width '-4'"},
        {"YUV4MPEG2 W4px H4\n", "width '4px'"},
        {"YUV4MPEG2 W4 H8193\n", "height '8193' is not a number from 1 to 8192"},
        {"YUV4MPEG2 W4 H18446744073709551620\n", "height"},
        {"YUV4MPEG2 W4 H4 W8\n", "two W tags"},
        {"YUV4MPEG2 W4 H4 F29.97\n", "frame rate '29.97'"},
        {"YUV4MPEG2 W4 H4 A1:\n", "pixel aspect '1:'"},
        {"YUV4MPEG2 W4 H4 Ix\n", "interlacing 'x'"},
        {"YUV4MPEG2 W4 H4 C420p10\n", "'420p10' is not supported"},
        {"YUV4MPEG2 W4 H4 Cmono16\n", "'mono16' is not supported"},
        {"YUV4MPEG2 W4 H4 XYSCSS=444P12\n", "'444P12' is not supported"},
        {"YUV4MPEG2 W4 H4 C\n", "'' is not supported"},
        {"YUV4MPEG2 W4 H4 C%n\033[0m\n", "'%n\\x1b[0m' is not supported"},
        {"YUV4MPEG2 W4 H4 XCOLORRANGE=WIDE\n", "range 'WIDE'"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refusal(cases[i][0], strlen(cases[i][0]), &(video_format){0}, cases[i][1]);
    static const char with_nul[] = "YUV4MPEG2 W4 H4 C420\0p10\n";
    expect_refusal(with_nul, sizeof with_nul - 1, &(video_format){0}, "'420\\x00p10'");
}

static void every_prefix_is_cut_short(void **state)
{
    (void)state;
    const char *header = "YUV4MPEG2 W720 H480 C420\n";
    for (size_t length = 1; length < strlen(header); length++)
        expect_refusal(header, length, &(video_format){0}, "header is cut short");
    const char *frame = "FRAME Ipp?\n";
    for (size_t length = 1; length < strlen(frame); length++)
        expect_refusal(frame, length, NULL, "FRAME line is cut short");
}

static void lines_have_a_limit(void **state)
{
    (void)state;
    char line[Y4M_MAX_LINE + 1] = "YUV4MPEG2 W1 H1 C";
    size_t start = strlen(line);
    memset(line + start, '\t', Y4M_MAX_LINE - start);
    expect_refusal(line, Y4M_MAX_LINE, &(video_format){0}, "longer than the limit");
    line[Y4M_MAX_LINE - 1] = '\n';
    expect_refusal(line, Y4M_MAX_LINE, &(video_format){0}, "\\x09...' is not supported");
    line[start - 1] = 'X';
    assert_int_equal(accepted(line).width, 1);
}

static void frame_lines_may_have_parameters(void **state)
{
    (void)state;
    failure why;
    assert_true(parse("FRAME\n", 6, NULL, &why));
    assert_true(parse("FRAME Itp? XA=1\n", 16, NULL, &why));
    expect_refusal("FRAMES\n", 7, NULL, "found 'FRAMES\\x0a'");
    expect_refusal("\x9b\xff\x80RAME", 7, NULL, "found '\\x9b\\xff\\x80RAME'");
    expect_refusal("\nFRAME\n", 7, NULL, "where FRAME should be");
    expect_refusal("FRAME\r\n", 7, NULL, "CR LF");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tags_come_in_any_order),
        cmocka_unit_test(unknowns_stay_unknown),
        cmocka_unit_test(layouts_have_their_size_and_range),
        cmocka_unit_test(bad_headers_name_the_cause),
        cmocka_unit_test(every_prefix_is_cut_short),
        cmocka_unit_test(lines_have_a_limit),
        cmocka_unit_test(frame_lines_may_have_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
