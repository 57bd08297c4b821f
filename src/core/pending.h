/* The unfinished work on a buffer. The caller holds the buffer's lock throughout. */
#ifndef ZCB_CORE_PENDING_H
#define ZCB_CORE_PENDING_H

#include "core/buffer.h"

/* Makes room for all that the open brackets and one more can add, so that adding cannot fail. */
zcb_status zcb_pending_reserve(zcb_buffer *buffer);

/* Retains the fence. NULL is work that has finished. */
void zcb_pending_add(zcb_buffer *buffer, zcb_fence *fence, zcb_work work);

/* Fences a transfer that has just been queued. Earlier work keeps its own fences, because a
 * hand-over with nothing to do may finish before it. */
zcb_status zcb_pending_add_transfer(zcb_buffer *buffer, zcb_queue *queue, zcb_work work);

/* Fences all that is on the queue. Releases the fence that *fence holds, and leaves the new one. */
zcb_status zcb_pending_add_queued(zcb_buffer *buffer, zcb_queue *queue, zcb_work work,
                                  zcb_fence **fence);

/* Forgets the work from before a serial, once a later fence is known to come after it. */
void zcb_pending_forget_before(zcb_buffer *buffer, uint64_t serial);

/* Makes the queue wait for the work that holds up such an access. */
zcb_status zcb_pending_order(zcb_buffer *buffer, zcb_queue *queue, zcb_access access);

/* Waits until there is no work of this kind or above. The lock is dropped meanwhile. Work that
 * fails counts as finished, and marks the buffer as failed. False at the deadline. */
bool zcb_pending_wait(zcb_buffer *buffer, zcb_work least, uint64_t deadline);

bool zcb_pending_has(const zcb_buffer *buffer, zcb_work least);

/* Whether all of the work is known to come before what is next put on an open bracket's queue. */
bool zcb_pending_precedes(const zcb_buffer *buffer, zcb_queue *queue, const zcb_bracket *bracket);

/* Queued work has failed, as the thread's last error says, so the bytes are unknown. */
void zcb_mark_failed(zcb_buffer *buffer);

#endif
