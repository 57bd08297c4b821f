/* What lies behind a file descriptor, and the kernel's calls for dma-bufs. Each call that gives an
 * int gives 0 or errno. */
#ifndef ZCB_OS_DESCRIPTORS_H
#define ZCB_OS_DESCRIPTORS_H

#include <stdint.h>
#include <sys/types.h>

#include "os/pages.h"

typedef struct zcb_file {
    const char *unfit; /* what it is, unless it is a dma-buf or a memfd */
    bool is_dma_buf;
    bool writable;
    bool frozen; /* sealed against all writes */
    bool may_shrink;
    bool shares_inode; /* as all dma-bufs did before Linux 5.3 */
    size_t size;
    dev_t device;
    ino_t inode;
} zcb_file;

int zcb_examine_file(int fd, zcb_file *file);

/* Of two open descriptors. False if the kernel cannot tell. */
bool zcb_same_file(int fd, const zcb_file *file, int other_fd, const zcb_file *other);

int zcb_file_size(int fd, size_t *size);

/* Maps all of it, for writing too if it allows that. */
int zcb_map_file(int fd, const zcb_file *file, zcb_pages *pages);

/* Addresses with nothing behind them. */
int zcb_reserve_addresses(size_t size, zcb_pages *pages);

/* Gives ENOENT if a page of the range has left the mapping, as truncating a file makes it do. */
int zcb_check_pages_present(const void *data, size_t size);

/* Gives ETIMEDOUT at the deadline, and EPIPE for a hang-up or a failure. */
int zcb_wait_until_ready(int fd, bool for_writing, uint64_t deadline);

/* The directions of DMA_BUF_IOCTL_SYNC. */
enum {
    ZCB_SYNC_READ = 1,
    ZCB_SYNC_WRITE = 2,
    ZCB_SYNC_BOTH = 3
};

int zcb_sync_start(int dma_buf, unsigned direction);
int zcb_sync_end(int dma_buf, unsigned direction);

/* New close-on-exec descriptors of a size in whole pages, which cannot change. */
int zcb_new_memfd(size_t size, int *fd);
int zcb_new_from_heap(int heap, size_t size, int *fd);
int zcb_new_from_udmabuf(int udmabuf, size_t size, int *fd);

#endif
