/* Runs commands as late and in as awkward an order as OpenCL allows: none before its queue is
 * flushed, and on an out-of-order queue the newest first. */
#include "memory.h"

#include <errno.h>
#include <time.h>

enum {
    WORKERS = 4,
    PATIENCE_SECONDS = 3,
};

static pthread_cond_t work_ready = PTHREAD_COND_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

static bool is_ready(const struct command *command)
{
    for (size_t i = 0; i < command->wait_count; i++)
        if (command->waits[i]->status > CL_COMPLETE)
            return false;
    return command->event->status == CL_SUBMITTED;
}

static struct command *ready_on(cl_command_queue queue)
{
    if (queue->busy || TAILQ_EMPTY(&queue->commands))
        return NULL;
    struct command *command = TAILQ_FIRST(&queue->commands);
    if (!(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return is_ready(command) ? command : NULL;
    command = TAILQ_LAST(&queue->commands, command_list);
    while (command && !is_ready(command))
        command = TAILQ_PREV(command, command_list, link);
    return command;
}

static struct command *next_ready(void)
{
    struct command *command = NULL;
    for (cl_command_queue queue = object_first(QUEUE); queue && !command;
         queue = object_next(queue))
        command = ready_on(queue);
    return command;
}

static void wake_a_worker(void)
{
    if (next_ready())
        pthread_cond_signal(&work_ready);
}

void scheduler_note_progress(void)
{
    pthread_cond_broadcast(&progress);
    wake_a_worker();
}

static cl_int execute(struct command *command)
{
    for (size_t i = 0; i < command->wait_count; i++)
        if (command->waits[i]->status < 0)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

    event_advance(command->event, CL_RUNNING);
    const struct work *work = &command->work;
    for (size_t i = 0; i < work->use_count; i++)
        storage_command_starts(work, work->uses[i]);
    return work->run ? work->run(work) : CL_COMPLETE;
}

static void *work_for_ever(void *unused)
{
    pthread_mutex_lock(&driver_lock);
    for (;;) {
        struct command *command = next_ready();
        if (!command) {
            pthread_cond_wait(&work_ready, &driver_lock);
            continue;
        }
        cl_command_queue queue = command->event->queue;
        queue->busy = true;
        wake_a_worker();
        cl_int status = execute(command);
        queue->busy = false;
        command_finish(command, status);
        callbacks_run_due();
    }
    return unused;
}

static void start_workers(void)
{
    static unsigned started;
    for (; started < WORKERS; started++) {
        pthread_t thread;
        int error = pthread_create(&thread, NULL, work_for_ever, NULL);
        if (error)
            fatal("cannot start a thread: %s", strerror(error));
        pthread_detach(thread);
    }
}

void scheduler_flush(cl_command_queue queue)
{
    start_workers();
    bool did_upkeep = false;
    for (struct command *command = TAILQ_FIRST(&queue->commands); command;
         command = TAILQ_NEXT(command, link)) {
        if (command->event->status != CL_QUEUED)
            continue;
        for (size_t i = 0; i < command->work.use_count; i++)
            did_upkeep |= storage_command_flushed(command->work.uses[i]);
        event_advance(command->event, CL_SUBMITTED);
    }
    counts.upkeep_flushes += did_upkeep;
    wake_a_worker();
}

static void flush_what_holds_up(const struct command *command)
{
    for (size_t i = 0; command->event->status == CL_SUBMITTED && i < command->wait_count; i++) {
        if (command->waits[i]->status == CL_QUEUED) {
            violation("%s waits for an event whose queue was never flushed", command->work.name);
            scheduler_flush(command->waits[i]->queue);
        }
    }
}

/* A real driver may hang here for good. A report is of more use. */
static void break_stalls(void)
{
    for (cl_command_queue queue = object_first(QUEUE); queue; queue = object_next(queue))
        for (const struct command *command = TAILQ_FIRST(&queue->commands); command;
             command = TAILQ_NEXT(command, link))
            flush_what_holds_up(command);
}

cl_int scheduler_wait(cl_event event)
{
    object_hold(event);
    if (event->status == CL_QUEUED)
        scheduler_flush(event->queue);
    callbacks_run_due();
    while (event->status > CL_COMPLETE) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += PATIENCE_SECONDS;
        if (pthread_cond_timedwait(&progress, &driver_lock, &deadline) == ETIMEDOUT)
            break_stalls();
    }
    cl_int error = event->status ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
    object_drop(event);
    return error;
}
