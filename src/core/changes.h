/* Which bytes of a mirror are newer on one side than on the other. Exact, never rounded. */
#ifndef ZCB_CORE_CHANGES_H
#define ZCB_CORE_CHANGES_H

#include <zcbuf/zcbuf.h>

#include "core/area.h"
#include "util/array.h"

typedef enum zcb_side {
    ZCB_SIDE_NEITHER,
    ZCB_SIDE_CPU,
    ZCB_SIDE_GPU
} zcb_side;

typedef struct zcb_run {
    size_t begin;
    size_t end;
    zcb_side newer;
} zcb_run;

typedef struct zcb_changes {
    ZCB_ARRAY(zcb_run) runs; /* sorted and disjoint */
    ZCB_ARRAY(zcb_run) scratch;
} zcb_changes;

/* Makes room for areas of this many rows in all, so that marking and clearing them cannot fail. */
static inline bool zcb_changes_reserve(zcb_changes *changes, size_t rows)
{
    size_t most = changes->runs.count + 2 * rows;
    return (most <= changes->runs.capacity || ZCB_ARRAY_RESERVE(changes->runs, most)) &&
           (most <= changes->scratch.capacity || ZCB_ARRAY_RESERVE(changes->scratch, most));
}

/* The area was written on this side. If memory runs out, nothing is changed. */
zcb_status zcb_changes_mark(zcb_changes *changes, zcb_area area, zcb_side side);

/* What was newer on this side within the area has been copied across. */
zcb_status zcb_changes_clear(zcb_changes *changes, zcb_area area, zcb_side side);

typedef zcb_status zcb_range_visitor(size_t begin, size_t end, void *context);

/* Visits, in order, the ranges of the area that are newer on this side. */
zcb_status zcb_changes_visit(const zcb_changes *changes, zcb_area area, zcb_side side,
                             zcb_range_visitor *visit, void *context);

void zcb_changes_free(zcb_changes *changes);

#endif
