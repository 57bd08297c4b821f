/* How a stand-in driver gets at a dma-buf, of the real kernel or of the stand-in for it. */
#ifndef STANDIN_DMA_BUF_PAGES_H
#define STANDIN_DMA_BUF_PAGES_H

#include <fcntl.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct dma_buf_facts {
    size_t size; /* 0 unless the descriptor is a dma-buf */
    ino_t inode;
    bool writable;
} dma_buf_facts;

static inline dma_buf_facts dma_buf_examine(int fd)
{
    struct statfs system;
    struct stat file;
    if (fstatfs(fd, &system) != 0 || system.f_type != DMA_BUF_MAGIC || fstat(fd, &file) != 0)
        return (dma_buf_facts){0};
    return (dma_buf_facts){(size_t)file.st_size, file.st_ino,
                           (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR};
}

/* The RAM, or NULL. It goes past libc, where the kernel's stand-in would show the CPU's cache. */
static inline unsigned char *dma_buf_map_ram(int fd, dma_buf_facts facts)
{
    long protection = facts.writable ? PROT_READ | PROT_WRITE : PROT_READ;
    long ram = syscall(SYS_mmap, NULL, facts.size, protection, (long)MAP_SHARED, (long)fd, 0L);
    return ram == -1 ? NULL : (unsigned char *)ram;
}

#endif
