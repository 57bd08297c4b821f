/* `zcbuf trace` on what needs a real GPU. The arguments are a source file's name and a command. */
#include <stdio.h>

#include "expectations.h"

enum {
    MAX_WORDS = 8
};

static const char *source;
static const char *arguments[MAX_WORDS + 2] = {"--"};

static void the_report_is_as_announced(void **state)
{
    (void)state;
    const outcome *traced = trace_invoke(0, arguments);
    assert_true(has_attached(traced->json, "cuda"));
    assert_as_announced(traced, source);
    assert_no_gap(traced->json);
    assert_false(mentions(traced->json, "remarks", "time is missing"));
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc - 2 > MAX_WORDS) {
        fprintf(stderr, "usage: %s SOURCE COMMAND...\n", argv[0]);
        return 2;
    }
    source = argv[1];
    for (int i = 2; i < argc; i++)
        arguments[i - 1] = argv[i];
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_report_is_as_announced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
