/* What has to be done round each kernel that uses an import of ours. */
#ifndef ARM_IMPORT_UPKEEP_H
#define ARM_IMPORT_UPKEEP_H

#include "tools/arm_import/dma_buf.h"
#include "tools/arm_import/mirror.h"

typedef struct upkeep {
    mirror *mirror;   /* NULL if the memory is shared */
    dma_buf *dma_buf; /* NULL for host memory */
} upkeep;

static inline bool upkeep_is_needed(upkeep self)
{
    return self.mirror || self.dma_buf;
}

/* `is_wanted` is false after a failure. They wait, and are for one thread at a time. */
typedef cl_int upkeep_step(upkeep self, mirror_part part, bool is_wanted);
upkeep_step upkeep_before, upkeep_after;

#endif
