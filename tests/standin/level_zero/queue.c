/* Command queues. Work runs as it is submitted, so a queue is always idle. */
#include "driver.h"

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *queue)
{
    *queue = new_object(1);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_command_queue_handle_t queue)
{
    free(queue);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t execute(ze_command_queue_handle_t queue, uint32_t count,
                           ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    for (uint32_t i = 0; i < count; i++)
        if (!list_is_closed(lists[i]))
            return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    for (uint32_t i = 0; i < count; i++)
        run_list(lists[i]);
    if (fence)
        signal_set(fence);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t synchronize(ze_command_queue_handle_t queue, uint64_t timeout_ns)
{
    return ZE_RESULT_SUCCESS;
}

TABLE(CommandQueue, ze_command_queue_dditable_t, .pfnCreate = create, .pfnDestroy = destroy,
      .pfnExecuteCommandLists = execute, .pfnSynchronize = synchronize)
