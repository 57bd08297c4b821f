#include "format.h"

#include <string.h>

static const pixel_format formats[] = {
    {"bgr24", PIXELS_BGR, 0, 1, 1},
    {"rgb24", PIXELS_RGB, 0, 1, 1},
    {"gray", PIXELS_LUMA, 0, 1, 1},
    {"yuv411p", PIXELS_LUMA, 2, 4, 1},
    {"yuv420p", PIXELS_LUMA, 2, 2, 2},
    {"yuv422p", PIXELS_LUMA, 2, 2, 1},
    {"yuv444p", PIXELS_LUMA, 2, 1, 1},
    {"yuva444p", PIXELS_LUMA, 3, 1, 1},
    /* These interleave their two chroma planes, which changes neither the size nor the luma. */
    {"nv12", PIXELS_LUMA, 2, 2, 2},
    {"nv21", PIXELS_LUMA, 2, 2, 2},
};

const pixel_format *pixel_format_named(const char *name)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

bool usually_limited(const pixel_format *pixels)
{
    return pixels->other_planes > 0;
}

size_t frame_pixels(const video_format *format)
{
    return (size_t)format->width * format->height;
}

size_t first_plane_bytes(const video_format *format)
{
    return frame_pixels(format) * (format->pixels->order == PIXELS_LUMA ? 1 : 3);
}

size_t frame_bytes(const video_format *format)
{
    const pixel_format *pixels = format->pixels;
    size_t columns = (format->width + pixels->sample_width - 1) / pixels->sample_width;
    size_t rows = (format->height + pixels->sample_height - 1) / pixels->sample_height;
    return first_plane_bytes(format) + pixels->other_planes * columns * rows;
}

bool parse_number(const char *text, size_t length, uint32_t limit, uint32_t *value)
{
    uint64_t number = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] < '0' || text[i] > '9')
            return false;
        number = number * 10 + (uint64_t)(text[i] - '0');
        if (number > limit)
            return false;
    }
    *value = (uint32_t)number;
    return length > 0;
}

bool parse_pair(const char *text, size_t length, char separator, uint32_t limit, ratio *pair)
{
    const char *middle = memchr(text, separator, length);
    if (!middle)
        return false;
    size_t first = (size_t)(middle - text);
    return parse_number(text, first, limit, &pair->numerator) &&
           parse_number(middle + 1, length - first - 1, limit, &pair->denominator);
}
