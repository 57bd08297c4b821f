#include "bench/job.h"

#include "bench/failure.h"

zcb_desc job_input(size_t size, zcb_gpu_use use, zcb_gpu_width width)
{
    return *ZCB_DESC(.size = size, .flow = ZCB_TO_GPU, .gpu_use = use, .gpu_width = width,
                     .cpu_use = ZCB_CPU_FILLS);
}

zcb_desc job_output(size_t size, zcb_gpu_width width)
{
    return *ZCB_DESC(.size = size, .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE, .gpu_width = width);
}

frame_size job_frame_size(const bench_rig *rig, unsigned lines)
{
    frame_size size = {lines / 9 * 16, lines};
    if (rig->options->quick)
        size = (frame_size){size.width / 16 | 1, size.height / 16 | 1};
    return size;
}

unsigned job_full_grid(const job *work, unsigned group_size, uint32_t items)
{
    unsigned per_group = work->items_per_thread ? work->items_per_thread * group_size : 1;
    return (items + per_group - 1) / per_group;
}

bool launch_kernel(const batch *part, runner_arg source, runner_arg target, uint32_t a, uint32_t b)
{
    const runner_arg args[] = {source, target, RUNNER_VALUE(a), RUNNER_VALUE(b)};
    return runner_ok(runner_launch(part->gpu, part->queue, part->kernel, part->grid, args,
                                   sizeof args / sizeof *args));
}
