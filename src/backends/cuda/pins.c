/* Registering host memory. A range can be registered only once in a process, so buffers over the
 * very same range share a registration, and one that the caller made is used but never undone. */
#include <pthread.h>
#include <stdlib.h>

#include "backends/cuda/backend.h"

typedef struct pin {
    zcb_interval interval;
    CUcontext context;
    bool read_only;
    size_t users;
} pin;

static pthread_mutex_t pins_lock = PTHREAD_MUTEX_INITIALIZER;
static zcb_intervals pins;

static zcb_status find_address(zcb_memory *memory)
{
    CUdeviceptr address;
    ZCB_TRY(ZCB_CU(cuMemHostGetDevicePointer_v2, &address, memory->cpu, 0));
    memory->address = address;
    return ZCB_OK;
}

static bool allocation_of(unsigned char *byte, unsigned long long *id)
{
    CUdeviceptr address;
    return zcb_cu.cuMemHostGetDevicePointer_v2(&address, byte, 0) == CUDA_SUCCESS &&
           zcb_cu.cuPointerGetAttribute(id, CU_POINTER_ATTRIBUTE_BUFFER_ID, address) ==
               CUDA_SUCCESS;
}

static bool is_pinned_whole(const zcb_memory *memory)
{
    unsigned long long first;
    unsigned long long last;
    return allocation_of(memory->cpu, &first) &&
           allocation_of(memory->cpu + memory->size - 1, &last) && first == last;
}

static zcb_status join(pin *ours, const zcb_cuda *cuda, zcb_memory *memory)
{
    uintptr_t begin = (uintptr_t)memory->cpu;
    /* A part would keep the whole pinned after its owner has unmapped the rest. */
    if (begin != ours->interval.begin || begin + memory->size != ours->interval.end ||
        ours->context != cuda->context || (ours->read_only && !memory->read_only))
        return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
                               "the range overlaps one that is registered for another buffer");
    ZCB_TRY(find_address(memory));
    ours->users++;
    memory->state = ours;
    return ZCB_OK;
}

static zcb_status pin_locked(const zcb_cuda *cuda, zcb_memory *memory)
{
    uintptr_t begin = (uintptr_t)memory->cpu;
    zcb_interval *known = zcb_intervals_find(&pins, begin, begin + memory->size, NULL, NULL);
    if (known)
        return join(ZCB_OWNER(known, pin, interval), cuda, memory);

    unsigned flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    flags |= memory->read_only && cuda->pins_read_only ? ZCB_CUDA_REGISTER_READ_ONLY : 0;
    zcb_status status = ZCB_CU(cuMemHostRegister_v2, memory->cpu, memory->size, flags);
    if (status != ZCB_OK)
        return is_pinned_whole(memory) ? find_address(memory) : status;

    pin *made = malloc(sizeof *made);
    status = made ? find_address(memory) : ZCB_OUT_OF_MEMORY();
    if (status != ZCB_OK) {
        zcb_cu.cuMemHostUnregister(memory->cpu);
        free(made);
        return status;
    }
    *made = (pin){.context = cuda->context, .read_only = memory->read_only, .users = 1};
    zcb_intervals_add(&pins, &made->interval, begin, begin + memory->size);
    memory->state = made;
    return ZCB_OK;
}

zcb_status zcb_cuda_pin(zcb_device *device, zcb_memory *memory)
{
    zcb_cuda_scope scope;
    ZCB_TRY(zcb_cuda_enter(zcb_cuda_of(device)->context, &scope));
    pthread_mutex_lock(&pins_lock);
    zcb_status status = pin_locked(zcb_cuda_of(device), memory);
    pthread_mutex_unlock(&pins_lock);
    return zcb_cuda_leave(&scope, status);
}

void zcb_cuda_unpin(zcb_device *device, zcb_memory *memory)
{
    pin *ours = memory->state;
    if (!ours)
        return;
    pthread_mutex_lock(&pins_lock);
    if (--ours->users == 0) {
        ZCB_CUDA_DO_IN_CONTEXT(device, zcb_cu.cuMemHostUnregister((void *)ours->interval.begin));
        zcb_intervals_remove(&pins, &ours->interval);
        free(ours);
    }
    pthread_mutex_unlock(&pins_lock);
}
