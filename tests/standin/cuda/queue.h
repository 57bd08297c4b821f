/* The machinery behind streams. Each has a thread that runs its steps in order, and as late as it
 * can: when someone waits for a step or keeps polling it, or else after a long delay. So whatever
 * is not ordered by a wait happens in the wrong order. */
#ifndef STANDIN_CUDA_QUEUE_H
#define STANDIN_CUDA_QUEUE_H

#include "context.h"

#include <pthread.h>
#include <stdint.h>

typedef struct stream stream;

/* A place in a stream. It is counted: whoever is given one drops it. NULL stands for "done". */
typedef struct step step;

typedef enum work_kind {
    WORK_KERNEL,
    WORK_COPY,
    WORK_HOST_FUNCTION,
    WORK_ATTACH,
    WORK_KINDS,
} work_kind;

/* The first member of one flat allocation, so that a graph can copy it. */
typedef struct work {
    work_kind kind;
    size_t bytes;
    CUresult (*run)(void *self, stream *on); /* an error is the context's for good */
    struct work *next_in_graph;
    uint32_t call_id; /* of the call that queued it, for a tool */
    bool from_graph;
} work;

typedef enum stream_kind {
    STREAM_LEGACY,
    STREAM_BLOCKING, /* takes turns with the legacy stream */
    STREAM_NON_BLOCKING,
} stream_kind;

struct stream {
    object header; /* unused in default streams */
    context *context;
    stream_kind kind;
    uint64_t id;
    uint64_t thread; /* whose per-thread stream it is, or 0 */
    struct capture *capture;
    size_t pending[WORK_KINDS];
    bool calling_host;
    bool retired;

    step *first;
    step *last;
    uint64_t submitted;
    uint64_t wanted;
    pthread_cond_t wake;
    stream *next;
};

/* Includes retired streams until their work is done. */
extern stream *all_streams;

stream *queue_create(context *owner, stream_kind kind);

/* The stream frees itself once its work is done. */
void queue_retire(stream *self);
void queue_retire_all(const context *owner);

void *work_create(work_kind kind, size_t bytes, CUresult (*run)(void *, stream *));

/* Takes the work, which may be NULL. It starts after `after`, which the caller keeps. */
step *queue_submit(stream *self, work *task, step *after);

/* The place after all the work that the stream's next step would wait for. */
step *queue_end(stream *self);

/* Waits for all of a context's streams, and gives its fault. */
CUresult queue_finish(const context *owner);

step *step_hold(step *self);
void step_drop(step *self);

/* Both give CUDA_SUCCESS or the context's fault once the step is done. The first drops it. */
CUresult step_wait(step *self, const context *owner, bool asked_to_sleep);
CUresult step_poll(step *self, const context *owner);

/* When a step was done, in seconds on the monotonic clock. */
double step_time(const step *self);

/* A number for the calling thread that, unlike a pthread_t, is never used again. */
uint64_t thread_number(void);

#endif
