#ifndef COMMON_THREADS_H
#define COMMON_THREADS_H

#include <zcbuf/zcbuf.h>

typedef struct test_thread test_thread;
typedef zcb_status blocking_call(void *argument);

/* Skips the test on a driver that two threads cannot call at once. */
void require_thread_safe_driver(void);

test_thread *start_thread(blocking_call *call, void *argument);

/* The same, and fails if the call returns by itself. A slow machine can only make this lenient. */
test_thread *start_blocked(blocking_call *call, void *argument);

zcb_status join_thread(test_thread *thread);

/* Whether a test has left threads behind. */
bool threads_running(void);

#endif
