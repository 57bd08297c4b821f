#include "core/learning.h"

#include "core/bracket.h"
#include "core/error.h"
#include "core/fence.h"
#include "core/pending.h"
#include "core/place.h"
#include "core/transfer.h"
#include "os/clock.h"

/* The caller may be holding its queue back until this call returns. */
#define WAIT_LIMIT_NS UINT64_C(500000000)

static zcb_method *mirror_method(zcb_device *device)
{
    for (size_t i = 0; i < device->method_count; i++) {
        if (device->methods[i].traits & ZCB_TRAIT_MIRROR)
            return &device->methods[i];
    }
    return NULL;
}

/* Gives the buffer memory that both views can use, or says why not. */
static const char *place_for_both_views(zcb_buffer *buffer, const zcb_mapping *mapping)
{
    zcb_need *need = &buffer->need;
    if (need->named || need->policy == ZCB_MUST_SHARE || need->policy == ZCB_MUST_COPY)
        return "the policy or the named method leaves no choice";
    if (need->flow == ZCB_GPU_ONLY && !need->wrapped)
        return "it is a temporary";
    if (need->dma_buf)
        return "it is a dma-buf";
    zcb_method *mirror = mirror_method(buffer->device);
    const zcb_proof *proof;
    if (!mirror || zcb_proof_for(buffer->device, mirror, (zcb_memory_class){0}, &proof) != ZCB_OK ||
        proof->verdict == ZCB_UNAVAILABLE || (need->pointer_twin && need->pointer_twin->missing))
        return "the device cannot mirror";

    zcb_policy policy = need->policy;
    need->policy = ZCB_MUST_SHARE;
    zcb_status status = zcb_place(buffer, mapping);
    need->policy = policy;
    if (status != ZCB_OK)
        return "no method could share this memory at a fixed address";
    /* The CPU's own reads are not on the clock. */
    unsigned traits = buffer->place.host->region->method->traits;
    if (traits & (ZCB_TRAIT_CPU_UNCACHED | ZCB_TRAIT_WRITE_COMBINED) &&
        need->cpu_use != ZCB_CPU_FILLS) {
        zcb_unplace(buffer, true);
        return "the CPU would read the shared memory slowly";
    }
    buffer->learns = true;
    buffer->learning.mirror = mirror;
    buffer->learning.mirror_verdict = proof->verdict;
    atomic_store(&buffer->watched, true);
    return NULL;
}

zcb_status zcb_learning_place(zcb_buffer *buffer, const zcb_mapping *mapping)
{
    buffer->learning.obstacle = place_for_both_views(buffer, mapping);
    return buffer->learning.obstacle ? zcb_place(buffer, mapping) : ZCB_OK;
}

static void join(zcb_buffer *buffer, zcb_study *study)
{
    /* Across a link a wrong share costs far more than a wrong copy. */
    bool mirror_first = buffer->device->info.kind == ZCB_DEVICE_DISCRETE;
    zcb_study_join(study, mirror_first, &buffer->learning.seat);
}

void zcb_learning_enrol(zcb_buffer *buffer, bool is_output, const zcb_buffer *same_side,
                        const zcb_buffer *other_side)
{
    if (!buffer->learns)
        return;
    if (same_side && same_side->learning.seat.study) {
        buffer->learning.seat = same_side->learning.seat;
        zcb_study_share_seat(buffer->learning.seat);
    } else {
        join(buffer, other_side ? other_side->learning.seat.study : NULL);
    }
    /* A slot's first frame may be a timed one, and must include the way back to the CPU. */
    buffer->habit.cpu_comes_after = 1;
    if (is_output)
        buffer->habit.cpu_reads = zcb_range(0, buffer->layout.size);
}

void zcb_learning_discard(zcb_buffer *buffer)
{
    zcb_pool_give(buffer->device, buffer->learning.spare_twin, !buffer->failed);
    if (buffer->learning.seat.study)
        zcb_study_leave(buffer->learning.seat);
    buffer->learning = (zcb_learning){0};
    buffer->learns = false;
    atomic_store(&buffer->watched, false);
}

/* Ordinary waits nap for longer and longer, which would blur the times. */
static bool poll_again(const zcb_device *device, uint64_t deadline)
{
    uint64_t now = zcb_now();
    if (device->wait == ZCB_WAIT_SLEEP || device->info.kind == ZCB_DEVICE_CPU)
        zcb_nap(now, deadline);
    return now < deadline;
}

