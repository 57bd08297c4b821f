/* As much of CUPTI as the tracer uses, over the stand-in driver. It shows the tracer's logic, and
 * nothing of the real one's timing. STANDIN_CUPTI_FAULT may be one of:
 *
 *   busy         another tool has subscribed
 *   finalized    another tool has shut CUPTI down
 *   future       the version is one that does not exist yet
 *   no-counters  the unified memory counters are not supported
 *   drop         every record is dropped, and counted as such
 *   stolen       every record goes to another tool
 *   silent       copies raise no callback
 *   early        each record is handed over at once, which may be before its call returns */
#include "standin_cuda.h"

#include <cupti.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define NAMED(function) [CUPTI_DRIVER_TRACE_CBID_##function] = #function

static const char *const names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
    NAMED(cuMemcpyHtoD_v2),      NAMED(cuMemcpyDtoH_v2),      NAMED(cuMemcpyHtoDAsync_v2),
    NAMED(cuMemcpyDtoHAsync_v2), NAMED(cuMemcpyDtoDAsync_v2), NAMED(cuMemcpyAsync),
    NAMED(cuMemcpy2D_v2),        NAMED(cuMemcpy2DAsync_v2),   NAMED(cuMemAlloc_v2),
    NAMED(cuMemAllocPitch_v2),   NAMED(cuMemAllocManaged),    NAMED(cuMemHostAlloc),
    NAMED(cuMemHostRegister_v2), NAMED(cuGraphLaunch),        NAMED(cuLaunchKernel),
    NAMED(cuStreamSynchronize),  NAMED(cuEventSynchronize),   NAMED(cuCtxSynchronize),
};

typedef union any_record {
    CUpti_ActivityMemcpy3 copy;
    CUpti_ActivityUnifiedMemoryCounter2 paging;
} any_record;

static CUpti_CallbackFunc subscribed;
static void *callback_data;
static bool enabled_calls[CUPTI_DRIVER_TRACE_CBID_SIZE];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the buffer */
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static _Atomic bool enabled_kinds[CUPTI_ACTIVITY_KIND_COUNT];
static bool counters_configured;
static uint8_t *open_buffer;
static size_t buffer_size;
static size_t buffer_filled;
static _Atomic size_t dropped_records;

static bool has_fault(const char *fault)
{
    const char *setting = getenv("STANDIN_CUPTI_FAULT");
    return setting && strcmp(setting, fault) == 0;
}

static void on_call(const char *function, const void *arguments, uint32_t call_id, void *result)
{
    if (has_fault("finalized") || (has_fault("silent") && strstr(function, "Memcpy")))
        return;
    CUpti_CallbackData data = {.callbackSite = result ? CUPTI_API_EXIT : CUPTI_API_ENTER,
                               .functionName = function,
                               .functionParams = arguments,
                               .functionReturnValue = result,
                               .correlationId = call_id};
    for (CUpti_CallbackId id = 0; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
        if (names[id] && enabled_calls[id] && strcmp(names[id], function) == 0)
            subscribed(callback_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

static void hand_over(void)
{
    if (open_buffer)
        complete_buffer(NULL, 0, open_buffer, buffer_size, buffer_filled);
    open_buffer = NULL;
    buffer_filled = 0;
}

static void append(const any_record *added)
{
    size_t max_records;
    pthread_mutex_lock(&lock);
    if (!open_buffer && !has_fault("drop"))
        request_buffer(&open_buffer, &buffer_size, &max_records);
    if (open_buffer) {
        memcpy(open_buffer + buffer_filled, added, sizeof *added);
        buffer_filled += sizeof *added;
        if (buffer_size - buffer_filled < sizeof *added || has_fault("early"))
            hand_over();
    } else {
        dropped_records++;
    }
    pthread_mutex_unlock(&lock);
}

static uint8_t memory_kind(standin_cuda_kind kind)
{
    if (kind == STANDIN_CUDA_DEVICE_MEMORY)
        return CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    if (kind == STANDIN_CUDA_MANAGED_MEMORY)
        return CUPTI_ACTIVITY_MEMORY_KIND_MANAGED;
    return kind == STANDIN_CUDA_KINDS ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE
                                      : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
}

static bool is_on_device(standin_cuda_kind kind)
{
    return kind == STANDIN_CUDA_DEVICE_MEMORY || kind == STANDIN_CUDA_MANAGED_MEMORY;
}

static any_record copy_record(const standin_cuda_move *move)
{
    static const uint8_t from_to[2][2] = {
        {CUPTI_ACTIVITY_MEMCPY_KIND_HTOH, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD},
        {CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD},
    };
    return (any_record){
        .copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                 .copyKind = from_to[is_on_device(move->from)][is_on_device(move->to)],
                 .srcKind = memory_kind(move->from),
                 .dstKind = memory_kind(move->to),
                 .bytes = move->bytes,
                 .start = move->begin_ns,
                 .end = standin_cuda_now(),
                 .correlationId = move->call_id,
                 .graphNodeId = move->from_graph}};
}

static any_record paging_record(const standin_cuda_move *move)
{
    CUpti_ActivityUnifiedMemoryCounterKind counter =
        is_on_device(move->to) ? CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD
                               : CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH;
    return (any_record){.paging = {.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
                                   .counterKind = counter,
                                   .value = move->bytes,
                                   .start = move->begin_ns,
                                   .end = standin_cuda_now(),
                                   .address = move->migrated_address}};
}

static void on_move(const standin_cuda_move *move)
{
    any_record made = move->migrated_address ? paging_record(move) : copy_record(move);
    if (enabled_kinds[made.copy.kind] && !has_fault("stolen") && !has_fault("finalized"))
        append(&made);
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = has_fault("future") ? 990000 : CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    if (result != CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *str = "CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    *timestamp = standin_cuda_now();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    static const standin_cuda_tool tool = {on_call, on_move};
    if (subscribed || has_fault("busy"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscribed = callback;
    callback_data = userdata;
    *subscriber = (CUpti_SubscriberHandle)&subscribed;
    standin_cuda_attach(&tool);
    return CUPTI_SUCCESS;
}

static bool is_call(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE && names[id];
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    if (!is_call(domain, cbid))
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = names[cbid];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    if (!subscriber || !is_call(domain, cbid))
        return CUPTI_ERROR_INVALID_PARAMETER;
    enabled_calls[cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackState(uint32_t *enable, CUpti_SubscriberHandle subscriber,
                                  CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    if (!subscriber || !is_call(domain, cbid) || has_fault("finalized"))
        return CUPTI_ERROR_INVALID_PARAMETER;
    *enable = enabled_calls[cbid];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request_buffer = funcBufferRequested;
    complete_buffer = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                           uint32_t count)
{
    if (has_fault("no-counters"))
        return CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED;
    counters_configured = count == 2 && config[0].enable && config[1].enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    if (!request_buffer ||
        (kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER && !counters_configured))
        return CUPTI_ERROR_NOT_READY;
    enabled_kinds[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    (void)flag;
    pthread_mutex_lock(&lock);
    hand_over();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(any_record) : buffer;
    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    (void)context;
    (void)streamId;
    *dropped = dropped_records;
    dropped_records -= *dropped;
    return CUPTI_SUCCESS;
}
