#include "bench/race/cpu_way.h"

#include <stdio.h>
#include <stdlib.h>

#include "bench/host_pages.h"
#include "bench/race/opencv.h"
#include "bench/trial.h"

typedef struct cpu_way {
    way base;
    unsigned threads;
    bool awake;
    host_pages input, output; /* huge pages, as zcbuf's are */
} cpu_way;

static void convert(const job *work, const void *input, void *output)
{
    opencv_gray(input, output, work->shape, work->items / work->shape);
}

void describe_gray_by_opencv(const bench_rig *rig, unsigned lines, job *work)
{
    describe_gray_wide(rig, lines, work);
    frame_size size = job_frame_size(rig, lines);
    snprintf(work->title, sizeof work->title, "BGR to gray at %ux%u", size.width, size.height);
    work->shape = size.width;
    work->compute = convert;
}

static bool get_input(way *base)
{
    cpu_way *self = (cpu_way *)base;
    base->setting.groups = self->threads;
    return host_pages_get(&self->input, base->trial->work->input.size, PAGES_HUGE);
}

static bool get_output(way *base)
{
    return host_pages_get(&((cpu_way *)base)->output, base->trial->work->output.size, PAGES_HUGE);
}

static bool begin_fill(way *base, void **input)
{
    const cpu_way *self = (cpu_way *)base;
    opencv_use_threads(self->threads);
    *input = self->input.data;
    return true;
}

static bool before_work(way *base)
{
    if (((cpu_way *)base)->awake)
        opencv_wake_threads();
    return true;
}

static bool do_work(way *base)
{
    const cpu_way *self = (cpu_way *)base;
    convert(base->trial->work, self->input.data, self->output.data);
    return true;
}

static const void *output(const way *base)
{
    return ((const cpu_way *)base)->output.data;
}

static void close_way(way *base)
{
    cpu_way *self = (cpu_way *)base;
    host_pages_free(&self->input);
    host_pages_free(&self->output);
    free(self);
}

static const way_steps steps = {
    .get_input = get_input,
    .get_others = get_output,
    .begin_fill = begin_fill,
    .before_work = before_work,
    .work = do_work,
    .output = output,
    .close = close_way,
};

way *cpu_way_create(unsigned threads, bool awake)
{
    cpu_way *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base.steps = &steps;
    self->threads = threads;
    self->awake = awake;
    return &self->base;
}
