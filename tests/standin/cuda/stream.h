#ifndef STANDIN_CUDA_STREAM_H
#define STANDIN_CUDA_STREAM_H

#include "queue.h"

/* The stream behind a handle; a default stream is the current context's. */
CUresult stream_find(CUstream handle, stream **found);

/* The same for queueing or waiting, which a fault or a capture may forbid. */
CUresult stream_use(CUstream handle, stream **found);

/* Takes the work, and queues it or adds it to the stream's capture. */
void stream_submit(stream *self, work *task);

/* Waits for the work now on a stream that is not capturing. */
CUresult stream_finish(stream *self);

#endif
