/* The steps that begin, work in and end brackets. Many stay open while other steps are taken. */
#include "shapes.h"
#include "tests/common/buffers.h"
#include "tests/common/model.h"
#include "tests/common/rig.h"
#include "tests/common/witness.h"
#include "walker.h"

#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MOST_FRAMES = 8
};

bool is_open(const walker *self, const slot *place)
{
    for (size_t i = 0; i < self->open_count; i++)
        if (self->open[i].place == place)
            return true;
    return false;
}

static size_t number_of(const walker *self, const void *queue)
{
    size_t number = 0;
    while (queue && self->plan->queues[number] != queue)
        number++;
    return number;
}

static void tell_of(const walker *self, const char *action, const visit *access)
{
    char queue_name[32];
    snprintf(queue_name, sizeof queue_name, "queue %zu", number_of(self, access->queue));
    const char *host = access->who == PARTY_CPU ? "CPU" : "outside";
    const zcb_use *use = &access->use;
    const char *write = use->access == ZCB_WRITE ? "write" : "overwrite";
    tell(self, "%s %s %s of buffer %td: %zu bytes at %zu, %zu rows, pitch %zu", action,
         access->queue ? queue_name : host, use->access == ZCB_READ ? "read" : write,
         access->place - self->slots, use->size, use->offset, use->rows, use->pitch);
}

static visit random_visit(walker *self, party who, void *queue)
{
    slot *place = random_slot(self);
    visit next = {place, who, queue, random_use(&self->rolls, place->buffer, place->ground), false};
    bool may_write = who == PARTY_OUTSIDE
                         ? place->writable_pages
                         : !(place->desc.flags & ZCB_READ_ONLY) || one_in(&self->rolls, 8);
    if (!may_write)
        next.use.access = ZCB_READ;
    return next;
}

/* Another thread may have a shared buffer open, which no walk can foresee. */
static bool began(zcb_status status, zcb_status wanted, bool any_is_shared)
{
    EXPECT(any_is_shared && status == ZCB_ERR_CONFLICT ? status : wanted, status);
    return status == ZCB_OK;
}

static void work(visit *access)
{
    if (access->who == PARTY_GPU)
        gpu_work(access->queue, &access->use);
    else
        cpu_work(&access->use);
    access->worked = true;
}

static void keep_open(walker *self, visit *access)
{
    if (one_in(&self->rolls, 2)) {
        tell_of(self, "work in", access);
        if (access->queue)
            witness_make_room(access->queue, LARGE_SIZE);
        work(access);
    }
    self->open[self->open_count++] = *access;
}

/* The party does its work after the loan has ended, as a camera does. */
static void end_with_fence(visit *access)
{
    int fence = eventfd(0, EFD_CLOEXEC);
    CHECK(fence >= 0);
    zcb_use late = access->use;
    /* ThreadSanitizer does not know that a poll orders two threads. */
    if (access->place->shared)
        cpu_work(&late);
    OK(zcb_outside_end(&access->use, fence));
    access->place->lent = true;
    zcb_use too_soon = ZCB_USE(late.buffer, ZCB_READ);
    zcb_status status = zcb_cpu_begin_within(&too_soon, ZCB_POLL);
    EXPECT(status == ZCB_ERR_CONFLICT ? status : ZCB_TIMEOUT, status);
    if (!access->place->shared)
        cpu_work(&late);
    CHECK(eventfd_write(fence, 1) == 0 && close(fence) == 0);
}

static void end_on_host(walker *self, visit *access)
{
    if (access->who == PARTY_OUTSIDE && one_in(&self->rolls, 2)) {
        tell_of(self, "end with a fence", access);
        end_with_fence(access);
        return;
    }
    tell_of(self, "work in and end", access);
    work(access);
    OK(access->who == PARTY_CPU ? zcb_cpu_end(&access->use) : zcb_outside_end(&access->use, -1));
}

static void touch_at_rest(walker *self, visit *access)
{
    slot *place = access->place;
    tell_of(self, "with no bracket,", access);
    if (place->lent || one_in(&self->rolls, 4))
        OK(zcb_reclaim(place->buffer, ZCB_FOREVER));
    place->lent = false;
    access->use.data = (uint8_t *)zcb_buffer_data(place->buffer) + access->use.offset;
    cpu_work(&access->use);
}

