/* usage: arm-import-suite native|shared|mirrored [PATTERN], under `zcbuf run` */
#include "tests/arm_import/fixture.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tools/intercept/calls.h"
#include "tools/intercept/signature.h"

enum {
    MOST_PLATFORMS = 8
};

cl_icd_dispatch cl;
import_function import;
void *library;
cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;

static cl_program program;
static const char *expected_way;
static const char *source =
    "__kernel void add_one(__global const uint *from, __global uint *to)\n"
    "{ to[get_global_id(0)] = from[get_global_id(0)] + 1; }\n"
    "#ifdef __IMAGE_SUPPORT__\n"
    "__kernel void add_one_to_image(__read_only image1d_buffer_t from, __global uint *to)\n"
    "{ to[get_global_id(0)] = read_imageui(from, (int)get_global_id(0)).x + 1; }\n"
    "#endif\n";

bool imports_are(const char *way)
{
    return strcmp(way, expected_way) == 0;
}

void skip_on(const char *runtime)
{
    const char *present = getenv("ZCBUF_TEST_RUNTIME");
    if (present && strcmp(present, runtime) == 0)
        skip();
}

cl_uint *new_pages(void)
{
    void *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    return pages;
}

frame new_frame(cl_mem_flags flags)
{
    frame made = {.words = new_pages()};
    cl_int code = 1;
    made.buffer = import(context, flags, NULL, made.words, BYTES, &code);
    SUCCEEDS(code);
    return made;
}

void free_frame(frame memory)
{
    SUCCEEDS(cl.clReleaseMemObject(memory.buffer));
    munmap(memory.words, BYTES);
}

cl_int outcome(cl_mem_flags flags, const cl_import_properties_arm *properties, void *memory,
               size_t size)
{
    cl_int code = 1;
    cl_mem buffer = import(context, flags, properties, memory, size, &code);
    assert_true((buffer != NULL) == (code == CL_SUCCESS));
    if (buffer)
        SUCCEEDS(cl.clReleaseMemObject(buffer));
    return code;
}

void fill(cl_uint *words, size_t count, cl_uint base)
{
    for (cl_uint i = 0; i < count; i++)
        words[i] = base + i;
}

bool holds(const cl_uint *words, size_t count, cl_uint base)
{
    /* From the end, which a copy that is still running reaches last. */
    for (size_t i = count; i-- > 0;)
        if (words[i] != base + i)
            return false;
    return true;
}

cl_kernel new_named_kernel(const char *name)
{
    return cl.clCreateKernel(program, name, NULL);
}

cl_kernel new_kernel(cl_mem from, cl_mem to)
{
    cl_kernel kernel = new_named_kernel("add_one");
    SUCCEEDS(cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &from));
    SUCCEEDS(cl.clSetKernelArg(kernel, 1, sizeof(cl_mem), &to));
    return kernel;
}

cl_event add_one(cl_command_queue on, cl_mem from, cl_mem to, size_t count, cl_event wait)
{
    cl_kernel kernel = new_kernel(from, to);
    cl_event event;
    SUCCEEDS(cl.clEnqueueNDRangeKernel(on, kernel, 1, NULL, &count, &(size_t){64}, wait != NULL,
                                       wait ? &wait : NULL, &event));
    SUCCEEDS(cl.clReleaseKernel(kernel));
    return event;
}

void wait_and_release(cl_event event)
{
    SUCCEEDS(cl.clWaitForEvents(1, &event));
    SUCCEEDS(cl.clReleaseEvent(event));
}

/* The last platform, since a stand-in may put empty ones first. */
static bool open_library(const char *file)
{
    library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
#define LOOK_UP(result, ...)                                                                       \
    cl.NAME(__VA_ARGS__) = (__typeof__(cl.NAME(__VA_ARGS__)))dlsym(library, NAME_TEXT(__VA_ARGS__));
    OPENCL_CALLS(LOOK_UP)
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS || !count)
        return false;
    platform = platforms[count - 1];
    return cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS;
}

static bool set_up(void)
{
    if (!open_library("libOpenCL.so.1") && !open_library("libmali.so"))
        return false;
    import =
        (import_function)cl.clGetExtensionFunctionAddressForPlatform(platform, "clImportMemoryARM");
    context = cl.clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = cl.clCreateCommandQueue(context, device, 0, NULL);
    program = cl.clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    return import && queue && cl.clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !set_up()) {
        fprintf(stderr, "this needs an argument, an OpenCL device and clImportMemoryARM\n");
        return 1;
    }
    expected_way = argv[1];
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    int failures = test_interface() + test_data() + test_dma_bufs();
    cl.clReleaseProgram(program);
    cl.clReleaseCommandQueue(queue);
    cl.clReleaseContext(context);
    return failures != 0;
}
