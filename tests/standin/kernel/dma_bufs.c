/* A dma-buf is a memfd that was opened again with O_DSYNC: a mark that cannot be changed, and that
 * goes wherever the descriptor does. */
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/magic.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel.h"

enum {
    MOST_RECORDS = 256,
    LOG_SIZE = 256,
    NAP_NS = 200000
};

typedef struct record {
    ino_t inode;
    unsigned quirks;
    int cache; /* a memfd, with STANDIN_STALE_CACHES */
    standin_fence fence;
    int sync_error;
    unsigned syncs_to_fail;
    char syncs[LOG_SIZE];
} record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static record records[MOST_RECORDS];
static size_t records_made;

static struct stat facts_of(int fd)
{
    struct stat facts = {0};
    fstat(fd, &facts);
    return facts;
}

static void forget(record *old)
{
    if (old->quirks & STANDIN_STALE_CACHES)
        close(old->cache);
    *old = (record){0};
}

/* Takes the lock. The oldest record makes room for a new one. */
static record *lock_record(int fd)
{
    ino_t inode = facts_of(fd).st_ino;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_RECORDS; i++) {
        if (records[i].inode == inode)
            return &records[i];
    }
    record *made = &records[records_made++ % MOST_RECORDS];
    forget(made);
    made->inode = inode;
    return made;
}

static record copy_of_record(int fd)
{
    record copy = *lock_record(fd);
    pthread_mutex_unlock(&lock);
    return copy;
}

void kernel_forget_dma_bufs(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_RECORDS; i++)
        forget(&records[i]);
    pthread_mutex_unlock(&lock);
}

bool kernel_is_dma_buf(int fd)
{
    int flags = kernel_active && fd >= 0 ? fcntl(fd, F_GETFL) : -1;
    return flags >= 0 && flags & O_DSYNC && fcntl(fd, F_GET_SEALS) > 0;
}

int kernel_export(int memfd, int flags)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", memfd);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_DSYNC);
}

static int sealed_memfd(size_t size)
{
    int fd = memfd_create("standin-dma-buf", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && (ftruncate(fd, (off_t)size) != 0 ||
                    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

int standin_dma_buf(size_t size, unsigned quirks)
{
    int memfd = sealed_memfd(size);
    if (memfd < 0)
        return -1;
    int fd = kernel_export(memfd, O_CLOEXEC | (quirks & STANDIN_READ_ONLY ? O_RDONLY : O_RDWR));
    record *made = lock_record(memfd);
    made->quirks = quirks;
    made->cache = quirks & STANDIN_STALE_CACHES ? sealed_memfd(size) : -1;
    pthread_mutex_unlock(&lock);
    close(memfd);
    return fd;
}

static void *real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd,
                           offset);
}

void *standin_device_view(int dma_buf)
{
    int fd = kernel_export(dma_buf, O_RDWR | O_CLOEXEC);
    void *view =
        real_mmap(NULL, (size_t)facts_of(fd).st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return view;
}

void standin_set_fence(int dma_buf, standin_fence fence)
{
    lock_record(dma_buf)->fence = fence;
    pthread_mutex_unlock(&lock);
}

void standin_fail_syncs(int dma_buf, int error, unsigned count)
{
    record *own = lock_record(dma_buf);
    own->sync_error = error;
    own->syncs_to_fail = count;
    pthread_mutex_unlock(&lock);
}

const char *standin_take_syncs(int dma_buf)
{
    static char taken[LOG_SIZE];
    record *own = lock_record(dma_buf);
    memcpy(taken, own->syncs, sizeof taken);
    own->syncs[0] = '\0';
    pthread_mutex_unlock(&lock);
    return taken;
}

/* A negative limit is none. */
static bool wait_for_fence(int fd, bool for_writing, long long limit_ns)
{
    standin_fence least = for_writing ? STANDIN_DEVICE_READS : STANDIN_DEVICE_WRITES;
    for (long long waited = 0; copy_of_record(fd).fence >= least; waited += NAP_NS) {
        if (limit_ns >= 0 && waited >= limit_ns)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    return true;
}

static int copy_cache(int fd, int cache, bool store)
{
    size_t size = (size_t)facts_of(fd).st_size;
    void *pages = standin_device_view(fd);
    ssize_t copied = store ? pread(cache, pages, size, 0) : pwrite(cache, pages, size, 0);
    munmap(pages, size);
    return copied == (ssize_t)size ? 0 : kernel_refuse(EIO);
}

int kernel_sync(int fd, const void *argument)
{
    __u64 flags = ((const struct dma_buf_sync *)argument)->flags;
    bool reads = flags & DMA_BUF_SYNC_READ;
    bool writes = flags & DMA_BUF_SYNC_WRITE;
    bool ends = flags & DMA_BUF_SYNC_END;
    if (flags & ~(__u64)DMA_BUF_SYNC_VALID_FLAGS_MASK || !(reads || writes))
        return kernel_refuse(EINVAL);
    if (!ends)
        wait_for_fence(fd, writes, -1);

    record *own = lock_record(fd);
    int error = own->syncs_to_fail ? own->sync_error : 0;
    size_t used = strlen(own->syncs);
    if (error)
        own->syncs_to_fail--;
    else
        snprintf(own->syncs + used, LOG_SIZE - used, "%s%c%s%s", used ? " " : "", ends ? '-' : '+',
                 reads ? "r" : "", writes ? "w" : "");
    int cache = own->quirks & STANDIN_STALE_CACHES ? own->cache : -1;
    pthread_mutex_unlock(&lock);
    if (error)
        return kernel_refuse(error);
    return cache >= 0 && (ends ? writes : reads) ? copy_cache(fd, cache, ends) : 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

int fstatfs(int fd, struct statfs *system)
{
    int result = (int)syscall(SYS_fstatfs, fd, system);
    if (result == 0 && kernel_is_dma_buf(fd))
        system->f_type = DMA_BUF_MAGIC;
    return result;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    record own = kernel_is_dma_buf(fd) ? copy_of_record(fd) : (record){0};
    if (own.quirks & STANDIN_UNMAPPABLE) {
        errno = EINVAL;
        return MAP_FAILED;
    }
    return real_mmap(address, size, protection, flags,
                     own.quirks & STANDIN_STALE_CACHES ? own.cache : fd, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Under another name, since glibc 2.36 declares that ppoll only writes its first argument. */
int poll_fences(struct pollfd *watched, nfds_t count, const struct timespec *limit,
                const sigset_t *mask) __asm__("ppoll");

int poll_fences(struct pollfd *watched, nfds_t count, const struct timespec *limit,
                const sigset_t *mask)
{
    struct timespec left = limit ? *limit : (struct timespec){0};
    if (count != 1 || !kernel_is_dma_buf(watched->fd))
        return (int)syscall(SYS_ppoll, watched, count, limit ? &left : NULL, mask, _NSIG / 8);
    long long limit_ns = limit ? left.tv_sec * 1000000000LL + left.tv_nsec : -1;
    bool ready = wait_for_fence(watched->fd, watched->events & POLLOUT, limit_ns);
    watched->revents = (short)(ready ? watched->events : 0);
    return ready;
}
