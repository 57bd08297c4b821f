/* A pool with a cap. A hoard of unused buffers fills it now and then, so that the walk's own calls
 * are refused. A refused call is made again once the hoard has gone. So the steps do not depend on
 * when the GPU finishes, though the refusals do. */
#include "tests/common/buffers.h"
#include "tests/common/ledger.h"
#include "tests/common/rig.h"
#include "walker.h"

/* The walk's buffers fit even if each of their blocks holds on to a slab. */
#define CAP (4 * MIB)
#define SMALLEST_HOARDED ((size_t)256)
/* What a block may take beyond its size, with the largest pages. */
#define MOST_ROUNDING ((size_t)65536)

void walk_cap_pool(walk_plan *plan)
{
    plan->max_bytes = CAP;
    plan->device = another_device(ZCB_OPTIONS(.max_bytes = CAP));
}

void drop_hoard(walker *self)
{
    while (self->hoard_count)
        OK(zcb_release(self->hoard[--self->hoard_count]));
}

static bool hoard_one(walker *self, size_t size)
{
    zcb_device *device = self->plan->device;
    zcb_buffer **buffer = &self->hoard[self->hoard_count];
    /* Such a buffer is a single block. */
    zcb_status status = zcb_alloc(
        device, ZCB_DESC(.size = size, .flow = ZCB_GPU_ONLY, .policy = ZCB_MUST_COPY), buffer);
    if (status == ZCB_OK) {
        self->hoard_count++;
        return true;
    }
    REFUSED(ZCB_ERR_NO_MEMORY, "max_bytes", status);
    zcb_counters now = counters_of(device);
    uint64_t in_use = now.reserved_bytes - now.idle_bytes;
    if (in_use + size + MOST_ROUNDING < self->plan->max_bytes)
        FAIL("%zu bytes were refused with only %zu in use", size, (size_t)in_use);
    return false;
}

void step_hoard(walker *self)
{
    tell(self, "fill the pool to its cap");
    for (size_t size = self->plan->max_bytes / 4; size >= SMALLEST_HOARDED; size /= 2) {
        bool had_room = true;
        while (had_room && self->hoard_count < MOST_HOARDED)
            had_room = hoard_one(self, size);
    }
}

bool made_room(walker *self, zcb_status status)
{
    if (status != ZCB_ERR_NO_MEMORY || !self->plan->max_bytes)
        return false;
    REFUSED(ZCB_ERR_NO_MEMORY, "max_bytes", status);
    if (self->tracing)
        report("refused at the cap; the hoard goes\n");
    drop_hoard(self);
    OK(zcb_collect(self->plan->device, ZCB_FOREVER));
    return true;
}

void check_cap(const walker *self)
{
    uint64_t reserved = counters_of(self->plan->device).reserved_bytes;
    if (reserved > self->plan->max_bytes)
        FAIL("the pool holds %zu bytes, which is past its cap", (size_t)reserved);
}
