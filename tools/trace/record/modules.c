#include "tools/trace/record/modules.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/record/store.h"
#include "tools/trace/record/tables.h"

/* Only those that were on a stack, which are few. */
static module_range ranges[RECORD_MODULES];
static size_t range_count;
static atomic_ullong checked_unloads;
static atomic_bool has_lost_module;

typedef struct description {
    module_range range;
    record_module module;
} description;

typedef struct search {
    uintptr_t address;
    description found;
    char path[RECORD_PATH_BYTES];
} search;

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void read_build_id(const char *notes, const ElfW(Phdr) * segment, record_module *module)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= segment->p_memsz;) {
        memcpy(&note, notes + at, sizeof note);
        size_t content = padded(at + sizeof note + note.n_namesz, alignment);
        if (content + note.n_descsz > segment->p_memsz)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            memcmp(notes + at + sizeof note, "GNU", sizeof "GNU") == 0 &&
            note.n_descsz <= sizeof module->build_id) {
            memcpy(module->build_id, notes + content, note.n_descsz);
            module->build_id_size = note.n_descsz;
        }
        at = padded(content + note.n_descsz, alignment);
    }
}

static bool is_mapped(const struct dl_phdr_info *object, uintptr_t address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static description describe(const struct dl_phdr_info *object)
{
    description it = {
        .range = {.start = UINTPTR_MAX, .bias = object->dlpi_addr, .unloads = object->dlpi_subs}};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE && is_mapped(object, start))
            read_build_id((const char *)start, segment, &it.module);
        if (segment->p_type != PT_LOAD)
            continue;
        if (start < it.range.start)
            it.range.start = start;
        if (start + segment->p_memsz > it.range.end)
            it.range.end = start + segment->p_memsz;
    }
    uint64_t identity = tables_hash(it.range.end, object->dlpi_name, strlen(object->dlpi_name));
    it.range.identity = tables_hash(identity, &it.module, sizeof it.module);
    return it;
}

static int read_unloads(struct dl_phdr_info *object, size_t size, void *unloads)
{
    (void)size;
    *(unsigned long long *)unloads = object->dlpi_subs;
    return 1;
}

static int mark_present(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    uint64_t identity = describe(object).range.identity;
    if (!store_lock())
        return 1;
    for (size_t i = 0; i < range_count; i++)
        if (ranges[i].identity == identity)
            ranges[i].unloads = object->dlpi_subs;
    store_unlock();
    return 0;
}

bool modules_forget_unloaded(void)
{
    unsigned long long unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    if (unloads == checked_unloads)
        return has_lost_module;

    dl_iterate_phdr(mark_present, NULL);
    if (!store_lock())
        return has_lost_module;
    for (size_t i = range_count; i-- > 0;) {
        if (ranges[i].unloads < unloads) {
            ranges[i] = ranges[--range_count];
            has_lost_module = true;
        }
    }
    checked_unloads = unloads;
    store_unlock();
    return has_lost_module;
}

const module_range *modules_find(uintptr_t address)
{
    for (size_t i = 0; i < range_count; i++)
        if (address >= ranges[i].start && address < ranges[i].end)
            return &ranges[i];
    return NULL;
}

static int find_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    search *wanted = data;
    if (!is_mapped(object, wanted->address))
        return 0;
    wanted->found = describe(object);
    wanted->found.range.is_tracer = is_mapped(object, (uintptr_t)ranges);
    snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name);
    return 1;
}

/* The kernel's list writes a newline as \012. */
static void copy_mapped_path(char *path, const char *text)
{
    size_t length = 0;
    while (*text && *text != '\n' && length < RECORD_PATH_BYTES - 1) {
        bool is_newline = strncmp(text, "\\012", 4) == 0;
        path[length++] = (char)(is_newline ? '\n' : *text);
        text += is_newline ? 4 : 1;
    }
    path[length] = '\0';
}

/* The loader has no name for the program, and a relative one may be of a former working folder. */
static void ask_kernel_for_path(search *wanted)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, maps) > 0) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16);
        uintptr_t end = strtoull(rest + 1, &rest, 16);
        const char *path = strchr(rest, '/');
        if (wanted->address >= start && wanted->address < end && path) {
            copy_mapped_path(wanted->path, path);
            break;
        }
    }
    free(line);
    (void)fclose(maps);
}

bool modules_learn(uintptr_t address)
{
    search wanted = {.address = address};
    if (!dl_iterate_phdr(find_object, &wanted))
        return false;
    /* The program is the user's, wherever it is installed. */
    bool is_program = wanted.path[0] == '\0';
    if (wanted.path[0] != '/')
        ask_kernel_for_path(&wanted);
    module_range *range = &wanted.found.range;
    range->kind = is_program ? LIBRARY_USERS_OWN : library_kind_of(wanted.path);

    record_file *file = store_lock();
    if (!file)
        return false;
    if (!modules_find(address) && range_count < RECORD_MODULES) {
        const char *path = wanted.path[0] ? wanted.path : file->program;
        wanted.found.module.path = tables_place_text(file, path);
        range->module = tables_module(file, &wanted.found.module);
        ranges[range_count++] = *range;
    }
    bool is_known = modules_find(address) != NULL;
    store_unlock();
    return is_known;
}
