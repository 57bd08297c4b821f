/* Functions that a program gets straight from the driver go round the layer. It is given wrappers
 * for those that matter. */
#include <stdatomic.h>
#include <string.h>

#include "agent.h"
#include "handles.h"

typedef void any_function(void);
typedef ze_result_t import_function(ze_driver_handle_t driver, void *address, size_t size);
typedef ze_result_t release_function(ze_driver_handle_t driver, void *address);
typedef ze_result_t append_lists_function(ze_command_list_handle_t immediate, uint32_t count,
                                          ze_command_list_handle_t *lists, ze_event_handle_t signal,
                                          uint32_t wait_count, ze_event_handle_t *waits);
typedef ze_result_t append_graph_function(ze_command_list_handle_t list, void *graph, void *next,
                                          ze_event_handle_t signal, uint32_t wait_count,
                                          ze_event_handle_t *waits);

/* The driver's own. */
static any_function *_Atomic next_import, *_Atomic next_release, *_Atomic next_append_lists,
    *_Atomic next_append_graph_exp, *_Atomic next_append_graph_ext;

/* The driver calls such memory unknown, like any other of the program's. */
bool agent_is_imported(const void *address)
{
    return handle_find(HANDLE_IMPORT, address);
}

static ze_result_t import(ze_driver_handle_t driver, void *address, size_t size)
{
    bool untouched = trace_is_untouched(address, size);
    agent_begin(NULL, ZE_RESULT_SUCCESS, NULL, NULL);
    ze_result_t result = ((import_function *)next_import)(driver, address, size);
    trace_call call = agent_end("zexDriverImportExternalPointer", TRACE_IMPORT, result);
    call.kind.memory = TRACE_PINNED;
    call.kind.flags |= untouched ? TRACE_UNTOUCHED : 0;
    trace_describe_range(&call.kind, address, size);
    if (result == ZE_RESULT_SUCCESS) {
        call.bytes = size;
        /* An import inside another succeeds, and changes nothing. */
        if (size && !agent_is_imported(address))
            handle_add(HANDLE_IMPORT, address, size, NULL, 0);
    }
    trace_record(&call);
    return result;
}

static ze_result_t release(ze_driver_handle_t driver, void *address)
{
    handle_remove(HANDLE_IMPORT, address);
    return ((release_function *)next_release)(driver, address);
}

static ze_result_t append_lists(ze_command_list_handle_t immediate, uint32_t count,
                                ze_command_list_handle_t *lists, ze_event_handle_t signal,
                                uint32_t wait_count, ze_event_handle_t *waits)
{
    agent_begin(NULL, ZE_RESULT_SUCCESS, NULL, NULL);
    ze_result_t result = ((append_lists_function *)next_append_lists)(immediate, count, lists,
                                                                      signal, wait_count, waits);
    agent_submit_to_list("zeCommandListImmediateAppendCommandListsExp", result, immediate, count,
                         lists);
    return result;
}

static void note_graph(void)
{
    trace_gap("The copies in a Level Zero graph are counted once, as they are captured, and not "
              "each time that it runs. Use regular command lists to have them all counted.");
}

#define DEFINE_APPEND_GRAPH(name)                                                                  \
    static ze_result_t name(ze_command_list_handle_t list, void *graph, void *next,                \
                            ze_event_handle_t signal, uint32_t wait_count,                         \
                            ze_event_handle_t *waits)                                              \
    {                                                                                              \
        note_graph();                                                                              \
        return ((append_graph_function *)next_##name)(list, graph, next, signal, wait_count,       \
                                                      waits);                                      \
    }
DEFINE_APPEND_GRAPH(append_graph_exp)
DEFINE_APPEND_GRAPH(append_graph_ext)

static const struct wrapper {
    const char *name;
    any_function *ours;
    any_function *_Atomic *next;
} wrappers[] = {
    {"zexDriverImportExternalPointer", (any_function *)import, &next_import},
    {"zexDriverReleaseImportedPointer", (any_function *)release, &next_release},
    {"zeCommandListImmediateAppendCommandListsExp", (any_function *)append_lists,
     &next_append_lists},
    {"zeCommandListAppendGraphExp", (any_function *)append_graph_exp, &next_append_graph_exp},
    {"zeCommandListAppendGraphExt", (any_function *)append_graph_ext, &next_append_graph_ext},
};

/* False if a second driver has the function too: a wrapper can serve only one. */
static bool wrap(const struct wrapper *wrapper, void **address)
{
    any_function *found = (any_function *)*address, *earlier = NULL;
    if (!atomic_compare_exchange_strong(wrapper->next, &earlier, found) && earlier != found)
        return false;
    *address = (void *)wrapper->ours;
    return true;
}

AGENT_CALLBACK(looked_up, ze_driver_get_extension_function_address_params_t)
{
    if (result != ZE_RESULT_SUCCESS || !**params->pppFunctionAddress)
        return;
    const char *name = *params->pname;
    bool goes_unseen = strstr(name, "Append") && strstr(name, "Copy");
    for (size_t i = 0; i < sizeof wrappers / sizeof *wrappers; i++)
        if (!strcmp(name, wrappers[i].name))
            goes_unseen = !wrap(&wrappers[i], *params->pppFunctionAddress);
    if (goes_unseen)
        trace_gap("The program took %s straight from a Level Zero driver, so its calls are not "
                  "counted. Call the loader's functions instead.",
                  name);
}

AGENT_CALLBACK(appended_graph, void)
{
    (void)params;
    note_graph();
}

const agent_hook agent_extension_hooks[] = {
    {"zeDriverGetExtensionFunctionAddress", NULL, looked_up},
    {"zeCommandListAppendGraphExt", NULL, appended_graph},
    {0},
};
