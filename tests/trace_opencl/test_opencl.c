/* test_trace_opencl CASE...: traces the scenes in programs/, on the runtime that it is run on. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/trace_opencl/cases.h"

const outcome *played;

const json_t *play(const char *scene, const char *how)
{
    played = TRACE(0, "--", built("traced-opencl"), scene, how);
    assert_true(has_attached(played->json, "opencl"));
    return played->json;
}

uint64_t printed(const char *name)
{
    char label[32];
    snprintf(label, sizeof label, "<%s> ", name);
    assert_contains(played->out, label);
    return strtoull(strstr(played->out, label) + strlen(label), NULL, 10);
}

void assert_marked(const json_t *item, const char *file, const char *name)
{
    assert_site_is(item, file, (int)printed(name));
}

void assert_totals(const json_t *report, uint64_t to_device, uint64_t to_host)
{
    assert_int_equal(total_of(report, "to_device_bytes"), to_device);
    assert_int_equal(total_of(report, "to_host_bytes"), to_host);
}

static const struct CMUnitTest *case_named(const char *name)
{
    const struct CMUnitTest *const lists[] = {counting_cases, finding_cases, NULL};
    for (size_t i = 0; lists[i]; i++)
        for (const struct CMUnitTest *test = lists[i]; test->name; test++)
            if (strcmp(test->name, name) == 0)
                return test;
    return NULL;
}

int main(int count, char **arguments)
{
    int failures = count < 2;
    for (int i = 1; i < count; i++) {
        const struct CMUnitTest *test = case_named(arguments[i]);
        if (!test) {
            fprintf(stderr, "there is no case named %s\n", arguments[i]);
            return 2;
        }
        const struct CMUnitTest alone[] = {*test};
        failures += cmocka_run_group_tests_name(test->name, alone, NULL, NULL);
    }
    return failures != 0;
}
