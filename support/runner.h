/* Launches kernels on a zcbuf device of any API, for the benchmarks, the video program and the
 * tests. It reaches the driver through zcb_driver_function, so they start without one. */
#ifndef SUPPORT_RUNNER_H
#define SUPPORT_RUNNER_H

#include <zcbuf/zcbuf.h>

typedef struct spirv_kernel {
    const char *name;
    const uint32_t *code;
    size_t size;
} spirv_kernel;

/* One kernel file, embedded by zcbuf_add_kernels in CMake. */
typedef struct kernel_source {
    const char *opencl;
    const char *ptx;           /* NULL without nvcc */
    const spirv_kernel *spirv; /* ended by one with no name; NULL without glslangValidator */
} kernel_source;

typedef struct runner runner;
typedef struct runner_kernel runner_kernel;

/* A kernel argument: a buffer in an open GPU bracket, or else bytes passed by value. On
 * Vulkan those are a 32-bit number or a VkBuffer. */
typedef struct runner_arg {
    const zcb_use *use;
    const void *value;
    size_t size;
    bool unbracketed; /* the use need not be open, as for a temporary */
} runner_arg;

/* The start of the buffer, whatever the use's range; with ZCB_ACCEPT_OFFSET, of its cl_mem. */
#define RUNNER_BUFFER(open_use) ((runner_arg){.use = &(open_use)})
#define RUNNER_VALUE(variable) ((runner_arg){.value = &(variable), .size = sizeof(variable)})

/* A zero second dimension counts as 1. */
typedef struct runner_grid {
    unsigned groups[2];
    unsigned group_size[2];
} runner_grid;

/* Why this thread's last runner call gave NULL or false. */
const char *runner_error(void);

/* Builds the kernels. The runner must be closed before the device. */
runner *runner_open(zcb_device *device, const kernel_source *source);
void runner_close(runner *gpu);

/* The runner owns the kernel. Launch one kernel from one thread at a time. */
runner_kernel *runner_find(runner *gpu, const char *name);

/* The largest group that the kernel can run in. */
unsigned runner_max_group(runner *gpu, runner_kernel *kernel);

/* A queue is an in-order cl_command_queue, a non-blocking CUstream, a vulkan_stream or an
 * immediate command list. */
void *runner_queue_create(runner *gpu);
void runner_queue_destroy(runner *gpu, void *queue);
bool runner_finish(runner *gpu, void *queue);

bool runner_launch(runner *gpu, void *queue, runner_kernel *kernel, runner_grid grid,
                   const runner_arg *args, size_t count);

/* zcb_cuda_begin or zcb_opencl_begin, and so on. These report through zcb_error. */
zcb_status runner_begin(runner *gpu, void *queue, zcb_use *uses, size_t count);
zcb_status runner_end(runner *gpu, void *queue, zcb_use *uses, size_t count);
zcb_status runner_release_after(runner *gpu, void *queue, zcb_buffer *buffer);

/* runner_begin, for a bracket that has the queue to itself until runner_end is given the same
 * array. Its launches may be kept until then, which lets Vulkan do it all in one submission. */
zcb_status runner_prepare(runner *gpu, void *queue, zcb_use *uses, size_t count);

#endif
