#include "tests/doctor/report.h"

#include <stdlib.h>
#include <string.h>

json_t *item_with(const json_t *object, const char *array, const char *key, const char *text)
{
    const json_t *items = array_at(object, array);
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (strcmp(text_at(json_array_get(items, i), key), text) == 0)
            return json_array_get(items, i);
    }
    fail_msg("nothing has the %s \"%s\" in %s", key, text, json_dumps(items, 0));
    return NULL;
}

json_t *method_of(const json_t *device, const char *name)
{
    return item_with(device, "methods", "name", name);
}

json_t *finding_of(const json_t *object, const char *rule)
{
    json_t *finding = item_with(object, "findings", "rule", rule);
    assert_true(strlen(text_at(finding, "remedy")) > 0);
    return finding;
}

json_t *only_device(const outcome *run)
{
    assert_int_equal(number_at(run->json, "schema"), 1);
    assert_int_equal(json_array_size(array_at(run->json, "devices")), 1);
    return json_array_get(array_at(run->json, "devices"), 0);
}

const char *runtime_name(void)
{
    const char *name = getenv("ZCBUF_TEST_RUNTIME");
    return name ? name : "none: run this through with-runtime.sh";
}
