#include "stream.h"

#include "call.h"
#include "capture.h"
#include "tool.h"

static stream *default_stream(stream_kind kind, uint64_t thread)
{
    context *current = context_current();
    for (stream *each = all_streams; each; each = each->next)
        if (each->context == current && each->kind == kind && each->thread == thread)
            return each;
    stream *created = queue_create(current, kind);
    created->thread = thread;
    return created;
}

CUresult stream_find(CUstream handle, stream **found)
{
    if (handle && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD) {
        *found = object_find(STANDIN_CUDA_STREAM, handle);
        return *found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
    }
    TRY(context_check_current());
    *found = handle == CU_STREAM_PER_THREAD ? default_stream(STREAM_BLOCKING, thread_number())
                                            : default_stream(STREAM_LEGACY, 0);
    return CUDA_SUCCESS;
}

CUresult stream_use(CUstream handle, stream **found)
{
    TRY(stream_find(handle, found));
    TRY((*found)->context->fault);
    return capture_check_use(*found);
}

void stream_submit(stream *self, work *task)
{
    task->call_id = tool_call_id();
    task->from_graph |= self->capture != NULL;
    if (self->capture)
        capture_add(self, task);
    else
        step_drop(queue_submit(self, task, NULL));
}

CUresult stream_finish(stream *self)
{
    return step_wait(queue_end(self), self->context, false);
}

static void destroy_stream(void *self)
{
    capture_discard(self);
    queue_retire(self);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(phStream && Flags <= CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);
    context *current = context_current();
    stream *created = queue_create(current, Flags ? STREAM_NON_BLOCKING : STREAM_BLOCKING);
    *phStream = object_add(&created->header, STANDIN_CUDA_STREAM, current, destroy_stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    stream *found = object_find(STANDIN_CUDA_STREAM, hStream);
    REQUIRE(found, CUDA_ERROR_INVALID_HANDLE);
    object_destroy(&found->header);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    ENTER(NEEDS_INIT);
    REQUIRE(pctx, CUDA_ERROR_INVALID_VALUE);
    stream *found;
    TRY(stream_find(hStream, &found));
    *pctx = found->context->header.handle;
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream hStream)
{
    ENTER(NEEDS_NO_CAPTURE);
    stream *found;
    TRY(stream_use(hStream, &found));
    TRY(capture_forbid(found));
    /* Adding a step for each poll of the legacy stream would leave it busy for ever. */
    step *end = found->last ? step_hold(found->last) : queue_end(found);
    CUresult result = step_poll(end, found->context);
    step_drop(end);
    return result;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    REPORT(cuStreamSynchronize, hStream);
    ENTER(NEEDS_NO_CAPTURE);
    stream *found;
    TRY(stream_use(hStream, &found));
    TRY(capture_forbid(found));
    return stream_finish(found);
}
