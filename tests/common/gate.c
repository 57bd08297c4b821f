#include "gate.h"

#include "harness.h"
#include "rig.h"

#include <stdatomic.h>

static atomic_bool closed;

void require_gate(void)
{
    if (mentions(rig.info.name, "Oclgrind"))
        skip_because("Oclgrind runs queued work inside clFlush, so no queue can be held");
    if (mentions(rig.info.name, "basic-"))
        skip_because("PoCL's basic device deadlocks on work that waits for a user event");
}

void require_separate_queues(void)
{
    if (rig.one_queue)
        skip_because("the device has one queue");
}

void gate_close(void *queue)
{
    CHECK(!closed);
    rig.native->hold(queue);
    closed = true;
}

bool gate_is_closed(void)
{
    return closed;
}

void gate_open(void)
{
    if (closed)
        rig.native->let_go();
    closed = false;
}

zcb_status waits_for_gate(blocking_call *call, void *argument)
{
    test_thread *waiter = start_blocked(call, argument);
    gate_open();
    return join_thread(waiter);
}
