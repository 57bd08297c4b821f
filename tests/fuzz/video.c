/* The input is a Y4M file, read as the video program reads it. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "examples/video/source.h"
#include "examples/video/y4m.h"
#include "target.h"

size_t fuzz_seed(size_t index, uint8_t seed[FUZZ_MAX_BYTES])
{
    static const char *const seeds[] = {
        "YUV4MPEG2 W2 H2\nFRAME\nyyyyuvFRAME\nyyyyuv",
        "YUV4MPEG2 W3 H1 F30000:1001 It A10:11 C422 XYSCSS=422\nFRAME Itp?\nyyyuuvv",
        "YUV4MPEG2 Cmono XCOLORRANGE=LIMITED H1 W1 Im F0:0\nFRAME\nyFRAME XA=1\ny",
        "YUV4MPEG2 W1 H1 XYSCSS=444ALPHA XCOLORRANGE=FULL\nFRAME\nyuva",
    };
    if (index == sizeof seeds / sizeof *seeds)
        return 0;
    return (size_t)snprintf((char *)seed, FUZZ_MAX_BYTES, "%s", seeds[index]);
}

static void check_message(bool succeeded, const failure *why)
{
    PROMISE(succeeded == !why->text[0]);
    PROMISE(is_printable_ascii(why->text) && strlen(why->text) < sizeof why->text - 1);
}

/* The program must be able to read its own output. */
static void check_format(const video_format *format)
{
    PROMISE(format->width - 1 < VIDEO_MAX_SIDE && format->height - 1 < VIDEO_MAX_SIDE);
    PROMISE(frame_bytes(format) >= frame_pixels(format));
    PROMISE(frame_bytes(format) <= 4 * frame_pixels(format));
    char line[Y4M_MAX_LINE];
    video_format gray;
    PROMISE(y4m_parse_header(line, y4m_gray_header(format, line), &gray, &(failure){""}));
    PROMISE(gray.width == format->width && gray.height == format->height);
    PROMISE(gray.interlacing == format->interlacing && !gray.limited_range);
    PROMISE(memcmp(&gray.rate, &format->rate, sizeof gray.rate) == 0);
    PROMISE(memcmp(&gray.aspect, &format->aspect, sizeof gray.aspect) == 0);
}

/* The source's lines lie in a larger array, which would hide a read beyond their ends. */
static void parse_as_one_line(const char *line, size_t length)
{
    video_format format;
    failure header = {""}, frame = {""};
    check_message(y4m_parse_header(line, length, &format, &header), &header);
    check_message(y4m_parse_frame_line(line, length, &frame), &frame);
}

static bool read_frames(video_source *source, const uint8_t *input, size_t size)
{
    static uint8_t frame[2 * FUZZ_MAX_BYTES];
    size_t bytes = frame_bytes(&source->format);
    if (bytes > sizeof frame)
        return false;
    failure why = {""};
    while (source_read(source, frame, &why))
        PROMISE(source->frames_read * (bytes + strlen(Y4M_FRAME_LINE)) < size);
    PROMISE(is_printable_ascii(why.text));
    if (why.text[0])
        return false;
    PROMISE(source->frames_read > 0 && memcmp(frame, input + size - bytes, bytes) == 0);
    return true;
}

bool fuzz_parse(const uint8_t *input, size_t size)
{
    parse_as_one_line((const char *)input, size);

    int file = memfd_create("video", MFD_CLOEXEC);
    PROMISE(file >= 0 && write(file, input, size) == (ssize_t)size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    video_source source;
    failure why = {""};
    bool accepted = source_open(&source, &(options){.input = path}, &why);
    check_message(accepted, &why);
    if (accepted) {
        check_format(&source.format);
        accepted = read_frames(&source, input, size);
    }
    source_close(&source);
    close(file);
    return accepted;
}
