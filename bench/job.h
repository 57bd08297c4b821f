/* What a workload computes, whichever way its bytes travel. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include "bench/rig.h"

#define TEMPORARIES 2
#define MAX_GRIDS 8

/* A band starts at a multiple of this many items. */
#define BAND_ITEMS 4096

/* One frame's work, or one band's. */
typedef struct batch {
    runner *gpu;
    void *queue;
    runner_kernel *kernel;
    runner_grid grid;
    runner_arg input, output, temporaries[TEMPORARIES];
    uint32_t first, end; /* items */
} batch;

typedef struct job {
    char title[160];

    /* All that zcbuf is told. A job without temporaries leaves their size at 0. */
    zcb_desc input, output, temporary;

    const char *kernel;
    unsigned group_size;       /* if the device allows as many */
    uint32_t items;            /* the output's pixels, windows, cells or vectors */
    unsigned items_per_thread; /* on the full grid; 0 where a whole group makes one item */
    unsigned grids[MAX_GRIDS]; /* group counts to try beside the full grid, largest first */

    bool can_band;  /* item i needs only its own equal part of the input */
    bool reads_all; /* every input byte has to reach the GPU */
    uint32_t shape; /* for the job's own functions */

    void (*adjust_input)(const struct job *work, void *random_bytes); /* may be NULL */
    void (*compute)(const struct job *work, const void *input, void *output);
    bool (*launch)(const struct job *work, const batch *part);
} job;

/* A buffer that the CPU fills from start to end, and one that kernels write once. */
zcb_desc job_input(size_t size, zcb_gpu_use use, zcb_gpu_width width);
zcb_desc job_output(size_t size, zcb_gpu_width width);

/* The width and height of a 16:9 frame of so many lines; small and odd in a quick run. */
typedef struct frame_size {
    uint32_t width, height;
} frame_size;

frame_size job_frame_size(const bench_rig *rig, unsigned lines);

/* The groups that give each of `items` a place of its own. */
unsigned job_full_grid(const job *work, unsigned group_size, uint32_t items);

/* Every way launches through this. */
bool launch_kernel(const batch *part, runner_arg source, runner_arg target, uint32_t a, uint32_t b);

void describe_gray_wide(const bench_rig *rig, unsigned lines, job *work);
void describe_gray_narrow(const bench_rig *rig, unsigned lines, job *work);
void describe_windows(const bench_rig *rig, unsigned windows, job *work);
void describe_matmul(const bench_rig *rig, unsigned side, job *work);
void describe_passes(const bench_rig *rig, unsigned passes, job *work);
void describe_chain(const bench_rig *rig, unsigned kernels, job *work);

/* A buffer of `bytes`, of which one kernel reads the first 4096. */
void describe_first_use(const bench_rig *rig, unsigned bytes, job *work);

#endif
