/* The kernels are not built for Level Zero, so this serves the tests' stand-in driver alone, which
 * has them compiled in. A queue is an immediate list. */
#include <level_zero/ze_api.h>
#include <zcbuf/level_zero.h>

#include "support/runner_api.h"

#define NO_KERNELS "this program has no Level Zero kernels; use the same GPU's OpenCL device"

enum {
    LARGEST_GROUP = 256
};

typedef struct level_zero_runner {
    runner base;
    zcb_device *device;
    ze_module_handle_t module;
    ze_result_t (*synchronize)(ze_command_list_handle_t list, uint64_t timeout_ns);
} level_zero_runner;

static bool checked(const char *call, ze_result_t result)
{
    return result == ZE_RESULT_SUCCESS || runner_fail("%s failed: 0x%x", call, (unsigned)result);
}

/* Every loader has all of the calls that are made here. */
#define CALL(gpu, name, ...)                                                                       \
    checked(#name, ((__typeof__(name) *)zcb_driver_function(device_of(gpu), #name))(__VA_ARGS__))

static zcb_device *device_of(runner *gpu)
{
    return ((level_zero_runner *)gpu)->device;
}

static bool open_module(runner *gpu, zcb_device *device, const kernel_source *source)
{
    (void)source;
    level_zero_runner *self = (level_zero_runner *)gpu;
    self->device = device;
    ze_driver_handle_t driver = zcb_level_zero_driver(device);
    void *only_in_stand_in;
    if (!CALL(gpu, zeDriverGetExtensionFunctionAddress, driver, "standin_level_zero_fail",
              &only_in_stand_in))
        return runner_fail(NO_KERNELS);
    ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                             .format = ZE_MODULE_FORMAT_NATIVE,
                             .inputSize = 1,
                             .pInputModule = (const uint8_t *)""};
    return CALL(gpu, zeDriverGetExtensionFunctionAddress, driver, "zeCommandListHostSynchronize",
                (void **)&self->synchronize) &&
           CALL(gpu, zeModuleCreate, zcb_level_zero_context(device),
                zcb_level_zero_device_id(device), &desc, &self->module, NULL);
}

static void close_module(runner *gpu)
{
    level_zero_runner *self = (level_zero_runner *)gpu;
    for (runner_kernel *kernel = gpu->kernels; kernel; kernel = kernel->next)
        (void)CALL(gpu, zeKernelDestroy, kernel->handle);
    if (self->module)
        (void)CALL(gpu, zeModuleDestroy, self->module);
}

static bool find(runner *gpu, const char *name, runner_kernel *kernel)
{
    ze_kernel_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
    ze_kernel_handle_t handle;
    if (!CALL(gpu, zeKernelCreate, ((level_zero_runner *)gpu)->module, &desc, &handle))
        return runner_fail(NO_KERNELS);
    kernel->handle = handle;
    kernel->max_group = LARGEST_GROUP;
    return true;
}

static void *queue_create(runner *gpu)
{
    zcb_device *device = device_of(gpu);
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .ordinal = zcb_level_zero_ordinal(device),
                                    .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_command_list_handle_t list;
    return CALL(gpu, zeCommandListCreateImmediate, zcb_level_zero_context(device),
                zcb_level_zero_device_id(device), &desc, &list)
               ? list
               : NULL;
}

static bool finish(runner *gpu, void *queue)
{
    return checked("zeCommandListHostSynchronize",
                   ((level_zero_runner *)gpu)->synchronize(queue, UINT64_MAX));
}

static void queue_destroy(runner *gpu, void *queue)
{
    if (finish(gpu, queue))
        (void)CALL(gpu, zeCommandListDestroy, queue);
}

static bool set_argument(runner *gpu, ze_kernel_handle_t kernel, uint32_t index, runner_arg arg)
{
    if (!arg.use)
        return CALL(gpu, zeKernelSetArgumentValue, kernel, index, arg.size, arg.value);
    void *address = arg.use->token ? (void *)(uintptr_t)(arg.use->address - arg.use->offset)
                                   : zcb_level_zero_address(arg.use->buffer);
    return CALL(gpu, zeKernelSetArgumentValue, kernel, index, sizeof address, &address);
}

static bool launch(runner *gpu, void *queue, runner_kernel *kernel, const runner_grid *grid,
                   const runner_arg *args, size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!set_argument(gpu, kernel->handle, i, args[i]))
            return false;
    }
    ze_group_count_t groups = {grid->groups[0], grid->groups[1], 1};
    return CALL(gpu, zeKernelSetGroupSize, kernel->handle, grid->group_size[0], grid->group_size[1],
                1) &&
           CALL(gpu, zeCommandListAppendLaunchKernel, queue, kernel->handle, &groups, NULL, 0,
                NULL) &&
           CALL(gpu, zeCommandListAppendBarrier, queue, NULL, 0, NULL);
}

static zcb_status begin(void *queue, zcb_use *uses, size_t count)
{
    return zcb_level_zero_begin(queue, uses, count);
}

static zcb_status end(void *queue, zcb_use *uses, size_t count)
{
    return zcb_level_zero_end(queue, uses, count);
}

static zcb_status release_after(void *queue, zcb_buffer *buffer)
{
    return zcb_level_zero_release_after(queue, buffer);
}

const runner_api runner_level_zero = {
    .name = "level_zero",
    .size = sizeof(level_zero_runner),
    .open = open_module,
    .close = close_module,
    .find = find,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .finish = finish,
    .launch = launch,
    .begin = begin,
    .end = end,
    .release_after = release_after,
};
