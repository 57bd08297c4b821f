/* A job through zcbuf's public API, as its users would write it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/failure.h"
#include "bench/trial.h"

enum {
    INPUT,
    OUTPUT,
    FIRST_TEMPORARY,
    BUFFERS = FIRST_TEMPORARY + TEMPORARIES
};

typedef struct zcbuf_way {
    way base;
    bench_methods methods;
    bool learns;
    zcb_use fill, read;
    zcb_use gpu[BUFFERS];
    size_t buffer_count;

    /* With a replayer. */
    recording *recording;
    void *recorded_handles[BUFFERS];
    unsigned recorded_groups; /* 0 when it is out of date */
} zcbuf_way;

static bool allocate(zcbuf_way *self, size_t index, zcb_desc desc, const char *method)
{
    if (self->learns && index < FIRST_TEMPORARY)
        desc = *ZCB_DESC(.size = desc.size, .flags = ZCB_LEARN);
    desc.method = method;
    zcb_use *use = &self->gpu[index];
    use->access = index == INPUT ? ZCB_READ : ZCB_OVERWRITE;
    return zcbuf_ok(zcb_alloc(self->base.trial->rig->device, &desc, &use->buffer));
}

static bool get_input(way *base)
{
    zcbuf_way *self = (zcbuf_way *)base;
    self->recorded_groups = 0;
    return allocate(self, INPUT, base->trial->work->input, self->methods.input);
}

static bool get_others(way *base)
{
    zcbuf_way *self = (zcbuf_way *)base;
    const job *work = base->trial->work;
    self->buffer_count = work->temporary.size ? BUFFERS : FIRST_TEMPORARY;
    for (size_t i = FIRST_TEMPORARY; i < self->buffer_count; i++)
        if (!allocate(self, i, work->temporary, NULL))
            return false;
    return allocate(self, OUTPUT, work->output, self->methods.output);
}

static bool update_recording(zcbuf_way *self)
{
    way *base = &self->base;
    bench_rig *rig = base->trial->rig;
    const replayer *calls = rig->driver->replayer;
    void *handles[BUFFERS] = {0};
    for (size_t i = 0; i < self->buffer_count; i++) {
        const zcb_use *use = &self->gpu[i];
        handles[i] = use->token ? use->handle : calls->handle_of(use->buffer);
    }
    if (self->recorded_groups == base->setting.groups &&
        memcmp((void *)handles, (void *)self->recorded_handles, sizeof handles) == 0)
        return true;
    memcpy((void *)self->recorded_handles, (void *)handles, sizeof handles);
    self->recorded_groups = base->setting.groups;

    const job *work = base->trial->work;
    batch all = way_batch(base, rig->queues[0], 0, work->items);
    all.input = RUNNER_VALUE(handles[INPUT]);
    all.output = RUNNER_VALUE(handles[OUTPUT]);
    for (size_t i = 0; i < TEMPORARIES; i++)
        all.temporaries[i] = RUNNER_VALUE(handles[FIRST_TEMPORARY + i]);
    if (!calls->start(rig, &self->recording))
        return false;
    bool launched = work->launch(work, &all);
    return calls->stop(rig, self->recording) && launched;
}

static bool begin_fill(way *base, void **input)
{
    zcbuf_way *self = (zcbuf_way *)base;
    if (base->trial->rig->driver->replayer && !self->learns && !update_recording(self))
        return false;
    self->fill = ZCB_USE(self->gpu[INPUT].buffer, ZCB_OVERWRITE);
    if (!zcbuf_ok(zcb_cpu_begin(&self->fill)))
        return false;
    *input = self->fill.data;
    return true;
}

/* A buffer that learns has no handle to record until its bracket has begun. */
static bool replay(zcbuf_way *self)
{
    bench_rig *rig = self->base.trial->rig;
    const replayer *calls = rig->driver->replayer;
    self->read = ZCB_USE(self->gpu[OUTPUT].buffer, ZCB_READ);
    return zcbuf_ok(zcb_cpu_end(&self->fill)) &&
           (!self->learns ||
            (calls->prepare(rig, self->gpu, self->buffer_count) && update_recording(self))) &&
           calls->submit(rig, self->recording, self->gpu, self->buffer_count) &&
           zcbuf_ok(zcb_cpu_begin(&self->read));
}

static void narrow_to_band(zcb_use *use, const job *work, const batch *part)
{
    size_t item_bytes = zcb_buffer_size(use->buffer) / work->items;
    use->offset = part->first * item_bytes;
    use->size = (part->end - part->first) * item_bytes;
}

