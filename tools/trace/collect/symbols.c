#include "tools/trace/collect/symbols.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const symbols_limitation = NULL;

struct symbols {
    Dwfl *session;
    Dwfl_Module *module;
    void *answers; /* a tree of them, since one look-up can take milliseconds */
};

typedef struct answer {
    uint32_t offset;
    source_frames *frames;
} answer;

/* The functions round an address, the outermost first. */
typedef struct nesting {
    Dwarf_Addr address;
    bool looks_everywhere;
    size_t count;
    Dwarf_Die functions[MOST_SOURCE_FRAMES];
} nesting;

enum {
    MOST_DEPTH = 256
};

/* libdw's search, but of this machine only: with the variable set, it also asks those servers. */
static int find_local_debuginfo(Dwfl_Module *module, void **user_data, const char *name,
                                Dwarf_Addr base, const char *path, const char *link, GElf_Word crc,
                                char **found_path)
{
    static const char variable[] = "DEBUGINFOD_URLS";
    const char *value = getenv(variable);
    char *servers = value ? strdup(value) : NULL;
    if (value && !servers)
        return -1;
    unsetenv(variable);
    int descriptor =
        dwfl_standard_find_debuginfo(module, user_data, name, base, path, link, crc, found_path);
    if (servers)
        setenv(variable, servers, 1);
    free(servers);
    return descriptor;
}

static Dwfl_Module *report_file(Dwfl *session, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    Dwfl_Module *module = dwfl_report_elf(session, path, path, descriptor, 0, true);
    if (!module)
        close(descriptor);
    dwfl_report_end(session, NULL, NULL);
    return module;
}

static bool is_build(Dwfl_Module *module, const uint8_t *build_id, size_t size)
{
    const unsigned char *found;
    GElf_Addr address;
    return size == 0 || (dwfl_module_build_id(module, &found, &address) == (int)size &&
                         memcmp(found, build_id, size) == 0);
}

symbols *symbols_open(const char *path, const uint8_t *build_id, size_t build_id_size)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_local_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    symbols *opened = calloc(1, sizeof *opened);
    if (opened && (opened->session = dwfl_begin(&callbacks)) &&
        (opened->module = report_file(opened->session, path)) &&
        is_build(opened->module, build_id, build_id_size))
        return opened;
    symbols_close(opened);
    return NULL;
}

static void free_answer(void *item)
{
    answer *known = item;
    free(known->frames);
    free(known);
}

void symbols_close(symbols *module)
{
    if (!module)
        return;
    tdestroy(module->answers, free_answer);
    dwfl_end(module->session);
    free(module);
}

/* Clang writes no index of addresses. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit)
{
    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

/* dwarf_getscopes misses a function in a namespace, and a lambda inside the function round it. */
// NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it.
static bool descend(Dwarf_Die *parent, nesting *found, int depth)
{
    Dwarf_Die child;
    if (depth == MOST_DEPTH || dwarf_child(parent, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        if (dwarf_haspc(&child, found->address) > 0) {
            if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                found->count < MOST_SOURCE_FRAMES)
                found->functions[found->count++] = child;
            descend(&child, found, depth + 1);
            return true;
        }
        if ((found->looks_everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module) &&
            descend(&child, found, depth + 1))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static bool number_of(Dwarf_Die *entry, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), number) == 0;
}

/* Moves the frame to the line at which this function was inlined. */
static void step_out(Dwarf_Die *unit, Dwarf_Die *inlined, source_frame *frame)
{
    Dwarf_Files *files;
    Dwarf_Word number;
    frame->file = NULL;
    if (number_of(inlined, DW_AT_call_file, &number) && dwarf_getsrcfiles(unit, &files, NULL) == 0)
        frame->file = dwarf_filesrc(files, number, NULL, NULL);
    frame->line = number_of(inlined, DW_AT_call_line, &number) ? (int)number : 0;
}

static const char *symbol_at(Dwfl_Module *module, uint32_t offset)
{
    GElf_Off distance;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, offset, &distance, &symbol, NULL, NULL, NULL);
    /* In a stripped file the nearest symbol is somebody else's. */
    return name && distance < symbol.st_size ? name : NULL;
}

static source_frames *look_up(Dwfl_Module *module, uint32_t offset)
{
    source_frame frame = {0};
    nesting found = {0};
    Dwarf_Addr bias;
    Dwarf_Die unit;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    if (dwarf && find_unit(dwarf, offset - bias, &unit)) {
        found.address = offset - bias;
        Dwarf_Line *line = dwarf_getsrc_die(&unit, found.address);
        if (line && dwarf_lineno(line, &frame.line) == 0)
            frame.file = dwarf_linesrc(line, NULL, NULL);
        frame.folder = text_of(&unit, DW_AT_comp_dir);
        found.looks_everywhere = !descend(&unit, &found, 0);
        if (found.looks_everywhere)
            descend(&unit, &found, 0);
    }

    source_frames *result = malloc(sizeof *result + (found.count + 1) * sizeof frame);
    if (!result)
        return NULL;
    result->count = 0;
    for (size_t i = found.count; i-- > 0;) {
        Dwarf_Die *function = &found.functions[i];
        frame.symbol = text_of(function, DW_AT_linkage_name);
        if (!frame.symbol)
            frame.symbol = text_of(function, DW_AT_name);
        result->frames[result->count++] = frame;
        step_out(&unit, function, &frame);
    }
    if (result->count == 0) {
        frame.symbol = symbol_at(module, offset);
        result->frames[result->count++] = frame;
    }
    return result;
}

static int compare_answers(const void *left, const void *right)
{
    uint32_t a = ((const answer *)left)->offset;
    uint32_t b = ((const answer *)right)->offset;
    return (a > b) - (a < b);
}

const source_frames *symbols_find(symbols *module, uint32_t offset)
{
    answer **known = tfind(&(answer){.offset = offset}, &module->answers, compare_answers);
    if (known)
        return (*known)->frames;
    answer *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (answer){offset, look_up(module->module, offset)};
    if (added->frames && tsearch(added, &module->answers, compare_answers))
        return added->frames;
    free_answer(added);
    return NULL;
}

char *symbols_demangle(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return strdup(symbol);
    static void *library;
    if (!library)
        library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    void *found = library ? dlsym(library, "__cxa_demangle") : NULL;
    char *(*demangle)(const char *symbol, char *buffer, size_t *size, int *status);
    memcpy(&demangle, &found, sizeof demangle);
    int status;
    char *name = demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
    return name ? name : strdup(symbol);
}
