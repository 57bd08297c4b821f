/* Launches. */
#include "agent.h"

/* How the parameters of every launch begin. */
typedef struct launch_params {
    ze_command_list_handle_t *list;
} launch_params;

#define LAUNCHES(X)                                                                                \
    X(zeCommandListAppendLaunchKernel)                                                             \
    X(zeCommandListAppendLaunchKernelWithArguments)                                                \
    X(zeCommandListAppendLaunchKernelWithParameters)                                               \
    X(zeCommandListAppendLaunchKernelIndirect)                                                     \
    X(zeCommandListAppendLaunchCooperativeKernel)                                                  \
    X(zeCommandListAppendLaunchMultipleKernelsIndirect)

static void note_launch(const char *function, ze_result_t result, ze_command_list_handle_t handle)
{
    trace_call call = agent_end(function, TRACE_KERNEL, result);
    agent_list *list = agent_find_list(handle, result);
    if (list)
        agent_append(list, &call, false);
}

#define DEFINE_CALLBACK(function)                                                                  \
    AGENT_CALLBACK(after_##function, launch_params)                                                \
    {                                                                                              \
        note_launch(#function, result, *params->list);                                             \
    }
LAUNCHES(DEFINE_CALLBACK)

#define HOOK(function) {#function, agent_begin, after_##function},
const agent_hook agent_kernel_hooks[] = {LAUNCHES(HOOK){0}};
