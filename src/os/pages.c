#include "os/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/threads.h"
#include "util/numbers.h"

/* A thread is worth starting for this much. */
#define LEAST_SHARE (2 * ZCB_MIB)
enum {
    MOST_FAULTING_THREADS = 4
};

enum {
    NO_SUCH_ADVICE = -1
};

/* Older headers lack these, though the running kernel may have them. */
enum {
    POPULATE_READ = 22,
    POPULATE_WRITE = 23,
    MEMFD_CLOEXEC = 1
};

static struct {
    size_t page;
    size_t huge_page;
    size_t cache_line;
    size_t ram;
    bool can_populate;
} machine;

static bool read_text(const char *path, char *text, size_t capacity)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, capacity - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static size_t read_power_of_two(const char *path)
{
    char text[32];
    size_t value = read_text(path, text, sizeof text) ? (size_t)strtoull(text, NULL, 10) : 0;
    return value == zcb_alignment_of(value) ? value : 0;
}

static void examine_machine(void)
{
    machine.page = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * machine.page;
    machine.ram = ram > SIZE_MAX ? SIZE_MAX : (size_t)ram;
    machine.cache_line = zcb_max(
        64, read_power_of_two("/sys/devices/system/cpu/cpu0/cache/index0/coherency_line_size"));

    char mode[128];
    if (read_text("/sys/kernel/mm/transparent_hugepage/enabled", mode, sizeof mode) &&
        !strstr(mode, "[never]"))
        machine.huge_page = read_power_of_two("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");

    /* qemu-user agrees to any advice, and follows almost none. */
    machine.can_populate =
        madvise(NULL, 0, POPULATE_WRITE) == 0 && madvise(NULL, 0, NO_SUCH_ADVICE) != 0;
}

static void know_machine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_machine);
}

size_t zcb_page_size(void)
{
    know_machine();
    return machine.page;
}

size_t zcb_huge_page_size(void)
{
    know_machine();
    return machine.huge_page;
}

size_t zcb_cache_line(void)
{
    know_machine();
    return machine.cache_line;
}

size_t zcb_ram_size(void)
{
    know_machine();
    return machine.ram;
}

size_t zcb_pages_extent(size_t size, size_t page, size_t huge_page)
{
    if (huge_page && zcb_round_up(size, huge_page) - size <= size / 32)
        return zcb_round_up(size, huge_page);
    return zcb_round_up(size, page);
}

static unsigned char *map_aligned(size_t size, size_t alignment)
{
    size_t slack = alignment - zcb_page_size();
    unsigned char *wide =
        mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED)
        return NULL;
    size_t head = zcb_round_up((uintptr_t)wide, alignment) - (uintptr_t)wide;
    if (head)
        munmap(wide, head);
    if (slack > head)
        munmap(wide + head + size, slack - head);
    return wide + head;
}

typedef struct share {
    zcb_pages pages;
    int error;
} share;

static void fault_share_in(void *shares, size_t index)
{
    share *mine = (share *)shares + index;
    mine->error = zcb_prefault(mine->pages.start, mine->pages.size, true);
}

/* Nearly all of the time goes on the kernel's clearing of the pages, which cores can share. Half of
 * those listed are often the same cores again, and a thread on one of them only costs its start. */
static int fault_in(zcb_pages pages, size_t step)
{
    share shares[MOST_FAULTING_THREADS];
    size_t most = zcb_min(MOST_FAULTING_THREADS, pages.size / LEAST_SHARE);
    if (most > 1)
        most = zcb_min(most, zcb_usable_cores() / 2);
    size_t each = zcb_round_up((pages.size - 1) / zcb_max(most, 1) + 1, step);
    size_t count = 0;
    for (size_t at = 0; at < pages.size; at += each)
        shares[count++].pages = (zcb_pages){pages.start + at, zcb_min(each, pages.size - at)};
    zcb_run_in_parallel(fault_share_in, shares, count);
    while (count--) {
        if (shares[count].error)
            return shares[count].error;
    }
    return 0;
}

