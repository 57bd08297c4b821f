/* /dev/dma_heap and /dev/udmabuf. An open node is an empty memfd whose name says what it is. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <linux/udmabuf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel.h"

#define HEAP_FOLDER "/dev/dma_heap"
#define NODE_MARK "standin-node:"

enum {
    MOST_NODES = 8,
    UDMABUF_LIMIT = 64 << 20
};

typedef struct node {
    char name[64];
    char trouble[16];
} node;

atomic_bool kernel_active;
static node nodes[MOST_NODES];
static size_t node_count;

void standin_kernel_offer(const char *offered)
{
    kernel_active = false;
    kernel_forget_dma_bufs();
    node_count = 0;
    char word[80];
    for (int length = 0, at = 0;
         offered && node_count < MOST_NODES && sscanf(offered + at, "%79s%n", word, &length) == 1;
         at += length) {
        node *made = &nodes[node_count];
        *made = (node){0};
        node_count += sscanf(word, "%63[^:]:%15s", made->name, made->trouble) > 0;
    }
    kernel_active = offered != NULL;
}

__attribute__((constructor)) static void read_environment(void)
{
    standin_kernel_offer(getenv("ZCBUF_STANDIN_HEAPS"));
}

int kernel_refuse(int error)
{
    errno = error;
    return -1;
}

static bool is_heap(const char *name)
{
    return strcmp(name, "udmabuf") != 0;
}

static int open_node(const char *name)
{
    for (const node *each = nodes; each < nodes + node_count; each++) {
        if (strcmp(each->name, name) != 0)
            continue;
        if (strcmp(each->trouble, "denied") == 0)
            return kernel_refuse(EACCES);
        char mark[64];
        snprintf(mark, sizeof mark, NODE_MARK "%s:%s", is_heap(name) ? "heap" : name,
                 each->trouble);
        return memfd_create(mark, MFD_CLOEXEC);
    }
    return kernel_refuse(ENOENT);
}

static bool node_says(int fd, const char *words)
{
    char path[32];
    char target[96] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return readlink(path, target, sizeof target - 1) > 0 && strstr(target, NODE_MARK) &&
           strstr(target, words);
}

static int allocate(struct dma_heap_allocation_data *request)
{
    if (!request->len || request->fd || request->heap_flags ||
        request->fd_flags & ~(unsigned)DMA_HEAP_VALID_FD_FLAGS)
        return kernel_refuse(EINVAL);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int pages = standin_dma_buf((request->len + page - 1) / page * page, 0);
    int fd = pages < 0 ? -1 : kernel_export(pages, (int)request->fd_flags);
    int error = errno;
    if (pages >= 0)
        close(pages);
    request->fd = (unsigned)fd;
    return fd < 0 ? kernel_refuse(error) : 0;
}

static int create_udmabuf(const struct udmabuf_create *request)
{
    int memfd = (int)request->memfd;
    int seals = fcntl(memfd, F_GET_SEALS);
    struct stat facts;
    if (seals < 0 || fstat(memfd, &facts) != 0)
        return kernel_refuse(EBADFD);
    if ((seals & (F_SEAL_SHRINK | F_SEAL_WRITE)) != F_SEAL_SHRINK || request->offset ||
        request->size != (__u64)facts.st_size || request->size > UDMABUF_LIMIT ||
        facts.st_size % sysconf(_SC_PAGESIZE))
        return kernel_refuse(EINVAL);
    return kernel_export(memfd, O_RDWR | (request->flags & UDMABUF_FLAGS_CLOEXEC ? O_CLOEXEC : 0));
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (kernel_active && strcmp(path, "/dev/udmabuf") == 0)
        return open_node("udmabuf");
    if (kernel_active && strncmp(path, HEAP_FOLDER "/", sizeof HEAP_FOLDER) == 0)
        return open_node(path + sizeof HEAP_FOLDER);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (request == DMA_BUF_IOCTL_SYNC && kernel_is_dma_buf(fd))
        return kernel_sync(fd, argument);
    if (request == DMA_HEAP_IOCTL_ALLOC && node_says(fd, ":heap:"))
        return node_says(fd, ":full") ? kernel_refuse(ENOMEM) : allocate(argument);
    if (request == UDMABUF_CREATE && node_says(fd, ":udmabuf:"))
        return node_says(fd, ":full") ? kernel_refuse(ENOMEM) : create_udmabuf(argument);
    return (int)syscall(SYS_ioctl, fd, request, argument);
}

/* The heaps come in the order in which they were offered. */
static int list_heaps(struct dirent ***entries)
{
    int count = 0;
    struct dirent **list = calloc(MOST_NODES, sizeof(struct dirent *));
    for (const node *each = nodes; list && each < nodes + node_count; each++) {
        if (is_heap(each->name) && (list[count] = calloc(1, sizeof **list)))
            memcpy(list[count++]->d_name, each->name, sizeof each->name);
    }
    if (!count) {
        free(list);
        return kernel_refuse(ENOENT);
    }
    *entries = list;
    return count;
}

int scandir(const char *folder, struct dirent ***entries, int (*keep)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **))
{
    if (kernel_active && strcmp(folder, HEAP_FOLDER) == 0)
        return list_heaps(entries);
    __typeof__(scandir) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "scandir");
    return real(folder, entries, keep, compare);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
