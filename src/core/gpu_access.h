/* Brackets for the GPU, in the steps that every API's own calls are made of. */
#ifndef ZCB_CORE_GPU_ACCESS_H
#define ZCB_CORE_GPU_ACCESS_H

#include "core/backend.h"

/* The one device that all of the uses' buffers belong to; of this API, unless that is NULL. */
zcb_status zcb_gpu_device(const zcb_backend *backend, const zcb_use *uses, size_t count,
                          zcb_device **device);

/* Opens all of the uses or none, and readies the queue for the caller's work. */
zcb_status zcb_gpu_prepare(zcb_queue *queue, zcb_use *uses, size_t count);

/* So that a mistake in one use ends none. A NULL queue is any. */
zcb_status zcb_gpu_check_open(const zcb_queue *queue, const zcb_use *uses, size_t count);

/* A guess at whether ending these open uses will queue anything. If not, their work may be sent on
 * its way first. */
bool zcb_gpu_may_transfer_at_end(const zcb_use *uses, size_t count);

/* Ends the uses; their work is what is now on the queue, or what the event stands for. */
zcb_status zcb_gpu_submitted(zcb_queue *queue, zcb_use *uses, size_t count);
zcb_status zcb_gpu_submitted_at(zcb_device *device, void *event, zcb_use *uses, size_t count);

/* For a queue that the back end failed to examine, with that status. If the driver is at fault, as
 * on a lost device, uses that began on the queue end all the same, or nothing could release them.
 */
zcb_status zcb_gpu_submitted_blindly(zcb_status examined, zcb_queue queue, zcb_use *uses,
                                     size_t count);

/* The work of uses that have ended will never run, as the thread's last error says. */
void zcb_gpu_work_failed(const zcb_use *uses, size_t count);

zcb_status zcb_gpu_release_after(zcb_queue *queue, zcb_buffer *buffer);

#endif
