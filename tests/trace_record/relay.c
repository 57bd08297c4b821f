/* A library between a program and the agent. */
#include "agent.h"

void RELAY(int depth, int line);
void *relay_on_thread(void *unused);

/* Without a line it gives its own. */
// NOLINTNEXTLINE(misc-no-recursion): frameworks have deep stacks.
__attribute__((noinline)) void RELAY(int depth, int line)
{
    if (depth > 0)
        RELAY(depth - 1, line);
    else
        agent_copy(line ? line : __LINE__);
}

void *relay_on_thread(void *unused)
{
    RELAY(0, 0);
    return unused;
}
