/* Stream capture, on one stream at a time, and the calls that ruin it. */
#ifndef STANDIN_CUDA_CAPTURE_H
#define STANDIN_CUDA_CAPTURE_H

#include "queue.h"

void capture_add(stream *capturing, work *task);
void capture_discard(stream *self);

/* Returns `error`. */
CUresult capture_invalidate(stream *capturing, CUresult error);

/* Each of these invalidates the captures that it finds in the way. */
CUresult capture_forbid(stream *self);
CUresult capture_forbid_in(const context *owner);
CUresult capture_check_use(const stream *self);
CUresult capture_check_unsafe_call(void);

#endif
