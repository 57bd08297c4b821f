/* Makes a side current, by whichever of copying, handing over and nothing the buffer's method
 * needs. Above this file, all methods are alike. The caller holds the buffer's lock. */
#ifndef ZCB_CORE_TRANSFER_H
#define ZCB_CORE_TRANSFER_H

#include "core/buffer.h"

/* For a buffer that has just been placed. */
zcb_status zcb_transfer_start(zcb_buffer *buffer);

/* For an access by the CPU or an outside party, once the work that holds it up has finished. Waits
 * for what it queues. */
zcb_status zcb_transfer_to_host(zcb_buffer *buffer, zcb_area area, zcb_access access);

/* After a host write has ended: lets GPU readers join those on the CPU. */
zcb_status zcb_transfer_after_host_write(zcb_buffer *buffer);

/* After a host write has ended, with ZCB_UPLOAD_EARLY or in a ring. */
zcb_status zcb_transfer_early(zcb_buffer *buffer, zcb_area written);

/* Before a GPU access is ordered: sends a band on the library's own queue, so that it does not wait
 * for the kernels on the band before. */
zcb_status zcb_transfer_band(zcb_buffer *buffer, const zcb_bracket *bracket);

/* After a host read has ended: if the GPU is likely to come next, hands the buffer over now rather
 * than between the next frame's arrival and its first kernel. */
zcb_status zcb_transfer_after_host_read(zcb_buffer *buffer);

/* For a GPU access, on a queue that is ordered after the work that holds it up. */
zcb_status zcb_transfer_to_gpu(zcb_buffer *buffer, zcb_queue *queue, zcb_bracket *bracket);

/* For a GPU bracket that is about to close with no work done. */
void zcb_transfer_cancel(zcb_buffer *buffer);

/* Notes what a GPU access that is about to end has written. */
zcb_status zcb_transfer_note_gpu_access(zcb_buffer *buffer, const zcb_bracket *bracket);

/* Whether, by the buffer's habit, the GPU bracket just noted is the last before a CPU access. */
bool zcb_cpu_comes_next(const zcb_buffer *buffer);

/* If the CPU is likely to come next, or a band of a result is done, queues now what the CPU would
 * have to wait for then. True if anything was queued. */
bool zcb_transfer_ahead(zcb_buffer *buffer, zcb_queue *queue, const zcb_bracket *ending);

/* For an idle buffer: does now what the CPU's access would, if that is likely to come next. */
zcb_status zcb_transfer_expected(zcb_buffer *buffer);

/* Change the view of an idle buffer that learns, by moving a twin out of *spare or into it. They
 * wait for their copies, and a failure leaves the view as it was. A new mirror is as if the buffer
 * had always been one: only what the CPU wrote since the last GPU bracket is still to be sent. */
zcb_status zcb_transfer_start_mirror(zcb_buffer *buffer, zcb_block **spare, bool to_be_overwritten);
zcb_status zcb_transfer_stop_mirror(zcb_buffer *buffer, zcb_block **spare);

/* Leaves wrapped memory with the latest bytes, once all work has finished. The deadline is for a
 * dma-buf's own fences. */
zcb_status zcb_transfer_back(zcb_buffer *buffer, uint64_t deadline);

#endif
