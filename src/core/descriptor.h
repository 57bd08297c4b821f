/* A device's hold on a dma-buf or memfd: a duplicate, one mapping, and the imports that no buffer
 * is using. It outlives its buffers for a while. Since the duplicate keeps the file open, no other
 * can come to have its inode, which is therefore safe to find it by. */
#ifndef ZCB_CORE_DESCRIPTOR_H
#define ZCB_CORE_DESCRIPTOR_H

#include <pthread.h>

#include "core/block.h"
#include "os/descriptors.h"

typedef struct zcb_descriptor {
    int fd;
    zcb_file file;
    zcb_pages pages; /* bare addresses if it cannot be mapped, so that overlaps are still found */
    int map_error;
    char *story; /* where zcbuf allocated it, or NULL */

    /* Under the lock of the device's descriptors. */
    zcb_link link;
    size_t users;
    zcb_link idle_imports; /* regions, oldest first */
} zcb_descriptor;

typedef struct zcb_descriptors {
    pthread_mutex_t lock;
    zcb_link all; /* least recently released first */
} zcb_descriptors;

/* Finds or makes the hold on the first `reach` bytes of a file. The descriptor stays the caller's.
 * One with a story is not kept past its last user. */
zcb_status zcb_descriptor_take(zcb_device *device, int fd, const zcb_file *file, size_t reach,
                               const char *story, zcb_descriptor **descriptor);
void zcb_descriptor_give(zcb_device *device, zcb_descriptor *descriptor);

/* Drops idle imports in the range whose pages the file has lost since. Call it before anything
 * faults the range in. */
void zcb_descriptor_revalidate(zcb_device *device, zcb_descriptor *descriptor,
                               const unsigned char *data, size_t size);

/* An idle import of just this memory, or NULL, and then none is left in the way of a new one. */
zcb_block *zcb_descriptor_take_import(zcb_device *device, zcb_descriptor *descriptor,
                                      const zcb_method *method, const zcb_memory *memory);
void zcb_descriptor_keep_import(zcb_device *device, zcb_descriptor *descriptor, zcb_block *block);

/* Lets go of idle descriptors, oldest first, and with 0 of every idle import. */
void zcb_trim_descriptors(zcb_device *device, size_t keep_bytes);

#endif