static zcb_status try_to_begin(visit *access, uint64_t timeout_ns)
{
    if (access->who == PARTY_OUTSIDE)
        return zcb_outside_begin(&access->use, timeout_ns);
    return timeout_ns == ZCB_FOREVER ? zcb_cpu_begin(&access->use)
                                     : zcb_cpu_begin_within(&access->use, timeout_ns);
}

/* A temporary gets its CPU side from the pool only now. */
static zcb_status begin_on_host(walker *self, visit *access, uint64_t timeout_ns)
{
    zcb_status status = try_to_begin(access, timeout_ns);
    if (access->place->desc.flow == ZCB_GPU_ONLY && made_room(self, status))
        status = try_to_begin(access, timeout_ns);
    return status;
}

static void run_on_cpu(walker *self, visit *access, uint64_t timeout_ns)
{
    zcb_status status = begin_on_host(self, access, timeout_ns);
    if (status == ZCB_TIMEOUT && timeout_ns == ZCB_POLL) {
        CHECK(access->use.token == 0);
        return;
    }
    OK(status);
    cpu_work(&access->use);
    OK(zcb_cpu_end(&access->use));
}

void step_on_host(walker *self)
{
    dice *rolls = &self->rolls;
    visit next = random_visit(self, one_in(rolls, 6) ? PARTY_OUTSIDE : PARTY_CPU, NULL);
    uint8_t *view =
        next.who == PARTY_OUTSIDE && next.place->loan ? next.place->loan->outside_view : NULL;
    /* The kernel's upkeep is for a whole dma-buf, so its producer takes turns with the CPU. */
    if (view && is_open(self, next.place))
        return;
    zcb_status wanted = predict(self->open, self->open_count, &next);
    bool plain = next.who == PARTY_CPU && wanted == ZCB_OK && !next.place->shared;
    if (plain && next.place->desc.flags & ZCB_CPU_AT_REST && !is_open(self, next.place) &&
        !one_in(rolls, 3)) {
        touch_at_rest(self, &next);
        return;
    }
    /* Either answer leaves the later steps the same. */
    if (plain && one_in(rolls, 8)) {
        tell_of(self, "poll for", &next);
        run_on_cpu(self, &next, ZCB_POLL);
        return;
    }
    tell_of(self, "begin", &next);
    if (!began(begin_on_host(self, &next, ZCB_FOREVER), wanted, next.place->shared))
        return;
    if (view)
        next.use.data = view + next.use.offset;
    else if (next.who == PARTY_OUTSIDE && next.place->ground && plot_is_memfd(next.place->ground))
        next.use.data = plot_data(next.place->ground) + next.use.offset;
    if (!view && self->open_count < MOST_OPEN && one_in(rolls, 5))
        keep_open(self, &next);
    else
        end_on_host(self, &next);
}

static void end_on_gpu(walker *self, visit *accesses, size_t count)
{
    void *queue = accesses->queue;
    bool cancels = one_in(&self->rolls, 5);
    for (size_t i = 0; i < count; i++)
        cancels &= !accesses[i].worked;
    bool at_event = one_in(&self->rolls, 4) && can_end_at_event(queue);
    /* Nothing would order two kernels of one bracket. */
    bool works_once = self->plan->out_of_order[number_of(self, queue)];
    witness_make_room(queue, count * LARGE_SIZE);

    zcb_use uses[MOST_USES];
    for (size_t i = 0; i < count; i++) {
        tell_of(self,
                cancels    ? "cancel"
                : at_event ? "work in and end at an event"
                           : "work in and end",
                &accesses[i]);
        if (!cancels && !(works_once && accesses[i].worked))
            work(&accesses[i]);
        uses[i] = accesses[i].use;
    }
    if (cancels)
        OK(zcb_gpu_cancel(uses, count));
    else if (at_event)
        OK(rig.native->end_at_event(queue, uses, count));
    else
        OK(gpu_end(queue, uses, count));
}

/* A bracket that ends in the same step, which on Vulkan is one submission. */
static void run_at_once(void *queue, zcb_use *uses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gpu_work(queue, &uses[i]);
    OK(gpu_end(queue, uses, count));
}

