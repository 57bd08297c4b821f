#include "sink.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "y4m.h"

static bool fail_to_write(const video_sink *sink, failure *why)
{
    return fail(why, "cannot write to %s: %s", sink->name.text,
                errno == EPIPE ? "the reader has closed the pipe" : strerror(errno));
}

/* Two opens of a character device such as /dev/null do not disturb each other. */
static bool is_same_file(const struct stat *file, int fd)
{
    struct stat other;
    return fd >= 0 && !S_ISCHR(file->st_mode) && fstat(fd, &other) == 0 &&
           file->st_dev == other.st_dev && file->st_ino == other.st_ino;
}

bool sink_open(video_sink *sink, const char *path, const video_source *source, failure *why)
{
    *sink = (video_sink){.fd = -1};
    if (!path)
        return true;
    bool is_stdout = strcmp(path, "-") == 0;
    sink->name = is_stdout ? (quotation){"standard output"} : quote(path);
    sink->fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)
                         : open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    struct stat file;
    if (sink->fd < 0 || fstat(sink->fd, &file) != 0)
        return fail_to_write(sink, why);
    if (!S_ISSOCK(file.st_mode) && is_same_file(&file, source->fd))
        return fail(why, "%s is the same file as the input; choose another output",
                    sink->name.text);
    if (isatty(sink->fd))
        return fail(why, "%s is a terminal; pipe the video on, or name a file", sink->name.text);
    sink->must_empty = !is_stdout && S_ISREG(file.st_mode);
    sink->uses_stdout = is_stdout || is_same_file(&file, STDOUT_FILENO);
    return true;
}

bool sink_close(video_sink *sink, failure *why)
{
    return sink->fd < 0 || close(sink->fd) == 0 || fail_to_write(sink, why);
}

static bool write_fully(const video_sink *sink, const void *from, size_t size, failure *why)
{
    for (size_t done = 0; sink->fd >= 0 && done < size;) {
        ssize_t count = write(sink->fd, (const char *)from + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){sink->fd, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return fail_to_write(sink, why);
    }
    return true;
}

bool sink_start(const video_sink *sink, const video_format *format, failure *why)
{
    if (sink->must_empty && ftruncate(sink->fd, 0) != 0)
        return fail_to_write(sink, why);
    char line[Y4M_MAX_LINE];
    return write_fully(sink, line, y4m_gray_header(format, line), why);
}

bool sink_write(const video_sink *sink, const uint8_t *frame, size_t size, failure *why)
{
    return write_fully(sink, Y4M_FRAME_LINE, strlen(Y4M_FRAME_LINE), why) &&
           write_fully(sink, frame, size, why);
}
