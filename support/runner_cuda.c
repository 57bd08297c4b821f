#include "support/cuda_calls.h"
#include "support/runner_api.h"

typedef struct cuda_runner {
    runner base;
    cuda_calls cu;
    CUcontext context;
    CUmodule module;
} cuda_runner;

static bool checked(const cuda_runner *self, const char *call, CUresult result)
{
    return result == CUDA_SUCCESS || runner_fail("%s failed: %s (%d)", call,
                                                 cuda_result_name(&self->cu, result), (int)result);
}

static bool enter(const cuda_runner *self)
{
    return checked(self, "cuCtxPushCurrent", self->cu.CtxPushCurrent(self->context));
}

static bool leave(const cuda_runner *self, const char *call, CUresult result)
{
    CUcontext popped;
    self->cu.CtxPopCurrent(&popped);
    return checked(self, call, result);
}

/* Makes one driver call with the device's context current, and gives whether it worked. */
#define CALL(self, name, ...) (enter(self) && leave(self, "cu" #name, (self)->cu.name(__VA_ARGS__)))

static bool open_module(runner *gpu, zcb_device *device, const kernel_source *source)
{
    cuda_runner *self = (cuda_runner *)gpu;
    const cuda_calls *cu = &self->cu;
    if (!source->ptx)
        return runner_fail("this program has no CUDA kernels, as it was built without nvcc; "
                           "install nvcc and build again, or use an OpenCL device");
    const char *missing = cuda_calls_load(device, &self->cu);
    if (!cu->CtxPushCurrent || !cu->CtxPopCurrent || !cu->ModuleLoadData || !cu->ModuleUnload ||
        !cu->ModuleGetFunction || !cu->FuncGetAttribute || !cu->StreamCreate ||
        !cu->StreamDestroy || !cu->StreamSynchronize || !cu->LaunchKernel)
        return runner_fail("the CUDA driver lacks functions, among them %s", missing);
    self->context = zcb_cuda_context(device);
    return CALL(self, ModuleLoadData, &self->module, source->ptx);
}

static void close_module(runner *gpu)
{
    cuda_runner *self = (cuda_runner *)gpu;
    if (self->module)
        (void)CALL(self, ModuleUnload, self->module);
}

static bool find(runner *gpu, const char *name, runner_kernel *kernel)
{
    cuda_runner *self = (cuda_runner *)gpu;
    CUfunction function = NULL;
    int threads = 0;
    if (!CALL(self, ModuleGetFunction, &function, self->module, name) ||
        !CALL(self, FuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function))
        return false;
    kernel->handle = function;
    kernel->max_group = (unsigned)threads;
    return true;
}

static void *queue_create(runner *gpu)
{
    cuda_runner *self = (cuda_runner *)gpu;
    CUstream stream = NULL;
    return CALL(self, StreamCreate, &stream, CU_STREAM_NON_BLOCKING) ? stream : NULL;
}

static void queue_destroy(runner *gpu, void *queue)
{
    (void)CALL((cuda_runner *)gpu, StreamDestroy, queue);
}

static bool finish(runner *gpu, void *queue)
{
    return CALL((cuda_runner *)gpu, StreamSynchronize, queue);
}

static bool launch(runner *gpu, void *queue, runner_kernel *kernel, const runner_grid *grid,
                   const runner_arg *args, size_t count)
{
    CUdeviceptr addresses[RUNNER_MAX_ARGS];
    void *values[RUNNER_MAX_ARGS];
    for (size_t i = 0; i < count; i++) {
        if (args[i].use) {
            const zcb_use *use = args[i].use;
            addresses[i] = use->token ? use->address - use->offset : zcb_cuda_address(use->buffer);
            values[i] = &addresses[i];
        } else {
            values[i] = (void *)args[i].value;
        }
    }
    return CALL((cuda_runner *)gpu, LaunchKernel, kernel->handle, grid->groups[0], grid->groups[1],
                1, grid->group_size[0], grid->group_size[1], 1, 0, queue, values, NULL);
}

static zcb_status begin(void *queue, zcb_use *uses, size_t count)
{
    return zcb_cuda_begin(queue, uses, count);
}

static zcb_status end(void *queue, zcb_use *uses, size_t count)
{
    return zcb_cuda_end(queue, uses, count);
}

static zcb_status release_after(void *queue, zcb_buffer *buffer)
{
    return zcb_cuda_release_after(queue, buffer);
}

const runner_api runner_cuda = {
    .name = "cuda",
    .size = sizeof(cuda_runner),
    .open = open_module,
    .close = close_module,
    .find = find,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .finish = finish,
    .launch = launch,
    .begin = begin,
    .end = end,
    .release_after = release_after,
};