void step_on_gpu(walker *self)
{
    dice *rolls = &self->rolls;
    void *queue = random_queue(self);
    size_t count = one_in(rolls, 3) ? 2 + below(rolls, MOST_USES - 1) : 1;
    bool at_once = one_in(rolls, 2);
    visit next[MOST_USES];
    for (size_t i = 0; i < count; i++)
        next[i] = random_visit(self, PARTY_GPU, queue);

    zcb_use uses[MOST_USES];
    zcb_status wanted = ZCB_OK;
    bool any_is_shared = false;
    for (size_t i = 0; i < count; i++) {
        tell_of(self, at_once ? "run" : "begin", &next[i]);
        wanted = wanted ? wanted : predict(self->open, self->open_count, &next[i]);
        wanted = wanted ? wanted : predict(next, i, &next[i]);
        any_is_shared |= next[i].place->shared;
        next[i].place->lent = true;
        uses[i] = next[i].use;
    }
    witness_make_room(queue, count * LARGE_SIZE);
    zcb_status status = (at_once ? runner_prepare : runner_begin)(rig.runner, queue, uses, count);
    if (!began(status, wanted, any_is_shared))
        return;
    for (size_t i = 0; i < count; i++)
        next[i].use = uses[i];
    if (at_once) {
        run_at_once(queue, uses, count);
    } else if (self->open_count + count <= MOST_OPEN && one_in(rolls, 3)) {
        for (size_t i = 0; i < count; i++)
            keep_open(self, &next[i]);
    } else {
        end_on_gpu(self, next, count);
    }
}

static visit take_open(walker *self, size_t index)
{
    visit taken = self->open[index];
    self->open[index] = self->open[--self->open_count];
    return taken;
}

void step_end(walker *self)
{
    if (!self->open_count)
        return;
    visit ending[MOST_USES] = {take_open(self, below(&self->rolls, self->open_count))};
    if (ending->who == PARTY_GPU) {
        size_t count = 1;
        for (size_t i = self->open_count; i-- > 0 && count < MOST_USES;)
            if (self->open[i].queue == ending->queue && one_in(&self->rolls, 2))
                ending[count++] = take_open(self, i);
        end_on_gpu(self, ending, count);
    } else if (ending->who == PARTY_CPU && ending->use.access != ZCB_READ &&
               one_in(&self->rolls, 2)) {
        tell_of(self, "work in and keep reading", ending);
        work(ending);
        OK(zcb_cpu_keep_reading(&ending->use));
        ending->use.access = ZCB_READ;
        self->open[self->open_count++] = *ending;
    } else {
        end_on_host(self, ending);
    }
}

static void run_alone(walker *self, visit access)
{
    tell_of(self, "run", &access);
    if (access.who == PARTY_CPU) {
        run_on_cpu(self, &access, ZCB_FOREVER);
        return;
    }
    witness_make_room(access.queue, LARGE_SIZE);
    access.place->lent = true;
    gpu_bracket(access.queue, access.use);
}

void access_all(walker *self, slot *place, party who, zcb_access access)
{
    size_t size = place->ground ? 0 : zcb_buffer_size(place->buffer);
    void *queue = who == PARTY_GPU ? random_queue(self) : NULL;
    run_alone(self,
              (visit){place, who, queue, ZCB_USE(place->buffer, access, .size = size), false});
}

/* The same accesses again and again, from which habits form and buffers learn. */
void step_frames(walker *self)
{
    slot *place = random_slot(self);
    if (place->shared || is_open(self, place))
        return;
    visit frame[3];
    size_t length = 2 + below(&self->rolls, 2);
    for (size_t i = 0; i < length; i++) {
        bool on_gpu = i == 1 || (i == 2 && one_in(&self->rolls, 2));
        frame[i] = (visit){.place = place, .who = on_gpu ? PARTY_GPU : PARTY_CPU};
        frame[i].queue = on_gpu ? random_queue(self) : NULL;
        frame[i].use = random_use(&self->rolls, place->buffer, place->ground);
        if (place->desc.flags & ZCB_READ_ONLY)
            frame[i].use.access = ZCB_READ;
    }
    for (size_t frames = 2 + below(&self->rolls, MOST_FRAMES - 1); frames > 0; frames--)
        for (size_t i = 0; i < length; i++)
            run_alone(self, frame[i]);
}
