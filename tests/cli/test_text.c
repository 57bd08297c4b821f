/* Text of any bytes, on a terminal and in JSON. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/cli/invoke.h"
#include "tools/cli/json.h"
#include "tools/cli/terminal.h"
#include "tools/cli/text.h"

#define BAD "\xEF\xBF\xBD"

static const struct example {
    const char *text, *on_terminal, *in_json;
} examples[] = {
    {"", "", ""},
    {"Mali-G610 \"r0p0\"", "Mali-G610 \"r0p0\"", "Mali-G610 \"r0p0\""},
    {"µ€😀", "µ€😀", "µ€😀"},
    {"\033[2J\n\x7F", "\\x1b[2J\\x0a\\x7f", "\033[2J\n\x7F"},
    {"\xC2\x9B", "\\xc2\\x9b", "\xC2\x9B"},                        /* the one-character escape */
    {"\xE2\x80\xA8", "\\xe2\\x80\\xa8", "\xE2\x80\xA8"},           /* a line separator */
    {"Intel\xAE!", "Intel\\xae!", "Intel" BAD "!"},                /* Latin-1 */
    {"cut \xE2\x82", "cut \\xe2\\x82", "cut " BAD BAD},            /* truncated */
    {"\xC0\xAF", "\\xc0\\xaf", BAD BAD},                           /* overlong */
    {"\xED\xA0\x80", "\\xed\\xa0\\x80", BAD BAD BAD},              /* a surrogate */
    {"\xF4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", BAD BAD BAD BAD}, /* past the last code */
    {0},
};

static void only_harmless_characters_reach_a_terminal(void **state)
{
    (void)state;
    for (const struct example *each = examples; each->text; each++) {
        char shown[64] = "";
        FILE *stream = fmemopen(shown, sizeof shown, "w");
        assert_non_null(stream);
        text_print(stream, each->text);
        assert_int_equal(fclose(stream), 0);
        assert_string_equal(shown, each->on_terminal);
    }
}

static void any_bytes_make_a_json_string(void **state)
{
    (void)state;
    for (const struct example *each = examples; each->text; each++) {
        json_t *string = json_text(each->text);
        assert_non_null(string);
        assert_string_equal(json_string_value(string), each->in_json);
        json_decref(string);
    }
}

static void no_color_turns_styles_off(void **state)
{
    (void)state;
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    if (screen < 0 || grantpt(screen) != 0 || unlockpt(screen) != 0)
        skip();
    FILE *terminal = fdopen(open(ptsname(screen), O_WRONLY | O_NOCTTY), "w");
    assert_non_null(terminal);
    setenv("TERM", "xterm", 1);
    setenv("NO_COLOR", "1", 1);
    terminal_style(terminal, STYLE_GREEN);
    unsetenv("NO_COLOR");
    terminal_style(terminal, STYLE_RED);
    assert_int_equal(fflush(terminal), 0);

    char shown[32] = "";
    assert_true(read(screen, shown, sizeof shown - 1) > 0);
    assert_string_equal(shown, "\033[31m");
    assert_int_equal(fclose(terminal), 0);
    close(screen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_harmless_characters_reach_a_terminal),
        cmocka_unit_test(any_bytes_make_a_json_string),
        cmocka_unit_test(no_color_turns_styles_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
