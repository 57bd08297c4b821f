/* Times a call. */
#include <stdatomic.h>

#include "agent.h"

/* One is enough, since the layer traces no call inside another. */
static _Thread_local uint64_t begin_ns;

void agent_begin(void *params, ze_result_t result, void *tracer_data, void **call_data)
{
    (void)params;
    (void)result;
    (void)tracer_data;
    (void)call_data;
    begin_ns = trace_now();
}

trace_call agent_end(const char *function, trace_action action, ze_result_t result)
{
    trace_call call = {
        .function = function,
        .kind = {.api = TRACE_LEVEL_ZERO,
                 .action = (uint8_t)action,
                 .flags = result == ZE_RESULT_SUCCESS ? 0 : TRACE_FAILED,
                 .device = TRACE_NO_DEVICE},
        .begin_ns = begin_ns,
        .end_ns = trace_now(),
    };
    /* After the clock is read, since it walks the stack. */
    call.origin = trace_here();
    return call;
}

bool agent_is_first(_Atomic bool *said)
{
    return !atomic_load(said) && !atomic_exchange(said, true);
}
