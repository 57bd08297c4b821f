/* Kernel launches. A kernel's pointers are looked up when it runs. */
#include "call.h"
#include "managed.h"
#include "model.h"
#include "module.h"
#include "stream.h"
#include "tool.h"
#include "violation.h"

#include <limits.h>
#include <string.h>

_Static_assert(sizeof(void *) == sizeof(CUdeviceptr), "a pointer takes its GPU address's place");

enum {
    MAX_GROUPS_Y = 65535,
    THREADS_PER_MULTIPROCESSOR = 2048,
};

typedef struct launch_work {
    work header;
    const kernel *code;
    grid_pair groups;
    grid_pair group_size;
    _Alignas(max_align_t) unsigned char arguments[];
} launch_work;

static CUresult translate(const parameter *pointer, unsigned char *argument, const stream *on)
{
    CUdeviceptr address;
    memcpy(&address, argument, sizeof address);
    REQUIRE(address % pointer->target_alignment == 0, CUDA_ERROR_MISALIGNED_ADDRESS);
    region *found = region_at_device(address);
    if (!found)
        return model->host_page_tables && page_is_mapped(address) ? CUDA_SUCCESS
                                                                  : CUDA_ERROR_ILLEGAL_ADDRESS;
    REQUIRE(found->header.kind != STANDIN_CUDA_DEVICE_MEMORY || found->header.owner == on->context,
            CUDA_ERROR_ILLEGAL_ADDRESS);
    REQUIRE(!pointer->writes || !region_is_read_only(found), CUDA_ERROR_ILLEGAL_ADDRESS);
    TRY(managed_check_kernel(found, on));
    unsigned char *bytes = region_bytes(found, address);
    memcpy(argument, &bytes, sizeof bytes);
    return CUDA_SUCCESS;
}

static CUresult run_launch(void *self, stream *on)
{
    launch_work *task = self;
    for (size_t i = 0; i < task->code->parameter_count; i++) {
        const parameter *each = &task->code->parameters[i];
        if (each->target_alignment > 0)
            TRY(translate(each, task->arguments + each->offset, on));
    }
    pthread_mutex_unlock(&driver_lock);
    grid_run(task->code, task->arguments, task->groups, task->group_size);
    pthread_mutex_lock(&driver_lock);
    return CUDA_SUCCESS;
}

static bool grid_fits(grid_pair groups, grid_pair group_size)
{
    uint64_t threads = (uint64_t)group_size.x * group_size.y;
    return groups.x > 0 && groups.x <= INT_MAX && groups.y > 0 && groups.y <= MAX_GROUPS_Y &&
           threads > 0 && threads <= MAX_BLOCK_THREADS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    REPORT(cuLaunchKernel, f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
           sharedMemBytes, hStream, kernelParams, extra);
    ENTER(NEEDS_CONTEXT);
    if (gridDimZ > 1 || blockDimZ > 1 || sharedMemBytes > 0 || extra)
        return violation(CUDA_ERROR_NOT_SUPPORTED,
                         "a third dimension, dynamic shared memory and `extra` are not modelled");
    grid_pair groups = {gridDimX, gridDimY};
    grid_pair group_size = {blockDimX, blockDimY};
    REQUIRE(kernelParams && gridDimZ == 1 && blockDimZ == 1 && grid_fits(groups, group_size),
            CUDA_ERROR_INVALID_VALUE);
    stream *on;
    const kernel *code;
    TRY(stream_use(hStream, &on));
    REQUIRE(on->context == context_current(), CUDA_ERROR_INVALID_HANDLE);
    TRY(module_find_kernel(f, on->context, &code));

    launch_work *task = work_create(WORK_KERNEL, sizeof *task + code->arguments_size, run_launch);
    task->code = code;
    task->groups = groups;
    task->group_size = group_size;
    for (size_t i = 0; i < code->parameter_count; i++)
        memcpy(task->arguments + code->parameters[i].offset, kernelParams[i],
               code->parameters[i].size);
    stream_submit(on, &task->header);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(pi, CUDA_ERROR_INVALID_VALUE);
    const kernel *code;
    TRY(module_find_kernel(hfunc, context_current(), &code));
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        return violation(CUDA_ERROR_INVALID_VALUE, "function attribute %d is not modelled",
                         (int)attrib);
    *pi = MAX_BLOCK_THREADS;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(numBlocks && blockSize > 0 && dynamicSMemSize == 0, CUDA_ERROR_INVALID_VALUE);
    const kernel *code;
    TRY(module_find_kernel(func, context_current(), &code));
    *numBlocks = blockSize <= MAX_BLOCK_THREADS ? THREADS_PER_MULTIPROCESSOR / blockSize : 0;
    return CUDA_SUCCESS;
}