static uint64_t count_wait(zcb_device *device, uint64_t start)
{
    uint64_t waited = zcb_now() - start;
    zcb_count(&device->totals.waits, 1);
    zcb_count(&device->totals.wait_ns, waited);
    return waited;
}

static bool drain_queue(zcb_queue *queue, uint64_t deadline)
{
    zcb_fence *fence;
    zcb_status status = zcb_fence_from_queue(queue, &fence);
    if (!fence)
        return status == ZCB_OK;
    uint64_t start = zcb_now();
    status = queue->device->backend->flush(queue);
    if (status == ZCB_OK && (status = zcb_fence_wait(fence, ZCB_POLL, NULL)) == ZCB_TIMEOUT) {
        while (status == ZCB_TIMEOUT && poll_again(queue->device, deadline))
            status = zcb_fence_wait(fence, ZCB_POLL, NULL);
        count_wait(queue->device, start);
    }
    zcb_fence_release(fence);
    return status == ZCB_OK;
}

/* The caller holds the lock, which is dropped meanwhile. */
static bool drain_buffer(zcb_buffer *buffer, uint64_t deadline)
{
    bool idle = zcb_pending_wait(buffer, ZCB_WORK_READ, ZCB_POLL);
    if (idle || deadline == ZCB_POLL)
        return idle;
    zcb_bracket_flush_others(buffer, NULL);
    uint64_t start = zcb_now();
    for (bool in_time = true; !idle && in_time;) {
        pthread_mutex_unlock(&buffer->lock);
        in_time = poll_again(buffer->device, deadline);
        pthread_mutex_lock(&buffer->lock);
        idle = zcb_pending_wait(buffer, ZCB_WORK_READ, ZCB_POLL);
    }
    buffer->wait_ns += count_wait(buffer->device, start);
    return idle;
}

static zcb_study *first_study(const zcb_use *uses, size_t count)
{
    zcb_study *study = NULL;
    for (const zcb_use *use = uses; use < uses + count && !study; use++) {
        pthread_mutex_lock(&use->buffer->lock);
        study = use->buffer->learning.seat.study;
        pthread_mutex_unlock(&use->buffer->lock);
    }
    return study;
}

/* Not if the GPU has it already, in a bracket that is still open. */
static bool comes_from_cpu(const zcb_buffer *buffer)
{
    for (size_t i = 0; i < buffer->open.count; i++) {
        if (buffer->open.items[i].party == ZCB_PARTY_GPU)
            return false;
    }
    return buffer->habit.cpu_was_last;
}

/* Seats the newcomers, and ends the frame before if this bracket starts another. */
static void assemble(const zcb_use *uses, size_t count)
{
    zcb_study *study = first_study(uses, count);
    for (const zcb_use *use = uses; use < uses + count; use++) {
        zcb_buffer *buffer = use->buffer;
        const zcb_seat *seat = &buffer->learning.seat;
        pthread_mutex_lock(&buffer->lock);
        if (seat->study && comes_from_cpu(buffer)) {
            zcb_study_return(*seat);
        } else if (!seat->study && buffer->learns) {
            join(buffer, study);
            study = seat->study;
        }
        pthread_mutex_unlock(&buffer->lock);
    }
}

static bool take_orders(const zcb_use *uses, size_t count)
{
    bool timed = false;
    for (const zcb_use *use = uses; use < uses + count; use++) {
        zcb_learning *learning = &use->buffer->learning;
        pthread_mutex_lock(&use->buffer->lock);
        if (learning->seat.study)
            learning->orders = zcb_study_begin(learning->seat);
        timed |= learning->orders.timed;
        pthread_mutex_unlock(&use->buffer->lock);
    }
    return timed;
}

static bool is_in_ordered_view(const zcb_buffer *buffer)
{
    return buffer->learning.orders.mirror == (buffer->place.twin != NULL);
}

/* A failure leaves the view as it was. */
static void change_view(const zcb_use *use)
{
    zcb_buffer *buffer = use->buffer;
    zcb_block **spare = &buffer->learning.spare_twin;
    bool all_overwritten = use->access == ZCB_OVERWRITE && !use->offset && !use->size;
    if (buffer->place.twin) {
        zcb_transfer_stop_mirror(buffer, spare);
    } else if (*spare || zcb_place_twin(buffer, spare) == ZCB_OK) {
        zcb_transfer_start_mirror(buffer, spare, all_overwritten);
    } else {
        *spare = NULL;
        zcb_study_forgo_mirror(buffer->learning.seat);
    }
}

