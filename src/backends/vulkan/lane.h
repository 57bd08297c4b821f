/* A lane is a VkQueue as the core expects a queue to be. What is queued gathers in a batch, which a
 * flush submits in one call, and fences are values of the lane's timeline semaphore. */
#ifndef ZCB_VULKAN_LANE_H
#define ZCB_VULKAN_LANE_H

#include "backends/vulkan/queue_lock.h"
#include "backends/vulkan/recording.h"

/* A zcb_queue's kind. */
enum {
    ZCB_LANE_BYPASSED, /* the caller may have submitted work directly, which a fence must follow */
    ZCB_LANE_HAS_ALL   /* all that a fence is for went through the lane's batches */
};

/* A value of a timeline semaphore. */
typedef struct zcb_mark {
    VkSemaphore timeline;
    uint64_t value;
} zcb_mark;

/* The caller's submission. Whichever thread flushes the batch says how it went. */
typedef struct zcb_callers_work {
    const VkSubmitInfo *info;
    VkFence fence;
    bool has_barrier;
    bool comes_last; /* nothing is to follow it in the batch, so it is submitted at once */
    bool refused;
    zcb_failure *refusal;
} zcb_callers_work;

/* Semaphores as a VkSubmitInfo wants them. */
typedef struct zcb_semaphores {
    ZCB_ARRAY(VkSemaphore) handles;
    ZCB_ARRAY(uint64_t) values;
    ZCB_ARRAY(VkPipelineStageFlags) stages;
} zcb_semaphores;

typedef struct zcb_batch {
    uint64_t value;  /* that its end signals */
    uint64_t early;  /* if not 0, signalled before the caller's work waits for anything */
    bool has_fences; /* so it is submitted even with nothing to do */
    zcb_semaphores waits;
    ZCB_ARRAY(zcb_step) steps;
    zcb_callers_work *work;
} zcb_batch;

struct zcb_lane {
    zcb_vulkan *vulkan;
    VkQueue queue;
    VkSemaphore timeline;
    _Atomic uint64_t submitted;
    _Atomic uint64_t completed; /* as far as anybody has seen */
    atomic_bool stuck;          /* the last flush failed, and its batch is still here */
    _Atomic uint64_t retried;   /* the value of the last batch that was ever stuck */

    zcb_queue_lock *lock; /* for the queue, and the rest */
    zcb_batch batch;
    /* Up to this value, work is in order with the CPU but not with later commands. That takes a
     * barrier, but only if the CPU has not waited for it by then. */
    uint64_t loose_until;
    zcb_recordings recordings;
    zcb_semaphores signals; /* room for a submission's lists */
    ZCB_ARRAY(VkCommandBuffer) commands;
};

/* ---- lane.c ---- */

zcb_status zcb_vulkan_create_lanes(zcb_vulkan *vulkan);
void zcb_vulkan_destroy_lanes(zcb_vulkan *vulkan);

/* The native handle of a zcb_queue is its lane. */
zcb_status zcb_vulkan_borrow_queue(zcb_device *device, VkQueue handle, zcb_queue *queue);
zcb_status zcb_vulkan_create_queue(zcb_device *device, zcb_queue *queue);
void zcb_vulkan_destroy_queue(zcb_queue *queue);

/* ---- batch.c ---- */

/* Adds the barrier that must come before the step, too. */
zcb_status zcb_vulkan_queue_step(zcb_queue *queue, const zcb_step *step);
zcb_status zcb_vulkan_queue_transfer(zcb_queue *queue, zcb_step_kind kind,
                                     const zcb_memory *memory);
zcb_status zcb_vulkan_queue_wait(zcb_queue *queue, zcb_mark mark);

/* The work must last until the next flush has returned. */
zcb_status zcb_vulkan_queue_work(zcb_queue *queue, zcb_callers_work *work);

/* Submits the batch. If that fails only the caller's work is lost, and the rest is tried again. */
zcb_status zcb_vulkan_flush(zcb_queue *queue);
zcb_status zcb_vulkan_flush_lane(zcb_lane *lane);

/* The same, with all that commands which the caller submits next have to come after. */
zcb_status zcb_vulkan_make_way(zcb_queue *queue);

/* Takes a buffer that is to be destroyed out of batches that could not be submitted, and waits
 * for those that since have been. */
void zcb_vulkan_withdraw(zcb_vulkan *vulkan, uint64_t serial);

/* ---- submit.c ---- */

bool zcb_vulkan_add_semaphore(zcb_semaphores *list, zcb_mark mark);
void zcb_vulkan_free_semaphores(zcb_semaphores *list);

/* The vkQueueSubmit for a batch. The caller holds the lock. */
zcb_status zcb_vulkan_submit_batch(zcb_lane *lane);

/* ---- timeline.c ---- */

/* Asks the driver, unless the lane is known to have got there. */
zcb_status zcb_vulkan_reach(zcb_lane *lane, uint64_t value, bool block);

zcb_status zcb_vulkan_finish(zcb_queue *queue);
zcb_status zcb_vulkan_signal(zcb_queue *queue, zcb_fence *fence);
/* The event is a zcb_mark. */
zcb_status zcb_vulkan_follow(zcb_fence *fence, void *event);
zcb_status zcb_vulkan_order(zcb_queue *queue, zcb_fence *fence);
zcb_status zcb_vulkan_wait(zcb_fence *fence, bool block);
void zcb_vulkan_drop(zcb_fence *fence, bool for_good);

#endif
