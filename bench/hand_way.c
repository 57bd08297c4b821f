/* A job by a driver's recipe. The floors are pinned copies with the clock round one stage. */
#include <stdlib.h>

#include "bench/failure.h"
#include "bench/trial.h"

enum {
    SEND = 1 << 0,
    LAUNCH = 1 << 1,
    RECEIVE = 1 << 2,
    ALL_STAGES = SEND | LAUNCH | RECEIVE
};

typedef struct hand_way {
    way base;
    const route *input_route, *output_route;
    size_t queue; /* the first that it uses */
    bool is_slot;
    port input, output, temporaries[TEMPORARIES];

    /* With a replayer, by the stages that each holds. */
    recording *recordings[ALL_STAGES + 1];
    unsigned recorded_groups; /* 0 when they are out of date */
} hand_way;

static bool open_port(const way *base, port *buffer, const route *by, size_t size)
{
    const hand_way *self = (const hand_way *)base;
    bench_rig *rig = base->trial->rig;
    *buffer = (port){.rig = rig,
                     .route = by,
                     .queue = rig->queues[self->queue],
                     .is_slot = self->is_slot,
                     .size = size};
    return by->create(buffer);
}

static void close_port(port *buffer)
{
    if (buffer->route)
        buffer->route->destroy(buffer);
    buffer->route = NULL;
}

static bool get_input(way *base)
{
    hand_way *self = (hand_way *)base;
    base->row->transfer_in_fill = self->input_route->transfer_in_fill;
    self->recorded_groups = 0;
    return open_port(base, &self->input, self->input_route, base->trial->work->input.size);
}

static bool get_others(way *base)
{
    hand_way *self = (hand_way *)base;
    const job *work = base->trial->work;
    const route *device_memory = base->trial->rig->driver->temporary;
    for (size_t i = 0; i < TEMPORARIES && work->temporary.size; i++)
        if (!open_port(base, &self->temporaries[i], device_memory, work->temporary.size))
            return false;
    return open_port(base, &self->output, self->output_route, work->output.size);
}

static bool optional(bool (*step)(port *), port *buffer)
{
    return !step || step(buffer);
}

/* ---- The stages of a band ------------------------------------------------------------------ */

static batch band(const hand_way *self, size_t queue, uint32_t first, uint32_t end)
{
    const bench_rig *rig = self->base.trial->rig;
    batch part = way_batch(&self->base, rig->queues[self->queue + queue], first, end);
    part.input = rig->driver->argument(&self->input);
    part.output = rig->driver->argument(&self->output);
    for (size_t i = 0; i < TEMPORARIES; i++)
        part.temporaries[i] = rig->driver->argument(&self->temporaries[i]);
    return part;
}

static byte_range bytes_of(const hand_way *self, const port *buffer, const batch *part)
{
    if (!self->base.banded)
        return (byte_range){0, buffer->size};
    size_t item_bytes = buffer->size / self->base.trial->work->items;
    return (byte_range){part->first * item_bytes, (part->end - part->first) * item_bytes};
}

static bool send(hand_way *self, const batch *part)
{
    return !self->input_route->send ||
           self->input_route->send(&self->input, part->queue, bytes_of(self, &self->input, part));
}

static bool launch(const hand_way *self, const batch *part)
{
    const job *work = self->base.trial->work;
    return work->launch(work, part);
}

static bool receive(hand_way *self, const batch *part)
{
    const route *by = self->output_route;
    return !by->receive ||
           by->receive(&self->output, part->queue, bytes_of(self, &self->output, part));
}

static bool finish(const bench_rig *rig, size_t queue)
{
    return runner_ok(runner_finish(rig->gpu, rig->queues[queue]));
}

static bool await_output(hand_way *self, size_t queues)
{
    const bench_rig *rig = self->base.trial->rig;
    bool has_waited = rig->driver->receive_waits && !self->is_slot;
    for (size_t i = 0; i < queues && !has_waited; i++)
        if (!finish(rig, self->queue + i))
            return false;
    return optional(self->input_route->settle, &self->input) &&
           optional(self->output_route->settle, &self->output);
}

static bool queue_stages(hand_way *self, const batch *part, unsigned stages)
{
    return (!(stages & SEND) || send(self, part)) && (!(stages & LAUNCH) || launch(self, part)) &&
           (!(stages & RECEIVE) || receive(self, part));
}

static batch whole(const hand_way *self)
{
    return band(self, 0, 0, self->base.trial->work->items);
}

/* ---- Replays ------------------------------------------------------------------------------- */

static bool record(hand_way *self, unsigned stages)
{
    bench_rig *rig = self->base.trial->rig;
    const replayer *calls = rig->driver->replayer;
    batch all = whole(self);
    if (!calls->start(rig, &self->recordings[stages]))
        return false;
    bool queued = queue_stages(self, &all, stages);
    return calls->stop(rig, self->recordings[stages]) && queued;
}

static bool update_recordings(hand_way *self)
{
    if (self->recorded_groups == self->base.setting.groups)
        return true;
    self->recorded_groups = self->base.setting.groups;
    for (unsigned stages = 0; stages <= ALL_STAGES; stages++)
        if (self->recordings[stages] && !record(self, stages))
            return false;
    return true;
}

