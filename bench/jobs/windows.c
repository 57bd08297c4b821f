/* Sparse: the sums of small windows scattered over a large image, as a point tracker reads it. */
#include <stdio.h>

#include "bench/job.h"

enum {
    SIDE = 21,
    IMAGE_LINES = 2160,
    QUICK_WINDOWS = 10
};

static void compute(const job *work, const void *input, void *output)
{
    const uint8_t *image = input;
    uint32_t *sums = output;
    uint32_t width = work->shape & 65535;
    uint32_t height = work->shape >> 16;
    for (uint32_t window = 0; window < work->items; window++) {
        uint32_t place = window * 0x9E3779B9U;
        size_t left = place % (width - SIDE);
        size_t top = (place >> 12) % (height - SIDE);
        sums[window] = 0;
        for (size_t y = top; y < top + SIDE; y++)
            for (size_t x = left; x < left + SIDE; x++)
                sums[window] += image[y * width + x];
    }
}

static bool launch(const job *work, const batch *part)
{
    return launch_kernel(part, part->input, part->output, work->items, work->shape);
}

void describe_windows(const bench_rig *rig, unsigned windows, job *work)
{
    frame_size size = job_frame_size(rig, IMAGE_LINES);
    if (rig->options->quick)
        windows = QUICK_WINDOWS;
    *work = (job){
        .input = job_input((size_t)size.width * size.height, ZCB_USE_SPARSE, ZCB_NARROW),
        .output = job_output(windows * sizeof(uint32_t), ZCB_NARROW),
        .kernel = "sum_windows",
        .group_size = 448, /* a thread for each pixel, in whole warps */
        .items = windows,
        .grids = {250, 125, 64},
        .shape = size.height << 16 | size.width,
        .compute = compute,
        .launch = launch,
    };
    snprintf(work->title, sizeof work->title, "%u windows of %dx%d from a %ux%u image", windows,
             SIDE, SIDE, size.width, size.height);
}
