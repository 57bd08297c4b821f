#include "tests/trace_common/trace_invoke.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 32
};

const outcome *trace_invoke(int status, const char *const *arguments)
{
    static outcome last;
    json_decref(last.json);
    last.json = NULL;

    /* A file without a name is not left behind by a test that fails. */
    int file = memfd_create("report", 0);
    assert_true(file >= 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const char *all[MAX_ARGUMENTS + 1] = {"trace", "--json", path};
    for (size_t i = 3; *arguments; i++) {
        assert_true(i < MAX_ARGUMENTS);
        all[i] = *arguments++;
    }
    last = *invoke(status, all);
    json_error_t error;
    last.json = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    close(file);
    if (!last.json)
        fail_msg("the report is not JSON: %s", error.text);
    return &last;
}

static bool has_item(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (strcmp(json_string_value(json_array_get(array, i)), text) == 0)
            return true;
    return false;
}

static bool has_text(const json_t *object, const char *key, const char *wanted)
{
    const char *text = json_string_value(json_object_get(object, key));
    return !wanted || (text && strcmp(text, wanted) == 0);
}

bool has_attached(const json_t *report, const char *api)
{
    return has_item(array_at(report, "attached"), api);
}

uint64_t total_of(const json_t *report, const char *key)
{
    return (uint64_t)number_at(json_object_get(report, "totals"), key);
}

const json_t *finding_of(const json_t *report, const char *rule)
{
    const json_t *findings = array_at(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (has_text(json_array_get(findings, i), "rule", rule))
            return json_array_get(findings, i);
    return NULL;
}

const json_t *assert_finding(const json_t *report, const char *rule)
{
    const json_t *finding = finding_of(report, rule);
    if (!finding)
        fail_msg("there is no finding \"%s\"", rule);
    return finding;
}

void assert_clean(const json_t *report)
{
    assert_int_not_equal(json_array_size(array_at(report, "attached")), 0);
    assert_int_equal(json_array_size(array_at(report, "gaps")), 0);
    assert_int_equal(json_array_size(array_at(report, "findings")), 0);
}

bool mentions(const json_t *object, const char *key, const char *part)
{
    const json_t *texts = array_at(object, key);
    for (size_t i = 0; i < json_array_size(texts); i++)
        if (strstr(json_string_value(json_array_get(texts, i)), part))
            return true;
    return false;
}

static bool matches(const json_t *site, const site_filter *filter)
{
    return has_text(site, "action", filter->action) &&
           has_text(site, "function", filter->function) &&
           has_text(site, "memory", filter->memory) && has_text(site, "verdict", filter->verdict) &&
           (!filter->flag || has_item(array_at(site, "flags"), filter->flag));
}

uint64_t site_sum(const json_t *report, const char *key, site_filter filter)
{
    const json_t *sites = array_at(report, "sites");
    uint64_t sum = 0;
    for (size_t i = 0; i < json_array_size(sites); i++)
        if (matches(json_array_get(sites, i), &filter))
            sum += (uint64_t)number_at(json_array_get(sites, i), key);
    return sum;
}

const json_t *site_of(const json_t *report, site_filter filter)
{
    const json_t *sites = array_at(report, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++)
        if (matches(json_array_get(sites, i), &filter))
            return json_array_get(sites, i);
    fail_msg("no site matches");
    return NULL;
}

void assert_site_is(const json_t *item, const char *file, int line)
{
    const char *site = text_at(item, "site");
    size_t size = strlen(file);
    for (const char *at = site; (at = strstr(at, file)); at++) {
        bool is_whole_name = (at == site || strchr("/( ", at[-1])) && at[size] == ':';
        if (is_whole_name && (!line || strtol(at + size + 1, NULL, 10) == line))
            return;
    }
    fail_msg("the site is %s, not %s:%d", site, file, line);
}
