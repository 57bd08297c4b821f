/* The agent's life: its start in cuInit, its flushing thread, and its end. */
#include "tools/trace/cuda/injection.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "tools/trace/cuda/activity.h"
#include "tools/trace/cuda/calls.h"
#include "tools/trace/cuda/driver.h"
#include "tools/trace/cuda/find_cupti.h"
#include "tools/trace/record/recorder.h"

enum {
    EXIT_PATIENCE_S = 5
};

static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;
static bool ended;
static bool forked;

static bool flush(bool last)
{
    if (!ended) {
        ended = !cuda_calls_are_seen() || last;
        cuda_activity_flush(last);
    }
    return !ended;
}

/* CUPTI's own periodic flush hands over only the buffers that are full. */
static void *keep_flushing(void *unused)
{
    for (bool going = true; going;) {
        nanosleep(&(struct timespec){.tv_nsec = CUDA_FLUSH_PERIOD_NS}, NULL);
        pthread_mutex_lock(&flush_lock);
        going = flush(false);
        pthread_mutex_unlock(&flush_lock);
    }
    return unused;
}

/* The program's signals must reach its own threads. */
static void start_flushing(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_flushing, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void end(void)
{
    if (forked)
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_PATIENCE_S;
    /* An exit from a signal handler may have interrupted the holder of a lock. */
    if (cuda_is_in_call() || pthread_mutex_timedlock(&flush_lock, &deadline) != 0)
        return;
    flush(true);
    trace_await_records(false);
    pthread_mutex_unlock(&flush_lock);
}

static void note_fork(void)
{
    forked = true;
    cuda_calls_ignore();
}

static void start(void)
{
    int driver_version = cuda_find_driver();
    if (!driver_version || !cupti_load(driver_version) || !cuda_calls_start())
        return;
    trace_attach(TRACE_CUDA);
    cuda_activity_start();
    /* Registered after CUPTI's own handlers, so that it runs while CUPTI is still whole. */
    if (pthread_atfork(NULL, NULL, note_fork) == 0 && atexit(end) == 0)
        start_flushing();
    else
        trace_gap("The last of CUDA's records are lost: memory ran out. Trace a smaller job.");
}

int InitializeInjection(void)
{
    static atomic_flag called = ATOMIC_FLAG_INIT;
    if (!trace_is_wanted() || atomic_flag_test_and_set(&called))
        return 1;
    int saved_errno = errno;
    start();
    /* The search's failures are none of the program's. */
    dlerror();
    errno = saved_errno;
    return 1;
}
