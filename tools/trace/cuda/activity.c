#include "tools/trace/cuda/activity.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tools/trace/cuda/driver.h"
#include "tools/trace/cuda/find_cupti.h"
#include "tools/trace/cuda/managed.h"
#include "tools/trace/cuda/pending.h"

enum {
    /* CUPTI takes a buffer for each thread that copies. One holds some 2,700 records. */
    BUFFER_BYTES = 256 << 10,
    MAX_BUFFERS = 128,

    /* From CUDA 11.0 through 13, these records have grown only at their ends. */
    FIRST_READABLE_VERSION = 13,
    FIRST_UNREADABLE_VERSION = 140000,
};

typedef CUpti_ActivityMemcpy3 copy_record;
typedef CUpti_ActivityMemcpyPtoP2 peer_record;
typedef CUpti_ActivityUnifiedMemoryCounter2 paging_record;

static bool started;
static atomic_uint buffers_out;
static _Atomic uint64_t clock_offset; /* from CUPTI's clock to the recorder's, modulo 2^64 */
static atomic_bool relied_on;
static const char *_Atomic loss; /* why records are missing, and the remedy; or NULL */
static atomic_bool awaited;      /* records that hold bytes may have come since the last wait */

static void state_gap(void)
{
    if (relied_on && loss)
        trace_gap("Copies in CUDA graphs and migration of managed memory may be uncounted: %s.",
                  loss);
}

static void lose(const char *why)
{
    const char *none = NULL;
    if (!atomic_compare_exchange_strong(&loss, &none, why))
        return;
    trace_remark("The device's time is missing for some CUDA copies: %s.", why);
    state_gap();
}

void cuda_activity_rely(void)
{
    awaited = true;
    trace_await_records(true);
    if (!relied_on && !atomic_exchange(&relied_on, true))
        state_gap();
}

static void compare_clocks(void)
{
    /* Being descheduled between the readings would shift every span. */
    uint64_t tightest = UINT64_MAX;
    uint64_t offset = clock_offset;
    for (int i = 0; i < 3; i++) {
        uint64_t theirs;
        uint64_t before = trace_now();
        CUptiResult result = cupti.cuptiGetTimestamp(&theirs);
        uint64_t taken = trace_now() - before;
        if (result == CUPTI_SUCCESS && taken < tightest) {
            tightest = taken;
            offset = before + taken / 2 - theirs;
        }
    }
    clock_offset = offset;
}

static cuda_move timed_move(uint64_t bytes, uint32_t device, uint64_t start, uint64_t end)
{
    cuda_move move = {.bytes = bytes, .device = cuda_known_device(device)};
    if (start != 0 && end >= start) {
        move.begin_ns = start + clock_offset;
        move.end_ns = move.begin_ns + (end - start);
    }
    return move;
}

static trace_action action_of(unsigned copy_kind)
{
    switch (copy_kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return TRACE_COPY_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return TRACE_COPY_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return TRACE_COPY_ON_HOST;
    default:
        return TRACE_COPY_ON_DEVICE;
    }
}

static trace_memory memory_of(unsigned memory_kind)
{
    switch (memory_kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
        return TRACE_PAGEABLE;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
        return TRACE_PINNED;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
        return TRACE_MANAGED;
    case CUPTI_ACTIVITY_MEMORY_KIND_UNKNOWN:
        return TRACE_NO_MEMORY;
    default:
        return TRACE_DEVICE_MEMORY;
    }
}

static void read_copy(const copy_record *record)
{
    cuda_move move = timed_move(record->bytes, record->deviceId, record->start, record->end);
    move.action = action_of(record->copyKind);
    move.memory = memory_of(move.action == TRACE_COPY_TO_HOST ? record->dstKind : record->srcKind);
    move.from_graph = record->graphNodeId != 0;
    cuda_pending_report(record->correlationId, &move);
}

static void read_peer_copy(const peer_record *record)
{
    cuda_move move = timed_move(record->bytes, record->deviceId, record->start, record->end);
    move.action = TRACE_COPY_ON_DEVICE;
    move.memory = TRACE_DEVICE_MEMORY;
    move.from_graph = record->graphNodeId != 0;
    cuda_pending_report(record->correlationId, &move);
}

