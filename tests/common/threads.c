#include "threads.h"

#include "harness.h"
#include "rig.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    CHANCE_TO_RETURN_NS = 5000000
};

struct test_thread {
    pthread_t id;
    blocking_call *call;
    void *argument;
    zcb_status status;
    atomic_bool started;
    atomic_bool returned;
};

static atomic_uint running;

void require_thread_safe_driver(void)
{
    if (mentions(rig.info.name, "Oclgrind"))
        skip_because("Oclgrind aborts when two threads run its queues at once");
    if (mentions(rig.info.name, "basic-"))
        skip_because("PoCL's basic device deadlocks on work that waits for another thread's");
}

static void *run_call(void *argument)
{
    test_thread *thread = argument;
    thread->started = true;
    thread->status = thread->call(thread->argument);
    if (thread->status >= ZCB_ERR_INVALID)
        printf("on a thread: %s\n", zcb_error());
    thread->returned = true;
    return NULL;
}

test_thread *start_thread(blocking_call *call, void *argument)
{
    test_thread *thread = calloc(1, sizeof *thread);
    CHECK(thread);
    thread->call = call;
    thread->argument = argument;
    CHECK(pthread_create(&thread->id, NULL, run_call, thread) == 0);
    running++;
    return thread;
}

test_thread *start_blocked(blocking_call *call, void *argument)
{
    test_thread *thread = start_thread(call, argument);
    while (!thread->started)
        sched_yield();
    nanosleep(&(struct timespec){.tv_nsec = CHANCE_TO_RETURN_NS}, NULL);
    if (thread->returned)
        FAIL("a call that had to wait gave %s at once", zcb_status_name(join_thread(thread)));
    return thread;
}

zcb_status join_thread(test_thread *thread)
{
    CHECK(pthread_join(thread->id, NULL) == 0);
    running--;
    zcb_status status = thread->status;
    free(thread);
    return status;
}

bool threads_running(void)
{
    return running > 0;
}
