#include "tools/intercept/drivers.h"

#include <execinfo.h>
#include <stdatomic.h>
#include <stddef.h>

#include "tools/intercept/objects.h"

enum {
    MOST_DRIVERS = 32,
    MOST_FRAMES = 48,
};

/* An address in each, which means nothing any more if its driver is unloaded. */
static _Atomic(const void *) drivers[MOST_DRIVERS];

void drivers_add(const void *address)
{
    for (size_t i = 0; i < MOST_DRIVERS; i++) {
        const void *present = NULL;
        if (atomic_compare_exchange_strong(&drivers[i], &present, address) || present == address)
            return;
    }
}

bool drivers_are_calling(const void *also)
{
    const struct link_map *known[MOST_DRIVERS + 1] = {objects_holder(also)};
    for (size_t i = 0; i < MOST_DRIVERS; i++)
        known[i + 1] = objects_holder(drivers[i]);
    void *frames[MOST_FRAMES];
    for (int depth = backtrace(frames, MOST_FRAMES); depth-- > 0;) {
        const struct link_map *holder = objects_holder(frames[depth]);
        for (size_t i = 0; holder && i <= MOST_DRIVERS; i++)
            if (holder == known[i])
                return true;
    }
    return false;
}
