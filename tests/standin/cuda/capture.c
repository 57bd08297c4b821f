#include "capture.h"

#include "call.h"
#include "graph.h"
#include "stream.h"
#include "violation.h"

#include <stdlib.h>

typedef struct capture {
    CUstreamCaptureMode mode;
    uint64_t thread;
    bool invalidated;
    work *first;
    work **end;
} capture;

static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

void capture_add(stream *capturing, work *task)
{
    *capturing->capture->end = task;
    capturing->capture->end = &task->next_in_graph;
}

void capture_discard(stream *self)
{
    if (self->capture)
        graph_free_work(self->capture->first);
    free(self->capture);
    self->capture = NULL;
}

CUresult capture_invalidate(stream *capturing, CUresult error)
{
    capturing->capture->invalidated = true;
    return error;
}

CUresult capture_forbid(stream *self)
{
    return self->capture ? capture_invalidate(self, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
                         : CUDA_SUCCESS;
}

CUresult capture_forbid_in(const context *owner)
{
    CUresult result = CUDA_SUCCESS;
    for (stream *each = all_streams; each; each = each->next)
        if (each->capture && each->context == owner)
            result = capture_forbid(each);
    return result;
}

/* A capturing stream that `self` would have to wait for by the legacy stream's rule, or NULL. */
static stream *implicit_capture(const stream *self)
{
    if (self->kind != STREAM_LEGACY)
        return NULL;
    for (stream *each = all_streams; each; each = each->next)
        if (each->capture && each->context == self->context && each->kind == STREAM_BLOCKING)
            return each;
    return NULL;
}

CUresult capture_check_use(const stream *self)
{
    REQUIRE(!self->capture || !self->capture->invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    stream *other = implicit_capture(self);
    return other ? capture_invalidate(other, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) : CUDA_SUCCESS;
}

static bool forbids_unsafe_calls(const capture *open)
{
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return false;
    if (open->thread == thread_number())
        return open->mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return open->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
           thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}

CUresult capture_check_unsafe_call(void)
{
    CUresult result = CUDA_SUCCESS;
    for (stream *each = all_streams; each; each = each->next)
        if (each->capture && forbids_unsafe_calls(each->capture))
            result = capture_forbid(each);
    return result;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    ENTER(NEEDS_INIT);
    REQUIRE(mode && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE);
    CUstreamCaptureMode before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    ENTER(NEEDS_INIT);
    REQUIRE(captureStatus, CUDA_ERROR_INVALID_VALUE);
    stream *found;
    TRY(stream_find(hStream, &found));
    REQUIRE(!implicit_capture(found), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    *captureStatus = !found->capture               ? CU_STREAM_CAPTURE_STATUS_NONE
                     : found->capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                   : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE);
    stream *found;
    TRY(stream_find(hStream, &found));
    REQUIRE(found->kind != STREAM_LEGACY, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!found->capture, CUDA_ERROR_ILLEGAL_STATE);
    capture *begun = must_allocate(sizeof *begun);
    *begun = (capture){.mode = mode, .thread = thread_number(), .end = &begun->first};
    found->capture = begun;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(phGraph, CUDA_ERROR_INVALID_VALUE);
    stream *found;
    TRY(stream_find(hStream, &found));
    const capture *open = found->capture;
    REQUIRE(open, CUDA_ERROR_ILLEGAL_STATE);
    REQUIRE(open->mode == CU_STREAM_CAPTURE_MODE_RELAXED || open->thread == thread_number(),
            CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    *phGraph = open->invalidated ? NULL : graph_create(open->first);
    capture_discard(found);
    return *phGraph ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}
