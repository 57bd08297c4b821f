/* A stand-in for the kernel's side of dma-bufs, for machines with no heap. It shows our logic only.
 *
 * Link the target standin_kernel, or put libstandin_kernel.so in LD_PRELOAD. It does nothing until
 * ZCBUF_STANDIN_HEAPS or standin_kernel_offer names the nodes to imitate, as in
 *
 *     "system udmabuf reserved:full secure:denied"
 *
 * Then those are all that /dev/dma_heap and /dev/udmabuf have. A full one gives ENOMEM, a denied
 * one EACCES, and with no heap the folder is absent. Its udmabuf takes whole memfds only.
 *
 * Its dma-bufs are memfds that fstatfs reports as DMA_BUF_MAGIC, which is how a stand-in driver can
 * tell them; it gets their size from fstat and their pages from mmap. They can be duplicated and
 * sent to another process with the stand-in, but what the calls below set stays in this one.
 */
#ifndef STANDIN_KERNEL_H
#define STANDIN_KERNEL_H

#include <stdbool.h>
#include <stddef.h>

/* Forgets all that was set before. With NULL the real kernel answers again. */
void standin_kernel_offer(const char *offered);

enum {
    STANDIN_READ_ONLY = 1 << 0,
    STANDIN_UNMAPPABLE = 1 << 1,
    /* Mappings show a copy: starting a read refreshes it, and ending a write stores it. */
    STANDIN_STALE_CACHES = 1 << 2,
};

/* A dma-buf as a camera would export it, or -1. The size is in whole pages. */
int standin_dma_buf(size_t size, unsigned quirks);

/* All of the pages as a device sees them: writable, and past any quirk. Unmap them with munmap. */
void *standin_device_view(int dma_buf);

typedef enum standin_fence {
    STANDIN_IDLE,
    STANDIN_DEVICE_READS,  /* holds up POLLOUT, and the start of a write */
    STANDIN_DEVICE_WRITES, /* and POLLIN, and the start of a read */
} standin_fence;

/* The implicit fence, as ppoll of that one descriptor and DMA_BUF_IOCTL_SYNC meet it. */
void standin_set_fence(int dma_buf, standin_fence fence);

/* The next `count` calls of DMA_BUF_IOCTL_SYNC fail with this errno. */
void standin_fail_syncs(int dma_buf, int error, unsigned count);

/* Those that succeeded since the last time, as in "+w -w +rw -rw" for starts and ends. The text
 * lasts until the next call. */
const char *standin_take_syncs(int dma_buf);

#endif