static void follow_orders(const zcb_use *use, bool queue_is_held, uint64_t deadline)
{
    zcb_buffer *buffer = use->buffer;
    zcb_learning *learning = &buffer->learning;
    if (!learning->orders.timed && is_in_ordered_view(buffer) && !learning->spare_twin)
        return;
    /* Drivers may block in allocating and freeing until such a queue moves on. */
    bool idle =
        !queue_is_held && drain_buffer(buffer, learning->orders.timed ? deadline : ZCB_POLL);
    if (idle && !buffer->open.count && !buffer->failed && !is_in_ordered_view(buffer))
        change_view(use);
    if (idle && !learning->orders.searching) {
        zcb_pool_give(buffer->device, learning->spare_twin, !buffer->failed);
        learning->spare_twin = NULL;
    }
    if (learning->orders.timed && !(idle && is_in_ordered_view(buffer))) {
        learning->orders.timed = false;
        zcb_study_spoil(learning->seat);
        if (!idle)
            zcb_study_overrun(learning->seat);
    }
}

bool zcb_learning_prepare(zcb_queue *queue, const zcb_use *uses, size_t count)
{
    assemble(uses, count);
    bool timed = take_orders(uses, count);
    uint64_t deadline = zcb_deadline(WAIT_LIMIT_NS);
    bool queue_is_held = timed && !drain_queue(queue, deadline);
    for (const zcb_use *use = uses; use < uses + count; use++) {
        pthread_mutex_lock(&use->buffer->lock);
        if (use->buffer->learning.seat.study)
            follow_orders(use, queue_is_held, deadline);
        pthread_mutex_unlock(&use->buffer->lock);
    }
    return timed;
}

void zcb_learning_opened(zcb_buffer *buffer, zcb_bracket *bracket)
{
    zcb_learning *learning = &buffer->learning;
    bracket->timed = learning->orders.timed;
    if (bracket->timed)
        zcb_study_start_clock(learning->seat, zcb_now());
}

/* Runs while the GPU works, so that the next begin has only `watched` to look at. */
void zcb_learning_closing(zcb_buffer *buffer, const zcb_bracket *bracket, bool cancelled)
{
    zcb_learning *learning = &buffer->learning;
    if (!learning->seat.study)
        return;
    if (cancelled) {
        zcb_study_spoil(learning->seat);
        if (bracket->timed)
            zcb_study_stop_clock(learning->seat, 0);
        return;
    }
    learning->uses_to_await += bracket->timed ? 1 : 0;
    learning->orders =
        zcb_study_end(learning->seat, bracket->timed, buffer->habit.gpu_brackets == 1,
                      buffer->wait_ns - learning->known_wait_ns);
    learning->known_wait_ns = buffer->wait_ns;
    if (!buffer->place.twin)
        buffer->changes.runs.count = 0;
    bool watched = !learning->orders.settled || !is_in_ordered_view(buffer) || learning->spare_twin;
    atomic_store_explicit(&buffer->watched, watched, memory_order_relaxed);
}

void zcb_learning_finish(const zcb_use *uses, size_t count)
{
    uint64_t deadline = zcb_deadline(WAIT_LIMIT_NS);
    for (const zcb_use *use = uses; use < uses + count; use++) {
        zcb_buffer *buffer = use->buffer;
        zcb_learning *learning = &buffer->learning;
        pthread_mutex_lock(&buffer->lock);
        if (learning->uses_to_await) {
            learning->uses_to_await--;
            if (!drain_buffer(buffer, deadline))
                zcb_study_overrun(learning->seat);
            else if (buffer->failed || zcb_transfer_expected(buffer) != ZCB_OK)
                zcb_study_spoil(learning->seat);
            zcb_study_stop_clock(learning->seat, zcb_now());
            learning->known_wait_ns = buffer->wait_ns;
        }
        pthread_mutex_unlock(&buffer->lock);
    }
}

void zcb_learning_explain(const zcb_buffer *buffer, char *text, size_t capacity)
{
    const zcb_learning *learning = &buffer->learning;
    if (learning->obstacle)
        zcb_append(text, capacity, "nothing to learn, as %s; ", learning->obstacle);
    if (!buffer->learns)
        return;
    if (learning->seat.study)
        zcb_study_explain(learning->seat, buffer->place.twin != NULL, text, capacity);
    else
        zcb_append(text, capacity, "learning: no frame has run yet");
    zcb_append(text, capacity, "; the views are %s and %s; proof that the first shares: %s",
               buffer->place.host->region->method->name, learning->mirror->name,
               buffer->place.proof->reason);
}
