#include "support/opencl_calls.h"
#include "support/runner_api.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct opencl_runner {
    runner base;
    opencl_calls cl;
    cl_context context;
    cl_device_id id;
    cl_program program;
} opencl_runner;

static bool checked(const char *call, cl_int result)
{
    return result == CL_SUCCESS ||
           runner_fail("%s failed: %s (%d)", call, opencl_result_name(result), result);
}

static bool fail_with_build_log(const opencl_runner *self, cl_int result)
{
    size_t size = 0;
    self->cl.GetProgramBuildInfo(self->program, self->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log)
        self->cl.GetProgramBuildInfo(self->program, self->id, CL_PROGRAM_BUILD_LOG, size, log,
                                     NULL);
    runner_fail("clBuildProgram failed: %s (%d)\n%s", opencl_result_name(result), result,
                log ? log : "");
    free(log);
    return false;
}

static bool open_program(runner *gpu, zcb_device *device, const kernel_source *source)
{
    opencl_runner *self = (opencl_runner *)gpu;
    const opencl_calls *cl = &self->cl;
    const char *missing = opencl_calls_load(device, &self->cl);
    if (!cl->CreateProgramWithSource || !cl->BuildProgram || !cl->GetProgramBuildInfo ||
        !cl->ReleaseProgram || !cl->CreateKernel || !cl->ReleaseKernel || !cl->SetKernelArg ||
        !cl->GetKernelWorkGroupInfo || !cl->CreateCommandQueue || !cl->ReleaseCommandQueue ||
        !cl->EnqueueNDRangeKernel || !cl->Finish)
        return runner_fail("the OpenCL driver lacks functions, among them %s", missing);
    self->context = zcb_opencl_context(device);
    self->id = zcb_opencl_device_id(device);

    const char *text = source->opencl;
    cl_int result;
    self->program = cl->CreateProgramWithSource(self->context, 1, &text, NULL, &result);
    if (!checked("clCreateProgramWithSource", result))
        return false;
    result = cl->BuildProgram(self->program, 1, &self->id, "", NULL, NULL);
    return result == CL_SUCCESS || fail_with_build_log(self, result);
}

static void release_kernel(const opencl_runner *self, runner_kernel *kernel)
{
    self->cl.ReleaseKernel(kernel->handle);
    while (kernel->variant) {
        runner_kernel *variant = kernel->variant;
        kernel->variant = variant->variant;
        self->cl.ReleaseKernel(variant->handle);
        free(variant);
    }
}

static void close_program(runner *gpu)
{
    opencl_runner *self = (opencl_runner *)gpu;
    for (runner_kernel *kernel = gpu->kernels; kernel; kernel = kernel->next)
        release_kernel(self, kernel);
    if (self->program)
        self->cl.ReleaseProgram(self->program);
}

static bool find(runner *gpu, const char *name, runner_kernel *kernel)
{
    opencl_runner *self = (opencl_runner *)gpu;
    cl_int result;
    cl_kernel handle = self->cl.CreateKernel(self->program, name, &result);
    if (!checked("clCreateKernel", result))
        return false;
    size_t items = 0;
    result = self->cl.GetKernelWorkGroupInfo(handle, self->id, CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof items, &items, NULL);
    if (!checked("clGetKernelWorkGroupInfo", result)) {
        self->cl.ReleaseKernel(handle);
        return false;
    }
    kernel->handle = handle;
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    kernel->max_group = (unsigned)items;
    return true;
}

static void *queue_create(runner *gpu)
{
    opencl_runner *self = (opencl_runner *)gpu;
    cl_int result;
    cl_command_queue queue = self->cl.CreateCommandQueue(self->context, self->id, 0, &result);
    return checked("clCreateCommandQueue", result) ? queue : NULL;
}

static void queue_destroy(runner *gpu, void *queue)
{
    ((opencl_runner *)gpu)->cl.ReleaseCommandQueue(queue);
}

static bool finish(runner *gpu, void *queue)
{
    return checked("clFinish", ((opencl_runner *)gpu)->cl.Finish(queue));
}

static bool set_buffer(const opencl_calls *cl, cl_kernel kernel, cl_uint index, const zcb_use *use)
{
    if (use->token && use->handle)
        return checked("clSetKernelArg",
                       cl->SetKernelArg(kernel, index, sizeof(cl_mem), &use->handle));
    /* Kernels get the start of the buffer, as they do from a cl_mem. */
    zcb_use start = *use;
    if (!start.handle)
        start.address -= start.offset;
    return zcb_opencl_set_arg(kernel, index, &start) == ZCB_OK || runner_fail("%s", zcb_error());
}

/* NVIDIA's driver refuses to launch a kernel whose argument went from a pointer to a cl_mem. Nor
 * does it keep a released kernel for a queued launch on pointers, so each variant stays. */
static runner_kernel *variant_for(runner *gpu, runner_kernel *kernel, const runner_arg *args,
                                  size_t count)
{
    unsigned pointers = 0;
    for (size_t i = 0; i < count; i++)
        pointers |= args[i].use && !args[i].use->handle ? 1U << i : 0;
    while (kernel->pointer_args != pointers && kernel->variant)
        kernel = kernel->variant;
    if (kernel->pointer_args == pointers)
        return kernel;
    runner_kernel *made = calloc(1, sizeof *made);
    if (!made) {
        runner_fail("out of memory");
        return NULL;
    }
    if (!find(gpu, kernel->name, made)) {
        free(made);
        return NULL;
    }
    made->pointer_args = pointers;
    kernel->variant = made;
    return made;
}

static bool launch(runner *gpu, void *queue, runner_kernel *found, const runner_grid *grid,
                   const runner_arg *args, size_t count)
{
    found = variant_for(gpu, found, args, count);
    if (!found)
        return false;
    cl_kernel kernel = found->handle;
    const opencl_calls *cl = &((opencl_runner *)gpu)->cl;
    for (cl_uint i = 0; i < count; i++) {
        const runner_arg *arg = &args[i];
        bool set = arg->use ? set_buffer(cl, kernel, i, arg->use)
                            : checked("clSetKernelArg",
                                      cl->SetKernelArg(kernel, i, arg->size, arg->value));
        if (!set)
            return false;
    }
    const size_t local[] = {grid->group_size[0], grid->group_size[1]};
    const size_t global[] = {local[0] * grid->groups[0], local[1] * grid->groups[1]};
    return checked("clEnqueueNDRangeKernel",
                   cl->EnqueueNDRangeKernel(queue, kernel, global[1] > 1 ? 2 : 1, NULL, global,
                                            local, 0, NULL, NULL));
}

static zcb_status begin(void *queue, zcb_use *uses, size_t count)
{
    return zcb_opencl_begin(queue, uses, count);
}

static zcb_status end(void *queue, zcb_use *uses, size_t count)
{
    return zcb_opencl_end(queue, uses, count);
}

static zcb_status release_after(void *queue, zcb_buffer *buffer)
{
    return zcb_opencl_release_after(queue, buffer);
}

const runner_api runner_opencl = {
    .name = "opencl",
    .size = sizeof(opencl_runner),
    .open = open_program,
    .close = close_program,
    .find = find,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .finish = finish,
    .launch = launch,
    .begin = begin,
    .end = end,
    .release_after = release_after,
};
