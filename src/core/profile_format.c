#include "core/profile_format.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/error.h"
#include "util/numbers.h"

/* A thousand seconds for a frame or a MiB. */
#define LARGEST_NUMBER UINT64_C(1000000000000)

static const char *const key_names[ZCB_KEY_PARTS] = {"api", "device", "driver", "layers", "kernel"};

/* Stored as whole numbers, which need no decimal mark. */
static const struct cost_field {
    const char *name;
    size_t offset;
    size_t scale;
} cost_fields[] = {
    {"fixed", offsetof(zcb_costs, fixed_ns), 1},
    {"cpu_write", offsetof(zcb_costs, cpu_write_ns_per_byte), ZCB_MIB},
    {"cpu_read", offsetof(zcb_costs, cpu_read_ns_per_byte), ZCB_MIB},
    {"gpu_read", offsetof(zcb_costs, gpu_read_ns_per_byte), ZCB_MIB},
    {"gpu_write", offsetof(zcb_costs, gpu_write_ns_per_byte), ZCB_MIB},
    {"gpu_pass", offsetof(zcb_costs, gpu_pass_ns_per_byte), ZCB_MIB},
    {"cold", offsetof(zcb_costs, cold_ns_per_byte), ZCB_MIB},
    {"spread", offsetof(zcb_costs, spread), 1000},
};

/* FNV-1a. */
uint64_t zcb_hash_text(uint64_t seed, const char *text)
{
    uint64_t hash = seed ^ UINT64_C(14695981039346656037);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(1099511628211);
    return hash;
}

void zcb_set_key(zcb_profile_key *key, zcb_key_part part, const char *text)
{
    enum {
        ROOM_FOR_HASH = 32
    };
    char *line = key->parts[part];
    size_t length = 0;
    const char *at = text;
    for (; *at && length < ZCB_KEY_SIZE - ROOM_FOR_HASH; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte < ' ' || byte > '~' || byte == '%')
            length += (size_t)snprintf(line + length, 4, "%%%02X", byte);
        else
            line[length++] = *at;
    }
    line[length] = '\0';
    if (*at)
        zcb_append(line, ZCB_KEY_SIZE, "...%016" PRIx64, zcb_hash_text(0, text));
}

/* ---- Reading ---- */

typedef struct span {
    const char *start;
    size_t length;
} span;

typedef struct parser {
    const zcb_profile_key *key;
    zcb_profile_entries *entries;
    char *why;
    size_t line_number;
    span rest; /* of the line */
    span word; /* the last that was taken from it */
    bool started;
    bool ended;
    bool has_key[ZCB_KEY_PARTS];
} parser;

static span span_of(const char *text)
{
    return (span){text, strlen(text)};
}

/* Empty at the end. */
static span next_word(span *rest)
{
    const char *at = rest->start;
    const char *end = at + rest->length;
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    const char *start = at;
    while (at < end && *at != ' ' && *at != '\t')
        at++;
    *rest = (span){at, (size_t)(end - at)};
    return (span){start, (size_t)(at - start)};
}

static char lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool same_word(span a, span b)
{
    size_t i = 0;
    while (i < a.length && i < b.length && lower(a.start[i]) == lower(b.start[i]))
        i++;
    return i == a.length && i == b.length;
}

static bool is(span word, const char *text)
{
    return same_word(word, span_of(text));
}

