#include "core/fence.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/device.h"
#include "core/error.h"
#include "os/clock.h"
#include "util/hot.h"

enum {
    /* In the fast mode a wait polls for this long, which sees the end sooner than a driver does. */
    SPIN_NS = 1000000,
    /* The same where the driver's wait is a sleep, until waking late is a small part of it. */
    LONG_SPIN_NS = 10000000,
    /* Between polls of the event, which alone tells of failed work. */
    BEACON_WATCH_NS = 50000,
    /* Waking costs tens of microseconds of CPU time, so a shorter first nap would save nothing. */
    FIRST_SLEEP_NS = 150000,
    /* A driver's sleep wakes a thread of its own too, which costs more than the first few naps. */
    NAP_NS = 500000
};

static zcb_status new_fence(zcb_device *device, zcb_fence **made)
{
    pthread_mutex_lock(&device->lock);
    zcb_fence *fence = device->spare_fences;
    if (fence)
        device->spare_fences = fence->next_spare;
    pthread_mutex_unlock(&device->lock);
    if (!fence)
        fence = calloc(1, sizeof *fence);
    *made = fence;
    if (!fence)
        return ZCB_OUT_OF_MEMORY();
    fence->device = device;
    fence->queue_id = 0;
    fence->fd = -1;
    fence->beacon = NULL;
    atomic_init(&fence->references, 1);
    atomic_init(&fence->done, false);
    return ZCB_OK;
}

static zcb_status keep_if_made(zcb_status status, zcb_fence **fence)
{
    if (status != ZCB_OK) {
        zcb_fence_release(*fence);
        *fence = NULL;
    }
    return status;
}

ZCB_HOT uint64_t zcb_queue_id(zcb_queue *queue)
{
    if (queue->find_id)
        queue->id = queue->find_id(queue->native);
    queue->find_id = NULL;
    return queue->id;
}

ZCB_HOT zcb_status zcb_fence_from_queue(zcb_queue *queue, zcb_fence **fence)
{
    const zcb_backend *backend = queue->device->backend;
    if (new_fence(queue->device, fence) == ZCB_OK) {
        (*fence)->queue_id = zcb_queue_id(queue);
        (*fence)->queued_from = atomic_fetch_add(&queue->device->fence_clock, 1);
        zcb_status status = backend->signal(queue, *fence);
        (*fence)->queued_by = atomic_fetch_add(&queue->device->fence_clock, 1);
        if (keep_if_made(status, fence) == ZCB_OK)
            return ZCB_OK;
    }
    return backend->finish(queue);
}

zcb_status zcb_fence_from_event(zcb_device *device, void *event, zcb_fence **fence)
{
    ZCB_TRY(new_fence(device, fence));
    return keep_if_made(device->backend->follow(*fence, event), fence);
}

zcb_status zcb_fence_from_fd(zcb_device *device, int fd, zcb_fence **fence)
{
    ZCB_TRY(new_fence(device, fence));
    (*fence)->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if ((*fence)->fd >= 0)
        return ZCB_OK;
    int error = errno;
    return keep_if_made(ZCB_FAIL(error == EBADF ? ZCB_ERR_INVALID : ZCB_ERR_NO_MEMORY,
                                 "cannot duplicate the fence descriptor %d: %s", fd,
                                 strerror(error)),
                        fence);
}

void zcb_fence_retain(zcb_fence *fence)
{
    atomic_fetch_add_explicit(&fence->references, 1, memory_order_relaxed);
}

void zcb_fence_release(zcb_fence *fence)
{
    if (!fence || atomic_fetch_sub(&fence->references, 1) != 1)
        return;
    zcb_device *device = fence->device;
    if (fence->fd >= 0)
        close(fence->fd);
    device->backend->drop(fence, false);
    pthread_mutex_lock(&device->lock);
    fence->next_spare = device->spare_fences;
    device->spare_fences = fence;
    pthread_mutex_unlock(&device->lock);
}

void zcb_free_spare_fences(zcb_device *device)
{
    while (device->spare_fences) {
        zcb_fence *fence = device->spare_fences;
        device->spare_fences = fence->next_spare;
        device->backend->drop(fence, true);
        free(fence);
    }
}

static zcb_status wait_for_fd(int fd, uint64_t deadline)
{
    int error = zcb_wait_until_ready(fd, false, deadline);
    if (error == ETIMEDOUT)
        return ZCB_TIMEOUT;
    if (error == ENOMEM)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot wait for an outside party's fence: %s",
                        strerror(error));
    if (error)
        return ZCB_FAIL(ZCB_ERR_DRIVER, "an outside party's fence descriptor hung up or failed");
    return ZCB_OK;
}

