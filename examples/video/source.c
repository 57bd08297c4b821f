/* Uses read() and never reads ahead: stdio would pass pixels through a buffer of its own. */
#include "source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "scene.h"
#include "y4m.h"

/* The most that Linux grants by default. A frame then takes 16 times fewer reads. */
#define PIPE_BYTES (1 << 20)

/* Gives how many bytes came before the input ended, failed or was cancelled. */
static size_t read_fully(const video_source *source, void *to, size_t size, failure *why)
{
    struct pollfd watched[] = {{source->fd, POLLIN, 0}, {source->cancel_fd, POLLIN, 0}};
    size_t done = 0;
    while (done < size) {
        ssize_t count = poll(watched, 2, -1);
        if (count > 0)
            count = watched[1].revents ? 0 : read(source->fd, (char *)to + done, size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            break;
        } else if (errno != EINTR && errno != EAGAIN) {
            fail(why, "cannot read it: %s", strerror(errno));
            break;
        }
    }
    return done;
}

/* A valid line is at least `shortest` bytes long, so that many can be read at once. */
static size_t read_line(const video_source *source, char line[static Y4M_MAX_LINE], size_t shortest,
                        failure *why)
{
    size_t length = read_fully(source, line, shortest, why);
    if (length < shortest)
        return length;
    while (length < Y4M_MAX_LINE && line[length - 1] != '\n' &&
           read_fully(source, line + length, 1, why) == 1)
        length++;
    return length;
}

static bool open_stream(video_source *source, const char *path, failure *why)
{
    bool is_stdin = strcmp(path, "-") == 0;
    source->name = is_stdin ? (quotation){"standard input"} : quote(path);
    source->fd =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0)
        return fail(why, "cannot open it: %s", strerror(errno));
    if (isatty(source->fd))
        return fail(why, "it is a terminal; pipe a video in, or name a file");
    source->cancel_fd = eventfd(0, EFD_CLOEXEC);
    if (source->cancel_fd < 0)
        return fail(why, "cannot watch it: %s", strerror(errno));
    (void)fcntl(source->fd, F_SETPIPE_SZ, PIPE_BYTES); /* fails harmlessly on a file */
    if (!source->is_y4m)
        return true;
    char line[Y4M_MAX_LINE];
    size_t length = read_line(source, line, sizeof Y4M_SIGNATURE, why);
    return !why->text[0] && y4m_parse_header(line, length, &source->format, why);
}

bool source_open(video_source *source, const options *chosen, failure *why)
{
    *source = (video_source){
        .name = {"the generated scene"}, .fd = -1, .cancel_fd = -1, .is_y4m = !chosen->pixels};
    video_format *format = &source->format;
    if (chosen->pixels)
        *format = (video_format){.pixels = chosen->pixels,
                                 .width = chosen->width,
                                 .height = chosen->height,
                                 .limited_range = usually_limited(chosen->pixels),
                                 .interlacing = 'p'};
    failure cause = {""};
    if (chosen->input && !open_stream(source, chosen->input, &cause))
        return fail(why, "%s: %s", source->name.text, cause.text);

    if (chosen->range != RANGE_AS_FOUND)
        format->limited_range = chosen->range == RANGE_LIMITED;
    if (chosen->rate.numerator)
        format->rate = chosen->rate;
    if (!format->rate.numerator)
        format->rate = (ratio){30, 1};
    return true;
}

void source_close(video_source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    if (source->cancel_fd >= 0)
        close(source->cancel_fd);
}

static bool read_y4m_frame(const video_source *source, uint8_t *frame, size_t size, failure *why)
{
    char line[Y4M_MAX_LINE];
    size_t length = read_line(source, line, strlen(Y4M_FRAME_LINE), why);
    if (length == 0 || why->text[0])
        return false;
    failure cause = {""};
    if (!y4m_parse_frame_line(line, length, &cause))
        return fail(why, "%s; all %zu of its bytes are missing", cause.text, size);
    size_t got = read_fully(source, frame, size, why);
    return got == size ||
           fail(why, "it is cut short: %zu of its %zu bytes are missing", size - got, size);
}

static bool read_raw_frame(const video_source *source, uint8_t *frame, size_t size, failure *why)
{
    size_t got = read_fully(source, frame, size, why);
    if (got == 0)
        return false;
    size_t signature = strlen(Y4M_SIGNATURE);
    if (source->frames_read == 0 && got >= signature &&
        memcmp(frame, Y4M_SIGNATURE, signature) == 0)
        return fail(why, "this is Y4M, not raw video; leave out --size and --format");
    return got == size ||
           fail(why, "it is cut short: %zu of its %zu bytes are missing; check --size and --format",
                size - got, size);
}

bool source_read(video_source *source, uint8_t *frame, failure *why)
{
    if (source->fd < 0) {
        scene_draw(&source->format, source->frames_read++, frame);
        return true;
    }
    failure cause = {""};
    size_t size = frame_bytes(&source->format);
    if ((source->is_y4m ? read_y4m_frame : read_raw_frame)(source, frame, size, &cause)) {
        source->frames_read++;
        return true;
    }
    if (cause.text[0])
        fail(why, "%s: frame %" PRIu64 ": %s", source->name.text, source->frames_read + 1,
             cause.text);
    else if (source->frames_read == 0)
        fail(why, "%s: it holds no frames", source->name.text);
    return false;
}

void source_cancel(video_source *source)
{
    if (source->cancel_fd >= 0)
        eventfd_write(source->cancel_fd, 1);
}
