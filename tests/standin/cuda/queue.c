#include "queue.h"

#include "call.h"
#include "managed.h"
#include "violation.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
    /* One look in passing does not start the work, but a polling loop does. */
    POLLS_BEFORE_START = 3,
    NS_PER_MS = 1000 * 1000,
    NS_PER_SECOND = 1000 * 1000 * 1000,
};

struct step {
    stream *stream; /* NULL once done */
    uint64_t number;
    work *task;
    step *after;
    step *next;
    unsigned references;
    unsigned polls;
    struct timespec time; /* when it starts unasked, and later when it was done */
};

stream *all_streams;

static pthread_cond_t step_done = PTHREAD_COND_INITIALIZER;
static size_t spinning_waits;
static atomic_uint unasked_start_ms = 250;

uint64_t thread_number(void)
{
    static uint64_t threads;
    static _Thread_local uint64_t number;
    if (number == 0)
        number = ++threads;
    return number;
}

void *work_create(work_kind kind, size_t bytes, CUresult (*run)(void *, stream *))
{
    work *task = must_allocate(bytes);
    *task = (work){.kind = kind, .bytes = bytes, .run = run};
    return task;
}

step *step_hold(step *self)
{
    if (self)
        self->references++;
    return self;
}

void step_drop(step *self)
{
    if (self && --self->references == 0)
        free(self);
}

double step_time(const step *self)
{
    return (double)self->time.tv_sec + (double)self->time.tv_nsec / NS_PER_SECOND;
}

static bool is_pending(const step *self)
{
    return self && self->stream;
}

static void want(const step *self)
{
    if (is_pending(self) && self->stream->wanted < self->number) {
        self->stream->wanted = self->number;
        pthread_cond_signal(&self->stream->wake);
    }
}

static void sleep_until_done(const step *self)
{
    want(self);
    while (is_pending(self))
        pthread_cond_wait(&step_done, &driver_lock);
}

CUresult step_wait(step *self, const context *owner, bool asked_to_sleep)
{
    bool sleeps = asked_to_sleep || (owner->flags & CU_CTX_SCHED_BLOCKING_SYNC);
    spinning_waits += is_pending(self) && !sleeps;
    sleep_until_done(self);
    step_drop(self);
    return owner->fault;
}

CUresult step_poll(step *self, const context *owner)
{
    if (!is_pending(self))
        return owner->fault;
    if (++self->polls >= POLLS_BEFORE_START) {
        want(self);
        /* The lock is not fair, and a polling loop would starve the stream's thread of it. */
        pthread_mutex_unlock(&driver_lock);
        sched_yield();
        pthread_mutex_lock(&driver_lock);
    }
    return CUDA_ERROR_NOT_READY;
}

size_t standin_cuda_spinning_waits(void)
{
    pthread_mutex_lock(&driver_lock);
    size_t waits = spinning_waits;
    pthread_mutex_unlock(&driver_lock);
    return waits;
}

void standin_cuda_set_delay(unsigned milliseconds)
{
    unasked_start_ms = milliseconds;
}

static void run_first_step(stream *self)
{
    step *first = self->first;
    while (self->wanted < first->number)
        if (pthread_cond_timedwait(&self->wake, &driver_lock, &first->time) == ETIMEDOUT)
            break;
    sleep_until_done(first->after);
    step_drop(first->after);

    if (first->task) {
        work *task = first->task;
        bool needs_gpu = task->kind == WORK_KERNEL || task->kind == WORK_COPY;
        if (self->context->fault == CUDA_SUCCESS || !needs_gpu) {
            CUresult result = task->run(task, self);
            if (self->context->fault == CUDA_SUCCESS)
                self->context->fault = result;
        }
        self->pending[task->kind]--;
        free(task);
        managed_update_protection();
    }

    self->first = first->next;
    if (!self->first)
        self->last = NULL;
    first->stream = NULL;
    clock_gettime(CLOCK_MONOTONIC, &first->time);
    step_drop(first);
    pthread_cond_broadcast(&step_done);
}

static void *run_stream(void *argument)
{
    stream *self = argument;
    pthread_mutex_lock(&driver_lock);
    while (self->first || !self->retired) {
        if (self->first)
            run_first_step(self);
        else
            pthread_cond_wait(&self->wake, &driver_lock);
    }
    stream **link = &all_streams;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    managed_forget_stream(self);
    pthread_cond_destroy(&self->wake);
    free(self);
    pthread_mutex_unlock(&driver_lock);
    return NULL;
}

/* The program's signals must reach its own threads. A kernel's faults stay deliverable. */
static void start_thread(stream *self)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_stream, self) != 0)
        fatal("could not start a stream's thread");
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

stream *queue_create(context *owner, stream_kind kind)
{
    static uint64_t streams;
    stream *self = must_allocate(sizeof *self);
    self->context = owner;
    self->kind = kind;
    self->id = ++streams;

    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&self->wake, &attributes);
    pthread_condattr_destroy(&attributes);

    self->next = all_streams;
    all_streams = self;
    start_thread(self);
    return self;
}

void queue_retire(stream *self)
{
    self->retired = true;
    pthread_cond_signal(&self->wake);
}

void queue_retire_all(const context *owner)
{
    for (stream *each = all_streams; each; each = each->next) {
        if (each->context == owner) {
            each->context = NULL;
            queue_retire(each);
        }
    }
}

static step *append(stream *self, work *task, step *after)
{
    step *added = must_allocate(sizeof *added);
    *added = (step){.stream = self,
                    .number = ++self->submitted,
                    .task = task,
                    .after = step_hold(after),
                    .references = 1};
    clock_gettime(CLOCK_MONOTONIC, &added->time);
    int64_t due_ns = added->time.tv_nsec + (int64_t)unasked_start_ms * NS_PER_MS;
    added->time.tv_sec += due_ns / NS_PER_SECOND;
    added->time.tv_nsec = due_ns % NS_PER_SECOND;

    if (self->last) {
        self->last->next = added;
    } else {
        self->first = added;
        pthread_cond_signal(&self->wake);
    }
    self->last = added;
    return added;
}

static void take_turns_with_legacy(stream *self)
{
    if (self->kind == STREAM_NON_BLOCKING)
        return;
    stream_kind partner = self->kind == STREAM_LEGACY ? STREAM_BLOCKING : STREAM_LEGACY;
    for (stream *each = all_streams; each; each = each->next)
        if (each->context == self->context && each->kind == partner && each->last)
            append(self, NULL, each->last);
}

step *queue_submit(stream *self, work *task, step *after)
{
    take_turns_with_legacy(self);
    step *added = append(self, task, after);
    if (task) {
        self->pending[task->kind]++;
        managed_update_protection();
        /* A host function is how some programs wait. */
        if (task->kind == WORK_HOST_FUNCTION)
            want(added);
    }
    return step_hold(added);
}

step *queue_end(stream *self)
{
    if (self->kind == STREAM_LEGACY)
        take_turns_with_legacy(self);
    return step_hold(self->last);
}

CUresult queue_finish(const context *owner)
{
    /* Streams come and go during a wait, so the ends are noted first. */
    size_t count = 0;
    for (stream *each = all_streams; each; each = each->next)
        count++;
    step **ends = must_allocate((count + 1) * sizeof(step *));
    count = 0;
    for (stream *each = all_streams; each; each = each->next)
        if (each->context == owner)
            ends[count++] = step_hold(each->last);

    for (size_t i = 0; i < count; i++)
        want(ends[i]);
    for (size_t i = 0; i < count; i++)
        step_wait(ends[i], owner, false);
    free(ends);
    return owner->fault;
}
