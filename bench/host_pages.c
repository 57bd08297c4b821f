#include "bench/host_pages.h"

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/failure.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define HUGE_PAGE_SETTINGS "/sys/kernel/mm/transparent_hugepage/"
#define USUAL_HUGE_PAGE_SIZE ((size_t)2 << 20)

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool read = fgets(line, size, file) != NULL;
    return fclose(file) == 0 && read;
}

bool huge_pages_available(void)
{
    char modes[64];
    return read_line(HUGE_PAGE_SETTINGS "enabled", modes, sizeof modes) &&
           !strstr(modes, "[never]");
}

static size_t huge_page_size(void)
{
    static size_t size;
    char line[32];
    if (!size && read_line(HUGE_PAGE_SETTINGS "hpage_pmd_size", line, sizeof line))
        size = strtoul(line, NULL, 10);
    if (!size)
        size = USUAL_HUGE_PAGE_SIZE;
    return size;
}

static size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

bool host_pages_get(host_pages *pages, size_t size, page_kind kind)
{
    /* Nobody would spend a huge page on a small part of one. */
    bool huge = kind == PAGES_HUGE && size >= huge_page_size() / 4;
    size_t unit = huge ? huge_page_size() : page_size();
    size_t length = round_up(size, unit);
    size_t mapped = huge ? length + unit : length;
    void *mapping = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return fail("mmap of %zu bytes failed: %s", mapped, strerror(errno));
    *pages = (host_pages){(void *)round_up((uintptr_t)mapping, unit), mapping, mapped};

    if (huge)
        madvise(pages->data, length, MADV_HUGEPAGE);
    if (kind != PAGES_UNTOUCHED && madvise(pages->data, size, MADV_POPULATE_WRITE) != 0)
        write_each_page(pages->data, size);
    return true;
}

void host_pages_free(host_pages *pages)
{
    if (pages->mapping)
        munmap(pages->mapping, pages->mapped_bytes);
    *pages = (host_pages){0};
}

void write_each_page(void *data, size_t size)
{
    volatile char *bytes = data;
    for (size_t at = 0, step = page_size(); at < size; at += step)
        bytes[at] = 1;
}

void read_each_page(const void *data, size_t size)
{
    const volatile char *bytes = data;
    for (size_t at = 0, step = page_size(); at < size; at += step)
        (void)bytes[at];
}

void trim_heap(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
