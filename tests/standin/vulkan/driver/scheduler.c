#include "scheduler.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define NS_PER_S UINT64_C(1000000000)
#define NEVER UINT64_MAX

/* How long work lies still if nobody waits or polls. */
#define DELAY_NS (NS_PER_S / 4)
#define POLLS_TO_START 3

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static void sleep_until(pthread_cond_t *woken_by, uint64_t ns)
{
    struct timespec deadline = {(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
    if (ns == NEVER)
        pthread_cond_wait(woken_by, &driver_lock);
    else
        pthread_cond_timedwait(woken_by, &driver_lock, &deadline);
}

static bool is_reached(struct point point)
{
    return point.signal->value >= point.value;
}

static bool want_batch(struct queue *queue, uint64_t serial)
{
    if (queue->wanted_serial >= serial)
        return false;
    queue->wanted_serial = serial;
    pthread_cond_signal(&queue->scheduler->has_work);
    return true;
}

/* Wants the batch with the least signal that reaches the point. False if that changes nothing. */
static bool want_point(struct scheduler *scheduler, struct point point)
{
    struct queue *best_queue = NULL;
    uint64_t best_serial = 0;
    uint64_t best_value = UINT64_MAX;
    for (uint32_t i = 0; i < scheduler->queue_count; i++) {
        for (const struct batch *batch = scheduler->queues[i].first; batch; batch = batch->next) {
            const struct point *signals = batch->points + batch->wait_count;
            for (uint32_t k = 0; k < batch->signal_count; k++) {
                if (signals[k].signal != point.signal || signals[k].value < point.value ||
                    signals[k].value > best_value)
                    continue;
                best_queue = &scheduler->queues[i];
                best_serial = batch->serial;
                best_value = signals[k].value;
            }
        }
    }
    return best_queue && want_batch(best_queue, best_serial);
}

static const struct point *first_obstacle(const struct batch *batch)
{
    for (uint32_t i = 0; i < batch->wait_count; i++)
        if (!is_reached(batch->points[i]))
            return &batch->points[i];
    return NULL;
}

/* Of the batches that may run, the newest goes first, which is the worst order for a program that
 * left a wait out. With none, *retry_ns is when to look again. */
static struct queue *choose(struct scheduler *scheduler, uint64_t *retry_ns)
{
    uint64_t now = now_ns();
    struct queue *chosen = NULL;
    *retry_ns = NEVER;
    for (uint32_t i = 0; i < scheduler->queue_count; i++) {
        struct queue *queue = &scheduler->queues[i];
        const struct batch *batch = queue->first;
        if (!batch)
            continue;
        const struct point *obstacle = first_obstacle(batch);
        if (batch->serial > queue->wanted_serial && batch->due_ns > now) {
            if (batch->due_ns < *retry_ns)
                *retry_ns = batch->due_ns;
        } else if (obstacle) {
            if (want_point(scheduler, *obstacle))
                *retry_ns = 0;
        } else if (!chosen || batch->serial > chosen->first->serial) {
            chosen = queue;
        }
    }
    return chosen;
}

static void run_commands(VkQueue real_queue, const struct batch *batch)
{
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = batch->command_count,
                           .pCommandBuffers = batch->commands};
    pthread_mutex_unlock(&driver_lock);
    if (lavapipe.vkQueueSubmit(real_queue, 1, &submit, VK_NULL_HANDLE) != VK_SUCCESS ||
        lavapipe.vkQueueWaitIdle(real_queue) != VK_SUCCESS)
        fatal("lavapipe could not run a batch");
    pthread_mutex_lock(&driver_lock);
}

static void drop_first(struct queue *queue)
{
    struct batch *batch = queue->first;
    for (uint32_t i = 0; i < batch->wait_count + batch->signal_count; i++)
        batch->points[i].signal->batches--;
    queue->first = batch->next;
    free(batch->commands);
    free(batch);
}

static void run_first(struct queue *queue)
{
    const struct batch *batch = queue->first;
    if (batch->command_count)
        run_commands(queue->scheduler->real_queue, batch);
    const struct point *signals = batch->points + batch->wait_count;
    for (uint32_t i = 0; i < batch->signal_count; i++) {
        if (is_reached(signals[i]))
            violation(VK_SUCCESS, "a signal does not raise its semaphore's value");
        else
            signals[i].signal->value = signals[i].value;
    }
    drop_first(queue);
    pthread_cond_broadcast(&queue->scheduler->progressed);
}

static void *work(void *argument)
{
    struct scheduler *scheduler = argument;
    pthread_mutex_lock(&driver_lock);
    while (!scheduler->stopping) {
        uint64_t retry_ns;
        struct queue *queue = choose(scheduler, &retry_ns);
        if (queue)
            run_first(queue);
        else if (retry_ns)
            sleep_until(&scheduler->has_work, retry_ns);
    }
    pthread_mutex_unlock(&driver_lock);
    return NULL;
}

/* The program's signals are not for this thread. */
static void start_thread(struct scheduler *scheduler)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&scheduler->thread, NULL, work, scheduler) != 0)
        fatal("cannot start a thread");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct scheduler *scheduler_start(VkDevice device, uint32_t queue_count)
{
    struct scheduler *scheduler =
        must_allocate(sizeof *scheduler + queue_count * sizeof(struct queue));
    scheduler->queue_count = queue_count;
    for (uint32_t i = 0; i < queue_count; i++) {
        set_loader_magic_value(&scheduler->queues[i]);
        scheduler->queues[i].scheduler = scheduler;
    }
    lavapipe.vkGetDeviceQueue(device, 0, 0, &scheduler->real_queue);

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&scheduler->has_work, &monotonic);
    pthread_cond_init(&scheduler->progressed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    start_thread(scheduler);
    return scheduler;
}

