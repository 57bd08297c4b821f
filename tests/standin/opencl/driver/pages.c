#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

unsigned char *pages_new(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void pages_free(unsigned char *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

void pages_retire(unsigned char *pages, size_t size)
{
    static struct {
        unsigned char *pages;
        size_t size;
    } retired[64];
    static size_t next;

    if (mmap(pages, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        fatal("cannot protect the address of a finished mapping");
    pages_free(retired[next].pages, retired[next].size);
    retired[next].pages = pages;
    retired[next].size = size;
    next = (next + 1) % LENGTH(retired);
}
