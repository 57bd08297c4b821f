#include "backends/cuda/driver.h"

#include <pthread.h>

#include "core/error.h"
#include "os/library.h"
#include "util/numbers.h"

zcb_cuda_calls zcb_cu;

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
static void *library;

static zcb_status bind(void *opened, const char *file)
{
#define REQUIRED(name) {#name, offsetof(zcb_cuda_calls, name), false},
#define OPTIONAL(name) {#name, offsetof(zcb_cuda_calls, name), true},
    static const zcb_symbol symbols[] = {
        {"cuDevicePrimaryCtxRelease_v2", offsetof(zcb_cuda_calls, release_primary_context), true},
        {"cuStreamGetId", offsetof(zcb_cuda_calls, stream_id), true},
        {"cuStreamWriteValue32_v2", offsetof(zcb_cuda_calls, write_value), true},
        ZCB_CUDA_EXTERNAL_MEMORY_CALLS(OPTIONAL) ZCB_CUDA_CALLS(REQUIRED)};
    static const zcb_symbol before_11 = {"cuDevicePrimaryCtxRelease",
                                         offsetof(zcb_cuda_calls, release_primary_context), false};
    const char *missing = zcb_library_bind(opened, symbols, ZCB_COUNT(symbols), &zcb_cu);
    if (!missing && !zcb_cu.release_primary_context)
        missing = zcb_library_bind(opened, &before_11, 1, &zcb_cu);
    if (missing)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "%s lacks %s, and zcbuf needs CUDA 10.2 or later", file,
                        missing);

    if (!zcb_watch_forks())
        return ZCB_OUT_OF_MEMORY();
    ZCB_TRY(ZCB_CU(cuInit, 0));
    ZCB_TRY(ZCB_CU(cuDriverGetVersion, &zcb_cu.version));
    if (zcb_cu.version < 12000) {
        zcb_cu.stream_id = NULL;
        zcb_cu.write_value = NULL;
    }
    return ZCB_OK;
}

static zcb_status load_locked(void)
{
    const char *named = zcb_environment("ZCBUF_CUDA_LIBRARY");
    const char *file = named ? named : "libcuda.so.1";
    const char *why;
    void *opened = zcb_library_open(file, &why);
    if (opened && bind(opened, file) == ZCB_OK) {
        library = opened;
        return ZCB_OK;
    }
    return ZCB_FAIL_DRIVER(ZCB_ERR_NO_DEVICE, opened ? zcb_driver_error() : 0,
                           "no CUDA driver%s: %s", named ? " (ZCBUF_CUDA_LIBRARY is set)" : "",
                           opened ? zcb_error() : why);
}

zcb_status zcb_cuda_load(void)
{
    ZCB_TRY(zcb_check_not_forked());
    pthread_mutex_lock(&load_lock);
    zcb_status status = library ? ZCB_OK : load_locked();
    pthread_mutex_unlock(&load_lock);
    return status;
}

zcb_function zcb_cuda_function(const char *name)
{
    return zcb_library_function(library, name);
}

zcb_status zcb_cuda_check(const char *call, CUresult code)
{
    if (code == CUDA_SUCCESS)
        return ZCB_OK;
    const char *name = NULL;
    zcb_cu.cuGetErrorName(code, &name);
    return ZCB_FAIL_DRIVER(code == CUDA_ERROR_OUT_OF_MEMORY ? ZCB_ERR_NO_MEMORY : ZCB_ERR_DRIVER,
                           (int)code, "%s failed with %s (%d)", call,
                           name ? name : "an unlisted code", (int)code);
}

zcb_status zcb_cuda_enter(CUcontext context, zcb_cuda_scope *scope)
{
    /* A clean-up that is left out leaks, so only a context that is gone is given up on. */
    CUcontext current;
    bool is_current = zcb_cu.cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == context;
    *scope = (zcb_cuda_scope){!is_current, CU_STREAM_CAPTURE_MODE_RELAXED};
    if (scope->pushed && zcb_cu.cuCtxPushCurrent_v2(context) != CUDA_SUCCESS)
        ZCB_TRY(ZCB_CU(cuCtxPushCurrent_v2, context));
    zcb_cu.cuThreadExchangeStreamCaptureMode(&scope->capture_mode);
    return ZCB_OK;
}

zcb_status zcb_cuda_leave(zcb_cuda_scope *scope, zcb_status status)
{
    CUcontext popped;
    zcb_cu.cuThreadExchangeStreamCaptureMode(&scope->capture_mode);
    if (scope->pushed)
        zcb_cu.cuCtxPopCurrent_v2(&popped);
    return status;
}
