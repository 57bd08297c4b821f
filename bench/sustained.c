/* Gray frames in flight, as fast as they will go. No core can fill frames at a link's rate, so the
 * producer changes only a few pixels of each, and zcbuf is told that it has written them all. */
#include <stdlib.h>
#include <string.h>

#include "bench/failure.h"
#include "bench/figures.h"
#include "bench/meters.h"
#include "bench/race.h"
#include "bench/tune.h"
#include "bench/workloads.h"

/* Neither is a multiple of the depth, so that each slot in turn has a burst's last frame. */
enum {
    LONG_BURST = 20 * RING_DEPTH + 1,
    SHORT_BURST = 2 * RING_DEPTH + 1
};

enum {
    STAMPS = 16,
    CHANNELS = 3
};

static unsigned burst_frames(const bench_rig *rig)
{
    bool has_link = rig->info.kind == ZCB_DEVICE_DISCRETE;
    return has_link && !rig->options->quick ? LONG_BURST : SHORT_BURST;
}

/* From the first pixel to the last. */
static size_t stamp_at(const job *work, size_t stamp)
{
    return stamp * (work->items - 1) / (STAMPS - 1);
}

/* A pixel whose channels are equal keeps that value as its gray. */
static bool produce(way *self, uint64_t frame)
{
    const job *work = self->trial->work;
    void *input = NULL;
    if (!self->steps->begin_fill(self, &input))
        return false;
    if (frame < RING_DEPTH)
        memcpy(input, self->trial->inputs[0], work->input.size);
    for (size_t i = 0; i < STAMPS; i++)
        memset((uint8_t *)input + CHANNELS * stamp_at(work, i), (uint8_t)frame, CHANNELS);
    return self->steps->submit(self);
}

static bool wrong(way *self, size_t at)
{
    self->row->outcome = BENCH_WRONG;
    return fail("output byte %zu of frame %llu differs from the CPU's", at,
                (unsigned long long)self->frames);
}

static bool check_stamps(way *self)
{
    const uint8_t *gray = self->steps->output(self);
    for (size_t i = 0; i < STAMPS; i++) {
        size_t at = stamp_at(self->trial->work, i);
        if (gray[at] != (uint8_t)self->frames)
            return wrong(self, at);
    }
    return true;
}

static bool check_all(way *self)
{
    const job *work = self->trial->work;
    const uint8_t *gray = self->steps->output(self);
    uint8_t *answer = self->trial->answers[0];
    for (size_t i = 0; i < STAMPS; i++)
        answer[stamp_at(work, i)] = (uint8_t)self->frames;
    if (memcmp(gray, answer, work->output.size) == 0)
        return true;
    size_t at = 0;
    while (gray[at] == answer[at])
        at++;
    return wrong(self, at);
}

/* The clock includes filling and draining the ring, and stops before the last frame's check. */
static bool run_burst(way *self, unsigned frames, sample *taken)
{
    uint64_t next = self->frames;
    uint64_t end = next + frames;
    double cpu_start = cpu_us();
    double start = wall_us();
    for (; self->frames < end; self->frames++) {
        for (; next < end && next < self->frames + RING_DEPTH; next++)
            if (!produce(self, next))
                return false;
        if (!self->steps->await(self))
            return false;
        bool is_last = self->frames + 1 == end;
        if (is_last)
            *taken = (sample){.span_us = wall_us() - start, .cpu_us = cpu_us() - cpu_start};
        if (!(is_last ? check_all(self) : check_stamps(self)) || !self->steps->end_read(self))
            return false;
    }
    return true;
}

/* ---- The link's rate: the same number of pinned uploads, with nothing else going on --------- */

typedef struct link_way {
    way base;
    port inputs[RING_DEPTH];
} link_way;

static bool get_pinned_inputs(way *base)
{
    const trial *contest = base->trial;
    const route *pinned = contest->rig->driver->pinned;
    for (size_t i = 0; i < RING_DEPTH; i++) {
        port *input = &((link_way *)base)->inputs[i];
        *input = (port){.rig = contest->rig,
                        .route = pinned,
                        .queue = contest->rig->queues[0],
                        .size = contest->work->input.size};
        if (!pinned->create(input))
            return false;
        memcpy(input->data, contest->inputs[0], input->size);
    }
    return true;
}

static bool run_uploads(way *base, unsigned frames, sample *taken)
{
    double cpu_start = cpu_us();
    double start = wall_us();
    for (unsigned i = 0; i < frames; i++) {
        port *input = &((link_way *)base)->inputs[i % RING_DEPTH];
        if (!input->route->send(input, input->queue, (byte_range){0, input->size}))
            return false;
    }
    bool sent = rig_finish(base->trial->rig);
    *taken = (sample){.span_us = wall_us() - start, .cpu_us = cpu_us() - cpu_start};
    return sent;
}

static void close_link(way *base)
{
    link_way *self = (link_way *)base;
    rig_finish(base->trial->rig);
    for (size_t i = 0; i < RING_DEPTH && self->inputs[i].route; i++)
        self->inputs[i].route->destroy(&self->inputs[i]);
    free(self);
}

static way *link_way_create(void)
{
    static const way_steps steps = {.get_input = get_pinned_inputs, .close = close_link};
    link_way *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base.steps = &steps;
    return &self->base;
}

/* ---- The workload -------------------------------------------------------------------------- */

static bool measure_burst(way *self, sample *taken)
{
    unsigned frames = burst_frames(self->trial->rig);
    if (!(self->row->role == BENCH_FLOOR ? run_uploads : run_burst)(self, frames, taken))
        return false;
    taken->cycle_us = taken->span_us /= frames;
    taken->cpu_us /= frames;
    return true;
}

bool run_sustained(bench_rig *rig, const job *work, bench_result *result)
{
    job stamped = *work;
    stamped.input.cpu_use = ZCB_CPU_ANY;
    trial contest = {.rig = rig, .work = &stamped, .result = result, .measure = measure_burst};
    bool ready = trial_open(&contest);
    if (ready) {
        trial_enter_all(&contest, FOR_RINGS);
        ready = tune(&contest);
    }
    if (ready && rig->info.kind == ZCB_DEVICE_DISCRETE)
        trial_enter(&contest, link_way_create(), BENCH_FLOOR, WAY_LINK);
    if (ready)
        race(&contest);
    trial_close(&contest);
    if (ready)
        add_ratios(rig, result);
    return ready;
}
