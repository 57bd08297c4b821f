/* The calls that submit lists, and those that wait. */
#include "agent.h"
#include "handles.h"

typedef struct queue {
    agent_device device;
    bool synchronous;
} queue;

/* How the parameters begin, for functions that older headers lack. */
typedef struct append_lists_params {
    ze_command_list_handle_t *immediate;
    uint32_t *count;
    ze_command_list_handle_t **lists;
} append_lists_params;

typedef struct list_wait_params {
    ze_command_list_handle_t *list;
    uint64_t *timeout;
} list_wait_params;

static const agent_device no_device = {.number = TRACE_NO_DEVICE};

AGENT_CALLBACK(created, ze_command_queue_create_params_t)
{
    if (result != ZE_RESULT_SUCCESS)
        return;
    queue facts = {agent_describe_device(*params->phDevice),
                   (*params->pdesc)->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    handle_add(HANDLE_QUEUE, **params->pphCommandQueue, 1, &facts, sizeof facts);
}

AGENT_CALLBACK(destroying, ze_command_queue_destroy_params_t)
{
    handle_remove(HANDLE_QUEUE, *params->phCommandQueue);
}

static queue find_queue(ze_command_queue_handle_t handle)
{
    const queue *found = handle_find(HANDLE_QUEUE, handle);
    return found ? *found : (queue){.device = no_device};
}

AGENT_CALLBACK(executed, ze_command_queue_execute_command_lists_params_t)
{
    queue facts = find_queue(*params->phCommandQueue);
    agent_submit("zeCommandQueueExecuteCommandLists", result, facts.device, facts.synchronous,
                 *params->pnumCommandLists, *params->pphCommandLists);
}

void agent_submit_to_list(const char *function, ze_result_t result,
                          ze_command_list_handle_t immediate, uint32_t count,
                          const ze_command_list_handle_t *lists)
{
    const agent_list *list = agent_find_list(immediate, result);
    if (list)
        agent_submit(function, result, list->device, list->synchronous, count, lists);
}

AGENT_CALLBACK(appended_lists, append_lists_params)
{
    agent_submit_to_list("zeCommandListImmediateAppendCommandListsExp", result, *params->immediate,
                         *params->count, *params->lists);
}

AGENT_CALLBACK(appended_lists_with_parameters, append_lists_params)
{
    agent_submit_to_list("zeCommandListImmediateAppendCommandListsWithParameters", result,
                         *params->immediate, *params->count, *params->lists);
}

static void note_wait(const char *function, ze_result_t result, agent_device device,
                      uint64_t timeout)
{
    /* With no time to wait, the call is a poll. Running out of time is no failure. */
    if (!timeout)
        return;
    trace_call call =
        agent_end(function, TRACE_WAIT, result == ZE_RESULT_NOT_READY ? ZE_RESULT_SUCCESS : result);
    call.kind.device = device.number;
    if (result == ZE_RESULT_SUCCESS)
        call.kind.flags |= TRACE_BLOCKING;
    call.wait_ns = call.end_ns - call.begin_ns;
    trace_record(&call);
}

AGENT_CALLBACK(waited_for_queue, ze_command_queue_synchronize_params_t)
{
    note_wait("zeCommandQueueSynchronize", result, find_queue(*params->phCommandQueue).device,
              *params->ptimeout);
}

AGENT_CALLBACK(waited_for_list, list_wait_params)
{
    const agent_list *list = handle_find(HANDLE_LIST, *params->list);
    note_wait("zeCommandListHostSynchronize", result, list ? list->device : no_device,
              *params->timeout);
}

AGENT_CALLBACK(waited_for_event, ze_event_host_synchronize_params_t)
{
    note_wait("zeEventHostSynchronize", result, no_device, *params->ptimeout);
}

AGENT_CALLBACK(waited_for_fence, ze_fence_host_synchronize_params_t)
{
    note_wait("zeFenceHostSynchronize", result, no_device, *params->ptimeout);
}

AGENT_CALLBACK(waited_for_device, void)
{
    (void)params;
    note_wait("zeDeviceSynchronize", result, no_device, UINT64_MAX);
}

const agent_hook agent_queue_hooks[] = {
    {"zeCommandQueueCreate", NULL, created},
    {"zeCommandQueueDestroy", destroying, NULL},
    {"zeCommandQueueExecuteCommandLists", agent_begin, executed},
    {"zeCommandListImmediateAppendCommandListsExp", agent_begin, appended_lists},
    {"zeCommandListImmediateAppendCommandListsWithParameters", agent_begin,
     appended_lists_with_parameters},
    {"zeCommandQueueSynchronize", agent_begin, waited_for_queue},
    {"zeCommandListHostSynchronize", agent_begin, waited_for_list},
    {"zeEventHostSynchronize", agent_begin, waited_for_event},
    {"zeFenceHostSynchronize", agent_begin, waited_for_fence},
    {"zeDeviceSynchronize", agent_begin, waited_for_device},
    {0},
};
