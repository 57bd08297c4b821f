/* Frames in flight through a zcb_ring, with all three stages on one thread. */
#include <stdlib.h>

#include "bench/failure.h"
#include "bench/trial.h"

typedef struct ring_way {
    way base;
    bench_methods methods;
    zcb_ring *ring;
    zcb_frame *filling, *reading;
    zcb_use fill, read;
} ring_way;

static bool create_ring(way *base)
{
    ring_way *self = (ring_way *)base;
    zcb_desc input = base->trial->work->input;
    zcb_desc output = base->trial->work->output;
    input.method = self->methods.input;
    output.method = self->methods.output;
    return zcbuf_ok(
        zcb_ring_create(base->trial->rig->device, &input, &output, RING_DEPTH, &self->ring));
}

static bool take_to_fill(way *base)
{
    ring_way *self = (ring_way *)base;
    return zcbuf_ok(zcb_ring_take(self->ring, ZCB_STAGE_FILL, ZCB_POLL, &self->filling));
}

static bool explain(way *base)
{
    const zcb_frame *frame = ((ring_way *)base)->filling;
    return explain_choice(frame->input, &base->row->input) &&
           explain_choice(frame->output, &base->row->output);
}

static bool begin_fill(way *base, void **input)
{
    ring_way *self = (ring_way *)base;
    if (!self->filling && !take_to_fill(base))
        return false;
    self->fill = ZCB_USE(self->filling->input, ZCB_WRITE);
    if (!zcbuf_ok(zcb_cpu_begin(&self->fill)))
        return false;
    *input = self->fill.data;
    return true;
}

/* zcbuf overlaps copies by itself. Shared frames have only kernels, which need queues for that. */
static void *queue_for(const way *base, const zcb_frame *frame)
{
    const bench_rig *rig = base->trial->rig;
    bool alternates = base->row->input.verdict == ZCB_SHARED && rig->queue_count >= RING_DEPTH;
    return rig->queues[alternates ? frame->number % RING_DEPTH : 0];
}

static bool launch_on(const way *base, const zcb_frame *frame)
{
    const job *work = base->trial->work;
    zcb_use uses[] = {ZCB_USE(frame->input, ZCB_READ), ZCB_USE(frame->output, ZCB_OVERWRITE)};
    batch all = way_batch(base, queue_for(base, frame), 0, work->items);
    all.input = RUNNER_BUFFER(uses[0]);
    all.output = RUNNER_BUFFER(uses[1]);
    if (!zcbuf_ok(runner_prepare(all.gpu, all.queue, uses, 2)))
        return false;
    bool launched = work->launch(work, &all);
    zcb_status ended = runner_end(all.gpu, all.queue, uses, 2);
    return launched && zcbuf_ok(ended);
}

static bool submit(way *base)
{
    ring_way *self = (ring_way *)base;
    zcb_frame *frame = self->filling;
    self->filling = NULL;
    return zcbuf_ok(zcb_cpu_end(&self->fill)) && zcbuf_ok(zcb_ring_pass(self->ring, frame)) &&
           zcbuf_ok(zcb_ring_take(self->ring, ZCB_STAGE_WORK, ZCB_POLL, &frame)) &&
           launch_on(base, frame) && zcbuf_ok(zcb_ring_pass(self->ring, frame));
}

static bool await(way *base)
{
    ring_way *self = (ring_way *)base;
    if (!zcbuf_ok(zcb_ring_take(self->ring, ZCB_STAGE_READ, ZCB_POLL, &self->reading)))
        return false;
    self->read = ZCB_USE(self->reading->output, ZCB_READ);
    return zcbuf_ok(zcb_cpu_begin(&self->read));
}

static const void *output(const way *base)
{
    return ((const ring_way *)base)->read.data;
}

static bool end_read(way *base)
{
    ring_way *self = (ring_way *)base;
    return zcbuf_ok(zcb_cpu_end(&self->read)) && zcbuf_ok(zcb_ring_pass(self->ring, self->reading));
}

static void close_way(way *base)
{
    ring_way *self = (ring_way *)base;
    if (self->fill.token)
        zcb_cpu_end(&self->fill);
    if (self->read.token)
        zcb_cpu_end(&self->read);
    zcb_ring_destroy(self->ring);
    free(self);
}

way *ring_way_create(bench_methods methods)
{
    static const way_steps steps = {
        .get_input = create_ring,
        .get_others = take_to_fill,
        .begin_fill = begin_fill,
        .submit = submit,
        .await = await,
        .output = output,
        .end_read = end_read,
        .explain = explain,
        .close = close_way,
    };
    ring_way *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base.steps = &steps;
    self->methods = methods;
    return &self->base;
}
