#include "call.h"
#include "managed.h"
#include "stream.h"

typedef struct host_call {
    work header;
    CUhostFn function;
    CUstreamCallback callback; /* the older form, which hears of faults too */
    CUstream handle;
    void *argument;
} host_call;

static CUresult run_host_call(void *self, stream *on)
{
    const host_call *task = self;
    CUresult fault = on->context->fault;
    on->calling_host = inside_host_function = true;
    managed_update_protection();
    pthread_mutex_unlock(&driver_lock);
    if (task->callback)
        task->callback(task->handle, fault, task->argument);
    else if (fault == CUDA_SUCCESS)
        task->function(task->argument);
    pthread_mutex_lock(&driver_lock);
    on->calling_host = inside_host_function = false;
    return CUDA_SUCCESS;
}

static CUresult submit(CUstream handle, CUhostFn function, CUstreamCallback callback,
                       void *argument)
{
    REQUIRE(function || callback, CUDA_ERROR_INVALID_VALUE);
    stream *on;
    TRY(stream_use(handle, &on));
    host_call *task = work_create(WORK_HOST_FUNCTION, sizeof *task, run_host_call);
    *task = (host_call){task->header, function, callback, handle, argument};
    stream_submit(on, &task->header);
    return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData)
{
    ENTER(NEEDS_CONTEXT);
    return submit(hStream, fn, NULL, userData);
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void *userData,
                             unsigned flags)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    return submit(hStream, NULL, callback, userData);
}
