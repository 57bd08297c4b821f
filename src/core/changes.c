#include "core/changes.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "util/numbers.h"

static size_t first_ending_after(const zcb_changes *changes, size_t offset)
{
    size_t low = 0;
    size_t high = changes->runs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (changes->runs.items[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* A pass over a window of the runs, which writes their replacement into the scratch array. */
typedef struct rewrite {
    zcb_changes *changes;
    size_t next;
    size_t stop;
    size_t position;
} rewrite;

static void emit(rewrite *pass, size_t begin, size_t end, zcb_side newer)
{
    if (newer == ZCB_SIDE_NEITHER)
        return;
    zcb_run *runs = pass->changes->scratch.items;
    size_t *count = &pass->changes->scratch.count;
    if (*count && runs[*count - 1].end == begin && runs[*count - 1].newer == newer)
        runs[*count - 1].end = end;
    else
        runs[(*count)++] = (zcb_run){begin, end, newer};
}

/* Moves on to `limit`, keeping the old runs on the way unless their side's bit is in `dropped`. */
static void advance(rewrite *pass, size_t limit, unsigned dropped)
{
    for (; pass->next < pass->stop; pass->next++) {
        zcb_run run = pass->changes->runs.items[pass->next];
        size_t begin = zcb_max(run.begin, pass->position);
        size_t end = zcb_min(run.end, limit);
        if (begin < end && !(dropped & 1U << run.newer))
            emit(pass, begin, end, run.newer);
        if (run.end > limit)
            break;
    }
    pass->position = limit;
}

static zcb_status replace(zcb_changes *changes, zcb_area area, unsigned dropped, zcb_side newer)
{
    /* The window takes in a neighbour on each side, so that runs which touch are joined. */
    size_t first = first_ending_after(changes, area.offset);
    first -= first > 0 ? 1 : 0;
    size_t stop = zcb_min(changes->runs.count, first_ending_after(changes, zcb_area_end(area)) + 1);
    size_t most = stop - first + 2 * area.rows;
    size_t after = changes->runs.count - stop;
    if (!ZCB_ARRAY_RESERVE(changes->scratch, most) ||
        !ZCB_ARRAY_RESERVE(changes->runs, first + most + after))
        return ZCB_OUT_OF_MEMORY();

    rewrite pass = {changes, first, stop, 0};
    changes->scratch.count = 0;
    for (size_t row = 0; row < area.rows; row++) {
        size_t begin = area.offset + row * area.pitch;
        advance(&pass, begin, 0);
        advance(&pass, begin + area.size, dropped);
        emit(&pass, begin, begin + area.size, newer);
    }
    advance(&pass, SIZE_MAX, 0);

    zcb_run *runs = changes->runs.items;
    size_t written = changes->scratch.count;
    memmove(runs + first + written, runs + stop, after * sizeof *runs);
    memcpy(runs + first, changes->scratch.items, written * sizeof *runs);
    changes->runs.count = first + written + after;
    return ZCB_OK;
}

zcb_status zcb_changes_mark(zcb_changes *changes, zcb_area area, zcb_side side)
{
    return replace(changes, area, ~0U, side);
}

zcb_status zcb_changes_clear(zcb_changes *changes, zcb_area area, zcb_side side)
{
    return replace(changes, area, 1U << side, ZCB_SIDE_NEITHER);
}

zcb_status zcb_changes_visit(const zcb_changes *changes, zcb_area area, zcb_side side,
                             zcb_range_visitor *visit, void *context)
{
    size_t end = zcb_area_end(area);
    for (size_t i = first_ending_after(changes, area.offset);
         i < changes->runs.count && changes->runs.items[i].begin < end; i++) {
        zcb_run run = changes->runs.items[i];
        zcb_area parts[3];
        size_t count = run.newer == side ? zcb_area_clip(area, run.begin, run.end, parts) : 0;
        for (const zcb_area *part = parts; part < parts + count; part++) {
            for (size_t row = 0; row < part->rows; row++) {
                size_t begin = part->offset + row * part->pitch;
                ZCB_TRY(visit(begin, begin + part->size, context));
            }
        }
    }
    return ZCB_OK;
}

void zcb_changes_free(zcb_changes *changes)
{
    free(changes->runs.items);
    free(changes->scratch.items);
}
