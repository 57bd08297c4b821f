/* Reuse: many cheap kernels each read all of one frame. */
#include <stdio.h>

#include "bench/job.h"

enum {
    FRAME_LINES = 1080,
    FOLDED_VECTORS = 16,
    VECTOR_WORDS = 4,
    BYTES_PER_DIGEST = 256
};

static void compute(const job *work, const void *input, void *output)
{
    const uint32_t *words = input;
    uint32_t *digest = output;
    for (uint32_t pass = 0; pass < work->shape; pass++) {
        uint32_t salt = pass * 0x9E3779B9U;
        for (size_t i = 0; i < work->items; i++) {
            uint32_t sum = 0;
            for (size_t part = 0; part < FOLDED_VECTORS; part++)
                for (size_t word = 0; word < VECTOR_WORDS; word++)
                    sum += words[(part * work->items + i) * VECTOR_WORDS + word] ^ salt;
            *digest++ = sum;
        }
    }
}

static bool launch(const job *work, const batch *part)
{
    for (uint32_t pass = 0; pass < work->shape; pass++)
        if (!launch_kernel(part, part->input, part->output, work->items, pass))
            return false;
    return true;
}

void describe_passes(const bench_rig *rig, unsigned passes, job *work)
{
    frame_size size = job_frame_size(rig, FRAME_LINES);
    uint32_t digests = 3 * size.width * size.height / BYTES_PER_DIGEST;
    *work = (job){
        .input = job_input((size_t)digests * BYTES_PER_DIGEST, ZCB_USE_MANY, ZCB_WIDE),
        .output = job_output(sizeof(uint32_t) * digests * passes, ZCB_WIDE),
        .kernel = "fold_frame",
        .group_size = 128,
        .items = digests,
        .items_per_thread = 1,
        .grids = {64, 16},
        .reads_all = true,
        .shape = passes,
        .compute = compute,
        .launch = launch,
    };
    work->input.gpu_passes = passes;
    snprintf(work->title, sizeof work->title, "%u kernels each read one %ux%u BGR frame", passes,
             size.width, size.height);
}
