#include "tools/trace/record/tables.h"

#include <string.h>

#include "tools/trace/record/store.h"

enum {
    TEXTS = 8192,
    FUNCTION_TEXTS = 1024,
    FUNCTION_TEXT_BYTES = 32 * 1024,
    /* One for each key that coarsen() can give. */
    COARSE_SLOTS = TRACE_APIS * TRACE_ACTIONS * TRACE_MEMORIES * 2,
    PLACELESS_SLOTS = 1024,
};

/* Open addressing, never more than half full. A forked child's copies fit its own file too. */
static uint32_t text_cells[2 * TEXTS];
static uint32_t origin_cells[2 * RECORD_ORIGINS];
static uint32_t slot_cells[2 * RECORD_SLOTS];
static uint32_t text_count;

#define CELLS(cells) (sizeof(cells) / sizeof *(cells))

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

uint64_t tables_hash(uint64_t seed, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        seed = mix(seed, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return mix(seed, word);
}

static record_text add_text(record_file *file, const char *text, uint32_t most, size_t most_bytes)
{
    size_t size = strlen(text) + 1;
    size_t at = tables_hash(0, text, size) % CELLS(text_cells);
    for (; text_cells[at]; at = (at + 1) % CELLS(text_cells))
        if (strcmp(file->texts + text_cells[at], text) == 0)
            return text_cells[at];

    record_text added = file->counts.text_bytes;
    if (text_count >= most || added + size > most_bytes) {
        file->lost |= RECORD_LOST_PLACES;
        return 0;
    }
    memcpy(file->texts + added, text, size);
    STORE_PUBLISH(file->counts.text_bytes, added + (uint32_t)size);
    text_count++;
    return text_cells[at] = added;
}

record_text tables_place_text(record_file *file, const char *text)
{
    return add_text(file, text, TEXTS - FUNCTION_TEXTS, RECORD_TEXT_BYTES - FUNCTION_TEXT_BYTES);
}

record_text tables_function_text(record_file *file, const char *text)
{
    return add_text(file, text, TEXTS, RECORD_TEXT_BYTES);
}

uint16_t tables_module(record_file *file, const record_module *module)
{
    uint32_t count = file->counts.modules;
    for (uint32_t i = 1; i < count; i++)
        if (memcmp(&file->modules[i], module, sizeof *module) == 0)
            return (uint16_t)i;
    if (count == RECORD_MODULES || !module->path) {
        file->lost |= RECORD_LOST_PLACES;
        return 0;
    }
    file->modules[count] = *module;
    STORE_PUBLISH(file->counts.modules, count + 1);
    return (uint16_t)count;
}

static uint32_t *origin_cell(const record_file *file, const record_origin *origin)
{
    size_t start = offsetof(record_origin, script);
    size_t size =
        offsetof(record_origin, frames) - start + origin->frame_count * sizeof(record_frame);
    const char *key = (const char *)origin + start;
    size_t at = tables_hash(0, key, size) % CELLS(origin_cells);
    while (origin_cells[at] &&
           memcmp((const char *)&file->origins[origin_cells[at]] + start, key, size) != 0)
        at = (at + 1) % CELLS(origin_cells);
    return &origin_cells[at];
}

uint32_t tables_find_origin(const record_file *file, const record_origin *origin)
{
    return *origin_cell(file, origin);
}

uint32_t tables_add_origin(record_file *file, const record_origin *origin)
{
    uint32_t count = file->counts.origins;
    if (count == RECORD_ORIGINS) {
        file->lost |= RECORD_LOST_PLACES;
        return 0;
    }
    file->origins[count] = *origin;
    STORE_PUBLISH(file->counts.origins, count + 1);
    return *origin_cell(file, origin) = count;
}

static uint32_t add_slot(record_file *file, const record_key *key, uint32_t most)
{
    size_t at = tables_hash(0, key, sizeof *key) % CELLS(slot_cells);
    for (; slot_cells[at]; at = (at + 1) % CELLS(slot_cells))
        if (memcmp(&file->slots[slot_cells[at]].key, key, sizeof *key) == 0)
            return slot_cells[at];

    uint32_t count = file->counts.slots;
    if (count >= most)
        return 0;
    file->slots[count].key = *key;
    STORE_PUBLISH(file->counts.slots, count + 1);
    return slot_cells[at] = count;
}

/* Keeps only what the totals depend on. */
static record_key coarsen(trace_kind kind)
{
    return (record_key){.kind = {.api = kind.api,
                                 .action = kind.action,
                                 .memory = kind.memory,
                                 .flags = kind.flags & TRACE_FAILED,
                                 .device = TRACE_NO_DEVICE}};
}

uint32_t tables_slot(record_file *file, record_key key)
{
    uint32_t slot = add_slot(file, &key, RECORD_SLOTS - COARSE_SLOTS - PLACELESS_SLOTS);
    if (slot)
        return slot;

    file->lost |= RECORD_LOST_PLACES;
    key.origin = 0;
    slot = add_slot(file, &key, RECORD_SLOTS - COARSE_SLOTS);
    if (slot)
        return slot;

    bool hands_over =
        key.kind.action == TRACE_HAND_TO_DEVICE || key.kind.action == TRACE_HAND_TO_HOST;
    file->lost |= hands_over ? RECORD_LOST_HAND_OVERS : RECORD_LOST_KINDS;
    key = coarsen(key.kind);
    return add_slot(file, &key, RECORD_SLOTS);
}
