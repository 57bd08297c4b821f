/* Makes one mistake on purpose, so that a test can show that Oclgrind or LeakSanitizer sees it.
 * It calls the loader directly: the checks must not rest on the library that they check. */
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *kernels = "kernel void zcb_probe(global int *p, int i) { p[i] = 1; }\n"
                             "kernel void other(global int *p, int i) { p[i] = 1; }\n";

enum {
    WORDS = 64,
    /* A stale pointer on a driver's stack can hide one leaked object, but not all of these. */
    ROUNDS = 16
};

static void *loader;
static const char *mistake;

static void *find(const char *name)
{
    void *function = loader ? dlsym(loader, name) : NULL;
    if (!function) {
        fprintf(stderr, "the OpenCL loader or its %s is missing\n", name);
        exit(2);
    }
    return function;
}

#define CL(name) ((__typeof__(&cl##name))find("cl" #name))

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(2);
    }
}

static bool makes(const char *name)
{
    return strcmp(mistake, name) == 0;
}

static void lose_memory(void)
{
    /* Several, since a stale copy of the last pointer may stay on the stack. */
    for (int i = 0; i < 4; i++)
        puts(strdup(mistake)); /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void launch(cl_command_queue queue, cl_kernel kernel, cl_mem buffer)
{
    cl_int index = makes("overrun") ? WORDS : 0;
    size_t one = 1;
    cl_event done = NULL;
    check(CL(SetKernelArg)(kernel, 0, sizeof(cl_mem), &buffer));
    check(CL(SetKernelArg)(kernel, 1, sizeof index, &index));
    check(CL(EnqueueNDRangeKernel)(queue, kernel, 1, NULL, &one, NULL, 0, NULL, &done));
    check(CL(Finish)(queue));
    if (!makes("leak-event"))
        check(CL(ReleaseEvent)(done));
}

static void use_buffer(cl_context context, cl_command_queue queue, cl_kernel kernel)
{
    cl_int status = CL_SUCCESS;
    size_t size = WORDS * sizeof(cl_int);
    cl_mem buffer = CL(CreateBuffer)(context, CL_MEM_READ_WRITE, size, NULL, &status);
    check(status);
    void *mapped =
        CL(EnqueueMapBuffer)(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status);
    check(status);
    if (makes("stay-mapped"))
        launch(queue, kernel, buffer);
    check(CL(EnqueueUnmapMemObject)(queue, buffer, mapped, 0, NULL, NULL));
    launch(queue, kernel, buffer);
    if (!makes("leak-mem"))
        check(CL(ReleaseMemObject)(buffer));
}

static void use_context(cl_device_id device, const char *kernel_name)
{
    cl_int status = CL_SUCCESS;
    cl_context context = CL(CreateContext)(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = CL(CreateCommandQueue)(context, device, 0, &status);
    check(status);
    cl_program program = CL(CreateProgramWithSource)(context, 1, &kernels, NULL, &status);
    check(status);
    check(CL(BuildProgram)(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = CL(CreateKernel)(program, kernel_name, &status);
    check(status);
    for (int round = 0; round < ROUNDS; round++)
        use_buffer(context, queue, kernel);
    check(CL(ReleaseKernel)(kernel));
    check(CL(ReleaseProgram)(program));
    check(CL(ReleaseCommandQueue)(queue));
    check(CL(ReleaseContext)(context));
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: misbehave MISTAKE KERNEL\n", stderr);
        return 2;
    }
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    check(CL(GetPlatformIDs)(1, &platform, NULL));
    check(CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));

    mistake = argv[1];
    use_context(device, argv[2]);
    if (makes("leak-malloc"))
        lose_memory();

    /* A second, faultless context must not wipe out the evidence against the first. */
    mistake = "none";
    use_context(device, argv[2]);
    return 0;
}
