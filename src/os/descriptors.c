#include "os/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <linux/memfd.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/clock.h"
#include "util/numbers.h"

/* The kernel's ABI is spelt out here, because the headers of many boards are older than it. */
typedef struct heap_request {
    uint64_t size;
    uint32_t fd;
    uint32_t fd_flags;
    uint64_t heap_flags;
} heap_request;

typedef struct udmabuf_request {
    uint32_t memfd;
    uint32_t close_on_exec;
    uint64_t offset;
    uint64_t size;
} udmabuf_request;

#define HEAP_ALLOCATE _IOWR('H', 0, heap_request)
#define UDMABUF_CREATE _IOW('u', 0x42, udmabuf_request)
#define DMA_BUF_SYNC _IOW('b', 0, uint64_t)

enum {
    SYNC_END = 4,
    DMA_BUF_FILE_SYSTEM = 0x444d4142,
    SEAL_FUTURE_WRITE = 0x10
};

static bool is_old_dma_buf(int fd)
{
    char path[32];
    char target[32] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return readlink(path, target, sizeof target - 1) > 0 &&
           strcmp(target, "anon_inode:dmabuf") == 0;
}

static const char *name_kind(mode_t mode)
{
    switch (mode & S_IFMT) {
    case S_IFIFO:
        return "a pipe";
    case S_IFSOCK:
        return "a socket";
    case S_IFDIR:
        return "a folder";
    case S_IFCHR:
    case S_IFBLK:
        return "a device";
    case S_IFREG:
        return "an ordinary file";
    default:
        return "a kernel object that holds no memory";
    }
}

static void examine_memfd(int fd, mode_t mode, int access, zcb_file *file)
{
    /* Only files in RAM have seals. */
    int seals = S_ISREG(mode) ? fcntl(fd, F_GET_SEALS) : -1;
    if (seals < 0) {
        file->unfit = name_kind(mode);
        return;
    }
    file->unfit = access == O_WRONLY ? "open for writing only" : NULL;
    file->writable = file->writable && !(seals & (F_SEAL_WRITE | SEAL_FUTURE_WRITE));
    file->frozen = seals & F_SEAL_WRITE;
    file->may_shrink = !(seals & F_SEAL_SHRINK);
}

int zcb_examine_file(int fd, zcb_file *file)
{
    struct stat facts;
    struct statfs system = {0};
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || fstat(fd, &facts) != 0)
        return errno;
    /* Taken for a file of another kind, a dma-buf would get no cache upkeep. */
    if (!(flags & O_PATH) && fstatfs(fd, &system) != 0 && errno != ENOSYS)
        return errno;
    *file = (zcb_file){.writable = (flags & O_ACCMODE) == O_RDWR,
                       .size = (size_t)facts.st_size,
                       .device = facts.st_dev,
                       .inode = facts.st_ino};
    if (flags & O_PATH) {
        file->unfit = "a path that was not opened (O_PATH)";
    } else if (system.f_type == DMA_BUF_FILE_SYSTEM) {
        file->is_dma_buf = true;
    } else if (!facts.st_size && is_old_dma_buf(fd)) {
        /* A dma-buf has no position that this could move. */
        off_t end = lseek(fd, 0, SEEK_END);
        if (end < 0)
            return errno;
        file->size = (size_t)end;
        file->is_dma_buf = file->shares_inode = true;
    } else {
        examine_memfd(fd, facts.st_mode, flags & O_ACCMODE, file);
    }
    return 0;
}

bool zcb_same_file(int fd, const zcb_file *file, int other_fd, const zcb_file *other)
{
    if (file->device != other->device || file->inode != other->inode ||
        file->is_dma_buf != other->is_dma_buf)
        return false;
#ifdef __ANDROID__
    /* It kills an app that calls kcmp. */
    (void)fd, (void)other_fd;
    return !file->shares_inode;
#else
    return !file->shares_inode ||
           syscall(SYS_kcmp, getpid(), getpid(), KCMP_FILE, (long)fd, (long)other_fd) == 0;
#endif
}

int zcb_file_size(int fd, size_t *size)
{
    struct stat facts;
    if (fstat(fd, &facts) != 0)
        return errno;
    *size = (size_t)facts.st_size;
    return 0;
}

