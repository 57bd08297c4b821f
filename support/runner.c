#include "support/runner_api.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const runner_api *const apis[] = {
#if ZCB_HAVE_CUDA
    &runner_cuda,
#endif
#if ZCB_HAVE_OPENCL
    &runner_opencl,
#endif
#if ZCB_HAVE_VULKAN
    &runner_vulkan,
#endif
#if ZCB_HAVE_LEVEL_ZERO
    &runner_level_zero,
#endif
    NULL,
};

static _Thread_local char message[2048];

const char *runner_error(void)
{
    return message;
}

bool runner_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return false;
}

static const runner_api *api_of(zcb_device *device)
{
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    if (zcb_device_get_info(device, &info) != ZCB_OK) {
        runner_fail("%s", zcb_error());
        return NULL;
    }
    for (const runner_api *const *api = apis; *api; api++)
        if (strcmp((*api)->name, info.api) == 0)
            return *api;
    runner_fail("this program cannot launch kernels on %s", info.id);
    return NULL;
}

runner *runner_open(zcb_device *device, const kernel_source *source)
{
    const runner_api *api = api_of(device);
    if (!api)
        return NULL;
    runner *gpu = calloc(1, api->size);
    if (!gpu) {
        runner_fail("out of memory");
        return NULL;
    }
    gpu->api = api;
    if (api->open(gpu, device, source))
        return gpu;
    runner_close(gpu);
    return NULL;
}

void runner_close(runner *gpu)
{
    if (!gpu)
        return;
    gpu->api->close(gpu);
    while (gpu->kernels) {
        runner_kernel *kernel = gpu->kernels;
        gpu->kernels = kernel->next;
        free(kernel);
    }
    free(gpu);
}

runner_kernel *runner_find(runner *gpu, const char *name)
{
    runner_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        runner_fail("out of memory");
        return NULL;
    }
    if (!gpu->api->find(gpu, name, kernel)) {
        char cause[256];
        (void)snprintf(cause, sizeof cause, "%.255s", message);
        runner_fail("kernel %s: %s", name, cause);
        free(kernel);
        return NULL;
    }
    kernel->next = gpu->kernels;
    gpu->kernels = kernel;
    return kernel;
}

unsigned runner_max_group(runner *gpu, runner_kernel *kernel)
{
    (void)gpu;
    return kernel->max_group;
}

void *runner_queue_create(runner *gpu)
{
    return gpu->api->queue_create(gpu);
}

void runner_queue_destroy(runner *gpu, void *queue)
{
    if (queue)
        gpu->api->queue_destroy(gpu, queue);
}

bool runner_finish(runner *gpu, void *queue)
{
    return gpu->api->finish(gpu, queue);
}

bool runner_launch(runner *gpu, void *queue, runner_kernel *kernel, runner_grid grid,
                   const runner_arg *args, size_t count)
{
    if (count > RUNNER_MAX_ARGS)
        return runner_fail("%zu kernel arguments; the limit is %d", count, RUNNER_MAX_ARGS);
    for (size_t i = 0; i < count; i++)
        if (args[i].use && !args[i].use->token && !args[i].unbracketed)
            return runner_fail("kernel argument %zu is a buffer with no open bracket", i);
    if (!grid.groups[1])
        grid.groups[1] = 1;
    if (!grid.group_size[1])
        grid.group_size[1] = 1;
    return gpu->api->launch(gpu, queue, kernel, &grid, args, count);
}

zcb_status runner_begin(runner *gpu, void *queue, zcb_use *uses, size_t count)
{
    return gpu->api->begin(queue, uses, count);
}

zcb_status runner_prepare(runner *gpu, void *queue, zcb_use *uses, size_t count)
{
    return (gpu->api->prepare ? gpu->api->prepare : gpu->api->begin)(queue, uses, count);
}

zcb_status runner_end(runner *gpu, void *queue, zcb_use *uses, size_t count)
{
    return gpu->api->end(queue, uses, count);
}

zcb_status runner_release_after(runner *gpu, void *queue, zcb_buffer *buffer)
{
    return gpu->api->release_after(queue, buffer);
}
