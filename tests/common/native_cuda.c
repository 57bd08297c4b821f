#include "native_cuda.h"

#include "harness.h"
#include "rig.h"
#include "tests/standin/cuda/standin_cuda.h"

#include <semaphore.h>
#include <stdlib.h>

static sem_t *held_by;

void push_context(CUcontext context)
{
    DRIVER_OK(cuCtxPushCurrent, context);
}

void pop_context(void)
{
    CUcontext popped = NULL;
    DRIVER_OK(cuCtxPopCurrent, &popped);
}

static void *context_of(zcb_device *device)
{
    return zcb_cuda_context(device);
}

static zcb_status adopt(void *context, const zcb_options *options, zcb_device **device)
{
    return zcb_cuda_adopt(context, options, device);
}

static CUdevice hardware(void)
{
    CUdevice device = 0;
    CUDA_OK(cuCtxGetDevice, &device);
    return device;
}

static void *context_create(void)
{
    /* Every driver has this version, while the header's own differs from toolkit to toolkit. */
    typedef CUresult create_call(CUcontext *, unsigned, CUdevice);
    create_call *create = (create_call *)driver_function("cuCtxCreate_v2");
    CUcontext context = NULL;
    CHECK(create(&context, CU_CTX_MAP_HOST, hardware()) == CUDA_SUCCESS);
    pop_context();
    return context;
}

static void context_destroy(void *context)
{
    DRIVER_OK(cuCtxDestroy, context);
}

static void *queue_create(void *context)
{
    CUstream stream = NULL;
    push_context(context);
    DRIVER_OK(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    pop_context();
    return stream;
}

static void finish(void *queue)
{
    CUDA_OK(cuStreamSynchronize, queue);
}

static void queue_destroy(void *queue)
{
    finish(queue);
    CUDA_OK(cuStreamDestroy, queue);
}

static void *memory_create(size_t size)
{
    CUdeviceptr address = 0;
    CUDA_OK(cuMemAlloc, &address, size);
    return (void *)(uintptr_t)address;
}

static void memory_read(void *queue, void *memory, void *to, size_t size)
{
    CUDA_OK(cuMemcpyDtoHAsync, to, (uintptr_t)memory, size, queue);
    finish(queue);
}

static void memory_destroy(void *memory)
{
    CUDA_OK(cuMemFree, (uintptr_t)memory);
}

static size_t largest_allocation(void)
{
    size_t size = 0;
    CUDA_OK(cuDeviceTotalMem, &size, hardware());
    return size;
}

static void wait_to_be_let_go(void *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
    sem_destroy(semaphore);
    free(semaphore);
}

static void hold(void *queue)
{
    held_by = malloc(sizeof *held_by);
    CHECK(held_by && sem_init(held_by, 0, 0) == 0);
    CUDA_OK(cuLaunchHostFunc, queue, wait_to_be_let_go, held_by);
}

static void let_go(void)
{
    sem_post(held_by);
}

static zcb_status end_at_event(void *queue, zcb_use *uses, size_t count)
{
    CUevent event = NULL;
    CUDA_OK(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    CUDA_OK(cuEventRecord, event, queue);
    zcb_status status = zcb_cuda_end_at(event, uses, count);
    CUDA_OK(cuEventDestroy, event);
    return status;
}

static bool is_stand_in(void)
{
    return zcb_driver_function(rig.device, "standin_cuda_fail") != NULL;
}

static size_t take_violations(void)
{
    return is_stand_in() ? DRIVER(standin_cuda_take_violations)() : 0;
}

static bool fail_next(const char *call, int error)
{
    if (!is_stand_in())
        return false;
    DRIVER(standin_cuda_fail)(call, error ? 1 : 0, error);
    return true;
}

const native_api native_cuda = {
    .context_of = context_of,
    .adopt = adopt,
    .context_create = context_create,
    .context_destroy = context_destroy,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .finish = finish,
    .memory_create = memory_create,
    .memory_read = memory_read,
    .memory_destroy = memory_destroy,
    .largest_allocation = largest_allocation,
    .hold = hold,
    .let_go = let_go,
    .end_at_event = end_at_event,
    .handle_of = zcb_cuda_address,
    .fail_next = fail_next,
    .take_violations = take_violations,
};
