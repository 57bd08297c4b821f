#include "os/mappings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "os/pages.h"
#include "util/numbers.h"

typedef struct area {
    uintptr_t begin;
    uintptr_t end;
    bool readable;
    bool writable;
    bool writes_back;
    zcb_memory_kind kind;
} area;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Shared memory that is known by its name to be plain RAM. */
static bool is_ram_file(const char *name)
{
    static const char *const prefixes[] = {"/dev/zero",     "/dev/shm/", "/dev/hugepages/",
                                           "/dev/ashmem",   "/memfd:",   "/SYSV",
                                           "/anon_hugepage"};
    for (size_t i = 0; i < ZCB_COUNT(prefixes); i++) {
        if (starts_with(name, prefixes[i]))
            return true;
    }
    return false;
}

static zcb_memory_kind kind_of(const char *name, bool shared)
{
    if (is_ram_file(name))
        return ZCB_MEMORY_FILE;
    if (starts_with(name, "/dev/") || starts_with(name, "/dmabuf") ||
        starts_with(name, "anon_inode:"))
        return ZCB_MEMORY_DEVICE;
    return shared || name[0] == '/' ? ZCB_MEMORY_FILE : ZCB_MEMORY_ANONYMOUS;
}

/* A line reads "begin-end rwxp offset device inode name". */
static bool parse_area(char *line, area *parsed)
{
    char *at = line;
    parsed->begin = (uintptr_t)strtoull(at, &at, 16);
    if (*at != '-')
        return false;
    parsed->end = (uintptr_t)strtoull(at + 1, &at, 16);
    if (strlen(at) < 5)
        return false;
    parsed->readable = at[1] == 'r';
    parsed->writable = at[2] == 'w';
    bool shared = at[4] == 's';
    for (int field = 0; field < 4; field++) {
        at += strspn(at, " ");
        at += strcspn(at, " \n");
    }
    const char *name = at + strspn(at, " ");
    parsed->kind = kind_of(name, shared);
    parsed->writes_back = shared && name[0] == '/' && !is_ram_file(name);
    return true;
}

/* Without /proc only holes can be found. The rest is taken on trust. */
static zcb_mapping examine_blindly(uintptr_t begin, uintptr_t end)
{
    uintptr_t first_page = zcb_round_down(begin, zcb_page_size());
    bool hole = msync((void *)first_page, end - first_page, MS_ASYNC) != 0 && errno == ENOMEM;
    return (zcb_mapping){
        .kind = ZCB_MEMORY_ANONYMOUS, .writable = true, .readable = !hole, .fault = begin};
}

zcb_mapping zcb_examine_mapping(const void *data, size_t size)
{
    uintptr_t at = (uintptr_t)data;
#ifdef __aarch64__
    at &= UINTPTR_MAX >> 8; /* Android keeps a tag in the top byte of heap pointers */
#endif
    uintptr_t end = at + size;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
        return (zcb_mapping){.error = errno};
    if (!maps)
        return examine_blindly(at, end);

    zcb_mapping mapping = {.kind = ZCB_MEMORY_ANONYMOUS, .writable = true};
    char line[256];
    bool at_line_start = true;
    while (at < end && fgets(line, sizeof line, maps)) {
        area next;
        bool parsed = at_line_start && parse_area(line, &next);
        at_line_start = strchr(line, '\n') != NULL;
        if (!parsed || next.end <= at)
            continue;
        if (next.begin > at || !(next.readable || next.writable))
            break;
        mapping.writable &= next.writable;
        mapping.writes_back |= next.writes_back;
        if (next.kind > mapping.kind)
            mapping.kind = next.kind;
        at = next.end;
    }
    mapping.error = at < end && ferror(maps) ? errno : 0;
    (void)fclose(maps);
    mapping.readable = at >= end;
    mapping.fault = at;
    return mapping;
}

const char *zcb_memory_kind_name(zcb_memory_kind kind)
{
    static const char *const names[] = {
        [ZCB_MEMORY_OWN] = "zcbuf's own memory",
        [ZCB_MEMORY_ANONYMOUS] = "anonymous memory",
        [ZCB_MEMORY_FILE] = "a file or shared mapping",
        [ZCB_MEMORY_DEVICE] = "a device mapping",
    };
    return names[kind];
}