static bool run_band(zcbuf_way *self, uint32_t first, uint32_t end)
{
    const job *work = self->base.trial->work;
    batch part = way_batch(&self->base, self->base.trial->rig->queues[0], first, end);
    part.input = RUNNER_BUFFER(self->gpu[INPUT]);
    part.output = RUNNER_BUFFER(self->gpu[OUTPUT]);
    for (size_t i = 0; i < TEMPORARIES; i++)
        part.temporaries[i] = RUNNER_BUFFER(self->gpu[FIRST_TEMPORARY + i]);
    if (self->base.banded) {
        narrow_to_band(&self->gpu[INPUT], work, &part);
        narrow_to_band(&self->gpu[OUTPUT], work, &part);
    }
    return zcbuf_ok(runner_begin(part.gpu, part.queue, self->gpu, self->buffer_count)) &&
           work->launch(work, &part) &&
           zcbuf_ok(runner_end(part.gpu, part.queue, self->gpu, self->buffer_count));
}

static bool do_work(way *base)
{
    zcbuf_way *self = (zcbuf_way *)base;
    if (base->trial->rig->driver->replayer)
        return replay(self);
    if (!zcbuf_ok(zcb_cpu_end(&self->fill)))
        return false;
    uint32_t items = base->trial->work->items;
    uint32_t per_band = way_band_items(base);
    for (uint32_t first = 0; first < items; first += per_band)
        if (!run_band(self, first, items - first < per_band ? items : first + per_band))
            return false;
    self->read = ZCB_USE(self->gpu[OUTPUT].buffer, ZCB_READ);
    return zcbuf_ok(zcb_cpu_begin(&self->read));
}

static const void *output(const way *base)
{
    return ((const zcbuf_way *)base)->read.data;
}

static bool end_read(way *base)
{
    return zcbuf_ok(zcb_cpu_end(&((zcbuf_way *)base)->read));
}

static bool put_input(way *base)
{
    zcb_use *use = &((zcbuf_way *)base)->gpu[INPUT];
    if (!zcbuf_ok(zcb_release(use->buffer)))
        return false;
    use->buffer = NULL;
    return true;
}

static void close_way(way *base)
{
    zcbuf_way *self = (zcbuf_way *)base;
    bench_rig *rig = base->trial->rig;
    if (self->fill.token)
        zcb_cpu_end(&self->fill);
    if (self->read.token)
        zcb_cpu_end(&self->read);
    if (self->recording) {
        rig_finish(rig);
        rig->driver->replayer->discard(self->recording);
    }
    for (zcb_use *use = self->gpu; use < self->gpu + BUFFERS; use++) {
        if (use->token && rig->driver->replayer)
            zcb_gpu_cancel(use, 1);
        else if (use->token)
            runner_end(rig->gpu, rig->queues[0], use, 1);
        zcb_release(use->buffer);
    }
    free(self);
}

bool explain_choice(zcb_buffer *buffer, bench_choice *choice)
{
    if (!buffer)
        return true;
    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    if (!zcbuf_ok(zcb_buffer_get_info(buffer, &info)))
        return false;
    choice->method = info.method;
    choice->verdict = info.verdict;
    snprintf(choice->reason, sizeof choice->reason, "%s", info.reason);
    return true;
}

static bool explain(way *self)
{
    const zcb_use *uses = ((zcbuf_way *)self)->gpu;
    const bench_rig *rig = self->trial->rig;
    if (!explain_choice(uses[INPUT].buffer, &self->row->input))
        return false;
    self->banded = self->trial->work->can_band && rig->driver->zcbuf_overlaps_bands &&
                   self->row->role == BENCH_ZCBUF && self->row->input.verdict == ZCB_COPIED;
    self->row->transfer_in_fill = rig->info.kind == ZCB_DEVICE_DISCRETE &&
                                  rig->driver->bar_method &&
                                  strcmp(self->row->input.method, rig->driver->bar_method) == 0;
    return explain_choice(uses[OUTPUT].buffer, &self->row->output) &&
           explain_choice(uses[FIRST_TEMPORARY].buffer, &self->row->temporary);
}

static const way_steps steps = {
    .get_input = get_input,
    .get_others = get_others,
    .begin_fill = begin_fill,
    .work = do_work,
    .output = output,
    .end_read = end_read,
    .explain = explain,
    .put_input = put_input,
    .close = close_way,
};

way *zcbuf_way_create(bench_methods methods)
{
    zcbuf_way *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base.steps = &steps;
    self->methods = methods;
    return &self->base;
}

way *learning_way_create(void)
{
    way *made = zcbuf_way_create((bench_methods){0});
    if (made)
        ((zcbuf_way *)made)->learns = true;
    return made;
}
