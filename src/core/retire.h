/* From a buffer's release until the GPU has finished with it. No thread of ours watches for that:
 * the calls that make and release buffers do. */
#ifndef ZCB_CORE_RETIRE_H
#define ZCB_CORE_RETIRE_H

#include "core/buffer.h"

/* Finishes with released buffers that are ready, at a cost that does not grow with busy ones. */
void zcb_collect_some(zcb_device *device);

/* Waits for a released buffer, if that could make room for `size` bytes. True if it is worth asking
 * the pool again. */
bool zcb_collect_for_space(zcb_device *device, size_t size);

/* Waits for this retiring buffer, or for a while if another thread is at it. The caller holds the
 * device's lock, which is dropped meanwhile. */
void zcb_collect_this(zcb_buffer *buffer);

/* Gives back the memory and the record of a buffer that nothing uses. */
void zcb_discard(zcb_buffer *buffer);

void zcb_free_spare_buffers(zcb_device *device);

#endif
