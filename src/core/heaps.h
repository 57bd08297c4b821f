/* Where new descriptors come from: dma-heaps, udmabuf and memfds. */
#ifndef ZCB_CORE_HEAPS_H
#define ZCB_CORE_HEAPS_H

#include <zcbuf/fd.h>

#include "os/descriptors.h"

/* Tries the heap and its fallbacks. Appends to `story` which gave the pages, and why no other. */
zcb_status zcb_heap_allocate(const zcb_heap *heap, size_t size, int *fd, char *story,
                             size_t capacity);

/* A mapped descriptor to experiment on. All zero while there is none. */
typedef struct zcb_scratch {
    int fd;
    zcb_pages pages;
} zcb_scratch;

/* A NULL name takes any cached dma-buf, and gives ZCB_ERR_NO_DEVICE if the machine has none. */
zcb_status zcb_scratch_create(const char *name, size_t size, zcb_scratch *scratch);
void zcb_scratch_destroy(zcb_scratch *scratch);

#endif
