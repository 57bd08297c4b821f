#include "tools/trace/cuda/managed.h"

#include <pthread.h>

enum {
    MAX_ALLOCATIONS = 1024
};

typedef struct allocation {
    CUdeviceptr address;
    uint64_t size;
    uint64_t made_ns;
    const char *function;
    trace_origin origin;
} allocation;

/* The latest, freed ones included: their records may still be on the way. */
static allocation allocations[MAX_ALLOCATIONS];
static size_t added;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The latest allocation in the range that was made by then. */
static const allocation *find(CUdeviceptr address, uint64_t size, uint64_t when_ns)
{
    for (size_t age = 1; age <= added && age <= MAX_ALLOCATIONS; age++) {
        const allocation *each = &allocations[(added - age) % MAX_ALLOCATIONS];
        if (each->address < address + size && address < each->address + each->size &&
            each->made_ns <= when_ns)
            return each;
    }
    return NULL;
}

void cuda_managed_add(const trace_call *call, CUdeviceptr address, uint64_t size)
{
    pthread_mutex_lock(&lock);
    /* A loop that gets the same block again and again must not push the others out. */
    const allocation *before = find(address, size, UINT64_MAX);
    if (!before || before->address != address || before->size != size ||
        before->origin != call->origin)
        allocations[added++ % MAX_ALLOCATIONS] =
            (allocation){address, size, call->begin_ns, call->function, call->origin};
    pthread_mutex_unlock(&lock);
}

void cuda_managed_report(CUdeviceptr address, const cuda_move *move)
{
    pthread_mutex_lock(&lock);
    const allocation *found = find(address, move->bytes, move->end_ns);
    if (!found)
        found = find(address, move->bytes, UINT64_MAX);
    if (found)
        cuda_count_move(found->function, found->origin, move);
    else
        cuda_count_move("page migration", TRACE_NO_ORIGIN, move);
    pthread_mutex_unlock(&lock);
}
