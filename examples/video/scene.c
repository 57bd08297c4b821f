#include "scene.h"

#include <math.h>
#include <string.h>

#define DISCS 5

typedef struct colour {
    uint8_t red, green, blue;
} colour;

typedef struct disc {
    double x, y, radius;
} disc;

/* Columns from start up to end. */
typedef struct run {
    long start, end;
} run;

static const colour tiles[2] = {{30, 40, 70}, {60, 75, 110}};
static const colour paints[DISCS] = {
    {250, 200, 40}, {230, 110, 70}, {70, 200, 120}, {240, 240, 240}, {90, 160, 250}};

/* Goes from 0 to 1 and back as time goes from 0 to 2. */
static double bounce(double time)
{
    return 1 - fabs(fmod(time, 2) - 1);
}

static disc place_disc(const video_format *format, int index, uint64_t number)
{
    double radius = fmin(format->width, format->height) * (0.06 + 0.025 * index);
    double across = bounce(0.37 * index + (double)number * (0.011 - 0.0015 * index));
    double down = bounce(0.61 * index + (double)number * (0.007 + 0.003 * index));
    return (disc){radius + across * (format->width - 2 * radius),
                  radius + down * (format->height - 2 * radius), radius};
}

static run cut_disc(disc shape, long y)
{
    double rise = (double)y + 0.5 - shape.y;
    double half = sqrt(fmax(0, shape.radius * shape.radius - rise * rise));
    return (run){lround(shape.x - half), lround(shape.x + half)};
}

static uint8_t *paint(uint8_t *to, long count, colour with, pixel_order order)
{
    if (order == PIXELS_LUMA) {
        memset(to, (with.red + 2 * with.green + with.blue) / 4, (size_t)count);
        return to + count;
    }
    uint8_t first = order == PIXELS_RGB ? with.red : with.blue;
    uint8_t last = order == PIXELS_RGB ? with.blue : with.red;
    for (long i = 0; i < count; i++) {
        *to++ = first;
        *to++ = with.green;
        *to++ = last;
    }
    return to;
}

static long earlier(long a, long b)
{
    return a < b ? a : b;
}

static uint8_t *draw_row(uint8_t *to, const video_format *format, const disc *discs, long y,
                         uint64_t number)
{
    long tile = (long)format->height / 6 + 2;
    long slide = (long)(number % (uint64_t)(2 * tile));
    run cuts[DISCS];
    for (int i = 0; i < DISCS; i++)
        cuts[i] = cut_disc(discs[i], y);

    /* Each turn paints up to the next place where the colour may change. */
    for (long x = 0; x < (long)format->width;) {
        colour with = tiles[((x + slide) / tile + y / tile) % 2];
        long end = earlier(x + tile - (x + slide) % tile, (long)format->width);
        for (int i = DISCS - 1; i >= 0; i--) {
            if (x < cuts[i].start) {
                end = earlier(end, cuts[i].start);
            } else if (x < cuts[i].end) {
                end = earlier(end, cuts[i].end);
                with = paints[i];
            }
        }
        to = paint(to, end - x, with, format->pixels->order);
        x = end;
    }
    return to;
}

void scene_draw(const video_format *format, uint64_t number, uint8_t *frame)
{
    disc discs[DISCS];
    for (int i = 0; i < DISCS; i++)
        discs[i] = place_disc(format, i, number);
    for (long y = 0; y < (long)format->height; y++)
        frame = draw_row(frame, format, discs, y, number);
    memset(frame, 128, frame_bytes(format) - first_plane_bytes(format));
}
