#include "context.h"

#include "call.h"
#include "capture.h"
#include "model.h"
#include "queue.h"
#include "tool.h"
#include "violation.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 64
};

static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local size_t depth;
static context *primaries[MAX_DEVICES];

context *context_current(void)
{
    return depth > 0 ? object_peek(STANDIN_CUDA_CONTEXT, stack[depth - 1]) : NULL;
}

CUresult context_check_current(void)
{
    REQUIRE(depth > 0, CUDA_ERROR_INVALID_CONTEXT);
    const context *current = context_current();
    return current ? current->fault : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static void destroy_context(void *self)
{
    queue_finish(self);
    object_report_leaks(self);
    object_destroy_all(self);
    queue_retire_all(self);
    free(self);
}

static context *create_context(CUdevice device, unsigned flags)
{
    context *created = must_allocate(sizeof *created);
    created->device = device;
    created->flags = flags;
    object_add(&created->header, STANDIN_CUDA_CONTEXT, NULL, destroy_context);
    return created;
}

static CUresult push(CUcontext handle)
{
    REQUIRE(object_find(STANDIN_CUDA_CONTEXT, handle), CUDA_ERROR_INVALID_CONTEXT);
    if (depth == MAX_DEPTH)
        fatal("%d contexts were pushed and not popped", MAX_DEPTH);
    stack[depth++] = handle;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    REQUIRE(pctx, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(model_has_device(dev), CUDA_ERROR_INVALID_DEVICE);
    if (!primaries[dev])
        primaries[dev] = create_context(dev, 0);
    primaries[dev]->retained++;
    *pctx = primaries[dev]->header.handle;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    ENTER(NEEDS_INIT);
    REQUIRE(model_has_device(dev), CUDA_ERROR_INVALID_DEVICE);
    context *primary = primaries[dev];
    if (!primary)
        return violation(CUDA_ERROR_INVALID_CONTEXT, "a primary context was released too often");
    if (--primary->retained == 0) {
        primaries[dev] = NULL;
        object_destroy(&primary->header);
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    REQUIRE(pctx, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(model_has_device(dev), CUDA_ERROR_INVALID_DEVICE);
    *pctx = create_context(dev, flags)->header.handle;
    return push(*pctx);
}

CUresult cuCtxDestroy(CUcontext ctx)
{
    ENTER(NEEDS_INIT);
    context *found = object_find(STANDIN_CUDA_CONTEXT, ctx);
    REQUIRE(found && found->retained == 0, CUDA_ERROR_INVALID_CONTEXT);
    if (found == context_current())
        depth--;
    object_destroy(&found->header);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    ENTER(NEEDS_INIT);
    return push(ctx);
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    ENTER(NEEDS_INIT);
    REQUIRE(depth > 0, CUDA_ERROR_INVALID_CONTEXT);
    depth--;
    if (pctx)
        *pctx = stack[depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    ENTER(NEEDS_INIT);
    REQUIRE(!ctx || object_find(STANDIN_CUDA_CONTEXT, ctx), CUDA_ERROR_INVALID_CONTEXT);
    if (depth > 0)
        depth--;
    return ctx ? push(ctx) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    ENTER(NEEDS_INIT);
    REQUIRE(pctx, CUDA_ERROR_INVALID_VALUE);
    *pctx = depth > 0 ? stack[depth - 1] : NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(device, CUDA_ERROR_INVALID_VALUE);
    *device = context_current()->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    REPORT_WITH(cuCtxSynchronize, NULL, ());
    ENTER(NEEDS_CONTEXT);
    context *current = context_current();
    TRY(capture_forbid_in(current));
    return queue_finish(current);
}

CUresult cuCtxGetFlags(unsigned *flags)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(flags, CUDA_ERROR_INVALID_VALUE);
    *flags = context_current()->flags;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    ENTER(NEEDS_INIT);
    REQUIRE(flags && active, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(model_has_device(dev), CUDA_ERROR_INVALID_DEVICE);
    *flags = 0;
    *active = primaries[dev] != NULL;
    return CUDA_SUCCESS;
}
