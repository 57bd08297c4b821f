#include "check.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/dma-buf.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool sync_reading(int fd, uint64_t start_or_end, failure *why)
{
    struct dma_buf_sync sync = {start_or_end | DMA_BUF_SYNC_READ};
    while (ioctl(fd, DMA_BUF_IOCTL_SYNC, &sync) != 0)
        if (errno != EINTR && errno != EAGAIN)
            return fail(why, "the check cannot read a frame: %s", strerror(errno));
    return true;
}

bool reference_gray(const capture *camera, const captured_frame *frame, int fd, uint8_t *gray,
                    failure *why)
{
    uint8_t *bytes = mmap(NULL, camera->part_sizes[0], PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return fail(why, "the check cannot map a frame: %s", strerror(errno));
    bool read = sync_reading(fd, DMA_BUF_SYNC_START, why);
    if (read) {
        for (size_t y = 0; y < camera->height; y++)
            for (size_t x = 0; x < camera->width; x++)
                *gray++ = bytes[frame->first + y * camera->pitch + x * camera->luma->step];
        read = sync_reading(fd, DMA_BUF_SYNC_END, why);
    }
    munmap(bytes, camera->part_sizes[0]);
    return read;
}

/* Drivers open their shader caches late, and from threads of their own. */
static bool is_stored_file(DIR *folder, const char *descriptor)
{
    char path[PATH_MAX] = {0};
    struct stat file;
    return readlinkat(dirfd(folder), descriptor, path, sizeof path - 1) > 0 && path[0] == '/' &&
           stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

bool count_descriptors(unsigned *count, failure *why)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return fail(why, "the check cannot list /proc/self/fd: %s", strerror(errno));
    *count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        *count += entry->d_name[0] != '.' && !is_stored_file(folder, entry->d_name);
    closedir(folder);
    return true;
}
