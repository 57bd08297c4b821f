/* Command lists. A regular list's commands count when it runs, at the place that appended them. */
#include <stdio.h>
#include <stdlib.h>
#include <zcbuf/zcbuf.h>

#include "agent.h"
#include "handles.h"

enum {
    MAX_COMMANDS = 1 << 16 /* in one list */
};

typedef struct agent_command {
    const char *function;
    uint64_t bytes;
    trace_origin origin;
    trace_kind kind;
} agent_command;

agent_device agent_describe_device(ze_device_handle_t handle)
{
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    trace_device device = {.api = TRACE_LEVEL_ZERO, .name = "unknown", .driver = "Level Zero"};
    if (agent_queries.device_properties(handle, &properties) == ZE_RESULT_SUCCESS) {
        snprintf(device.name, sizeof device.name, "%.*s", (int)sizeof device.name - 1,
                 properties.name);
        if (properties.type == ZE_DEVICE_TYPE_CPU)
            device.kind = ZCB_DEVICE_CPU;
        else if (properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED)
            device.kind = ZCB_DEVICE_INTEGRATED;
        else
            device.kind = ZCB_DEVICE_DISCRETE;
    }
    return (agent_device){trace_add_device(&device),
                          device.kind == ZCB_DEVICE_INTEGRATED || device.kind == ZCB_DEVICE_CPU};
}

agent_list *agent_find_list(ze_command_list_handle_t handle, ze_result_t result)
{
    agent_list *list = handle_find(HANDLE_LIST, handle);
    if (!list && result == ZE_RESULT_SUCCESS)
        trace_gap("A Level Zero command list is a clone, or came straight from the driver, so its "
                  "copies are not counted. Create it with zeCommandListCreate.");
    return list;
}

static bool is_copy(const trace_call *call)
{
    return call->kind.action <= TRACE_COPY_ON_HOST;
}

static void count(const trace_call *call, agent_device device)
{
    static _Atomic bool said;
    trace_record(call);
    if (call->kind.action == TRACE_KERNEL)
        agent_note_unseen_copies(device);
    /* Timing the others would take events of our own in the program's lists. */
    if (is_copy(call) && !call->copy_ns && agent_is_first(&said))
        trace_remark("Level Zero copies are timed only on a synchronous immediate list, with no "
                     "event to wait for. The time of the others is part of the waiting.");
}

static bool make_room(agent_list *list)
{
    if (list->count < list->capacity)
        return true;
    size_t capacity = list->capacity ? 2 * list->capacity : 8;
    agent_command *commands =
        capacity <= MAX_COMMANDS ? realloc(list->commands, capacity * sizeof *commands) : NULL;
    if (!commands)
        return false;
    list->commands = commands;
    list->capacity = capacity;
    return true;
}

void agent_append(agent_list *list, trace_call *call, bool waits_for_events)
{
    call->kind.device = list->device.number;
    if (call->kind.flags & TRACE_FAILED) {
        call->bytes = 0;
        trace_record(call);
    } else if (list->immediate) {
        if (list->synchronous) {
            /* Such a list has no earlier work, so a copy waits only for the events it names. */
            bool only_copies = is_copy(call) && !waits_for_events;
            *(only_copies ? &call->copy_ns : &call->wait_ns) = call->end_ns - call->begin_ns;
            call->kind.flags |= TRACE_BLOCKING;
        }
        count(call, list->device);
    } else if (make_room(list)) {
        list->commands[list->count++] =
            (agent_command){call->function, call->bytes, call->origin, call->kind};
    } else {
        trace_gap("A Level Zero command list is too long to follow, so its last commands are not "
                  "counted. Keep each list under %d commands.",
                  MAX_COMMANDS);
    }
}

static void replay(const agent_list *list, uint64_t now_ns)
{
    for (size_t i = 0; i < list->count; i++) {
        const agent_command *command = &list->commands[i];
        trace_call call = {.function = command->function,
                           .origin = command->origin,
                           .kind = command->kind,
                           .bytes = command->bytes,
                           .begin_ns = now_ns,
                           .end_ns = now_ns};
        count(&call, list->device);
    }
}

void agent_submit(const char *function, ze_result_t result, agent_device device, bool synchronous,
                  uint32_t count, const ze_command_list_handle_t *lists)
{
    trace_call call = agent_end(function, synchronous ? TRACE_WAIT : TRACE_FLUSH, result);
    call.kind.device = device.number;
    if (synchronous) {
        call.kind.flags |= TRACE_BLOCKING;
        call.wait_ns = call.end_ns - call.begin_ns;
    }
    for (uint32_t i = 0; result == ZE_RESULT_SUCCESS && i < count; i++) {
        const agent_list *list = agent_find_list(lists[i], result);
        if (list)
            replay(list, call.begin_ns);
    }
    trace_record(&call);
}

AGENT_CALLBACK(created, ze_command_list_create_params_t)
{
    if (result != ZE_RESULT_SUCCESS)
        return;
    agent_list list = {.context = *params->phContext,
                       .device = agent_describe_device(*params->phDevice)};
    handle_add(HANDLE_LIST, **params->pphCommandList, 1, &list, sizeof list);
}

AGENT_CALLBACK(created_immediate, ze_command_list_create_immediate_params_t)
{
    if (result != ZE_RESULT_SUCCESS)
        return;
    agent_list list = {
        .context = *params->phContext,
        .device = agent_describe_device(*params->phDevice),
        .immediate = true,
        .synchronous = (*params->paltdesc)->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
    };
    handle_add(HANDLE_LIST, **params->pphCommandList, 1, &list, sizeof list);
}

AGENT_CALLBACK(was_reset, ze_command_list_reset_params_t)
{
    agent_list *list = handle_find(HANDLE_LIST, *params->phCommandList);
    if (list && result == ZE_RESULT_SUCCESS)
        list->count = 0;
}

AGENT_CALLBACK(destroying, ze_command_list_destroy_params_t)
{
    agent_list *list = handle_find(HANDLE_LIST, *params->phCommandList);
    if (list)
        free(list->commands);
    handle_remove(HANDLE_LIST, *params->phCommandList);
}

const agent_hook agent_list_hooks[] = {
    {"zeCommandListCreate", NULL, created},
    {"zeCommandListCreateImmediate", NULL, created_immediate},
    {"zeCommandListReset", NULL, was_reset},
    {"zeCommandListDestroy", destroying, NULL},
    {0},
};
