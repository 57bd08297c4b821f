#include "expectations.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SITES = 64,
    WORD = 48,
};

typedef struct expected {
    char action[WORD];
    char memory[WORD];
    char function[WORD];
    char line[WORD];
    uint64_t count;
    uint64_t bytes;
} expected;

typedef struct announcement {
    expected sites[MAX_SITES];
    size_t count;
} announcement;

static void add(announcement *all, const expected *site, uint64_t bytes)
{
    size_t i = 0;
    while (i < all->count && memcmp(&all->sites[i], site, offsetof(expected, count)) != 0)
        i++;
    assert_true(i < MAX_SITES);
    if (i == all->count)
        all->sites[all->count++] = *site;
    all->sites[i].count++;
    all->sites[i].bytes += bytes;
}

static void parse(const char *text, announcement *all)
{
    all->count = 0;
    for (; (text = strstr(text, "expect ")); text++) {
        expected site = {0};
        char bytes[WORD];
        assert_int_equal(sscanf(text, "expect %47s %47s %47s %47s %47s", site.action, site.memory,
                                site.function, site.line, bytes),
                         5);
        add(all, &site, strtoull(bytes, NULL, 10));
    }
    assert_int_not_equal(all->count, 0);
}

static bool is_at(const char *site, const char *file, const char *line)
{
    char place[2 * WORD];
    size_t length = (size_t)snprintf(place, sizeof place, "%s:%s", file, line);
    const char *found = strstr(site, place);
    return found && strspn(found + length, "0123456789") == 0;
}

static bool is_reported(const json_t *report, const expected *wanted, const char *file)
{
    uint64_t count = 0;
    uint64_t bytes = 0;
    const json_t *sites = array_at(report, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        if (strcmp(text_at(site, "action"), wanted->action) == 0 &&
            strcmp(text_at(site, "memory"), wanted->memory) == 0 &&
            (strcmp(wanted->function, "any") == 0 ||
             strcmp(text_at(site, "function"), wanted->function) == 0) &&
            is_at(text_at(site, "site"), file, wanted->line)) {
            count += (uint64_t)number_at(site, "count");
            bytes += (uint64_t)number_at(site, "bytes");
        }
    }
    /* A driver moves pages in pieces of its own choosing. */
    bool is_migration = strstr(wanted->action, "migrate") != NULL;
    if (bytes == wanted->bytes && (is_migration || count == wanted->count))
        return true;
    print_error("%s %s by %s at line %s: %" PRIu64 " bytes in %" PRIu64 " calls, not %" PRIu64
                " in %" PRIu64 "\n",
                wanted->action, wanted->memory, wanted->function, wanted->line, bytes, count,
                wanted->bytes, wanted->count);
    return false;
}

void assert_no_gap(const json_t *report)
{
    const json_t *gaps = array_at(report, "gaps");
    if (json_array_size(gaps) > 0)
        fail_msg("a gap: %s", json_string_value(json_array_get(gaps, 0)));
}

static void assert_has_announced(const outcome *traced, const char *file)
{
    static announcement all;
    parse(traced->out, &all);
    size_t wrong = 0;
    for (size_t i = 0; i < all.count; i++)
        wrong += !is_reported(traced->json, &all.sites[i], file);
    assert_int_equal(wrong, 0);
}

void assert_as_announced(const outcome *traced, const char *file)
{
    static const char *const copies[] = {"copy_to_device", "copy_to_host", "copy_on_device",
                                         "copy_on_host"};
    static announcement all;
    assert_has_announced(traced, file);
    parse(traced->out, &all);
    for (size_t i = 0; i < sizeof copies / sizeof copies[0]; i++) {
        uint64_t bytes = 0;
        for (size_t j = 0; j < all.count; j++)
            bytes += strcmp(all.sites[j].action, copies[i]) == 0 ? all.sites[j].bytes : 0;
        assert_int_equal(SITE_SUM(traced->json, "bytes", .action = copies[i]), bytes);
    }
}
