/* The table of open accesses in docs/access.md, written apart from the library's. */
#include "shapes.h"
#include "tests/common/rig.h"
#include "walker.h"

static bool go_together(const visit *a, const visit *b)
{
    bool both_read = a->use.access == ZCB_READ && b->use.access == ZCB_READ;
    if ((a->who == PARTY_GPU) != (b->who == PARTY_GPU))
        return both_read && a->place->desc.flags & ZCB_CONCURRENT_READS;
    if (a->who == PARTY_GPU && !is_same_queue(a->queue, b->queue))
        return both_read;
    return both_read || !uses_overlap(&a->use, &b->use);
}

zcb_status predict(const visit *open, size_t open_count, const visit *next)
{
    if (next->place->desc.flags & ZCB_READ_ONLY && next->use.access != ZCB_READ &&
        next->who != PARTY_OUTSIDE)
        return ZCB_ERR_BAD_MEMORY;
    for (size_t i = 0; i < open_count; i++)
        if (open[i].place == next->place && !go_together(&open[i], next))
            return ZCB_ERR_CONFLICT;
    return ZCB_OK;
}
