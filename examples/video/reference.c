#include "reference.h"

#include <stdlib.h>

static int clamp(int value, int low, int high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

static void to_gray(const video_format *format, const uint8_t *frame, uint8_t *gray)
{
    size_t count = frame_pixels(format);
    if (format->pixels->order == PIXELS_LUMA) {
        uint8_t table[256];
        for (int y = 0; y < 256; y++)
            table[y] =
                (uint8_t)(format->limited_range ? clamp(((y - 16) * 255 + 109) / 219, 0, 255) : y);
        for (size_t i = 0; i < count; i++)
            gray[i] = table[frame[i]];
        return;
    }
    size_t red = format->pixels->order == PIXELS_RGB ? 0 : 2;
    for (size_t i = 0; i < count; i++, frame += 3)
        gray[i] = (uint8_t)((77 * frame[red] + 150 * frame[1] + 29 * frame[2 - red] + 128) / 256);
}

void reference_edges(const video_format *format, const uint8_t *frame, uint8_t *gray,
                     uint8_t *edges)
{
    to_gray(format, frame, gray);
    size_t width = format->width;
    for (size_t y = 0; y < format->height; y++) {
        const uint8_t *row = gray + y * width;
        const uint8_t *above = y > 0 ? row - width : row;
        const uint8_t *below = y + 1 < format->height ? row + width : row;
        for (size_t x = 0; x < width; x++) {
            size_t left = x > 0 ? x - 1 : x;
            size_t right = x + 1 < width ? x + 1 : x;
            int across = (above[right] + 2 * row[right] + below[right]) -
                         (above[left] + 2 * row[left] + below[left]);
            int down = (below[left] + 2 * below[x] + below[right]) -
                       (above[left] + 2 * above[x] + above[right]);
            *edges++ = (uint8_t)clamp((abs(across) + abs(down)) / 2, 0, 255);
        }
    }
}
