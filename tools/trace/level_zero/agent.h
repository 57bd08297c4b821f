/* What the parts of the Level Zero agent share. The loader's tracing layer calls them before and
 * after each call. It does not trace the calls that they make meanwhile. */
#ifndef TRACE_LEVEL_ZERO_AGENT_H
#define TRACE_LEVEL_ZERO_AGENT_H

#include <level_zero/layers/zel_tracing_register_cb.h>

#include "tools/trace/record/recorder.h"

/* `params` is the function's own ze_*_params_t, which holds the address of each argument. */
typedef void agent_callback(void *params, ze_result_t result, void *tracer_data, void **call_data);

/* Defines a callback whose body gets `params` as the given type, and `result`. */
#define AGENT_CALLBACK(name, params_type)                                                          \
    static void name##_body(const params_type *params, ze_result_t result);                        \
    static void name(void *params, ze_result_t result, void *tracer_data, void **call_data)        \
    {                                                                                              \
        (void)tracer_data;                                                                         \
        (void)call_data;                                                                           \
        name##_body(params, result);                                                               \
    }                                                                                              \
    static void name##_body(const params_type *params, __attribute__((unused)) ze_result_t result)

typedef struct agent_hook {
    const char *function; /* NULL ends a table */
    agent_callback *before;
    agent_callback *after;
} agent_hook;

extern const agent_hook agent_copy_hooks[], agent_extension_hooks[], agent_image_hooks[],
    agent_kernel_hooks[], agent_list_hooks[], agent_memory_hooks[], agent_queue_hooks[];

/* attach.c */

/* Only the first call does anything. `loader` is from dlopen, and must stay open. */
void agent_attach(void *loader);

/* The loader's functions that the agent calls. */
extern struct agent_queries {
    __typeof__(zeDeviceGetProperties) *device_properties;
    __typeof__(zeMemGetAllocProperties) *memory_properties;
} agent_queries;

/* calls.c */

/* Starts this thread's clock. The `before` of every call that is recorded. */
agent_callback agent_begin;

/* The call that has just returned, with no device and no bytes yet. */
trace_call agent_end(const char *function, trace_action action, ze_result_t result);

/* For the text of a gap or remark in a path that runs often: true the first time. */
bool agent_is_first(_Atomic bool *said);

/* lists.c */

typedef struct agent_device {
    uint16_t number;
    bool shares_ram;
} agent_device;

agent_device agent_describe_device(ze_device_handle_t handle);

typedef struct agent_list {
    ze_context_handle_t context;
    agent_device device;
    bool immediate;
    bool synchronous;
    size_t count; /* of the commands that a regular list holds */
    size_t capacity;
    struct agent_command *commands;
} agent_list;

/* NULL if the list is unknown, which is a gap unless the driver refused it too. */
agent_list *agent_find_list(ze_command_list_handle_t handle, ze_result_t result);

/* Counts a command now if the list is immediate, and otherwise each time that the list runs. */
void agent_append(agent_list *list, trace_call *call, bool waits_for_events);

/* Records a call that runs regular lists, and what they hold. */
void agent_submit(const char *function, ze_result_t result, agent_device device, bool synchronous,
                  uint32_t count, const ze_command_list_handle_t *lists);

/* queues.c */
void agent_submit_to_list(const char *function, ze_result_t result,
                          ze_command_list_handle_t immediate, uint32_t count,
                          const ze_command_list_handle_t *lists);

/* memory.c */
trace_memory agent_memory_of(ze_context_handle_t context, const void *address);

/* Says what a kernel on this device may cause that no call shows. */
void agent_note_unseen_copies(agent_device device);

/* sycl.c */
bool agent_finds_sycl_buffers(void);

/* extensions.c */
bool agent_is_imported(const void *address);

/* images.c: of a region, or with NULL of all. 0, and a gap, if that is unknown. */
uint64_t agent_image_bytes(ze_image_handle_t handle, const ze_image_region_t *region);

#endif
