#include "tools/trace/cuda/pending.h"

#include <pthread.h>

enum {
    MAX_EARLY = 4096
};

typedef struct pending {
    uint32_t id; /* 0 if the entry is unused */
    bool in_call;
    bool hides_copies;
    bool blocks; /* and its wait is not yet known */
    const char *function;
    trace_origin origin;
    uint64_t begin_ns;
    uint64_t end_ns;
    trace_slot slots[CUDA_DIRECTIONS];
    uint64_t unreported[CUDA_DIRECTIONS];
    unsigned directions; /* a bit for each that the call counted */
} pending;

typedef struct early_move {
    uint32_t id;
    cuda_move move;
} early_move;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pending calls[CUDA_PENDING_CALLS];
static early_move early[MAX_EARLY]; /* reported while their calls had not returned */
static size_t early_count;
static uint64_t forgotten[CUDA_DIRECTIONS]; /* counted and unreported, in calls no longer kept */
static uint32_t latest_unreported;

static pending *entry_for(uint32_t id)
{
    return &calls[id % CUDA_PENDING_CALLS];
}

static uint64_t take(uint64_t *stock, uint64_t wanted)
{
    uint64_t taken = *stock < wanted ? *stock : wanted;
    *stock -= taken;
    return taken;
}

void cuda_count_move(const char *function, trace_origin origin, const cuda_move *move)
{
    uint64_t when = move->begin_ns ? move->begin_ns : trace_now();
    trace_slot slot = trace_record(&(trace_call){
        .function = function,
        .origin = origin,
        .kind = {.api = TRACE_CUDA,
                 .action = (uint8_t)move->action,
                 .memory = (uint8_t)move->memory,
                 .device = move->device},
        .bytes = move->bytes,
        .begin_ns = when,
        .end_ns = when,
        .copy_ns = move->end_ns - move->begin_ns,
    });
    if (move->begin_ns)
        trace_device_span(slot, move->bytes, move->begin_ns, move->end_ns);
}

static void count_without_call(const cuda_move *move)
{
    cuda_move rest = *move;
    if (!move->from_graph)
        rest.bytes -= take(&forgotten[move->action], move->bytes);
    if (rest.bytes > 0)
        cuda_count_move(move->from_graph ? "graph copy" : "driver copy", TRACE_NO_ORIGIN, &rest);
}

static void add_time(pending *call, const cuda_move *move)
{
    /* The driver may carry a copy out in another way, as one between devices through the host. */
    unsigned direction = call->directions >> move->action & 1
                             ? (unsigned)move->action
                             : (unsigned)__builtin_ctz(call->directions);
    take(&call->unreported[direction], move->bytes);
    /* A copy on the host took as long as its call. */
    if (!move->begin_ns || direction == TRACE_COPY_ON_HOST)
        return;
    uint64_t wait_ns = 0;
    if (call->blocks && move->begin_ns > call->begin_ns)
        wait_ns = (move->begin_ns < call->end_ns ? move->begin_ns : call->end_ns) - call->begin_ns;
    call->blocks = false;
    trace_add_time(call->slots[direction], move->end_ns - move->begin_ns, wait_ns);
    trace_device_span(call->slots[direction], move->bytes, move->begin_ns, move->end_ns);
}

static void settle(uint32_t id, const cuda_move *move)
{
    pending *call = entry_for(id);
    bool known = id != 0 && call->id == id;
    if (id == latest_unreported)
        latest_unreported = 0;
    if (known && call->hides_copies)
        cuda_count_move(call->function, call->origin, move);
    else if (known && call->directions)
        add_time(call, move);
    else
        count_without_call(move);
}

static void forget(pending *call)
{
    for (size_t i = 0; i < CUDA_DIRECTIONS; i++)
        forgotten[i] += call->unreported[i];
    *call = (pending){0};
}

/* One runtime call may make several driver calls, which then share its id. */
static pending *claim(uint32_t id)
{
    pending *call = entry_for(id);
    if (call->id != id)
        forget(call);
    call->id = id;
    return call;
}

void cuda_pending_begin(uint32_t id)
{
    pthread_mutex_lock(&lock);
    pending *call = claim(id);
    call->in_call = true;
    pthread_mutex_unlock(&lock);
}

static void note_work(pending *call, const cuda_work *work, trace_slot slot)
{
    if (work->action > TRACE_COPY_ON_HOST || work->bytes == 0)
        return;
    call->slots[work->action] = slot;
    call->unreported[work->action] += work->bytes;
    call->directions |= 1U << work->action;
    call->blocks |= work->blocks;
}

static bool crosses_the_bus(const cuda_facts *facts)
{
    const cuda_work *work = &facts->works[0];
    return work->action <= TRACE_COPY_TO_HOST && work->bytes > 0 && !facts->causes_paging;
}

static void settle_early(uint32_t id)
{
    size_t kept = 0;
    for (size_t i = 0; i < early_count; i++) {
        if (early[i].id == id)
            settle(id, &early[i].move);
        else
            early[kept++] = early[i];
    }
    early_count = kept;
}

void cuda_pending_end(uint32_t id, const trace_call *call, const cuda_facts *facts,
                      const trace_slot *slots)
{
    pthread_mutex_lock(&lock);
    pending *entry = claim(id);
    entry->in_call = false;
    entry->hides_copies = facts->hides_copies;
    entry->function = call->function;
    entry->origin = call->origin;
    entry->begin_ns = call->begin_ns;
    entry->end_ns = call->end_ns;
    for (size_t i = 0; i < facts->work_count; i++)
        note_work(entry, &facts->works[i], slots[i]);
    if (crosses_the_bus(facts))
        latest_unreported = id;
    if (id == 0)
        forget(entry);
    settle_early(id);
    pthread_mutex_unlock(&lock);
}

void cuda_pending_report(uint32_t id, const cuda_move *move)
{
    pthread_mutex_lock(&lock);
    const pending *call = entry_for(id);
    /* With no room to wait, only a graph's bytes are sure not to be counted by their call. */
    if (call->id == id && call->in_call && early_count < MAX_EARLY)
        early[early_count++] = (early_move){id, *move};
    else if (call->id != id || !call->in_call || move->from_graph)
        settle(id, move);
    pthread_mutex_unlock(&lock);
}

uint32_t cuda_pending_unreported(void)
{
    pthread_mutex_lock(&lock);
    uint32_t id = latest_unreported;
    pthread_mutex_unlock(&lock);
    return id;
}
