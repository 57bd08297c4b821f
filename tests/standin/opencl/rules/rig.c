#include "rig.h"

#include <sys/mman.h>

struct rig rig;

static cl_mem kept[16];
static size_t kept_count;
static struct {
    void *start;
    size_t size;
} pages[4];
static size_t pages_count;

bool model_among(const char *models)
{
    const char *model = getenv("ZCBUF_STANDIN_OPENCL");
    for (; model && *models; models += strcspn(models, " ") + 1)
        if (strncmp(model, models, strcspn(models, " ")) == 0)
            return true;
    return false;
}

void rig_find_device(void)
{
    cl_platform_id platforms[3];
    cl_uint count = 0;
    OK(clGetPlatformIDs(3, platforms, &count));
    rig.platform = platforms[count - 1];
    OK(clGetDeviceIDs(rig.platform, CL_DEVICE_TYPE_GPU, 1, &rig.device, NULL));
    rig.count = clGetExtensionFunctionAddressForPlatform(rig.platform, STANDIN_OPENCL_COUNT);
    rig.inject = clGetExtensionFunctionAddressForPlatform(rig.platform, STANDIN_OPENCL_FAIL);
    rig.take_violations =
        clGetExtensionFunctionAddressForPlatform(rig.platform, STANDIN_OPENCL_TAKE_VIOLATIONS);
}

void rig_open(void)
{
    const char *source = "kernel void copy_plus_one(global const uchar *src, global uchar *dst)"
                         "{ dst[get_global_id(0)] = src[get_global_id(0)] + 1; }"
                         "kernel void zcb_probe(global const uchar *src, global uchar *dst)"
                         "{ dst[get_global_id(0)] = ~src[get_global_id(0)]; }";
    rig.context = clCreateContext(NULL, 1, &rig.device, NULL, NULL, NULL);
    rig.queue = clCreateCommandQueue(rig.context, rig.device, 0, NULL);
    cl_program program = clCreateProgramWithSource(rig.context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 1, &rig.device, NULL, NULL, NULL));
    rig.copy_plus_one = clCreateKernel(program, "copy_plus_one", NULL);
    rig.probe = clCreateKernel(program, "zcb_probe", NULL);
    OK(clReleaseProgram(program));
}

void rig_close(void)
{
    OK(clReleaseKernel(rig.probe));
    OK(clReleaseKernel(rig.copy_plus_one));
    OK(clReleaseCommandQueue(rig.queue));
    OK(clReleaseContext(rig.context));
}

int tidy_up(void **state)
{
    (void)state;
    if (rig.queue)
        OK(clFinish(rig.queue));
    while (kept_count)
        OK(clReleaseMemObject(kept[--kept_count]));
    for (; pages_count; pages_count--)
        munmap(pages[pages_count - 1].start, pages[pages_count - 1].size);
    return rig.take_violations(NULL, 0) ? -1 : 0;
}

cl_mem keep(cl_mem buffer)
{
    assert_non_null(buffer);
    assert_true(kept_count < sizeof kept / sizeof(cl_mem));
    return kept[kept_count++] = buffer;
}

unsigned char *new_pages(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(start != MAP_FAILED && pages_count < sizeof pages / sizeof *pages);
    pages[pages_count].start = start;
    pages[pages_count++].size = size;
    return start;
}

cl_mem new_buffer(cl_mem_flags flags, size_t size, void *host)
{
    return keep(clCreateBuffer(rig.context, flags, size, host, NULL));
}

unsigned char *map(cl_mem buffer, cl_map_flags flags, size_t size)
{
    cl_int error = 1;
    void *pointer =
        clEnqueueMapBuffer(rig.queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, &error);
    OK(error);
    return pointer;
}

void unmap(cl_mem buffer, void *pointer)
{
    OK(clEnqueueUnmapMemObject(rig.queue, buffer, pointer, 0, NULL, NULL));
    OK(clFinish(rig.queue));
}

void launch_on(cl_command_queue queue, cl_kernel kernel, cl_mem src, cl_mem dst, cl_event after,
               cl_event *event)
{
    size_t size = 0;
    size_t group = 1;
    OK(clGetMemObjectInfo(dst, CL_MEM_SIZE, sizeof size, &size, NULL));
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &src));
    OK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &dst));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &group, after != NULL,
                              after ? &after : NULL, event));
}

void run(cl_kernel kernel, cl_mem src, cl_mem dst)
{
    launch_on(rig.queue, kernel, src, dst, NULL, NULL);
    OK(clFinish(rig.queue));
}

unsigned char first_device_byte(cl_mem buffer)
{
    unsigned char byte = 0;
    OK(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, 1, &byte, 0, NULL, NULL));
    return byte;
}

void expect_violation(const char *words)
{
    char text[256];
    assert_true(rig.take_violations(text, sizeof text) > 0);
    if (!strstr(text, words))
        fail_msg("the violation was '%s', not '%s'", text, words);
}
