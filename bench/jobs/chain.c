/* Small kernels in a row, each reading what the one before it wrote. */
#include <stdio.h>

#include "bench/job.h"

enum {
    CHAIN_BYTES = 256 * 1024,
    SMALL_BYTES = 4096,
    VECTOR_BYTES = 16
};

static void compute(const job *work, const void *input, void *output)
{
    const uint32_t *source = input;
    uint32_t *target = output;
    for (size_t i = 0; i < work->output.size / sizeof *target; i++) {
        uint32_t word = source[i];
        for (uint32_t stage = 0; stage < work->shape; stage++)
            word = (word ^ word >> 15) * 0x2C1B3C6DU + stage;
        target[i] = word;
    }
}

static bool launch(const job *work, const batch *part)
{
    runner_arg source = part->input;
    for (uint32_t stage = 0; stage < work->shape; stage++) {
        bool last = stage + 1 == work->shape;
        runner_arg target = last ? part->output : part->temporaries[stage % TEMPORARIES];
        if (!launch_kernel(part, source, target, work->items, stage))
            return false;
        source = target;
    }
    return true;
}

static job chain_of(unsigned kernels, uint32_t bytes)
{
    return (job){
        .input = job_input(bytes, ZCB_USE_ONCE, ZCB_WIDE),
        .output = job_output(bytes, ZCB_WIDE),
        .kernel = "scramble_words",
        .group_size = 256,
        .items = bytes / VECTOR_BYTES,
        .items_per_thread = 1,
        .grids = {32, 16},
        .shape = kernels,
        .compute = compute,
        .launch = launch,
    };
}

void describe_chain(const bench_rig *rig, unsigned kernels, job *work)
{
    uint32_t bytes = rig->options->quick ? SMALL_BYTES : CHAIN_BYTES;
    *work = chain_of(kernels, bytes);
    work->temporary = *ZCB_DESC(.size = bytes, .flow = ZCB_GPU_ONLY, .gpu_use = ZCB_USE_MANY,
                                .gpu_passes = kernels - 1);
    snprintf(work->title, sizeof work->title, "%u small kernels in a row, with GPU temporaries",
             kernels);
}

void describe_first_use(const bench_rig *rig, unsigned bytes, job *work)
{
    (void)rig;
    *work = chain_of(1, SMALL_BYTES);
    work->input.size = bytes;
    /* The hand-written ways give memory that the CPU can read at full speed. */
    work->input.cpu_use = ZCB_CPU_ANY;
}
