#ifndef ZCB_OS_PAGES_H
#define ZCB_OS_PAGES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct zcb_pages {
    unsigned char *start;
    size_t size;
} zcb_pages;

size_t zcb_page_size(void);
size_t zcb_cache_line(void);
size_t zcb_ram_size(void);

/* 0 if transparent huge pages are off. */
size_t zcb_huge_page_size(void);

/* The size to map for `size` bytes: whole pages, or whole huge pages where that wastes little. */
size_t zcb_pages_extent(size_t size, size_t page, size_t huge_page);

/* Private pages, faulted in. to_pin says that a driver will hold on to them. Gives 0 or errno. */
int zcb_pages_map(size_t size, bool to_pin, zcb_pages *pages);

/* Shared memory mapped twice, as a stand-in for a file. The second mapping may be read-only. */
int zcb_pages_map_twice(size_t size, bool read_only, zcb_pages *writable, zcb_pages *second);

void zcb_pages_unmap(zcb_pages *pages);

/* Makes the pages of a range exist, keeping their contents. Gives 0, ENOMEM, or EFAULT if touching
 * them would raise SIGBUS. */
int zcb_prefault(void *data, size_t size, bool for_writing);

/* Bytes of the range that are in RAM. */
size_t zcb_resident_bytes(const void *data, size_t size);

#endif
