/* A point in somebody's work that buffers wait for. Counted, and recycled by its device. */
#ifndef ZCB_CORE_FENCE_H
#define ZCB_CORE_FENCE_H

#include "core/backend.h"

struct zcb_fence {
    zcb_device *device;
    atomic_uint references;
    atomic_bool done;
    uint64_t queue_id;
    uint64_t queued_from; /* it was queued between these two readings of the device's fence_clock */
    uint64_t queued_by;
    bool driver_sleeps; /* a blocking wait may come, and must not spin */
    bool is_errand; /* zcbuf's own short work, which says nothing of how long the user's takes */
    int fd;         /* an outside party's fence, or -1 */
    void *event;    /* the back end's */
    void *helper;   /* the back end's */
    uint64_t value; /* the back end's */
    /* If set, the GPU stores beacon_value there when the work is done, which shows sooner than the
     * event does. A later fence may overwrite it, so only the event says that work is not done. */
    const _Atomic uint32_t *beacon;
    uint32_t beacon_value;
    zcb_fence *next_spare;
};

uint64_t zcb_queue_id(zcb_queue *queue);

/* For the work now on the queue. If no fence can be made it waits for that work instead, and gives
 * NULL; so it fails only if the work has failed. */
zcb_status zcb_fence_from_queue(zcb_queue *queue, zcb_fence **fence);

zcb_status zcb_fence_from_event(zcb_device *device, void *event, zcb_fence **fence);

/* Duplicates the descriptor. */
zcb_status zcb_fence_from_fd(zcb_device *device, int fd, zcb_fence **fence);

void zcb_fence_retain(zcb_fence *fence);
void zcb_fence_release(zcb_fence *fence);

/* ZCB_TIMEOUT, with no message, at the deadline. Adds to *waited_ns, unless that is NULL. */
zcb_status zcb_fence_wait(zcb_fence *fence, uint64_t deadline, uint64_t *waited_ns);

/* Waits for what this call has put on one of the library's own queues. */
zcb_status zcb_queue_wait(zcb_queue *queue, uint64_t *waited_ns);

void zcb_free_spare_fences(zcb_device *device);

#endif
