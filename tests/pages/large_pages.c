/* Makes a process on 4K pages see a kernel with larger ones, by standing in for libc's calls. Large
 * pages are made of small ones, so faults and /proc/self/maps stay true, which under `qemu -p` they
 * do not. As in such a kernel, lengths are rounded up, and a misaligned address gives EINVAL.
 *
 * ZCBUF_TEST_PAGE_SIZE  in bytes
 * ZCBUF_TEST_OLD_KERNEL if set, there is no MADV_POPULATE_*, as before Linux 5.14 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/numbers.h"

enum {
    POPULATE_READ = 22,
    POPULATE_WRITE = 23,
};

static size_t small_page(void)
{
    return getauxval(AT_PAGESZ);
}

static size_t page(void)
{
    static _Atomic size_t size;
    if (!size) {
        const char *text = getenv("ZCBUF_TEST_PAGE_SIZE");
        size_t wanted = text ? strtoul(text, NULL, 10) : 0;
        if (wanted < small_page() || wanted != zcb_alignment_of(wanted)) {
            fputs("ZCBUF_TEST_PAGE_SIZE must be a power of two, and a page or more\n", stderr);
            _exit(2);
        }
        size = wanted;
    }
    return size;
}

static bool is_misaligned(uintptr_t address)
{
    if (address % page() == 0)
        return false;
    errno = EINVAL;
    return true;
}

static size_t whole(size_t length)
{
    return zcb_round_up(length, page());
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

int getpagesize(void)
{
    return (int)page();
}

long sysconf(int name)
{
    long (*real)(int);
    *(void **)&real = dlsym(RTLD_NEXT, "sysconf");
    if (name == _SC_PAGESIZE)
        return (long)page();
    bool counts_pages = name == _SC_PHYS_PAGES || name == _SC_AVPHYS_PAGES;
    return real(name) / (counts_pages ? (long)(page() / small_page()) : 1);
}

/* A huge page is what one page of 8-byte table entries spans: 32 MiB for 16K, 512 MiB for 64K. */
static int open_huge_page_size(void)
{
    int fd = memfd_create("hpage_pmd_size", MFD_CLOEXEC);
    dprintf(fd, "%zu\n", page() / 8 * page());
    lseek(fd, 0, SEEK_SET);
    return fd;
}

int open(const char *path, int flags, ...)
{
    if (strcmp(path, "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size") == 0)
        return open_huge_page_size();
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    __typeof__(open) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "open");
    return next(path, flags, mode);
}

static char *reserve_aligned(size_t length)
{
    size_t span = length + page();
    char *wide = (char *)syscall(SYS_mmap, NULL, span, PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (wide == MAP_FAILED)
        return MAP_FAILED;
    size_t head = whole((uintptr_t)wide) - (uintptr_t)wide;
    if (head)
        syscall(SYS_munmap, wide, head);
    syscall(SYS_munmap, wide + head + length, page() - head);
    return wide + head;
}

/* Files go on to the next mmap, which may be the kernel stand-in's. */
static void *map(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    if (fd < 0)
        return (void *)syscall(SYS_mmap, address, length, protection, flags, fd, offset);
    __typeof__(mmap) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "mmap");
    return next(address, length, protection, flags, fd, offset);
}

static void *map_whole_pages(void *address, size_t length, int protection, int flags, int fd,
                             off_t offset)
{
    bool fixed = flags & MAP_FIXED;
    if (is_misaligned((uintptr_t)offset) || (fixed && is_misaligned((uintptr_t)address)))
        return MAP_FAILED;
    /* The kernel refuses these lengths, which would wrap round below. */
    if (fixed || length == 0 || length > SIZE_MAX / 2)
        return map(address, length > SIZE_MAX / 2 ? length : whole(length), protection, flags, fd,
                   offset);
    length = whole(length);
    char *room = reserve_aligned(length);
    if (room == MAP_FAILED)
        return MAP_FAILED;
    void *start = map(room, length, protection, flags | MAP_FIXED, fd, offset);
    if (start == MAP_FAILED)
        syscall(SYS_munmap, room, length);
    return start;
}

/* qemu-user ignores MAP_POPULATE, so the pages are touched as well. */
void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    volatile char *start = map_whole_pages(address, length, protection, flags, fd, offset);
    if (start != MAP_FAILED && flags & MAP_POPULATE && protection & PROT_WRITE) {
        for (size_t at = 0; at < length; at += small_page())
            __atomic_fetch_add(start + at, 0, __ATOMIC_RELAXED);
    }
    return (void *)start;
}

static int on_whole_pages(long call, void *address, size_t length, int argument)
{
    return is_misaligned((uintptr_t)address) ? -1
                                             : (int)syscall(call, address, whole(length), argument);
}

int munmap(void *address, size_t length)
{
    return on_whole_pages(SYS_munmap, address, length, 0);
}

int mprotect(void *address, size_t length, int protection)
{
    return on_whole_pages(SYS_mprotect, address, length, protection);
}

/* The heap, the stack and libraries still end on small pages. A call that fails on the whole range
 * therefore counts as done if it works on some part of each large page. */
static int on_ragged_pages(long call, char *address, size_t length, int argument)
{
    if (on_whole_pages(call, address, length, argument) == 0)
        return 0;
    if (is_misaligned((uintptr_t)address))
        return -1;
    for (size_t at = 0; at < length; at += page()) {
        bool worked = false;
        for (size_t part = 0; part < page(); part += small_page())
            worked |= syscall(call, address + at + part, small_page(), argument) == 0;
        if (!worked)
            return -1;
    }
    return 0;
}

int msync(void *address, size_t length, int flags)
{
    return on_ragged_pages(SYS_msync, address, length, flags);
}

int madvise(void *address, size_t length, int advice)
{
    if (advice != POPULATE_READ && advice != POPULATE_WRITE)
        return on_whole_pages(SYS_madvise, address, length, advice);
    if (getenv("ZCBUF_TEST_OLD_KERNEL")) {
        errno = EINVAL;
        return -1;
    }
    return on_ragged_pages(SYS_madvise, address, length, advice);
}

/* A large page is in RAM as soon as any part of it has been touched. */
int mincore(void *address, size_t length, unsigned char *present)
{
    if (is_misaligned((uintptr_t)address))
        return -1;
    for (size_t at = 0; at < length; at += page(), present++) {
        bool mapped = false;
        *present = 0;
        for (size_t part = 0; part < page() && !*present; part += small_page()) {
            unsigned char state = 0;
            mapped |= syscall(SYS_mincore, (char *)address + at + part, small_page(), &state) == 0;
            *present = state & 1;
        }
        if (!mapped)
            return -1;
    }
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
