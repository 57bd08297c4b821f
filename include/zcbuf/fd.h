/* Buffers that a file descriptor stands for: the dma-bufs of cameras, decoders and heaps, and
 * memfds. The rules at the top of zcbuf.h hold here too; docs/descriptors.md has the rest.
 *
 * The caller keeps every descriptor: one that it passes in, which it may close as soon as the call
 * returns, and one that it is given. zcbuf works with close-on-exec duplicates.
 *
 * Brackets are those of any buffer. They also wait for a dma-buf's implicit fences, and put
 * DMA_BUF_IOCTL_SYNC round the CPU's accesses. While a buffer is live, whoever else uses its pages
 * must do so between zcb_outside_begin and zcb_outside_end.
 */
#ifndef ZCBUF_FD_H
#define ZCBUF_FD_H

#include <zcbuf/zcbuf.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Somebody else's descriptor ------------------------------------------------------------ */

typedef struct zcb_fd {
    size_t struct_size;
    int fd;
    uint32_t reserved;
    uint64_t offset;   /* of the buffer's byte 0; the offsets of planes count from there */
    uint64_t modifier; /* a DRM format modifier; all but 0, which is linear, are refused */
} zcb_fd;

/* In C: ZCB_FD(fd), or ZCB_FD(fd, .offset = 4096) */
#define ZCB_FD(...) (&(zcb_fd){.struct_size = sizeof(zcb_fd), .fd = __VA_ARGS__})

/* Makes a buffer of a dma-buf or a memfd, as zcb_wrap does of a pointer, and with its waits. The
 * buffer is yours to release. With neither size nor planes it reaches to the descriptor's end. The
 * import outlives the buffer, so that wrapping the same memory again is cheap; zcb_trim lets go of
 * it. */
ZCB_API zcb_status zcb_wrap_fd(zcb_device *device, const zcb_fd *source, const zcb_desc *desc,
                               zcb_buffer **buffer);

/* Waits for a dma-buf's implicit fences and for those given to zcb_outside_end. A GPU bracket waits
 * for them with no limit, so call this first to poll or to set one. */
ZCB_API zcb_status zcb_wait_for_outside(zcb_buffer *buffer, zcb_access access, uint64_t timeout_ns);

/* ---- Buffers to give to others ------------------------------------------------------------- */

#define ZCB_MAX_FALLBACKS 3

/* A heap is named by its file in /dev/dma_heap or by a path. "udmabuf" gives dma-bufs too. "memfd"
 * works everywhere, but only processes can share it, not devices. */
typedef struct zcb_heap {
    size_t struct_size;
    const char *name;                         /* by default "system", which the CPU caches */
    const char *fallbacks[ZCB_MAX_FALLBACKS]; /* tried in turn; by default none */
} zcb_heap;

/* In C: ZCB_HEAP(.name = "system-dma32"), or ZCB_HEAP(.fallbacks = {"udmabuf", "memfd"}) */
#define ZCB_HEAP(...) (&(zcb_heap){.struct_size = sizeof(zcb_heap), __VA_ARGS__})

/* Makes a buffer that zcb_export_fd can give out, and waits as zcb_alloc does. It is yours to
 * release. Its pages are new and never pooled, since others may keep them; zcb_release waits to
 * leave them with the latest bytes, as it does wrapped memory. The buffer's reason names the heap.
 * heap may be NULL. */
ZCB_API zcb_status zcb_alloc_fd(zcb_device *device, const zcb_heap *heap, const zcb_desc *desc,
                                zcb_buffer **buffer);

/* A new close-on-exec descriptor of a buffer from zcb_alloc_fd, whose byte 0 is at offset 0, or
 * from zcb_wrap_fd. It is the caller's to close, and keeps the pages alive. -1 on failure. */
ZCB_API zcb_status zcb_export_fd(zcb_buffer *buffer, int *fd);

/* ---- The machine's heaps ------------------------------------------------------------------- */

typedef struct zcb_heap_info {
    size_t struct_size;
    char name[256];   /* for zcb_heap */
    char reason[512]; /* if it is not usable: the path, the errno and a remedy */
    bool usable;      /* it opens; whether it has memory left shows only by allocating */
    bool gives_dma_bufs;
    uint8_t reserved[6];
} zcb_heap_info;

/* Describes the dma-heaps ("system" even if it is missing), then "udmabuf" and "memfd". Gives
 * ZCB_END past the last. */
ZCB_API zcb_status zcb_list_heaps(size_t index, zcb_heap_info *info);

/* Times the CPU as it reads a frame from the heap, cache upkeep included, in bytes per second. That
 * keeps this thread busy for a moment. A NULL name stands for plain memory, to compare with. */
ZCB_API zcb_status zcb_measure_heap(const char *name, double *read_speed);

#ifdef __cplusplus
}
#endif

#endif