void scheduler_stop(struct scheduler *scheduler)
{
    pthread_mutex_lock(&driver_lock);
    scheduler->stopping = true;
    scheduler_wake(scheduler);
    pthread_mutex_unlock(&driver_lock);
    pthread_join(scheduler->thread, NULL);
    for (uint32_t i = 0; i < scheduler->queue_count; i++) {
        if (scheduler->queues[i].first)
            violation(VK_SUCCESS, "a device was destroyed with unfinished work");
        while (scheduler->queues[i].first)
            drop_first(&scheduler->queues[i]);
    }
    pthread_cond_destroy(&scheduler->has_work);
    pthread_cond_destroy(&scheduler->progressed);
    free(scheduler);
}

void scheduler_wake(struct scheduler *scheduler)
{
    pthread_cond_signal(&scheduler->has_work);
    pthread_cond_broadcast(&scheduler->progressed);
}

void scheduler_add(struct queue *queue, struct batch *batch)
{
    batch->serial = queue->last_serial = ++queue->scheduler->last_serial;
    batch->due_ns = now_ns() + DELAY_NS;
    for (uint32_t i = 0; i < batch->wait_count + batch->signal_count; i++)
        batch->points[i].signal->batches++;
    struct batch **end = &queue->first;
    while (*end)
        end = &(*end)->next;
    *end = batch;
    /* Somebody may already be waiting for what it signals. */
    scheduler_wake(queue->scheduler);
}

void scheduler_poll(struct scheduler *scheduler, struct signal *signal)
{
    if (signal->batches && ++signal->polls % POLLS_TO_START == 0)
        want_point(scheduler, (struct point){signal, signal->signals_queued});
}

static const struct point *first_needed(const struct point *points, uint32_t count, bool for_all)
{
    const struct point *needed = NULL;
    for (uint32_t i = count; i-- > 0;) {
        if (!is_reached(points[i]))
            needed = &points[i];
        else if (!for_all)
            return NULL;
    }
    return needed;
}

VkResult scheduler_wait(struct scheduler *scheduler, const struct point *points, uint32_t count,
                        bool for_all, uint64_t timeout_ns)
{
    uint64_t start = now_ns();
    uint64_t deadline = timeout_ns > NEVER - start ? NEVER : start + timeout_ns;
    for (const struct point *needed; (needed = first_needed(points, count, for_all));) {
        if (!timeout_ns) {
            scheduler_poll(scheduler, needed->signal);
            return VK_TIMEOUT;
        }
        want_point(scheduler, *needed);
        if (now_ns() >= deadline)
            return VK_TIMEOUT;
        sleep_until(&scheduler->progressed, deadline);
    }
    return VK_SUCCESS;
}

void scheduler_drain(struct queue *queue)
{
    want_batch(queue, queue->last_serial);
    while (queue->first)
        sleep_until(&queue->scheduler->progressed, NEVER);
}
