#include "call.h"
#include "capture.h"
#include "stream.h"
#include "tool.h"
#include "violation.h"

#include <stdlib.h>

typedef struct event {
    object header;
    unsigned flags;
    step *recorded;       /* NULL until the first record */
    uint64_t captured_on; /* the id of the stream in whose capture it was last recorded, or 0 */
} event;

static void destroy_event(void *self)
{
    step_drop(((event *)self)->recorded);
    free(self);
}

static CUresult find_event(CUevent handle, event **found)
{
    *found = object_find(STANDIN_CUDA_EVENT, handle);
    return *found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult find_uncaptured_event(CUevent handle, event **found)
{
    TRY(find_event(handle, found));
    return (*found)->captured_on ? CUDA_ERROR_CAPTURED_EVENT : CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    unsigned known = CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING;
    REQUIRE(phEvent && (Flags & ~known) == 0, CUDA_ERROR_INVALID_VALUE);
    event *created = must_allocate(sizeof *created);
    created->flags = Flags;
    *phEvent = object_add(&created->header, STANDIN_CUDA_EVENT, context_current(), destroy_event);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent)
{
    ENTER(NEEDS_CONTEXT);
    event *found;
    TRY(find_event(hEvent, &found));
    object_destroy(&found->header);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    event *found;
    stream *on;
    TRY(find_event(hEvent, &found));
    TRY(stream_use(hStream, &on));
    REQUIRE(found->header.owner == on->context, CUDA_ERROR_INVALID_HANDLE);
    step_drop(found->recorded);
    found->captured_on = on->capture ? on->id : 0;
    found->recorded = on->capture ? NULL : queue_submit(on, NULL, NULL);
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent)
{
    ENTER(NEEDS_INIT);
    TRY(capture_check_unsafe_call());
    event *found;
    TRY(find_uncaptured_event(hEvent, &found));
    return step_poll(found->recorded, found->header.owner);
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    REPORT(cuEventSynchronize, hEvent);
    ENTER(NEEDS_NO_CAPTURE);
    event *found;
    TRY(find_uncaptured_event(hEvent, &found));
    return step_wait(step_hold(found->recorded), found->header.owner,
                     found->flags & CU_EVENT_BLOCKING_SYNC);
}

static CUresult time_of(CUevent handle, double *seconds)
{
    event *found;
    TRY(find_uncaptured_event(handle, &found));
    REQUIRE(found->recorded && !(found->flags & CU_EVENT_DISABLE_TIMING),
            CUDA_ERROR_INVALID_HANDLE);
    TRY(step_poll(found->recorded, found->header.owner));
    *seconds = step_time(found->recorded);
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(pMilliseconds, CUDA_ERROR_INVALID_VALUE);
    double start;
    double end;
    TRY(time_of(hStart, &start));
    TRY(time_of(hEnd, &end));
    *pMilliseconds = (float)((end - start) * 1e3);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(Flags == 0, CUDA_ERROR_INVALID_VALUE);
    event *found;
    stream *on;
    TRY(find_event(hEvent, &found));
    TRY(stream_use(hStream, &on));
    if (found->captured_on && !(on->capture && found->captured_on == on->id))
        return violation(CUDA_ERROR_CAPTURED_EVENT, "a capture across streams is not modelled");
    if (!found->recorded)
        return CUDA_SUCCESS;
    if (on->capture)
        return capture_invalidate(on, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    step_drop(queue_submit(on, NULL, found->recorded));
    return CUDA_SUCCESS;
}
