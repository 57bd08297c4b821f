/* Command lists, and the commands that they take. */
#include "engine.h"

/* The last three parameters of most commands. */
#define EVENT_PARAMETERS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
#define EVENTS signal, wait_count, waits

static ze_result_t append(ze_command_list_handle_t handle, command step, EVENT_PARAMETERS)
{
    TRY(object_check(handle, LIST));
    list *target = (list *)handle;
    engine *commands = &target->commands;
    if (target->closed)
        return violation("a command is appended to a closed list");
    if (wait_count > MOST_WAITS)
        fail("a command waits for too many events");
    for (; step.wait_count < wait_count; step.wait_count++)
        step.waits[step.wait_count] = (flag *)waits[step.wait_count];
    step.signal = (flag *)signal;
    if (signal)
        TRY(object_check_beside(signal, EVENT, target));
    if (target->immediate) {
        TRY(engine_submit(commands, step));
        return commands->synchronous ? engine_finish(commands, UINT64_MAX) : ZE_RESULT_SUCCESS;
    }
    TRY(command_resolve(&step, commands));
    engine_link(commands, &step);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_list(ze_context_handle_t context, const ze_command_queue_desc_t *desc,
                               bool immediate, ze_command_list_handle_t *handle)
{
    TRY(object_check(context, CONTEXT));
    list *made = object_create(LIST, sizeof *made, context);
    made->immediate = immediate;
    TRY(engine_set_up(&made->commands, desc));
    *handle = (ze_command_list_handle_t)made;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_command_list_desc_t *desc, ze_command_list_handle_t *handle)
{
    ENTER(zeCommandListCreate);
    ze_command_queue_desc_t group = {.ordinal = desc->commandQueueGroupOrdinal};
    return create_list(context, &group, false, handle);
}

static ze_result_t create_immediate(ze_context_handle_t context, ze_device_handle_t device,
                                    const ze_command_queue_desc_t *desc,
                                    ze_command_list_handle_t *handle)
{
    ENTER(zeCommandListCreateImmediate);
    return create_list(context, desc, true, handle);
}

static ze_result_t close_list(ze_command_list_handle_t handle)
{
    ENTER_WITH(zeCommandListClose, handle);
    TRY(object_check(handle, LIST));
    list *target = (list *)handle;
    target->closed = !target->immediate;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t empty(list *target)
{
    TRY(object_check_unused(target, LIST));
    for (command *step = target->commands.first, *next; step; step = next) {
        next = step->next;
        free(step);
    }
    target->commands.first = target->commands.last = NULL;
    target->closed = false;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t reset(ze_command_list_handle_t handle)
{
    ENTER_WITH(zeCommandListReset, handle);
    return empty((list *)handle);
}

static ze_result_t destroy(ze_command_list_handle_t handle)
{
    ENTER_WITH(zeCommandListDestroy, handle);
    TRY(empty((list *)handle));
    object_free(handle);
    return ZE_RESULT_SUCCESS;
}

ze_result_t list_is_immediate(ze_command_list_handle_t handle, ze_bool_t *immediate)
{
    ENTER(zeCommandListIsImmediate);
    TRY(object_check(handle, LIST));
    *immediate = ((list *)handle)->immediate;
    return ZE_RESULT_SUCCESS;
}

ze_result_t list_context(ze_command_list_handle_t handle, ze_context_handle_t *context)
{
    ENTER(zeCommandListGetContextHandle);
    TRY(object_check(handle, LIST));
    *context = (ze_context_handle_t)context_of(handle);
    return ZE_RESULT_SUCCESS;
}

ze_result_t list_synchronize(ze_command_list_handle_t handle, uint64_t timeout_ns)
{
    ENTER(zeCommandListHostSynchronize);
    TRY(object_check(handle, LIST));
    list *target = (list *)handle;
    return target->immediate ? engine_finish(&target->commands, timeout_ns)
                             : violation("the host waits for a regular list");
}

static rows memory_rows(const void *address, size_t pitch, size_t width, size_t height)
{
    return (rows){width && height ? (unsigned char *)address : NULL, pitch, width, height};
}

static rows region_rows(const void *address, const ze_copy_region_t *region, size_t pitch)
{
    if (!address || !region || region->originZ || region->depth > 1 || region->width > pitch)
        return (rows){0};
    return memory_rows((const char *)address + region->originY * pitch + region->originX, pitch,
                       region->width, region->height);
}

static ze_result_t copy_rows(ze_command_list_handle_t handle, rows to, rows from, EVENT_PARAMETERS)
{
    if (!to.first || !from.first || to.width != from.width || to.height != from.height)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    command step = {.operands = {{to, .written = true}, {.area = from}}, .operand_count = 2};
    return append(handle, step, EVENTS);
}

static ze_result_t copy(ze_command_list_handle_t handle, void *to, const void *from, size_t size,
                        EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendMemoryCopy, handle);
    return copy_rows(handle, memory_rows(to, 0, size, 1), memory_rows(from, 0, size, 1), EVENTS);
}

static ze_result_t copy_from_context(ze_command_list_handle_t handle, void *to,
                                     ze_context_handle_t context, const void *from, size_t size,
                                     EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendMemoryCopyFromContext, handle);
    return copy_rows(handle, memory_rows(to, 0, size, 1), memory_rows(from, 0, size, 1), EVENTS);
}

static ze_result_t copy_region(ze_command_list_handle_t handle, void *to,
                               const ze_copy_region_t *to_region, uint32_t to_pitch,
                               uint32_t to_slice_pitch, const void *from,
                               const ze_copy_region_t *from_region, uint32_t from_pitch,
                               uint32_t from_slice_pitch, EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendMemoryCopyRegion, handle);
    return copy_rows(handle, region_rows(to, to_region, to_pitch),
                     region_rows(from, from_region, from_pitch), EVENTS);
}