/* A way's first frame, which records, is never timed. */
static bool replay(hand_way *self, unsigned stages)
{
    bench_rig *rig = self->base.trial->rig;
    return (self->recordings[stages] || record(self, stages)) &&
           (!(stages & SEND) || optional(self->input_route->hand_over, &self->input)) &&
           rig->driver->replayer->run(rig, self->recordings[stages]) &&
           (!(stages & RECEIVE) || optional(self->output_route->take_back, &self->output));
}

static bool begin_fill(way *base, void **input)
{
    hand_way *self = (hand_way *)base;
    bench_rig *rig = base->trial->rig;
    const replayer *calls = rig->driver->replayer;
    if (calls && !(update_recordings(self) && calls->get_ready(rig)))
        return false;
    if (!optional(self->input_route->begin_fill, &self->input))
        return false;
    *input = self->input.data;
    return true;
}

/* ---- What is on the clock ------------------------------------------------------------------ */

static bool do_work(way *base)
{
    hand_way *self = (hand_way *)base;
    if (base->trial->rig->driver->replayer)
        return replay(self, ALL_STAGES);
    uint32_t items = base->trial->work->items;
    uint32_t per_band = way_band_items(base);
    size_t queues = 0;
    for (uint32_t first = 0; first < items; first += per_band) {
        uint32_t end = items - first < per_band ? items : first + per_band;
        batch part = band(self, queues++, first, end);
        if (!queue_stages(self, &part, ALL_STAGES))
            return false;
    }
    return await_output(self, queues);
}

static bool submit(way *base)
{
    bench_rig *rig = base->trial->rig;
    batch all = whole((hand_way *)base);
    return queue_stages((hand_way *)base, &all, ALL_STAGES) &&
           (!rig->driver->flush || rig->driver->flush(rig, all.queue));
}

static bool await(way *base)
{
    return await_output((hand_way *)base, 1);
}

static bool stage_alone(way *base, unsigned stage)
{
    hand_way *self = (hand_way *)base;
    if (base->trial->rig->driver->replayer)
        return replay(self, stage);
    batch all = whole(self);
    return queue_stages(self, &all, stage) &&
           (stage == RECEIVE ? await_output(self, 1) : finish(base->trial->rig, 0));
}

static bool upload_alone(way *base)
{
    return stage_alone(base, SEND);
}

static bool kernels_alone(way *base)
{
    return stage_alone(base, LAUNCH);
}

static bool download_alone(way *base)
{
    return stage_alone(base, RECEIVE);
}

static bool kernels_and_download(way *base)
{
    return kernels_alone(base) && download_alone(base);
}

/* ---- Afterwards ---------------------------------------------------------------------------- */

static const void *output(const way *base)
{
    return ((const hand_way *)base)->output.data;
}

static bool end_read(way *base)
{
    hand_way *self = (hand_way *)base;
    return optional(self->output_route->end_read, &self->output);
}

static bool put_input(way *base)
{
    close_port(&((hand_way *)base)->input);
    return true;
}

static void close_way(way *base)
{
    hand_way *self = (hand_way *)base;
    rig_finish(base->trial->rig);
    for (unsigned stages = 0; stages <= ALL_STAGES; stages++)
        if (self->recordings[stages])
            base->trial->rig->driver->replayer->discard(self->recordings[stages]);
    close_port(&self->input);
    close_port(&self->output);
    for (size_t i = 0; i < TEMPORARIES; i++)
        close_port(&self->temporaries[i]);
    free(self);
}

#define STEPS(...)                                                                                 \
    {                                                                                              \
        __VA_ARGS__, .get_input = get_input, .get_others = get_others, .begin_fill = begin_fill,   \
                     .output = output, .end_read = end_read, .put_input = put_input,               \
                     .close = close_way                                                            \
    }

static way *create(const way_steps *steps, const route *input, const route *output_route)
{
    hand_way *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base.steps = steps;
    self->input_route = input;
    self->output_route = output_route;
    return &self->base;
}

way *hand_way_create(const recipe *routes)
{
    static const way_steps steps = STEPS(.work = do_work);
    way *self = create(&steps, routes->input, routes->output);
    if (self)
        self->banded = routes->workloads & FOR_BANDS;
    return self;
}

way *hand_slot_create(const recipe *routes, size_t queue)
{
    static const way_steps steps = STEPS(.submit = submit, .await = await);
    hand_way *self = (hand_way *)create(&steps, routes->input, routes->output);
    if (!self)
        return NULL;
    self->queue = queue;
    self->is_slot = true;
    return &self->base;
}

way *upload_floor_create(const driver *api)
{
    static const way_steps steps = STEPS(.work = upload_alone, .after_work = kernels_and_download);
    return create(&steps, api->pinned, api->pinned);
}

way *kernel_floor_create(const driver *api)
{
    static const way_steps steps =
        STEPS(.before_work = upload_alone, .work = kernels_alone, .after_work = download_alone);
    return create(&steps, api->pinned, api->pinned);
}
