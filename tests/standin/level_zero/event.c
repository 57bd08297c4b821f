/* Events and fences. */
#include "engine.h"

typedef struct event_pool {
    object header;
    bool host_visible;
    uint32_t count;
    bool taken[];
} event_pool;

static ze_result_t reset(flag *self, object_kind kind)
{
    TRY(object_check_unused(self, kind));
    self->set = self->hides_writes = false;
    self->polls = 0;
    return ZE_RESULT_SUCCESS;
}

/* The functions that events and fences have alike. */
#define DEFINE_FLAG(name, Name, kind)                                                              \
    static ze_result_t wait_for_##name(ze_##name##_handle_t handle, uint64_t timeout_ns)           \
    {                                                                                              \
        ENTER(ze##Name##HostSynchronize);                                                          \
        TRY(object_check(handle, kind));                                                           \
        return flag_wait((flag *)handle, timeout_ns);                                              \
    }                                                                                              \
    static ze_result_t query_##name(ze_##name##_handle_t handle)                                   \
    {                                                                                              \
        ENTER(ze##Name##QueryStatus);                                                              \
        TRY(object_check(handle, kind));                                                           \
        return flag_wait((flag *)handle, 0);                                                       \
    }
DEFINE_FLAG(event, Event, EVENT)
DEFINE_FLAG(fence, Fence, FENCE)

static ze_result_t create_pool(ze_context_handle_t context, const ze_event_pool_desc_t *desc,
                               uint32_t device_count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *handle)
{
    ENTER(zeEventPoolCreate);
    TRY(object_check(context, CONTEXT));
    event_pool *pool = object_create(EVENT_POOL, sizeof *pool + desc->count, context);
    pool->host_visible = desc->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    pool->count = desc->count;
    *handle = (ze_event_pool_handle_t)pool;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_pool(ze_event_pool_handle_t pool)
{
    ENTER(zeEventPoolDestroy);
    return object_destroy(pool, EVENT_POOL);
}

static ze_result_t create_event(ze_event_pool_handle_t from, const ze_event_desc_t *desc,
                                ze_event_handle_t *handle)
{
    ENTER(zeEventCreate);
    TRY(object_check(from, EVENT_POOL));
    event_pool *pool = (event_pool *)from;
    if (desc->index >= pool->count || pool->taken[desc->index])
        return violation("the event pool has no free place %u", desc->index);
    pool->taken[desc->index] = true;
    flag *event = object_create(EVENT, sizeof *event, pool);
    event->index = desc->index;
    event->host_visible = pool->host_visible;
    event->flushes_for_host = desc->signal & ZE_EVENT_SCOPE_FLAG_HOST;
    *handle = (ze_event_handle_t)event;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_event(ze_event_handle_t handle)
{
    ENTER(zeEventDestroy);
    TRY(object_check_unused(handle, EVENT));
    flag *event = (flag *)handle;
    ((event_pool *)event->header.parent)->taken[event->index] = false;
    object_free(event);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t signal_event(ze_event_handle_t handle)
{
    ENTER(zeEventHostSignal);
    TRY(object_check(handle, EVENT));
    ((flag *)handle)->set = true;
    announce_signal();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t reset_event(ze_event_handle_t event)
{
    ENTER(zeEventHostReset);
    return reset((flag *)event, EVENT);
}

static ze_result_t create_fence(ze_command_queue_handle_t queue, const ze_fence_desc_t *desc,
                                ze_fence_handle_t *handle)
{
    ENTER(zeFenceCreate);
    TRY(object_check(queue, QUEUE));
    flag *fence = object_create(FENCE, sizeof *fence, queue);
    fence->host_visible = fence->flushes_for_host = true;
    fence->set = desc->flags & ZE_FENCE_FLAG_SIGNALED;
    *handle = (ze_fence_handle_t)fence;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_fence(ze_fence_handle_t fence)
{
    ENTER(zeFenceDestroy);
    return object_destroy(fence, FENCE);
}

static ze_result_t reset_fence(ze_fence_handle_t fence)
{
    ENTER(zeFenceReset);
    return reset((flag *)fence, FENCE);
}

TABLE(EventPool, ze_event_pool_dditable_t, .pfnCreate = create_pool, .pfnDestroy = destroy_pool)
TABLE(Event, ze_event_dditable_t, .pfnCreate = create_event, .pfnDestroy = destroy_event,
      .pfnHostSignal = signal_event, .pfnHostSynchronize = wait_for_event,
      .pfnQueryStatus = query_event, .pfnHostReset = reset_event)
TABLE(Fence, ze_fence_dditable_t, .pfnCreate = create_fence, .pfnDestroy = destroy_fence,
      .pfnHostSynchronize = wait_for_fence, .pfnQueryStatus = query_fence, .pfnReset = reset_fence)
