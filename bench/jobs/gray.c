/* Streaming: a BGR frame to gray. */
#include <stdio.h>

#include "bench/job.h"

static void compute(const job *work, const void *input, void *output)
{
    const uint8_t *bgr = input;
    uint8_t *gray = output;
    for (uint32_t i = 0; i < work->items; i++, bgr += 3)
        gray[i] = (uint8_t)((bgr[0] * 3735 + bgr[1] * 19235 + bgr[2] * 9798 + 16384) >> 15);
}

static bool launch(const job *work, const batch *part)
{
    (void)work;
    return launch_kernel(part, part->input, part->output, part->first, part->end);
}

static void describe(const bench_rig *rig, unsigned lines, zcb_gpu_width width, job *work)
{
    frame_size size = job_frame_size(rig, lines);
    snprintf(work->title, sizeof work->title, "BGR to gray at %ux%u, %s accesses", size.width,
             size.height, width == ZCB_WIDE ? "16-byte" : "byte-wide");
    work->items = size.width * size.height;
    work->input = job_input((size_t)3 * work->items, ZCB_USE_ONCE, width);
    work->output = job_output(work->items, width);
    work->group_size = 256;
    work->can_band = true;
    work->reads_all = true;
    work->compute = compute;
    work->launch = launch;
}

void describe_gray_wide(const bench_rig *rig, unsigned lines, job *work)
{
    *work = (job){.kernel = "gray_wide", .items_per_thread = 16, .grids = {128, 64, 32, 24, 16}};
    describe(rig, lines, ZCB_WIDE, work);
}

void describe_gray_narrow(const bench_rig *rig, unsigned lines, job *work)
{
    *work = (job){.kernel = "gray_narrow", .items_per_thread = 1, .grids = {1024, 512, 256, 128}};
    describe(rig, lines, ZCB_NARROW, work);
}
