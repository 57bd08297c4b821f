/* Reuse: a matrix product by the plain kernel, which loads each element once for every use. */
#include <stdio.h>
#include <string.h>

#include "bench/job.h"

enum {
    TILE = 16,
    CPU_DEVICE_SIDE = 256,
    QUICK_SIDE = 32
};

/* Small whole numbers add up exactly in any order, so results can be compared bit for bit. */
static void adjust_input(const job *work, void *random_bytes)
{
    const uint8_t *bytes = random_bytes;
    float *factors = random_bytes;
    for (size_t i = 0; i < (size_t)2 * work->items; i++)
        factors[i] = (float)(bytes[i * sizeof(float)] & 15);
}

/* The inner loop's fixed length lets compilers vectorise it at -O2. */
static void add_scaled(float *restrict sum, const float *restrict row, float scale, size_t side)
{
    for (size_t x = 0; x < side; x += TILE)
        for (size_t i = 0; i < TILE; i++)
            sum[x + i] += scale * row[x + i];
}

static void compute(const job *work, const void *input, void *output)
{
    size_t side = work->shape;
    const float *left = input;
    const float *right = left + work->items;
    float *product = output;
    memset(product, 0, work->output.size);
    for (size_t y = 0; y < side; y++)
        for (size_t k = 0; k < side; k++)
            add_scaled(product + y * side, right + k * side, left[y * side + k], side);
}

static bool launch(const job *work, const batch *part)
{
    return launch_kernel(part, part->input, part->output, work->shape, work->items);
}

void describe_matmul(const bench_rig *rig, unsigned side, job *work)
{
    if (rig->options->quick)
        side = QUICK_SIDE;
    else if (rig->info.kind == ZCB_DEVICE_CPU)
        side = CPU_DEVICE_SIDE;
    size_t matrix_bytes = sizeof(float) * side * side;
    *work = (job){
        .input = job_input(2 * matrix_bytes, ZCB_USE_MANY, ZCB_WIDE),
        .output = job_output(matrix_bytes, ZCB_WIDE),
        .kernel = "multiply_matrices",
        .group_size = TILE * TILE,
        .items = side * side,
        .items_per_thread = 1,
        .grids = {1024},
        .shape = side,
        .adjust_input = adjust_input,
        .compute = compute,
        .launch = launch,
    };
    work->input.gpu_passes = side;
    snprintf(work->title, sizeof work->title, "%ux%u matrix product, plain kernel", side, side);
}
