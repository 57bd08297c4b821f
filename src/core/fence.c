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
    SHORTEST_FIRST_NAP_NS = 50000,
    /* Bounds how late a short wait ends when it follows long ones. */
    LONGEST_FIRST_NAP_NS = 300000,
    /* A driver's sleep wakes a thread of its own too, which costs more than the first few naps. */
    NAP_NS = 1000000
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
    fence->is_errand = false;
    /* Merely being ready to sleep has a price in some drivers. */
    fence->driver_sleeps = device->wait == ZCB_WAIT_SLEEP && device->driver_sleeps &&
                           atomic_load(&device->usual_wait_ns) > NAP_NS * 3 / 4;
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

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Naps, and after `patience_ns` leaves an endless wait to the driver. */
static zcb_status nap_until(zcb_fence *fence, uint64_t start, uint64_t deadline,
                            uint64_t patience_ns)
{
    zcb_status status = ZCB_TIMEOUT;
    for (uint64_t now = zcb_now(); status == ZCB_TIMEOUT && now < deadline; now = zcb_now()) {
        if (deadline == ZCB_FOREVER && now - start >= patience_ns)
            return fence->device->backend->wait(fence, true);
        zcb_nap(start, deadline);
        status = poll_once(fence);
    }
    return status;
}

static zcb_status nap_first(zcb_fence *fence, uint64_t start, uint64_t deadline, uint64_t length)
{
    length = length > SHORTEST_FIRST_NAP_NS ? length : SHORTEST_FIRST_NAP_NS;
    zcb_sleep(lesser(lesser(length, LONGEST_FIRST_NAP_NS), deadline - start));
    return poll_once(fence);
}

static zcb_status sleep_through_errand(zcb_fence *fence, uint64_t start, uint64_t deadline)
{
    zcb_status status = nap_first(fence, start, deadline, SHORTEST_FIRST_NAP_NS);
    if (status != ZCB_TIMEOUT)
        return status;
    return nap_until(fence, start, deadline, fence->driver_sleeps ? NAP_NS : ZCB_FOREVER);
}

/* Each waking costs CPU time, so the first nap is as long as recent waits were. It shrinks until it
 * proves too short, which is the only way to see that they have got shorter. */
static zcb_status sleep_until(zcb_fence *fence, uint64_t start, uint64_t deadline)
{
    zcb_device *device = fence->device;
    uint64_t usual_ns = atomic_load(&device->usual_wait_ns);
    zcb_status status = nap_first(fence, start, deadline, usual_ns);
    usual_ns -= usual_ns / 16;
    if (status == ZCB_TIMEOUT) {
        status = nap_until(fence, start, deadline, fence->driver_sleeps ? 0 : ZCB_FOREVER);
        usual_ns = lesser(zcb_now() - start, NAP_NS);
    }
    atomic_store(&device->usual_wait_ns, usual_ns);
    return status;
}

static zcb_status spin_until(zcb_fence *fence, uint64_t end)
{
    zcb_status status = ZCB_TIMEOUT;
    for (uint64_t now = zcb_now(); status == ZCB_TIMEOUT && now < end; now = zcb_now()) {
        watch_beacon(fence, lesser(now + BEACON_WATCH_NS, end));
        status = poll_once(fence);
    }
    return status;
}

static zcb_status wait_until(zcb_fence *fence, uint64_t start, uint64_t deadline)
{
    const zcb_device *device = fence->device;
    if (fence->fd >= 0)
        return wait_for_fd(fence->fd, deadline);
    if (start >= deadline)
        return ZCB_TIMEOUT;
    if (device->wait == ZCB_WAIT_SLEEP)
        return fence->is_errand ? sleep_through_errand(fence, start, deadline)
                                : sleep_until(fence, start, deadline);
    /* Spinning would take a core, or power, from a device that shares them with the CPU. */
    zcb_status status = ZCB_TIMEOUT;
    if (device->info.kind == ZCB_DEVICE_DISCRETE) {
        uint64_t spin_ns = device->driver_never_spins ? LONG_SPIN_NS : SPIN_NS;
        status = spin_until(fence, lesser(start + spin_ns, deadline));
    }
    return status == ZCB_TIMEOUT ? nap_until(fence, start, deadline, 0) : status;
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
    fence->is_errand = true;
    const zcb_backend *backend = queue->device->backend;
    zcb_status status = backend->flush(queue) == ZCB_OK
                            ? zcb_fence_wait(fence, ZCB_FOREVER, waited_ns)
                            : backend->finish(queue);
    zcb_fence_release(fence);
    return status;
}
