/* What runner.c needs from each GPU API. */
#ifndef SUPPORT_RUNNER_API_H
#define SUPPORT_RUNNER_API_H

#include "support/runner.h"

#define RUNNER_MAX_ARGS 16

struct runner_kernel {
    void *handle; /* a cl_kernel, a CUfunction or a spirv_kernel */
    unsigned max_group;
    unsigned pointer_args;  /* OpenCL: a bit for each that is given a pointer */
    runner_kernel *variant; /* OpenCL: the same kernel, with other pointer_args */
    char name[64];
    runner_kernel *next;
};

typedef struct runner_api {
    const char *name;
    size_t size; /* of the API's own struct, which starts with a runner and comes zeroed */
    bool (*open)(runner *gpu, zcb_device *device, const kernel_source *source);
    void (*close)(runner *gpu); /* also called after open has failed */
    bool (*find)(runner *gpu, const char *name, runner_kernel *kernel);
    void *(*queue_create)(runner *gpu);
    void (*queue_destroy)(runner *gpu, void *queue);
    bool (*finish)(runner *gpu, void *queue);
    bool (*launch)(runner *gpu, void *queue, runner_kernel *kernel, const runner_grid *grid,
                   const runner_arg *args, size_t count);
    zcb_status (*begin)(void *queue, zcb_use *uses, size_t count);
    zcb_status (*prepare)(void *queue, zcb_use *uses, size_t count); /* may be NULL */
    zcb_status (*end)(void *queue, zcb_use *uses, size_t count);
    zcb_status (*release_after)(void *queue, zcb_buffer *buffer);
} runner_api;

struct runner {
    const runner_api *api;
    runner_kernel *kernels;
};

extern const runner_api runner_cuda;
extern const runner_api runner_level_zero;
extern const runner_api runner_opencl;
extern const runner_api runner_vulkan;

/* Sets runner_error and gives false. */
__attribute__((format(printf, 1, 2))) bool runner_fail(const char *format, ...);

#endif
