#include "bench/workloads.h"

#include <stdio.h>
#include <string.h>

#include "bench/meters.h"

#define FRAME_BUFFER_BYTES (1920 * 1080 * 4)

/* Kernels on a CPU share it with everything else that runs, so their medians settle slowly. */
#define CPU_DEVICE_PATIENCE 1.3

static const bench_workload workloads[] = {
    {"gray-720p", "streaming", describe_gray_wide, 720, run_frames, .seconds = 1.2},
    {"gray-1080p", "streaming", describe_gray_wide, 1080, run_frames, .seconds = 1.6},
    {"gray-4k", "streaming", describe_gray_wide, 2160, run_frames, .seconds = 5},
    {"narrow-720p", "streaming", describe_gray_narrow, 720, run_frames, .seconds = 0.8},
    {"narrow-1080p", "streaming", describe_gray_narrow, 1080, run_frames, .seconds = 1.2},
    {"narrow-4k", "streaming", describe_gray_narrow, 2160, run_frames, .seconds = 7},
    {"sustained-4k", "ring", describe_gray_wide, 2160, run_sustained, .seconds = 3},
    {"sustained-1080p", "ring", describe_gray_wide, 1080, run_sustained, .seconds = 1},
    {"sparse", "sparse", describe_windows, 500, run_frames, .seconds = 1.5},
    {"matmul", "reuse", describe_matmul, 1024, run_frames, .seconds = 3},
    {"passes", "reuse", describe_passes, 20, run_frames, .seconds = 1.2},
    {"chain", "chain", describe_chain, 10, run_frames, .seconds = 0.8},
    {"buffer-cold", "buffer", describe_first_use, FRAME_BUFFER_BYTES, run_cold_buffer,
     .seconds = 2},
    {"buffer-warm", "buffer", describe_first_use, FRAME_BUFFER_BYTES, run_warm_buffer,
     .seconds = 0.3},
    {"buffer-memory", "buffer", describe_first_use, 4096, run_memory, .seconds = 0},
    {"buffer-crowd", "buffer", describe_first_use, 256, run_crowd, .seconds = 0},
    {"upload-4k", "bulk", describe_copy, 4 << 10, run_upload, .seconds = 0.1},
    {"upload-64k", "bulk", describe_copy, 64 << 10, run_upload, .seconds = 0.1},
    {"upload-256k", "bulk", describe_copy, 256 << 10, run_upload, .seconds = 0.1},
    {"upload-1m", "bulk", describe_copy, 1 << 20, run_upload, .seconds = 0.15},
    {"upload-6m", "bulk", describe_copy, 6 << 20, run_upload, .seconds = 0.25},
    {"upload-24m", "bulk", describe_copy, 24 << 20, run_upload, .seconds = 0.5},
    {"upload-128m", "bulk", describe_copy, 128 << 20, run_upload, .seconds = 1},
    {"download-4k", "bulk", describe_copy, 4 << 10, run_download, .seconds = 0.1},
    {"download-64k", "bulk", describe_copy, 64 << 10, run_download, .seconds = 0.1},
    {"download-256k", "bulk", describe_copy, 256 << 10, run_download, .seconds = 0.1},
    {"download-1m", "bulk", describe_copy, 1 << 20, run_download, .seconds = 0.15},
    {"download-6m", "bulk", describe_copy, 6 << 20, run_download, .seconds = 0.25},
    {"download-24m", "bulk", describe_copy, 24 << 20, run_download, .seconds = 0.5},
    {"download-128m", "bulk", describe_copy, 128 << 20, run_download, .seconds = 1},
    {"paced-1080p", "paced", describe_gray_wide, 1080, run_paced, .seconds = 3,
     .wait = ZCB_WAIT_SLEEP},
};

const bench_workload *bench_workload_at(size_t index)
{
    return index < sizeof workloads / sizeof *workloads ? &workloads[index] : NULL;
}

const char *bench_inapplicable(const bench_rig *rig, const bench_workload *workload)
{
    bool is_bulk = workload->describe == describe_copy;
    return is_bulk && rig->driver->lacks_bulk ? "zcbuf has no bulk copies on this API" : NULL;
}

bool bench_run(bench_rig *rig, const bench_workload *workload, bench_result *result)
{
    job work;
    workload->describe(rig, workload->size, &work);
    memset(result, 0, sizeof *result);
    result->workload = workload->name;
    result->bytes = work.input.size;
    snprintf(result->title, sizeof result->title, "%s", work.title);

    double patience = rig->info.kind == ZCB_DEVICE_CPU ? CPU_DEVICE_PATIENCE : 1;
    double seconds = rig->options->quick ? 0 : workload->seconds * rig->options->effort * patience;
    rig->race_us = seconds * US_PER_SECOND;
    return rig_empty_pool(rig) && workload->run(rig, &work, result);
}
