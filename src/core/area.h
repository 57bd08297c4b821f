/* A set of bytes: `rows` runs of `size` bytes, `pitch` apart. */
#ifndef ZCB_CORE_AREA_H
#define ZCB_CORE_AREA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct zcb_area {
    size_t offset;
    size_t size;
    size_t rows; /* 0 for an empty area */
    size_t pitch;
} zcb_area;

/* Rows that touch are joined into one. */
zcb_area zcb_rectangle(size_t offset, size_t size, size_t rows, size_t pitch);

static inline zcb_area zcb_range(size_t begin, size_t end)
{
    return (zcb_area){begin, end - begin, 1, end - begin};
}

static inline size_t zcb_area_end(zcb_area area)
{
    return area.offset + (area.rows - 1) * area.pitch + area.size;
}

/* zcb_area_end for numbers that the caller chose. False if it overflows. */
bool zcb_area_checked_end(zcb_area area, size_t *end);

bool zcb_areas_overlap(zcb_area a, zcb_area b);

/* An area that holds both. Only `a` may be empty. */
zcb_area zcb_areas_hull(zcb_area a, zcb_area b);

/* The part of an area within [begin, end): a cut first row, whole rows, and a cut last row. Gives
 * the number of parts. */
size_t zcb_area_clip(zcb_area area, size_t begin, size_t end, zcb_area parts[3]);

#endif