static ze_result_t copy_image_region(ze_command_list_handle_t handle, ze_image_handle_t to,
                                     ze_image_handle_t from, const ze_image_region_t *to_region,
                                     const ze_image_region_t *from_region, EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendImageCopyRegion, handle);
    return copy_rows(handle, image_rows(to, to_region), image_rows(from, from_region), EVENTS);
}

static ze_result_t copy_image(ze_command_list_handle_t handle, ze_image_handle_t to,
                              ze_image_handle_t from, EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendImageCopy, handle);
    return copy_rows(handle, image_rows(to, NULL), image_rows(from, NULL), EVENTS);
}

static ze_result_t read_image(ze_command_list_handle_t handle, void *to, ze_image_handle_t image,
                              const ze_image_region_t *region, EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendImageCopyToMemory, handle);
    rows from = image_rows(image, region);
    return copy_rows(handle, memory_rows(to, from.width, from.width, from.height), from, EVENTS);
}

static ze_result_t write_image(ze_command_list_handle_t handle, ze_image_handle_t image,
                               const void *from, const ze_image_region_t *region, EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendImageCopyFromMemory, handle);
    rows to = image_rows(image, region);
    return copy_rows(handle, to, memory_rows(from, to.width, to.width, to.height), EVENTS);
}

static ze_result_t launch_kernel(ze_command_list_handle_t handle, ze_kernel_handle_t launched,
                                 const ze_group_count_t *groups, EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendLaunchKernel, handle);
    command step = {0};
    TRY(prepare_launch(launched, groups, (list *)handle, &step));
    return append(handle, step, EVENTS);
}

static ze_result_t barrier(ze_command_list_handle_t handle, EVENT_PARAMETERS)
{
    ENTER_WITH(zeCommandListAppendBarrier, handle);
    return append(handle, (command){.is_barrier = true}, EVENTS);
}

static ze_result_t prefetch(ze_command_list_handle_t handle, const void *address, size_t size)
{
    ENTER_WITH(zeCommandListAppendMemoryPrefetch, handle);
    return append(handle, (command){0}, NULL, 0, NULL);
}

TABLE(CommandList, ze_command_list_dditable_t, .pfnCreate = create,
      .pfnCreateImmediate = create_immediate, .pfnClose = close_list, .pfnReset = reset,
      .pfnDestroy = destroy, .pfnAppendBarrier = barrier, .pfnAppendMemoryCopy = copy,
      .pfnAppendMemoryCopyFromContext = copy_from_context, .pfnAppendMemoryCopyRegion = copy_region,
      .pfnAppendImageCopy = copy_image, .pfnAppendImageCopyRegion = copy_image_region,
      .pfnAppendImageCopyToMemory = read_image, .pfnAppendImageCopyFromMemory = write_image,
      .pfnAppendMemoryPrefetch = prefetch, .pfnAppendLaunchKernel = launch_kernel)
