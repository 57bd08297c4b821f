/* Command queues. */
#include "engine.h"

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *handle)
{
    ENTER(zeCommandQueueCreate);
    TRY(object_check(context, CONTEXT));
    engine *queue = object_create(QUEUE, sizeof *queue, context);
    TRY(engine_set_up(queue, desc));
    *handle = (ze_command_queue_handle_t)queue;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_command_queue_handle_t queue)
{
    ENTER(zeCommandQueueDestroy);
    return object_destroy(queue, QUEUE);
}

static ze_result_t check_list(const engine *queue, const list *recorded)
{
    TRY(object_check_beside(recorded, LIST, queue));
    TRY(object_check_unused(recorded, LIST));
    if (recorded->immediate || recorded->commands.ordinal != queue->ordinal)
        return violation("a queue is given an immediate list, or one of another queue group");
    return recorded->closed ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t submit_list(engine *queue, list *recorded)
{
    for (const command *each = recorded->commands.first; each; each = each->next) {
        command step = *each;
        step.list = &recorded->commands.header;
        if (step.signal)
            TRY(object_check(step.signal, EVENT));
        TRY(engine_submit(queue, step));
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t execute(ze_command_queue_handle_t handle, uint32_t count,
                           ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    ENTER(zeCommandQueueExecuteCommandLists);
    engine *queue = (engine *)handle;
    TRY(object_check(queue, QUEUE));
    if (fence)
        TRY(object_check_beside(fence, FENCE, queue));
    for (uint32_t i = 0; i < count; i++)
        TRY(check_list(queue, (list *)lists[i]));
    for (uint32_t i = 0; i < count; i++)
        TRY(submit_list(queue, (list *)lists[i]));
    if (fence)
        TRY(engine_submit(queue, (command){.is_barrier = true, .signal = (flag *)fence}));
    return queue->synchronous ? engine_finish(queue, UINT64_MAX) : ZE_RESULT_SUCCESS;
}

static ze_result_t synchronize(ze_command_queue_handle_t queue, uint64_t timeout_ns)
{
    ENTER(zeCommandQueueSynchronize);
    TRY(object_check(queue, QUEUE));
    return engine_finish((engine *)queue, timeout_ns);
}

TABLE(CommandQueue, ze_command_queue_dditable_t, .pfnCreate = create, .pfnDestroy = destroy,
      .pfnExecuteCommandLists = execute, .pfnSynchronize = synchronize)
