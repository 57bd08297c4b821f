/* What a descriptor asks of those who touch its pages: a wait for its implicit fences, and
 * DMA_BUF_IOCTL_SYNC round all use of its mapping. That call covers the whole dma-buf, so a buffer
 * has one window, as wide as its present users need. The caller holds the buffer's lock. */
#ifndef ZCB_CORE_UPKEEP_H
#define ZCB_CORE_UPKEEP_H

#include "core/buffer.h"

/* For a buffer with a descriptor. The lock is dropped during a wait. */
zcb_status zcb_await_descriptor(zcb_buffer *buffer, zcb_access access, uint64_t deadline);

/* The rest do nothing but for a dma-buf. */

/* Before the mapping is used, by a bracket that is about to open or by a mirror's copy. */
zcb_status zcb_upkeep_begin(zcb_buffer *buffer, unsigned direction);
unsigned zcb_upkeep_direction(const zcb_buffer *buffer, const zcb_bracket *bracket);

/* For a GPU bracket that has opened, before its hand-over. */
zcb_status zcb_upkeep_for_gpu(zcb_buffer *buffer, const zcb_bracket *bracket);

/* For an outside party's bracket that is about to open. */
zcb_status zcb_upkeep_for_outside(zcb_buffer *buffer);

/* Fits the window to the users that are left. */
zcb_status zcb_upkeep_settle(zcb_buffer *buffer);

/* Ends the window, whoever is left. */
zcb_status zcb_upkeep_stop(zcb_buffer *buffer);

#endif
