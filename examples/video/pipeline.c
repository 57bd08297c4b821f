#include "pipeline.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "reference.h"

/* What travels with a frame. */
typedef struct frame_notes {
    double filled_at;
    uint8_t *expected; /* with --check */
} frame_notes;

typedef struct pipeline {
    pipeline_parts parts;
    pipeline_result *result;
    zcb_ring *ring;
    size_t pixels;
    uint8_t *reference_memory; /* the reference's gray image, then each slot's expected edges */
    frame_notes notes[RING_DEPTH];
    failure fill_failure;
    failure work_failure;
    failure write_failure;
    failure mismatch;
} pipeline;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool succeeded(zcb_status status, failure *why)
{
    return status == ZCB_OK || (status != ZCB_END && fail(why, "%s", zcb_error()));
}

static void stop_all(pipeline *self)
{
    zcb_ring_stop(self->ring);
    source_cancel(self->parts.source);
}

/* Runs `step` on each of the stage's frames, until they end or it gives false. */
static void run_stage(pipeline *self, zcb_stage stage,
                      bool (*step)(pipeline *, zcb_frame *, failure *), failure *why)
{
    zcb_frame *frame;
    while (succeeded(zcb_ring_take(self->ring, stage, ZCB_FOREVER, &frame), why))
        if (!step(self, frame, why) || !succeeded(zcb_ring_pass(self->ring, frame), why))
            break;
}

static bool fill_frame(pipeline *self, zcb_frame *frame, failure *why)
{
    video_source *source = self->parts.source;
    frame_notes *notes = &self->notes[frame->number % RING_DEPTH];
    uint32_t limit = self->parts.chosen->frames;
    if (limit && frame->number == limit)
        return false;

    zcb_use use = ZCB_USE(frame->input, ZCB_OVERWRITE);
    if (!succeeded(zcb_cpu_begin(&use), why))
        return false;
    bool filled = source_read(source, use.data, why);
    /* Worked out before the hand-over, so that the check covers the hand-over too. */
    if (filled && notes->expected)
        reference_edges(&source->format, use.data, self->reference_memory, notes->expected);
    if (!succeeded(zcb_cpu_end(&use), why) || !filled)
        return false;

    /* An old output file is given up only once there is a frame to put in it. */
    if (frame->number == 0 && !sink_start(self->parts.sink, &source->format, why))
        return false;
    notes->filled_at = now();
    return true;
}

static void *fill_stage(void *context)
{
    pipeline *self = context;
    run_stage(self, ZCB_STAGE_FILL, fill_frame, &self->fill_failure);
    zcb_ring_finish(self->ring);
    return NULL;
}

static bool work_on_frame(pipeline *self, zcb_frame *frame, failure *why)
{
    return filter_submit(self->parts.filter, frame, why);
}

static void *work_stage(void *context)
{
    pipeline *self = context;
    run_stage(self, ZCB_STAGE_WORK, work_on_frame, &self->work_failure);
    if (self->work_failure.text[0])
        stop_all(self);
    return NULL;
}

static void compare(pipeline *self, uint64_t number, const uint8_t *got, const uint8_t *expected)
{
    if (memcmp(got, expected, self->pixels) == 0)
        return;
    size_t width = self->parts.source->format.width;
    size_t i = 0;
    while (i + 1 < self->pixels && got[i] == expected[i])
        i++;
    fail(&self->mismatch,
         "the check failed, first in frame %" PRIu64
         " at x %zu, y %zu: the GPU gave %d, the CPU %d",
         number + 1, i % width, i / width, got[i], expected[i]);
    self->result->wrong_frames++;
}

static void count_frame(pipeline_result *result, double seconds)
{
    result->frames++;
    result->total_frame_seconds += seconds;
    if (seconds > result->worst_frame_seconds) {
        result->worst_frame_seconds = seconds;
        result->worst_frame = result->frames;
    }
}

static bool write_frame(pipeline *self, zcb_frame *frame, failure *why)
{
    const frame_notes *notes = &self->notes[frame->number % RING_DEPTH];
    zcb_use use = ZCB_USE(frame->output, ZCB_READ);
    if (!succeeded(zcb_cpu_begin(&use), why))
        return false;
    double seconds = now() - notes->filled_at;
    bool written = sink_write(self->parts.sink, use.data, self->pixels, why);
    if (written) {
        count_frame(self->result, seconds);
        if (notes->expected)
            compare(self, frame->number, use.data, notes->expected);
    }
    if (frame->number == 0) {
        succeeded(zcb_buffer_get_info(frame->input, &self->result->input), why);
        succeeded(zcb_buffer_get_info(frame->output, &self->result->output), why);
    }
    return succeeded(zcb_cpu_end(&use), why) && !why->text[0];
}

static void run_threads(pipeline *self, failure *why)
{
    void *(*const stages[])(void *) = {work_stage, fill_stage};
    pthread_t threads[2];
    size_t started = 0;
    int error = 0;
    double start = now();
    while (started < 2 && !(error = pthread_create(&threads[started], NULL, stages[started], self)))
        started++;
    if (error)
        fail(why, "cannot start a thread: %s", strerror(error));
    else
        run_stage(self, ZCB_STAGE_READ, write_frame, &self->write_failure);
    self->result->seconds = now() - start;
    stop_all(self);
    while (started > 0)
        pthread_join(threads[--started], NULL);

    /* Wrong results matter most. Then later stages come first, as they cut earlier ones short. */
    const failure *causes[] = {&self->mismatch, &self->write_failure, &self->work_failure,
                               &self->fill_failure};
    for (size_t i = 0; i < 4; i++)
        if (causes[i]->text[0])
            fail(why, "%s", causes[i]->text);
}

static bool create_ring(pipeline *self, failure *why)
{
    /* Only the reference reads the input back. */
    zcb_cpu_use cpu_use = self->parts.chosen->check ? ZCB_CPU_ANY : ZCB_CPU_FILLS;
    const zcb_desc *input =
        ZCB_DESC(.size = frame_bytes(&self->parts.source->format), .flow = ZCB_TO_GPU,
                 .gpu_use = ZCB_USE_ONCE, .cpu_use = cpu_use);
    const zcb_desc *output =
        ZCB_DESC(.size = self->pixels, .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE);
    return succeeded(zcb_ring_create(self->parts.device, input, output, RING_DEPTH, &self->ring),
                     why);
}

static bool prepare_check(pipeline *self, failure *why)
{
    self->reference_memory = calloc(1 + RING_DEPTH, self->pixels);
    if (!self->reference_memory)
        return fail(why, "there is not enough memory for --check");
    for (size_t i = 0; i < RING_DEPTH; i++)
        self->notes[i].expected = self->reference_memory + (1 + i) * self->pixels;
    return true;
}

bool pipeline_run(const pipeline_parts *parts, pipeline_result *result, failure *why)
{
    *result =
        (pipeline_result){.input = ZCB_INIT(zcb_buffer_info), .output = ZCB_INIT(zcb_buffer_info)};
    pipeline self = {
        .parts = *parts, .result = result, .pixels = frame_pixels(&parts->source->format)};
    if ((!parts->chosen->check || prepare_check(&self, why)) && create_ring(&self, why)) {
        run_threads(&self, why);
        succeeded(zcb_ring_destroy(self.ring), why);
    }
    free(self.reference_memory);
    return !why->text[0];
}
