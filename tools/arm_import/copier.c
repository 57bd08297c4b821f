#include "tools/arm_import/copier.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/arm_import/process.h"
#include "tools/arm_import/views.h"

typedef struct job {
    struct job *next;
    upkeep_step *step;
    cl_event due, done;
    bool is_wanted; /* false after a failed command */
    size_t count;
    view *views[];
} job;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static job *first, **last = &first; /* the first stays listed while it runs */
static pthread_t thread;
static _Atomic pid_t threads_process;

/* The buffers are let go first, so that a program that has waited finds them as it left them. */
static void conclude(job *work, cl_int code)
{
    for (size_t i = 0; i < work->count; i++)
        views_let_go(work->views[i]);
    intercept_next.clReleaseEvent(work->due);
    intercept_next.clSetUserEventStatus(work->done, code);
    intercept_next.clReleaseEvent(work->done);
}

static void run(job *work)
{
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < work->count; i++) {
        const view *each = work->views[i];
        cl_int stepped =
            work->step(each->upkeep, each->part, work->is_wanted && code == CL_SUCCESS);
        code = code == CL_SUCCESS ? stepped : code;
    }
    if (code != CL_SUCCESS)
        say("the upkeep of imported memory failed with error %d, so its kernel's event fails",
            code);
    conclude(work, code);
}

static void *serve(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!first)
            pthread_cond_wait(&changed, &lock);
        job *work = first;
        pthread_mutex_unlock(&lock);
        run(work);
        pthread_mutex_lock(&lock);
        first = work->next;
        if (!first)
            last = &first;
        free(work);
        pthread_cond_broadcast(&changed);
    }
    return unused;
}

/* The driver must not be taken down under a call of ours. */
static void wait_until_idle(void)
{
    if (getpid() != threads_process || pthread_equal(pthread_self(), thread))
        return;
    pthread_mutex_lock(&lock);
    while (first)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

static void start_thread(void)
{
    sigset_t all;
    sigset_t programs;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);
    if (atexit(wait_until_idle) == 0 && pthread_create(&thread, NULL, serve, NULL) == 0)
        threads_process = getpid();
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
}

/* A callback may not wait for the driver, so it only passes the job on. */
static void on_due(cl_event event, cl_int status, void *data)
{
    (void)event;
    job *work = data;
    work->is_wanted = status == CL_COMPLETE;
    pthread_mutex_lock(&lock);
    *last = work;
    last = &work->next;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

cl_int copier_schedule(cl_event due, upkeep_step *step, const cl_mem *handles, size_t count,
                       cl_event done)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_thread);
    job *work = threads_process ? malloc(sizeof *work + count * sizeof(view *)) : NULL;
    if (!work) {
        intercept_next.clSetUserEventStatus(done, CL_OUT_OF_HOST_MEMORY);
        return CL_OUT_OF_HOST_MEMORY;
    }
    *work = (job){.step = step, .due = due, .done = done};
    for (size_t i = 0; i < count; i++) {
        work->views[work->count] = views_hold_for_upkeep(handles[i]);
        work->count += work->views[work->count] != NULL;
    }
    intercept_next.clRetainEvent(due);
    intercept_next.clRetainEvent(done);
    cl_int code = intercept_next.clSetEventCallback(due, CL_COMPLETE, on_due, work);
    if (code != CL_SUCCESS) {
        conclude(work, code);
        free(work);
    }
    return code;
}
