/* A std::vector that an OpenCL kernel works on in place, and that grows between frames. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <zcbuf/zcbuf.hpp>

static void check_cl(cl_int result)
{
    if (result != CL_SUCCESS)
        throw std::runtime_error("OpenCL gave " + std::to_string(result));
}

static void square_all(cl_command_queue queue, cl_kernel square, zcb::Vector<uint32_t> &numbers)
{
    zcb::GpuAccess gpu(queue, zcb::writing(numbers));
    gpu.set_args(square);
    size_t count = numbers.size();
    check_cl(
        clEnqueueNDRangeKernel(queue, square, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
}

int main()
try {
    auto device = zcb::Device::open("opencl");
    cl_context context = zcb_opencl_context(device.get());
    cl_command_queue queue =
        clCreateCommandQueue(context, zcb_opencl_device_id(device.get()), 0, nullptr);
    const char *source = "kernel void square(global uint *v)"
                         "{ uint i = get_global_id(0); v[i] *= v[i]; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    check_cl(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    cl_kernel square = clCreateKernel(program, "square", nullptr);

    zcb::Vector<uint32_t> numbers(65536, 3, device);
    square_all(queue, square, numbers);
    numbers.resize(2 * numbers.size(), 5); /* waits for the kernel, and keeps its results */
    square_all(queue, square, numbers);
    zcb::reclaim(numbers); /* before the CPU reads */
    std::printf("3 squared twice is %u, and 5 squared is %u\n", numbers.front(), numbers.back());

    clReleaseKernel(square);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    return numbers.front() == 81 && numbers.back() == 25 ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
