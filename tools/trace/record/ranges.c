/* Facts about the program's own memory. */
#include "tools/trace/record/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SAMPLES = 9
};

static uint16_t alignment_of(uintptr_t value)
{
    value |= TRACE_MAX_ALIGNMENT;
    return (uint16_t)(value & -value);
}

void trace_describe_range(trace_kind *kind, const void *address, size_t size)
{
    kind->address_alignment = alignment_of((uintptr_t)address);
    kind->size_alignment = alignment_of(size);
}

/* The page map knows what this process has touched. mincore, for where there is none, takes a
 * file's page for touched once anybody has read it. A page that cannot be examined is touched. */
static bool is_page_untouched(int page_map, uintptr_t page, uintptr_t page_size)
{
    const uint64_t present_or_swapped = UINT64_C(3) << 62;
    uint64_t entry;
    if (page_map >= 0 &&
        pread(page_map, &entry, sizeof entry, (off_t)(page * sizeof entry)) == sizeof entry)
        return !(entry & present_or_swapped);
    unsigned char resident;
    return mincore((void *)(page * page_size), page_size, &resident) == 0 && !(resident & 1);
}

bool trace_is_untouched(const void *address, size_t size)
{
    /* The pages at the edges also hold other things. */
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t first = ((uintptr_t)address + page_size - 1) / page_size;
    uintptr_t end = ((uintptr_t)address + size) / page_size;
    if (!address || end <= first)
        return false;

    int error = errno;
    int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    uintptr_t pages = end - first;
    uintptr_t samples = pages < SAMPLES ? pages : SAMPLES;
    uintptr_t untouched = 0;
    for (uintptr_t i = 0; i < samples && 2 * untouched <= samples && 2 * (i - untouched) < samples;
         i++)
        untouched +=
            is_page_untouched(page_map, first + (2 * i + 1) * pages / (2 * samples), page_size);
    if (page_map >= 0)
        close(page_map);
    errno = error;
    return 2 * untouched > samples;
}
