/* The same numbers for the same seed everywhere. C leaves the order of operands open, so an
 * expression holds one roll at most. */
#ifndef WALK_DICE_H
#define WALK_DICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct dice {
    uint64_t state;
} dice;

static inline size_t below(dice *rolls, size_t limit)
{
    uint64_t mixed = rolls->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (size_t)((mixed ^ mixed >> 31) % limit);
}

static inline bool one_in(dice *rolls, size_t chances)
{
    return below(rolls, chances) == 0;
}

#endif