int zcb_pages_map(size_t size, bool to_pin, zcb_pages *pages)
{
    size_t huge_page = zcb_huge_page_size();
    size = zcb_pages_extent(size, machine.page, huge_page);
    bool huge = huge_page && size >= huge_page;
    *pages = (zcb_pages){map_aligned(size, huge ? huge_page : machine.page), size};
    if (!pages->start)
        return ENOMEM;

    /* A tail that is short of a huge page gets small ones, so nothing is wasted. */
    if (huge)
        madvise(pages->start, size, MADV_HUGEPAGE);
    /* After a fork, a kernel this old may leave the device on pages that the parent has lost. */
    if (to_pin && !machine.can_populate)
        madvise(pages->start, size, MADV_DONTFORK);

    int error = fault_in(*pages, huge ? huge_page : machine.page);
    if (error)
        zcb_pages_unmap(pages);
    return error;
}

static int map_file(int fd, size_t size, int protection, zcb_pages *pages)
{
    void *start = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
    if (start == MAP_FAILED)
        return errno;
    *pages = (zcb_pages){start, size};
    return 0;
}

int zcb_pages_map_twice(size_t size, bool read_only, zcb_pages *writable, zcb_pages *second)
{
    *writable = *second = (zcb_pages){0};
    size = zcb_round_up(size, zcb_page_size());
    int fd = (int)syscall(SYS_memfd_create, "zcbuf", MEMFD_CLOEXEC);
    if (fd < 0)
        return errno;
    int error = ftruncate(fd, (off_t)size) ? errno : 0;
    if (!error)
        error = map_file(fd, size, PROT_READ | PROT_WRITE, writable);
    if (!error)
        error = map_file(fd, size, read_only ? PROT_READ : PROT_READ | PROT_WRITE, second);
    if (!error)
        error = zcb_prefault(writable->start, size, true);
    close(fd);
    if (error) {
        zcb_pages_unmap(writable);
        zcb_pages_unmap(second);
    }
    return error;
}

void zcb_pages_unmap(zcb_pages *pages)
{
    if (pages->start)
        munmap(pages->start, pages->size);
    *pages = (zcb_pages){0};
}

/* Reading would only map the shared zero page. Adding zero cannot undo another thread's store. */
static void touch_pages(unsigned char *data, size_t size)
{
    for (size_t at = 0; at < size; at += machine.page - (uintptr_t)(data + at) % machine.page) {
        volatile unsigned char *byte = data + at;
        __atomic_fetch_add(byte, 0, __ATOMIC_RELAXED);
    }
}

int zcb_prefault(void *data, size_t size, bool for_writing)
{
    size_t head = (uintptr_t)data % zcb_page_size();
    if (!machine.can_populate) {
        if (for_writing)
            touch_pages(data, size);
        return 0;
    }
    int advice = for_writing ? POPULATE_WRITE : POPULATE_READ;
    while (madvise((unsigned char *)data - head, size + head, advice) != 0) {
        /* EINVAL: a driver's mapping, whose pages are not the kernel's to fault in. */
        if (errno != EINTR)
            return errno == EINVAL ? 0 : errno;
    }
    return 0;
}

size_t zcb_resident_bytes(const void *data, size_t size)
{
    size_t page = zcb_page_size();
    uintptr_t begin = (uintptr_t)data;
    uintptr_t end = begin + size;
    unsigned char present[1024];
    size_t resident = 0;
    for (uintptr_t at = zcb_round_down(begin, page); at < end;) {
        size_t count = zcb_min(sizeof present, (end - at + page - 1) / page);
        if (mincore((void *)at, count * page, present) != 0)
            break;
        for (size_t i = 0; i < count; i++, at += page) {
            if (present[i] & 1)
                resident += zcb_min(end, at + page) - zcb_max(begin, at);
        }
    }
    return resident;
}
