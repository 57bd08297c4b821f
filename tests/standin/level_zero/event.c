/* Events and fences. */
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

#include "driver.h"

void signal_set(void *handle)
{
    atomic_store((atomic_bool *)handle, true);
}

bool signal_is_set(void *handle)
{
    return atomic_load((atomic_bool *)handle);
}

static uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static ze_result_t wait_for(void *handle, uint64_t timeout_ns)
{
    for (uint64_t begin_ns = now_ns(); !signal_is_set(handle); sched_yield())
        if (now_ns() - begin_ns >= timeout_ns)
            return ZE_RESULT_NOT_READY;
    return ZE_RESULT_SUCCESS;
}

/* The functions that events and fences have alike. */
#define DEFINE_SIGNAL(name, type)                                                                  \
    static ze_result_t destroy_##name(type handle)                                                 \
    {                                                                                              \
        free(handle);                                                                              \
        return ZE_RESULT_SUCCESS;                                                                  \
    }                                                                                              \
    static ze_result_t wait_for_##name(type handle, uint64_t timeout_ns)                           \
    {                                                                                              \
        return wait_for(handle, timeout_ns);                                                       \
    }                                                                                              \
    static ze_result_t query_##name(type handle)                                                   \
    {                                                                                              \
        return wait_for(handle, 0);                                                                \
    }                                                                                              \
    static ze_result_t reset_##name(type handle)                                                   \
    {                                                                                              \
        atomic_store((atomic_bool *)handle, false);                                                \
        return ZE_RESULT_SUCCESS;                                                                  \
    }
DEFINE_SIGNAL(event, ze_event_handle_t)
DEFINE_SIGNAL(fence, ze_fence_handle_t)

static ze_result_t create_pool(ze_context_handle_t context, const ze_event_pool_desc_t *desc,
                               uint32_t device_count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *pool)
{
    *pool = new_object(1);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_pool(ze_event_pool_handle_t pool)
{
    free(pool);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_event(ze_event_pool_handle_t pool, const ze_event_desc_t *desc,
                                ze_event_handle_t *event)
{
    *event = new_object(sizeof(atomic_bool));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t signal_event(ze_event_handle_t event)
{
    signal_set(event);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_fence(ze_command_queue_handle_t queue, const ze_fence_desc_t *desc,
                                ze_fence_handle_t *fence)
{
    *fence = new_object(sizeof(atomic_bool));
    if (desc->flags & ZE_FENCE_FLAG_SIGNALED)
        signal_set(*fence);
    return ZE_RESULT_SUCCESS;
}

TABLE(EventPool, ze_event_pool_dditable_t, .pfnCreate = create_pool, .pfnDestroy = destroy_pool)
TABLE(Event, ze_event_dditable_t, .pfnCreate = create_event, .pfnDestroy = destroy_event,
      .pfnHostSignal = signal_event, .pfnHostSynchronize = wait_for_event,
      .pfnQueryStatus = query_event, .pfnHostReset = reset_event)
TABLE(Fence, ze_fence_dditable_t, .pfnCreate = create_fence, .pfnDestroy = destroy_fence,
      .pfnHostSynchronize = wait_for_fence, .pfnQueryStatus = query_fence, .pfnReset = reset_fence)
