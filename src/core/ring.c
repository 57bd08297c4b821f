/* The frame ring. It passes frames between threads; their buffers' brackets do the GPU waits. */
#include <stdlib.h>

#include "core/buffer.h"
#include "core/error.h"
#include "core/learning.h"
#include "os/clock.h"

enum {
    STAGES = ZCB_STAGE_READ + 1,
    DEEPEST_RING = 1024
};

typedef struct slot {
    zcb_frame frame; /* the caller's to see; the fields below are what the ring relies on */
    zcb_buffer *buffers[2];
    uint64_t number;
    zcb_stage stage; /* that has it, or gets it next */
    bool taken;
} slot;

struct zcb_ring {
    pthread_mutex_t lock;
    pthread_cond_t arrived[STAGES];
    uint64_t next[STAGES];
    uint64_t end; /* the first frame that will never come */
    size_t depth;
    slot slots[];
};

static zcb_ring *new_ring(size_t depth)
{
    zcb_ring *ring = calloc(1, sizeof *ring + depth * sizeof *ring->slots);
    if (!ring)
        return NULL;
    ring->depth = depth;
    ring->end = UINT64_MAX;
    pthread_mutex_init(&ring->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    for (int stage = 0; stage < STAGES; stage++)
        pthread_cond_init(&ring->arrived[stage], &monotonic);
    pthread_condattr_destroy(&monotonic);
    return ring;
}

static zcb_status fill_slot(zcb_ring *ring, slot *empty, zcb_device *device, const zcb_desc *input,
                            const zcb_desc *output)
{
    zcb_buffer **buffers = empty->buffers;
    zcb_buffer *const *firsts = ring->slots[0].buffers;
    if (input) {
        ZCB_TRY(zcb_alloc(device, input, &buffers[0]));
        zcb_learning_enrol(buffers[0], false, firsts[0], firsts[1]);
        /* So that a copy does not wait on the caller's queue, behind the frames before it. */
        buffers[0]->need.in_flight =
            ring->depth > 1 && device->overlaps_copies && buffers[0]->need.flow == ZCB_TO_GPU;
    }
    if (output) {
        ZCB_TRY(zcb_alloc(device, output, &buffers[1]));
        zcb_learning_enrol(buffers[1], true, firsts[1], firsts[0]);
    }
    return ZCB_OK;
}

zcb_status zcb_ring_create(zcb_device *device, const zcb_desc *input, const zcb_desc *output,
                           size_t depth, zcb_ring **ring)
{
    ZCB_REQUIRE(ring);
    *ring = NULL;
    ZCB_TRY(zcb_check_device(device));
    if (!input && !output)
        return ZCB_FAIL(ZCB_ERR_INVALID, "a ring needs a description, but both are NULL");
    if (depth < 1 || depth > DEEPEST_RING)
        return ZCB_FAIL(ZCB_ERR_INVALID, "a ring's depth is 1 to %d, not %zu", DEEPEST_RING, depth);
    zcb_ring *made = new_ring(depth);
    if (!made)
        return ZCB_OUT_OF_MEMORY();

    zcb_status status = ZCB_OK;
    for (size_t i = 0; i < depth && status == ZCB_OK; i++)
        status = fill_slot(made, &made->slots[i], device, input, output);
    if (status == ZCB_OK)
        *ring = made;
    else
        zcb_ring_destroy(made);
    return status;
}

static zcb_status check_ring(const zcb_ring *ring)
{
    if (!ring)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the ring is NULL");
    return zcb_check_not_forked();
}

static bool sleep_until(zcb_ring *ring, zcb_stage stage, uint64_t deadline)
{
    if (deadline == ZCB_POLL)
        return false;
    if (deadline == ZCB_FOREVER)
        return pthread_cond_wait(&ring->arrived[stage], &ring->lock) == 0;
    struct timespec until = zcb_timespec(deadline);
    return pthread_cond_timedwait(&ring->arrived[stage], &ring->lock, &until) == 0;
}

static zcb_status take_locked(zcb_ring *ring, zcb_stage stage, uint64_t deadline, zcb_frame **frame)
{
    do {
        if (ring->next[stage] >= ring->end)
            return ZCB_FAIL(ZCB_END, "the ring has no more frames");
        slot *next = &ring->slots[ring->next[stage] % ring->depth];
        if (next->stage == stage && !next->taken) {
            next->taken = true;
            next->number = ring->next[stage]++;
            next->frame =
                (zcb_frame){next->number, next->buffers[0], next->buffers[1], next->frame.context};
            *frame = &next->frame;
            return ZCB_OK;
        }
    } while (sleep_until(ring, stage, deadline));
    return ZCB_FAIL(ZCB_TIMEOUT, "the stage's next frame is still at another stage");
}

zcb_status zcb_ring_take(zcb_ring *ring, zcb_stage stage, uint64_t timeout_ns, zcb_frame **frame)
{
    ZCB_REQUIRE(frame);
    *frame = NULL;
    ZCB_TRY(check_ring(ring));
    if ((unsigned)stage >= STAGES)
        return ZCB_FAIL(ZCB_ERR_INVALID, "%d is no stage", (int)stage);
    uint64_t deadline = zcb_deadline(timeout_ns);
    pthread_mutex_lock(&ring->lock);
    zcb_status status = take_locked(ring, stage, deadline, frame);
    /* With the last frame taken, the stage's other threads have only the end to wait for. */
    if (ring->next[stage] >= ring->end)
        pthread_cond_broadcast(&ring->arrived[stage]);
    pthread_mutex_unlock(&ring->lock);
    return status;
}

zcb_status zcb_ring_pass(zcb_ring *ring, zcb_frame *frame)
{
    ZCB_TRY(check_ring(ring));
    ZCB_REQUIRE(frame);
    size_t index = ((uintptr_t)frame - (uintptr_t)ring->slots) / sizeof(slot);
    if (index >= ring->depth || frame != &ring->slots[index].frame)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the frame is not one of this ring's");
    slot *passed = &ring->slots[index];
    pthread_mutex_lock(&ring->lock);
    bool was_taken = passed->taken;
    if (was_taken) {
        passed->taken = false;
        passed->stage = (zcb_stage)((passed->stage + 1) % STAGES);
        pthread_cond_broadcast(&ring->arrived[passed->stage]);
    }
    pthread_mutex_unlock(&ring->lock);
    if (!was_taken)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the frame was passed already, and no stage holds it");
    return ZCB_OK;
}

static void end_at(zcb_ring *ring, uint64_t number)
{
    if (number < ring->end)
        ring->end = number;
    for (int stage = 0; stage < STAGES; stage++)
        pthread_cond_broadcast(&ring->arrived[stage]);
}

zcb_status zcb_ring_finish(zcb_ring *ring)
{
    ZCB_TRY(check_ring(ring));
    pthread_mutex_lock(&ring->lock);
    uint64_t first_unfilled = ring->next[ZCB_STAGE_FILL];
    for (const slot *each = ring->slots; each < ring->slots + ring->depth; each++) {
        if (each->taken && each->stage == ZCB_STAGE_FILL && each->number < first_unfilled)
            first_unfilled = each->number;
    }
    end_at(ring, first_unfilled);
    pthread_mutex_unlock(&ring->lock);
    return ZCB_OK;
}

zcb_status zcb_ring_stop(zcb_ring *ring)
{
    ZCB_TRY(check_ring(ring));
    pthread_mutex_lock(&ring->lock);
    end_at(ring, 0);
    pthread_mutex_unlock(&ring->lock);
    return ZCB_OK;
}

static bool has_open_access(zcb_buffer *buffer)
{
    if (!buffer)
        return false;
    pthread_mutex_lock(&buffer->lock);
    bool open = buffer->open.count != 0;
    pthread_mutex_unlock(&buffer->lock);
    return open;
}

zcb_status zcb_ring_destroy(zcb_ring *ring)
{
    if (!ring)
        return ZCB_OK;
    ZCB_TRY(check_ring(ring));
    for (size_t i = 0; i < 2 * ring->depth; i++) {
        if (has_open_access(ring->slots[i / 2].buffers[i % 2]))
            return ZCB_FAIL(ZCB_ERR_CONFLICT,
                            "cannot destroy a ring while a buffer of it has an access open");
    }
    for (size_t i = 0; i < 2 * ring->depth; i++)
        zcb_release(ring->slots[i / 2].buffers[i % 2]);
    for (int stage = 0; stage < STAGES; stage++)
        pthread_cond_destroy(&ring->arrived[stage]);
    pthread_mutex_destroy(&ring->lock);
    free(ring);
    return ZCB_OK;
}
