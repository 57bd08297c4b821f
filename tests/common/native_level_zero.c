/* The driver is the stand-in, as the runner has kernels for no other. */
#include "native_level_zero.h"

#include "harness.h"
#include "rig.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct kept_event {
    struct kept_event *next;
    ze_event_pool_handle_t pool;
    ze_event_handle_t event;
} kept_event;

static _Atomic(kept_event *) kept_events;
static ze_event_handle_t held_by;

void *stand_in_function(const char *name)
{
    void *function = NULL;
    DRIVER_OK(zeDriverGetExtensionFunctionAddress, zcb_level_zero_driver(rig.device), name,
              &function);
    return function;
}

ze_event_handle_t lasting_event(void)
{
    kept_event *kept = malloc(sizeof *kept);
    CHECK(kept);
    ze_event_pool_desc_t pool = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                 .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                 .count = 1};
    ze_event_desc_t event = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                             .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    DRIVER_OK(zeEventPoolCreate, rig.context, &pool, 0, NULL, &kept->pool);
    DRIVER_OK(zeEventCreate, kept->pool, &event, &kept->event);
    kept->next = atomic_exchange(&kept_events, kept);
    return kept->event;
}

static void destroy_events(void)
{
    for (kept_event *kept = atomic_exchange(&kept_events, NULL), *next; kept; kept = next) {
        next = kept->next;
        DRIVER_OK(zeEventDestroy, kept->event);
        DRIVER_OK(zeEventPoolDestroy, kept->pool);
        free(kept);
    }
}

static void *context_of(zcb_device *device)
{
    return zcb_level_zero_context(device);
}

static zcb_status adopt(void *context, const zcb_options *options, zcb_device **device)
{
    return zcb_level_zero_adopt(zcb_level_zero_driver(rig.device), context,
                                zcb_level_zero_device_id(rig.device), options, device);
}

static void *context_create(void)
{
    ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    ze_context_handle_t context = NULL;
    DRIVER_OK(zeContextCreate, zcb_level_zero_driver(rig.device), &desc, &context);
    return context;
}

static void context_destroy(void *context)
{
    DRIVER_OK(zeContextDestroy, context);
}

static void *queue_create(void *context)
{
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .ordinal = zcb_level_zero_ordinal(rig.device),
                                    .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_command_list_handle_t list = NULL;
    DRIVER_OK(zeCommandListCreateImmediate, context, zcb_level_zero_device_id(rig.device), &desc,
              &list);
    return list;
}

static void finish(void *queue)
{
    CHECK(runner_finish(rig.runner, queue));
}

static void queue_destroy(void *queue)
{
    finish(queue);
    DRIVER_OK(zeCommandListDestroy, queue);
}

static void *memory_create(size_t size)
{
    ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *memory = NULL;
    DRIVER_OK(zeMemAllocDevice, rig.context, &desc, size, 0, zcb_level_zero_device_id(rig.device),
              &memory);
    return memory;
}

static void memory_read(void *queue, void *memory, void *to, size_t size)
{
    DRIVER_OK(zeCommandListAppendMemoryCopy, queue, to, memory, size, NULL, 0, NULL);
    finish(queue);
}

static void memory_destroy(void *memory)
{
    DRIVER_OK(zeMemFree, rig.context, memory);
}

static size_t largest_allocation(void)
{
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    DRIVER_OK(zeDeviceGetProperties, zcb_level_zero_device_id(rig.device), &properties);
    return properties.maxMemAllocSize;
}

static void hold(void *queue)
{
    held_by = lasting_event();
    DRIVER_OK(zeCommandListAppendBarrier, queue, NULL, 1, &held_by);
}

static void let_go(void)
{
    DRIVER_OK(zeEventHostSignal, held_by);
}

static zcb_status end_at_event(void *queue, zcb_use *uses, size_t count)
{
    ze_event_handle_t event = lasting_event();
    DRIVER_OK(zeCommandListAppendBarrier, queue, event, 0, NULL);
    return zcb_level_zero_end_at(event, uses, count);
}

static uint64_t handle_of(const zcb_buffer *buffer)
{
    return (uintptr_t)zcb_level_zero_address(buffer);
}

static bool fail_next(const char *call, int error)
{
    STAND_IN(standin_level_zero_fail)(call, error);
    return true;
}

static size_t take_violations(void)
{
    return STAND_IN(standin_level_zero_take_violations)();
}

const native_api native_level_zero = {
    .close = destroy_events,
    .context_of = context_of,
    .adopt = adopt,
    .context_create = context_create,
    .context_destroy = context_destroy,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .finish = finish,
    .memory_create = memory_create,
    .memory_read = memory_read,
    .memory_destroy = memory_destroy,
    .largest_allocation = largest_allocation,
    .hold = hold,
    .let_go = let_go,
    .end_at_event = end_at_event,
    .handle_of = handle_of,
    .fail_next = fail_next,
    .take_violations = take_violations,
};
