/* How a video's frames are laid out. */
#ifndef VIDEO_FORMAT_H
#define VIDEO_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The largest width or height. A frame's bytes then fit the kernels' 32-bit indices. */
#define VIDEO_MAX_SIDE 8192

typedef enum pixel_order {
    PIXELS_LUMA, /* a plane of luma, and then any other planes */
    PIXELS_RGB,
    PIXELS_BGR,
} pixel_order;

typedef struct pixel_format {
    const char *name; /* as FFmpeg spells it */
    pixel_order order;
    unsigned other_planes;
    unsigned sample_width; /* the pixels that one byte of those planes covers */
    unsigned sample_height;
} pixel_format;

typedef struct ratio {
    uint32_t numerator; /* 0:0 means unknown */
    uint32_t denominator;
} ratio;

typedef struct video_format {
    const pixel_format *pixels;
    uint32_t width;
    uint32_t height;
    bool limited_range; /* luma runs from 16 to 235 */
    char interlacing;   /* 'p', 't', 'b' or '?' */
    ratio rate;
    ratio aspect;
} video_format;

/* NULL for an unknown name. */
const pixel_format *pixel_format_named(const char *name);

/* The range to assume when nothing states it: limited for YUV, full for gray and RGB. */
bool usually_limited(const pixel_format *pixels);

size_t frame_pixels(const video_format *format);
size_t frame_bytes(const video_format *format);

/* The frame's first plane, which is all that gray depends on. */
size_t first_plane_bytes(const video_format *format);

/* Reads exactly `length` decimal digits. False for anything else, or a value above `limit`. */
bool parse_number(const char *text, size_t length, uint32_t limit, uint32_t *value);

/* Reads two such numbers with `separator` between them. */
bool parse_pair(const char *text, size_t length, char separator, uint32_t limit, ratio *pair);

#endif
