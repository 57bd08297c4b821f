#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_whole(int fd, char *text, size_t limit, size_t *size)
{
    struct stat about;
    if (fstat(fd, &about) != 0)
        return errno;
    if (!S_ISREG(about.st_mode))
        return EINVAL;
    for (*size = 0; *size <= limit;) {
        ssize_t count = read(fd, text + *size, limit + 1 - *size);
        if (count == 0) {
            text[*size] = '\0';
            return 0;
        }
        if (count < 0 && errno != EINTR)
            return errno;
        *size += count > 0 ? (size_t)count : 0;
    }
    return EFBIG;
}

int zcb_read_file(const char *path, char *text, size_t limit, size_t *size)
{
    /* Opening a pipe would wait for a writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno;
    int error = read_whole(fd, text, limit, size);
    close(fd);
    return error;
}

/* Gives the first refusal, which may be for a folder that is there but closed to us. */
static int make_folders_for(char *path)
{
    int error = 0;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0700) != 0 && errno != EEXIST && !error)
            error = errno;
        *slash = '/';
    }
    return error;
}

static int write_whole(int fd, const char *text)
{
    size_t left = strlen(text);
    /* Writing past this limit would raise SIGXFSZ. */
    struct rlimit most;
    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && left > most.rlim_cur)
        return EFBIG;
    while (left) {
        ssize_t count = write(fd, text, left);
        if (count < 0 && errno != EINTR)
            return errno;
        size_t written = count > 0 ? (size_t)count : 0;
        text += written;
        left -= written;
    }
    while (fsync(fd) != 0) {
        if (errno != EINTR)
            return errno == EINVAL ? 0 : errno;
    }
    return 0;
}

int zcb_replace_file(const char *path, const char *text)
{
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= (int)sizeof draft)
        return ENAMETOOLONG;
    int folder_error = make_folders_for(draft);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT && folder_error ? folder_error : errno;
    int error = write_whole(fd, text);
    if (close(fd) != 0 && !error)
        error = errno;
    if (!error && rename(draft, path) != 0)
        error = errno;
    if (error)
        unlink(draft);
    return error;
}
