/* Queues, semaphores and fences are the stand-in's own. Lavapipe is given a batch's command buffers
 * only when the batch is wanted and all that it waits for has happened. */
#ifndef STANDIN_VULKAN_SCHEDULER_H
#define STANDIN_VULKAN_SCHEDULER_H

#include "driver.h"

#include <vulkan/vk_icd.h>

/* A semaphore or a fence. One that is no timeline counts its signals: the nth wait on a binary
 * semaphore needs the value n, and so does a fence that has been reset n - 1 times. */
struct signal {
    struct object object;
    bool is_timeline;
    uint64_t value;
    uint64_t signals_queued; /* the highest value that a batch has been given to signal */
    uint64_t signals_taken;
    unsigned batches; /* unfinished ones that name it */
    unsigned polls;
};

struct point {
    struct signal *signal;
    uint64_t value;
};

struct batch {
    struct batch *next;
    uint64_t serial;
    uint64_t due_ns;
    uint32_t wait_count;
    uint32_t signal_count;
    uint32_t command_count;
    VkCommandBuffer *commands;
    struct point points[]; /* those waited for, then those signalled */
};

struct queue {
    VK_LOADER_DATA loader_data;
    struct scheduler *scheduler;
    struct batch *first;
    uint64_t last_serial;
    uint64_t wanted_serial;
};

struct scheduler {
    VkQueue real_queue;
    pthread_t thread;
    pthread_cond_t has_work;
    pthread_cond_t progressed;
    bool stopping;
    uint64_t last_serial;
    uint32_t queue_count;
    struct queue queues[];
};

struct scheduler *scheduler_start(VkDevice device, uint32_t queue_count);
void scheduler_stop(struct scheduler *scheduler);

/* The rest need the lock. */

/* Takes the batch. */
void scheduler_add(struct queue *queue, struct batch *batch);
/* For after the host has changed a semaphore. */
void scheduler_wake(struct scheduler *scheduler);
/* Counts a look at something unfinished. A few of them start the work that signals it. */
void scheduler_poll(struct scheduler *scheduler, struct signal *signal);
VkResult scheduler_wait(struct scheduler *scheduler, const struct point *points, uint32_t count,
                        bool for_all, uint64_t timeout_ns);
void scheduler_drain(struct queue *queue);

#endif