__attribute__((format(printf, 2, 3))) static bool refuse(parser *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started
    vsnprintf(self->why, ZCB_PROFILE_WHY_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

/* What follows may be a comment. */
static bool at_line_end(const parser *self)
{
    span rest = self->rest;
    span word = next_word(&rest);
    return !word.length || word.start[0] == '#';
}

/* Empty at the line's end, and at a comment. */
static span take_word(parser *self)
{
    self->word = at_line_end(self) ? span_of("") : next_word(&self->rest);
    return self->word;
}

static bool damaged(parser *self, const char *how)
{
    if (!self->word.length)
        return refuse(self, "line %zu is damaged: %s, at its end", self->line_number, how);
    return refuse(self, "line %zu is damaged: %s, at \"%.*s\"", self->line_number, how,
                  (int)zcb_min(self->word.length, 40), self->word.start);
}

static bool read_number(parser *self, uint64_t *number)
{
    span word = take_word(self);
    bool valid = word.length > 0;
    *number = 0;
    for (size_t i = 0; valid && i < word.length; i++) {
        *number = *number * 10 + (uint64_t)(word.start[i] - '0');
        valid = word.start[i] >= '0' && word.start[i] <= '9' && *number <= LARGEST_NUMBER;
    }
    return valid || damaged(self, "a whole number from 0 to 10^12, in digits alone, is expected");
}

static bool expect_line_end(parser *self)
{
    return !take_word(self).length || damaged(self, "it has too many words");
}

/* Up to a comment. An editor does not show what is wrong with a no-break space. */
static bool expect_ascii(parser *self)
{
    span rest = self->rest;
    for (span word; (word = next_word(&rest)).length && word.start[0] != '#';) {
        for (const char *at = word.start; at < word.start + word.length; at++) {
            if (*at < ' ' || *at > '~')
                return refuse(
                    self, "line %zu is damaged: byte %td is 0x%02X, which is not printable ASCII",
                    self->line_number, at - self->rest.start + 1, (unsigned char)*at);
        }
    }
    return true;
}

static bool read_heading(parser *self, span word)
{
    uint64_t version;
    if (!is(word, "zcbuf-profile"))
        return refuse(self, "it does not start with \"zcbuf-profile\"");
    self->started = true;
    if (!read_number(self, &version))
        return false;
    if (version != ZCB_PROFILE_VERSION)
        return refuse(self, "its format is version %" PRIu64 ", and this zcbuf reads version %d",
                      version, ZCB_PROFILE_VERSION);
    return expect_line_end(self);
}

static bool read_key(parser *self, size_t part)
{
    self->has_key[part] = true;
    span ours = span_of(self->key->parts[part]);
    bool same = true;
    for (span word; same && (word = next_word(&ours)).length;)
        same = same_word(word, next_word(&self->rest));
    return (same && at_line_end(self)) ||
           refuse(self, "its \"%s\" has changed since it was made", key_names[part]);
}

static zcb_profile_entry *read_method(parser *self)
{
    span name = take_word(self);
    zcb_profile_entries *entries = self->entries;
    for (size_t i = 0; i < entries->count; i++) {
        if (is(name, entries->items[i].method))
            return &entries->items[i];
    }
    if (!name.length || name.length >= ZCB_WORD_SIZE) {
        damaged(self, "a method's name of at most 63 bytes is expected");
        return NULL;
    }
    if (entries->count == ZCB_PROFILE_MAX_METHODS) {
        refuse(self, "it has more than %d methods", ZCB_PROFILE_MAX_METHODS);
        return NULL;
    }
    zcb_profile_entry *entry = &entries->items[entries->count++];
    *entry = (zcb_profile_entry){0};
    for (size_t i = 0; i < name.length; i++)
        entry->method[i] = lower(name.start[i]);
    return entry;
}

static bool read_verdict(parser *self, zcb_profile_entry *entry)
{
    if (entry->has_verdict)
        return damaged(self, "the method has a verdict already");
    span word = take_word(self);
    for (int verdict = ZCB_UNKNOWN; verdict <= ZCB_UNAVAILABLE; verdict++) {
        if (is(word, zcb_verdict_name((zcb_verdict)verdict))) {
            entry->verdict = (zcb_verdict)verdict;
            entry->has_verdict = true;
            return expect_line_end(self);
        }
    }
    return damaged(self, "a verdict is expected");
}

static bool read_costs(parser *self, zcb_profile_entry *entry)
{
    if (entry->has_costs)
        return damaged(self, "the method has costs already");
    unsigned seen = 0;
    while (!at_line_end(self)) {
        span name = take_word(self);
        size_t i = 0;
        while (i < ZCB_COUNT(cost_fields) && !is(name, cost_fields[i].name))
            i++;
        if (i == ZCB_COUNT(cost_fields) || seen & 1U << i)
            return damaged(self, "a cost's name is unknown or repeated");
        uint64_t number;
        if (!read_number(self, &number))
            return false;
        double value = (double)number / (double)cost_fields[i].scale;
        memcpy((char *)&entry->costs + cost_fields[i].offset, &value, sizeof value);
        seen |= 1U << i;
    }
    entry->has_costs = true;
    for (size_t i = 0; i < ZCB_COUNT(cost_fields); i++) {
        if (!(seen & 1U << i))
            return refuse(self, "line %zu is damaged: the cost \"%s\" is missing",
                          self->line_number, cost_fields[i].name);
    }
    return true;
}

static bool read_line(parser *self)
{
    if (at_line_end(self))
        return true;
    if (!expect_ascii(self))
        return false;
    span word = take_word(self);
    if (!self->started)
        return read_heading(self, word);
    if (self->ended)
        return damaged(self, "it comes after \"end\"");
    for (size_t part = 0; part < ZCB_KEY_PARTS; part++) {
        if (is(word, key_names[part]))
            return read_key(self, part);
    }
    if (is(word, "verdict") || is(word, "costs")) {
        zcb_profile_entry *entry = read_method(self);
        return entry && (is(word, "costs") ? read_costs(self, entry) : read_verdict(self, entry));
    }
    self->ended = is(word, "end");
    return self->ended ? expect_line_end(self) : damaged(self, "its first word is unknown");
}

static bool read_all(parser *self, const char *text, size_t size)
{
    if (strlen(text) != size)
        return refuse(self, "it has zero bytes, so it is not ASCII or UTF-8 text");
    text = zcb_skip_byte_order_mark(text);
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        self->rest = (span){text, length};
        self->line_number++;
        if (!read_line(self)) {
            /* Half a line says nothing of the driver, or of how the file was edited. */
            if (self->started && !self->ended && !text[length])
                break;
            return false;
        }
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    if (!self->ended)
        return refuse(self, "it is cut short: the line \"end\" is missing");
    for (size_t part = 0; part < ZCB_KEY_PARTS; part++) {
        if (!self->has_key[part])
            return refuse(self, "the line \"%s\" is missing", key_names[part]);
    }
    return true;
}

bool zcb_parse_profile(const char *text, size_t size, const zcb_profile_key *key,
                       zcb_profile_entries *entries, char why[ZCB_PROFILE_WHY_SIZE])
{
    parser self = {.key = key, .entries = entries, .why = why};
    why[0] = '\0';
    entries->count = 0;
    bool whole = read_all(&self, text, size);
    if (!whole)
        entries->count = 0;
    return whole;
}

/* ---- Writing ---- */

#define ADD(text, ...) zcb_append(text, ZCB_PROFILE_MAX_BYTES, __VA_ARGS__)

static void format_costs(const zcb_profile_entry *entry, char *text)
{
    ADD(text, "costs %s", entry->method);
    for (size_t i = 0; i < ZCB_COUNT(cost_fields); i++) {
        double value;
        memcpy(&value, (const char *)&entry->costs + cost_fields[i].offset, sizeof value);
        value = value * (double)cost_fields[i].scale + 0.5;
        ADD(text, " %s %" PRIu64, cost_fields[i].name,
            value < (double)LARGEST_NUMBER ? (uint64_t)value : LARGEST_NUMBER);
    }
    ADD(text, "\n");
}

void zcb_format_profile(const zcb_profile_key *key, const zcb_profile_entries *entries, char *text)
{
    text[0] = '\0';
    ADD(text, "zcbuf-profile %d\n", ZCB_PROFILE_VERSION);
    ADD(text,
        "# Made by `zcbuf tune`. fixed: ns a frame; spread: thousandths; the rest: ns a MiB.\n");
    for (size_t part = 0; part < ZCB_KEY_PARTS; part++)
        ADD(text, "%s%s%s\n", key_names[part], key->parts[part][0] ? " " : "", key->parts[part]);
    for (size_t i = 0; i < entries->count; i++) {
        const zcb_profile_entry *entry = &entries->items[i];
        if (entry->has_verdict)
            ADD(text, "verdict %s %s\n", entry->method, zcb_verdict_name(entry->verdict));
        if (entry->has_costs)
            format_costs(entry, text);
    }
    ADD(text, "end\n");
}
