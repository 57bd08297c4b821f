/* Holds a queue back, so that its work is certain to be unfinished. One gate at a time.
 *
 * Real drivers may block in allocation, freeing and registration while a queue is held, so make a
 * test's buffers before closing the gate. */
#ifndef COMMON_GATE_H
#define COMMON_GATE_H

#include "threads.h"

/* Skips the test on a driver that has no thread of its own to run the work later. */
void require_gate(void);

/* Skips it where there is one queue, so that nothing can pass a closed gate or be told apart. */
void require_separate_queues(void);

void gate_close(void *queue);
bool gate_is_closed(void);

/* Does nothing if it is open. */
void gate_open(void);

/* Checks that the call blocks while the gate is closed, opens that, and gives the call's result. */
zcb_status waits_for_gate(blocking_call *call, void *argument);

#endif
