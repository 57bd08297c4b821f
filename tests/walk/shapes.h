/* Random layouts and ranges, and which bytes they hold. */
#ifndef WALK_SHAPES_H
#define WALK_SHAPES_H

#include <zcbuf/zcbuf.h>

#include "dice.h"

/* The largest of random_layout, which is too large for a slab. */
#define LARGE_SIZE ((size_t)140 << 10)
#define CACHE_LINE ((size_t)64)

static inline size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Sets the size, and perhaps planes. Gives the size, which with planes it may leave out. */
size_t random_layout(dice *rolls, bool wrapped, bool may_be_large, zcb_desc *desc);

/* A random access to bytes that are the buffer's own. */
zcb_use random_use(dice *rolls, zcb_buffer *buffer, bool wrapped);

/* The bytes that a wrapped buffer may touch. */
size_t own_parts(const zcb_buffer *buffer, zcb_plane parts[ZCB_MAX_PLANES]);

bool holds(const zcb_plane *area, size_t byte);
bool uses_overlap(const zcb_use *a, const zcb_use *b);

#endif
