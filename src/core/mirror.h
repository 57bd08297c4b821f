/* The copying method, for every back end: CPU memory and a device twin, kept alike. */
#ifndef ZCB_CORE_MIRROR_H
#define ZCB_CORE_MIRROR_H

#include "core/buffer.h"

/* Queues copies of what is newer on the side `from` within the area. Sets *queued if it may
 * have queued anything, even when it then fails. The caller holds the buffer's lock. */
zcb_status zcb_mirror_update(zcb_buffer *buffer, zcb_queue *queue, zcb_area area, zcb_side from,
                             bool *queued);

void zcb_count_copy(zcb_buffer *buffer, zcb_side from, size_t bytes);

/* Whether the buffer is a mirror, with bytes in the area that are newer on this side. */
bool zcb_mirror_is_newer(const zcb_buffer *buffer, zcb_area area, zcb_side side);

#endif