static bool beacon_is_lit(const zcb_fence *fence)
{
    return fence->beacon &&
           atomic_load_explicit(fence->beacon, memory_order_acquire) == fence->beacon_value;
}

static void watch_beacon(const zcb_fence *fence, uint64_t until)
{
    while (fence->beacon && !beacon_is_lit(fence) && zcb_now() < until)
        continue;
}

static zcb_status poll_once(zcb_fence *fence)
{
    if (beacon_is_lit(fence))
        return ZCB_OK;
    return fence->fd >= 0 ? wait_for_fd(fence->fd, 0) : fence->device->backend->wait(fence, false);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* How long a wait polls before it is left to the driver. */
static uint64_t patience(const zcb_device *device, bool spins)
{
    if (device->wait == ZCB_WAIT_SLEEP)
        return device->driver_sleeps ? NAP_NS : ZCB_FOREVER;
    if (!spins)
        return 0;
    return device->driver_never_spins ? LONG_SPIN_NS : SPIN_NS;
}

static zcb_status wait_until(zcb_fence *fence, uint64_t start, uint64_t deadline)
{
    if (fence->fd >= 0)
        return wait_for_fd(fence->fd, deadline);
    const zcb_device *device = fence->device;
    bool sleeps = device->wait == ZCB_WAIT_SLEEP;
    /* Spinning would take a core, or power, from a device that shares them with the CPU. */
    bool spins = !sleeps && device->info.kind == ZCB_DEVICE_DISCRETE;
    uint64_t polling_ns = patience(device, spins);

    zcb_status status = ZCB_TIMEOUT;
    for (uint64_t now = start; status == ZCB_TIMEOUT && now < deadline; now = zcb_now()) {
        bool polls = now - start < polling_ns;
        if (!polls && deadline == ZCB_FOREVER)
            return device->backend->wait(fence, true);
        if (polls && spins)
            watch_beacon(fence, earlier(now + BEACON_WATCH_NS, deadline));
        else if (sleeps && now == start)
            zcb_sleep(earlier(FIRST_SLEEP_NS, deadline - now));
        else
            zcb_nap(start, deadline);
        status = poll_once(fence);
    }
    return status;
}

/* Failed work counts as finished, so its memory is given back. But it may be only the question that
 * failed, with the work still running. */
__attribute__((cold)) static zcb_status reconsider(zcb_fence *fence, uint64_t deadline,
                                                   zcb_status status)
{
    /* Any other error stands, since a lost device may well give success the second time. */
    if (status == ZCB_ERR_NO_MEMORY) {
        status = poll_once(fence);
        if (status == ZCB_TIMEOUT && deadline != ZCB_POLL)
            status = wait_until(fence, zcb_now(), deadline);
    }
    if (status == ZCB_OK || status == ZCB_TIMEOUT || fence->fd >= 0)
        return status;
    zcb_failure failure;
    zcb_keep_failure(&failure, status);
    fence->device->backend->wait(fence, true);
    return zcb_restore_failure(&failure);
}

zcb_status zcb_fence_wait(zcb_fence *fence, uint64_t deadline, uint64_t *waited_ns)
{
    if (atomic_load(&fence->done))
        return ZCB_OK;
    zcb_status status = poll_once(fence);
    if (status == ZCB_TIMEOUT && deadline != ZCB_POLL) {
        uint64_t start = zcb_now();
        status = wait_until(fence, start, deadline);
        uint64_t waited = zcb_now() - start;
        zcb_count(&fence->device->totals.waits, 1);
        zcb_count(&fence->device->totals.wait_ns, waited);
        if (waited_ns)
            *waited_ns += waited;
    }
    if (status != ZCB_OK && status != ZCB_TIMEOUT)
        status = reconsider(fence, deadline, status);
    if (status == ZCB_OK)
        atomic_store(&fence->done, true);
    return status;
}

zcb_status zcb_queue_wait(zcb_queue *queue, uint64_t *waited_ns)
{
    zcb_fence *fence;
    ZCB_TRY(zcb_fence_from_queue(queue, &fence));
    if (!fence)
        return ZCB_OK;
    const zcb_backend *backend = queue->device->backend;
    zcb_status status = backend->flush(queue) == ZCB_OK
                            ? zcb_fence_wait(fence, ZCB_FOREVER, waited_ns)
                            : backend->finish(queue);
    zcb_fence_release(fence);
    return status;
}
