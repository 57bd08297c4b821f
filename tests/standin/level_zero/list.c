/* Command lists, and the commands that they take. */
#include <string.h>

#include "driver.h"

/* It does whichever of these it has, in this order. */
typedef struct command {
    struct command *next;
    ze_event_handle_t wait;
    rows to, from;
    launch work;
    ze_event_handle_t signal;
} command;

typedef struct list {
    bool immediate;
    bool closed;
    command *first, *last;
} list;

/* The last three parameters of most commands. */
#define EVENT_PARAMETERS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
#define EVENTS signal, wait_count, waits

static void run(const command *step)
{
    if (step->wait && !signal_is_set(step->wait))
        fail("a command waits for an event that is not signalled yet, and work cannot be put off");
    for (size_t y = 0; y < step->from.height; y++)
        memmove(step->to.first + y * step->to.pitch, step->from.first + y * step->from.pitch,
                step->from.width);
    run_launch(&step->work);
    if (step->signal)
        signal_set(step->signal);
}

bool list_is_closed(ze_command_list_handle_t handle)
{
    return ((list *)handle)->closed;
}

void run_list(ze_command_list_handle_t handle)
{
    for (const command *step = ((list *)handle)->first; step; step = step->next)
        run(step);
}

static void add(list *target, command step)
{
    if (target->immediate) {
        run(&step);
        return;
    }
    command *kept = new_object(sizeof *kept);
    *kept = step;
    *(target->last ? &target->last->next : &target->first) = kept;
    target->last = kept;
}

static ze_result_t append(ze_command_list_handle_t handle, command step, EVENT_PARAMETERS)
{
    if (list_is_closed(handle))
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    for (uint32_t i = 0; i < wait_count; i++)
        add((list *)handle, (command){.wait = waits[i]});
    step.signal = signal;
    add((list *)handle, step);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_command_list_desc_t *desc, ze_command_list_handle_t *handle)
{
    *handle = new_object(sizeof(list));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_immediate(ze_context_handle_t context, ze_device_handle_t device,
                                    const ze_command_queue_desc_t *desc,
                                    ze_command_list_handle_t *handle)
{
    *handle = new_object(sizeof(list));
    ((list *)*handle)->immediate = true;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t close_list(ze_command_list_handle_t handle)
{
    list *target = (list *)handle;
    target->closed = !target->immediate;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t reset(ze_command_list_handle_t handle)
{
    list *target = (list *)handle;
    for (command *step = target->first, *next; step; step = next) {
        next = step->next;
        free(step);
    }
    *target = (list){.immediate = target->immediate};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_command_list_handle_t handle)
{
    reset(handle);
    free(handle);
    return ZE_RESULT_SUCCESS;
}

static rows memory_rows(const void *address, size_t pitch, size_t width, size_t height)
{
    if (!address || !height)
        return (rows){0};
    return (rows){device_view(address, (height - 1) * pitch + width, true), pitch, width, height};
}

static rows region_rows(const void *address, const ze_copy_region_t *region, size_t pitch)
{
    if (!address || !region || region->originZ || region->depth > 1)
        return (rows){0};
    return memory_rows((const char *)address + region->originY * pitch + region->originX, pitch,
                       region->width, region->height);
}

static ze_result_t copy_rows(ze_command_list_handle_t handle, rows to, rows from, EVENT_PARAMETERS)
{
    if (!to.first || !from.first || to.width != from.width || to.height != from.height)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return append(handle, (command){.to = to, .from = from}, EVENTS);
}

static ze_result_t copy(ze_command_list_handle_t handle, void *to, const void *from, size_t size,
                        EVENT_PARAMETERS)
{
    return copy_rows(handle, memory_rows(to, 0, size, 1), memory_rows(from, 0, size, 1), EVENTS);
}

static ze_result_t copy_from_context(ze_command_list_handle_t handle, void *to,
                                     ze_context_handle_t context, const void *from, size_t size,
                                     EVENT_PARAMETERS)
{
    return copy(handle, to, from, size, EVENTS);
}

static ze_result_t copy_region(ze_command_list_handle_t handle, void *to,
                               const ze_copy_region_t *to_region, uint32_t to_pitch,
                               uint32_t to_slice_pitch, const void *from,
                               const ze_copy_region_t *from_region, uint32_t from_pitch,
                               uint32_t from_slice_pitch, EVENT_PARAMETERS)
{
    return copy_rows(handle, region_rows(to, to_region, to_pitch),
                     region_rows(from, from_region, from_pitch), EVENTS);
}

static ze_result_t copy_image_region(ze_command_list_handle_t handle, ze_image_handle_t to,
                                     ze_image_handle_t from, const ze_image_region_t *to_region,
                                     const ze_image_region_t *from_region, EVENT_PARAMETERS)
{
    return copy_rows(handle, image_rows(to, to_region), image_rows(from, from_region), EVENTS);
}

static ze_result_t copy_image(ze_command_list_handle_t handle, ze_image_handle_t to,
                              ze_image_handle_t from, EVENT_PARAMETERS)
{
    return copy_image_region(handle, to, from, NULL, NULL, EVENTS);
}

static ze_result_t read_image(ze_command_list_handle_t handle, void *to, ze_image_handle_t image,
                              const ze_image_region_t *region, EVENT_PARAMETERS)
{
    rows from = image_rows(image, region);
    return copy_rows(handle, memory_rows(to, from.width, from.width, from.height), from, EVENTS);
}

static ze_result_t write_image(ze_command_list_handle_t handle, ze_image_handle_t image,
                               const void *from, const ze_image_region_t *region, EVENT_PARAMETERS)
{
    rows to = image_rows(image, region);
    return copy_rows(handle, to, memory_rows(from, to.width, to.width, to.height), EVENTS);
}

static ze_result_t launch_kernel(ze_command_list_handle_t handle, ze_kernel_handle_t kernel,
                                 const ze_group_count_t *groups, EVENT_PARAMETERS)
{
    command step = {0};
    ze_result_t result = prepare_launch(kernel, groups, &step.work);
    return result == ZE_RESULT_SUCCESS ? append(handle, step, EVENTS) : result;
}

static ze_result_t barrier(ze_command_list_handle_t handle, EVENT_PARAMETERS)
{
    return append(handle, (command){0}, EVENTS);
}

static ze_result_t prefetch(ze_command_list_handle_t handle, const void *address, size_t size)
{
    return barrier(handle, NULL, 0, NULL);
}

TABLE(CommandList, ze_command_list_dditable_t, .pfnCreate = create,
      .pfnCreateImmediate = create_immediate, .pfnClose = close_list, .pfnReset = reset,
      .pfnDestroy = destroy, .pfnAppendBarrier = barrier, .pfnAppendMemoryCopy = copy,
      .pfnAppendMemoryCopyFromContext = copy_from_context, .pfnAppendMemoryCopyRegion = copy_region,
      .pfnAppendImageCopy = copy_image, .pfnAppendImageCopyRegion = copy_image_region,
      .pfnAppendImageCopyToMemory = read_image, .pfnAppendImageCopyFromMemory = write_image,
      .pfnAppendMemoryPrefetch = prefetch, .pfnAppendLaunchKernel = launch_kernel)
