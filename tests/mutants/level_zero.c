#include "backends/level_zero/driver.h"
#include "mutation.h"

static zcb_level_zero_calls real;

static ze_result_t copy(ze_command_list_handle_t list, void *to, const void *from, size_t size,
                        ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits)
{
    return is_mutated("copy") ? ZE_RESULT_SUCCESS
                              : real.zeCommandListAppendMemoryCopy(list, to, from, size, signal,
                                                                   wait_count, waits);
}

static ze_result_t barrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                           uint32_t wait_count, ze_event_handle_t *waits)
{
    if (!signal && is_mutated("barrier"))
        return ZE_RESULT_SUCCESS;
    return wait_count && is_mutated("order")
               ? real.zeCommandListAppendBarrier(list, signal, 0, NULL)
               : real.zeCommandListAppendBarrier(list, signal, wait_count, waits);
}

static ze_result_t wait_for(ze_event_handle_t event, uint64_t timeout_ns)
{
    return is_mutated("wait") ? ZE_RESULT_SUCCESS : real.zeEventHostSynchronize(event, timeout_ns);
}

static ze_result_t reset(ze_event_handle_t event)
{
    return is_mutated("reset") ? ZE_RESULT_SUCCESS : real.zeEventHostReset(event);
}

void mutate_level_zero(void *table)
{
    if (table != &zcb_ze)
        return;
    real = zcb_ze;
    zcb_ze.zeCommandListAppendMemoryCopy = copy;
    zcb_ze.zeCommandListAppendBarrier = barrier;
    zcb_ze.zeEventHostSynchronize = wait_for;
    zcb_ze.zeEventHostReset = reset;
}
