#include "fixture.h"

#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct gpu gpu;

static sem_t gate;

int open_gpu(void **state)
{
    (void)state;
    /* No test is to depend on how fast it runs. */
    standin_cuda_set_delay(UINT_MAX);
    OK(cuInit(0));
    OK(cuCtxCreate_v2(&gpu.context, 0, 0));
    OK(cuModuleLoadData(&gpu.module, ".version 6.0\n.target sm_30\n.entry zcb_probe("));
    OK(cuModuleGetFunction(&gpu.probe, gpu.module, "zcb_probe"));
    OK(cuStreamCreate(&gpu.streams[0], CU_STREAM_NON_BLOCKING));
    OK(cuStreamCreate(&gpu.streams[1], CU_STREAM_NON_BLOCKING));
    OK(cuEventCreate(&gpu.event, CU_EVENT_DISABLE_TIMING));
    OK(cuMemAlloc(&gpu.device, BYTES));
    OK(cuMemHostAlloc((void **)&gpu.pinned, BYTES, CU_MEMHOSTALLOC_DEVICEMAP));
    OK(cuMemHostGetDevicePointer(&gpu.mapped, gpu.pinned, 0));
    memset(gpu.pinned, 0, BYTES);
    return 0;
}

int close_gpu(void **state)
{
    (void)state;
    if (cuCtxSynchronize() == CUDA_SUCCESS) {
        OK(cuMemFreeHost(gpu.pinned));
        OK(cuMemFree(gpu.device));
        OK(cuEventDestroy(gpu.event));
        OK(cuStreamDestroy(gpu.streams[0]));
        OK(cuStreamDestroy(gpu.streams[1]));
        OK(cuModuleUnload(gpu.module));
    }
    OK(cuCtxDestroy(gpu.context));
    return standin_cuda_take_violations() == 0 ? 0 : -1;
}

int attribute(CUdevice_attribute which)
{
    int value = 0;
    return cuDeviceGetAttribute(&value, which, 0) == CUDA_SUCCESS ? value : 0;
}

CUresult invert(CUdeviceptr from, CUdeviceptr to, CUstream stream)
{
    unsigned vectors = BYTES / 16;
    return cuLaunchKernel(gpu.probe, 2, 1, 1, 3, 1, 1, 0, stream, (void *[]){&from, &to, &vectors},
                          NULL);
}

unsigned char download(CUdeviceptr address)
{
    unsigned char byte = 0;
    OK(cuMemcpyDtoH(&byte, address, 1));
    return byte;
}

bool cpu_faults_at(CUdeviceptr address)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    bool faults = syscall(SYS_write, ends[1], (uintptr_t)address, 1) < 0 && errno == EFAULT;
    close(ends[0]);
    close(ends[1]);
    return faults;
}

static void wait_at_gate(void *unused)
{
    (void)unused;
    while (sem_wait(&gate) != 0)
        continue;
}

void hold_stream(CUstream stream)
{
    assert_int_equal(sem_init(&gate, 0, 0), 0);
    OK(cuLaunchHostFunc(stream, wait_at_gate, NULL));
}

void release_stream(void)
{
    assert_int_equal(sem_post(&gate), 0);
}
