/* traced-opencl SCENE [mended] */
#include "tests/trace_opencl/programs/rig.h"

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
bool is_mended;

static cl_program program;
static cl_kernel kernels[2];

static cl_kernel kernel_named(const char *name, cl_kernel *kept)
{
    const char *source =
        "kernel void add_four(global uchar *v) { v[get_global_id(0)] += 4; }"
        "kernel void slow(global uint *v)"
        "{ uint x = *v; for (int i = 0; i < 1 << 25; i++) x = x * x + i; *v = x; }";
    if (!program) {
        program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    }
    if (!*kept)
        *kept = clCreateKernel(program, name, NULL);
    REQUIRE(*kept);
    return *kept;
}

cl_kernel add_four(void)
{
    return kernel_named("add_four", &kernels[0]);
}

void launch(cl_kernel kernel, cl_mem buffer, size_t size)
{
    /* PoCL compiles a kernel again for each size of group. */
    size_t group = size < 64 ? 1 : 64;
    if (buffer)
        CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &group, NO_EVENTS));
}

void launch_slow_kernel(cl_mem buffer)
{
    launch(kernel_named("slow", &kernels[1]), buffer, 1);
}

cl_mem new_buffer(cl_mem_flags flags, size_t size, void *host)
{
    cl_mem buffer = clCreateBuffer(context, flags, size, host, NULL);
    REQUIRE(buffer);
    return buffer;
}

unsigned char *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    void *start = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, NO_EVENTS, NULL);
    REQUIRE(start);
    return start;
}

void unmap(cl_mem buffer, void *pointer)
{
    CL(clEnqueueUnmapMemObject(queue, buffer, pointer, NO_EVENTS));
}

unsigned char *filled(size_t size, int value)
{
    void *bytes;
    REQUIRE(posix_memalign(&bytes, 4096, size) == 0);
    return memset(bytes, value, size);
}

bool all_are(const unsigned char *bytes, size_t size, int value)
{
    return bytes[0] == (unsigned char)value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

void look_up(void *pointer, const char *name)
{
    void *address = clGetExtensionFunctionAddressForPlatform(platform, name);
    REQUIRE(address);
    memcpy(pointer, &address, sizeof address);
}

static const scene *scene_named(const char *name)
{
    const scene *const lists[] = {counting_scenes,  pointer_scenes, hand_over_scenes,
                                  unchanged_scenes, story_scenes,   NULL};
    for (size_t i = 0; lists[i]; i++)
        for (const scene *candidate = lists[i]; candidate->name; candidate++)
            if (strcmp(candidate->name, name) == 0)
                return candidate;
    return NULL;
}

int main(int count, char **arguments)
{
    const scene *chosen = count > 1 ? scene_named(arguments[1]) : NULL;
    is_mended = count == 3 && strcmp(arguments[2], "mended") == 0;
    if (!chosen || count != 2 + is_mended) {
        fputs("usage: traced-opencl SCENE [mended]\n", stderr);
        return 2;
    }
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    REQUIRE(queue);

    chosen->play();

    CL(clFinish(queue));
    for (size_t i = 0; i < 2; i++)
        if (kernels[i])
            CL(clReleaseKernel(kernels[i]));
    if (program)
        CL(clReleaseProgram(program));
    CL(clReleaseCommandQueue(queue));
    CL(clReleaseContext(context));
    return 0;
}