static int map(size_t size, int protection, int flags, int fd, zcb_pages *pages)
{
    void *start = mmap(NULL, size, protection, flags, fd, 0);
    if (start == MAP_FAILED)
        return errno;
    *pages = (zcb_pages){start, size};
    return 0;
}

int zcb_map_file(int fd, const zcb_file *file, zcb_pages *pages)
{
    /* Before Linux 6.7 a frozen file allows no shared mapping, even to read. */
    return map(file->size, file->writable ? PROT_READ | PROT_WRITE : PROT_READ,
               file->frozen ? MAP_PRIVATE : MAP_SHARED, fd, pages);
}

int zcb_reserve_addresses(size_t size, zcb_pages *pages)
{
    return map(size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, pages);
}

static int check_entries(int page_map, size_t first, size_t stop)
{
    uint64_t entries[512];
    for (size_t at = first; at < stop; at += ZCB_COUNT(entries)) {
        size_t count = zcb_min(stop - at, ZCB_COUNT(entries));
        if (pread(page_map, entries, count * sizeof *entries, (off_t)(at * sizeof *entries)) !=
            (ssize_t)(count * sizeof *entries))
            return EIO;
        for (size_t i = 0; i < count; i++) {
            if (!(entries[i] >> 63))
                return ENOENT;
        }
    }
    return 0;
}

int zcb_check_pages_present(const void *data, size_t size)
{
    int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (page_map < 0)
        return EIO;
    size_t page = getauxval(AT_PAGESZ);
    int error =
        check_entries(page_map, (uintptr_t)data / page, ((uintptr_t)data + size - 1) / page + 1);
    close(page_map);
    return error;
}

int zcb_wait_until_ready(int fd, bool for_writing, uint64_t deadline)
{
    struct pollfd watched = {.fd = fd, .events = for_writing ? POLLOUT : POLLIN};
    int ready;
    do {
        uint64_t now = zcb_now();
        struct timespec left = zcb_timespec(deadline > now ? deadline - now : 0);
        ready = ppoll(&watched, 1, deadline == UINT64_MAX ? NULL : &left, NULL);
    } while (ready < 0 && errno == EINTR);
    if (ready <= 0)
        return ready ? errno : ETIMEDOUT;
    return watched.revents & watched.events ? 0 : EPIPE;
}

static int sync_caches(int dma_buf, uint64_t flags)
{
    while (ioctl(dma_buf, DMA_BUF_SYNC, &flags) != 0) {
        /* ENOTTY: before Linux 4.6, exporters kept mappings coherent by themselves. */
        if (errno != EINTR && errno != EAGAIN)
            return errno == ENOTTY ? 0 : errno;
    }
    return 0;
}

int zcb_sync_start(int dma_buf, unsigned direction)
{
    return sync_caches(dma_buf, direction);
}

int zcb_sync_end(int dma_buf, unsigned direction)
{
    return sync_caches(dma_buf, direction | SYNC_END);
}

int zcb_new_memfd(size_t size, int *fd)
{
    *fd = (int)syscall(SYS_memfd_create, "zcbuf", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*fd < 0)
        return errno;
    if (ftruncate(*fd, (off_t)size) == 0 &&
        fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        return 0;
    int error = errno;
    close(*fd);
    return error;
}

int zcb_new_from_heap(int heap, size_t size, int *fd)
{
    heap_request request = {.size = size, .fd_flags = O_RDWR | O_CLOEXEC};
    while (ioctl(heap, HEAP_ALLOCATE, &request) != 0) {
        if (errno != EINTR)
            return errno;
    }
    *fd = (int)request.fd;
    return 0;
}

int zcb_new_from_udmabuf(int udmabuf, size_t size, int *fd)
{
    int memfd;
    int error = zcb_new_memfd(size, &memfd);
    if (error)
        return error;
    udmabuf_request request = {.memfd = (uint32_t)memfd, .close_on_exec = 1, .size = size};
    do
        *fd = ioctl(udmabuf, UDMABUF_CREATE, &request);
    while (*fd < 0 && errno == EINTR);
    error = *fd < 0 ? errno : 0;
    close(memfd);
    return error;
}