static void read_paging(const paging_record *record)
{
    bool up = record->counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
    if (!up &&
        record->counterKind != CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH)
        return;
    cuda_move move =
        timed_move(record->value, up ? record->dstId : record->srcId, record->start, record->end);
    move.action = up ? TRACE_MIGRATE_TO_DEVICE : TRACE_MIGRATE_TO_HOST;
    move.memory = TRACE_MANAGED;
    cuda_managed_report(record->address, &move);
}

static void check_dropped(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped > 0)
        lose("CUPTI dropped records. Trace a smaller job, or one with fewer threads");
}

/* From the heap, because a tool that takes the records over will free the buffers that it gets. */
static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = ++buffers_out <= MAX_BUFFERS ? malloc(BUFFER_BYTES) : NULL;
    *size = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
    if (!*buffer)
        buffers_out--;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled)
{
    CUpti_Activity *record = NULL;
    CUptiResult result = filled ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
    while (result == CUPTI_SUCCESS &&
           (result = cupti.cuptiActivityGetNextRecord(buffer, filled, &record)) == CUPTI_SUCCESS) {
        if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
            read_copy((const copy_record *)record);
        else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
            read_peer_copy((const peer_record *)record);
        else if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER)
            read_paging((const paging_record *)record);
    }
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED)
        lose("CUPTI left records unfinished. Let the program wait for the GPU before it ends");
    check_dropped(context, stream);
    /* Any other was given by a tool that had the records before. */
    if (buffer && size == BUFFER_BYTES) {
        free(buffer);
        buffers_out--;
    }
}

void cuda_activity_start(void)
{
    uint32_t version = 0;
    cupti.cuptiGetVersion(&version);
    if (version < FIRST_READABLE_VERSION || version >= FIRST_UNREADABLE_VERSION) {
        lose("this CUPTI's records cannot be read. Set ZCBUF_CUPTI to one of CUDA 11 to 13");
        return;
    }
    compare_clocks();
    started = cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer) == CUPTI_SUCCESS &&
              cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) == CUPTI_SUCCESS;
    if (!started || cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2) != CUPTI_SUCCESS)
        lose("CUPTI will not record this GPU's work. Set ZCBUF_CUPTI to a newer one");
}

static CUptiResult enable_paging_counters(void)
{
    /* The scope has meant nothing since CUDA 7: the counters cover every device. */
    CUpti_ActivityUnifiedMemoryCounterConfig counters[] = {
        {.scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_SINGLE_DEVICE,
         .kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
         .enable = 1},
        {.scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_SINGLE_DEVICE,
         .kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
         .enable = 1},
    };
    CUptiResult result = cupti.cuptiActivityConfigureUnifiedMemoryCounter(counters, 2);
    return result == CUPTI_SUCCESS
               ? cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER)
               : result;
}

static void start_watching_paging(void)
{
    /* There the two sides have one memory, and no page moves. */
    if (cuda_current_device_is_integrated())
        return;
    cuda_activity_rely();
    CUptiResult result = started ? enable_paging_counters() : CUPTI_SUCCESS;
    if (result != CUPTI_SUCCESS)
        trace_gap("The migration of CUDA's managed memory is uncounted: CUPTI gave %s. Show the "
                  "program one GPU with CUDA_VISIBLE_DEVICES, or trace it outside a sandbox.",
                  cupti_result_name(result));
}

/* On first need: the counters cost a thread, and seconds to stop where they had nothing to do. */
void cuda_activity_watch_paging(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watching_paging);
}

/* So that a program that dies at once has still shown that it copies. Flushing is too slow for
 * every wait. */
void cuda_activity_after_wait(void)
{
    static _Atomic uint64_t next_ns;
    if (!awaited || trace_now() < next_ns)
        return;
    awaited = false;
    cuda_activity_flush(false);
    next_ns = trace_now() + CUDA_FLUSH_PERIOD_NS;
}

void cuda_activity_flush(bool last)
{
    if (!started)
        return;
    uint32_t expected = cuda_pending_unreported();
    compare_clocks();
    CUptiResult result = cupti.cuptiActivityFlushAll(last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    check_dropped(NULL, 0);
    if (last && (result != CUPTI_SUCCESS || (expected && expected == cuda_pending_unreported())))
        lose("CUPTI's records stopped coming. If the program has a profiler, switch it off");
}
