/* A program written for zcbuf 0.1. NEVER EDIT THIS FILE.
 *
 * With no argument it runs frames on OpenCL, shared and copied, and checks their bytes. Given a
 * device's name, it only opens that and prints its stored timings. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef TODAYS_HEADERS
#include <zcbuf/opencl.h>
#include <zcbuf/tune.h>
#else
#include "declarations.h"
#endif

enum {
    SIZE = 65536,
    FRAMES = 3,
    GUARD = 0x5AFE,
};

#define REQUIRE(condition) require(condition, #condition)
#define OK(call) REQUIRE((call) == ZCB_OK)
#define CL(name) ((__typeof__(name) *)zcb_driver_function(device, #name))

static zcb_device *device;
static cl_command_queue queue;
static cl_kernel kernel;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "failed: %s: %s\n", what, zcb_error());
    exit(EXIT_FAILURE);
}

static void invert(zcb_buffer *input, zcb_buffer *output)
{
    zcb_use uses[] = {ZCB_USE(input, ZCB_READ), ZCB_USE(output, ZCB_OVERWRITE)};
    OK(zcb_opencl_begin(queue, uses, 2));
    REQUIRE(uses[0].handle && uses[1].handle);
    OK(zcb_opencl_set_arg(kernel, 0, &uses[0]));
    OK(zcb_opencl_set_arg(kernel, 1, &uses[1]));
    size_t items = SIZE;
    REQUIRE(!CL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    OK(zcb_opencl_end(queue, uses, 2));
}

static void run_frame(zcb_buffer *input, zcb_buffer *output, size_t frame)
{
    zcb_use fill = ZCB_USE(input, ZCB_OVERWRITE);
    OK(zcb_cpu_begin(&fill));
    for (size_t i = 0; i < SIZE; i++)
        ((unsigned char *)fill.data)[i] = (unsigned char)(i % 251 + frame);
    REQUIRE(zcb_release(input) == ZCB_ERR_CONFLICT);
    OK(zcb_cpu_end(&fill));

    invert(input, output);

    zcb_use result = ZCB_USE(output, ZCB_READ, .offset = 64, .size = SIZE - 64);
    OK(zcb_cpu_begin(&result));
    for (size_t i = 64; i < SIZE; i++)
        REQUIRE(((unsigned char *)result.data)[i - 64] == (unsigned char)~(i % 251 + frame));
    OK(zcb_cpu_end(&result));
}

static void run_frames(zcb_policy policy, zcb_verdict verdict)
{
    static _Alignas(4096) unsigned char own[SIZE];
    zcb_buffer *input, *output;
    OK(zcb_alloc(device,
                 ZCB_DESC(.size = SIZE, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE,
                          .policy = policy, .flags = ZCB_NO_OVERRIDE),
                 &input));
    OK(zcb_wrap(device, own, ZCB_DESC(.size = SIZE, .flow = ZCB_TO_CPU, .policy = policy),
                &output));
    for (size_t frame = 0; frame < FRAMES; frame++)
        run_frame(input, output, frame);

    struct {
        zcb_buffer_info info;
        uint64_t guard;
    } guarded = {ZCB_INIT(zcb_buffer_info), GUARD};
    OK(zcb_buffer_get_info(output, &guarded.info));
    REQUIRE(guarded.guard == GUARD && guarded.info.size == SIZE);
    REQUIRE(guarded.info.verdict == verdict && guarded.info.flags & ZCB_FIXED_ADDRESS);
    REQUIRE((guarded.info.bytes_to_cpu != 0) == (verdict == ZCB_COPIED));
    OK(zcb_release(input));
    OK(zcb_release(output));
    REQUIRE(own[0] == (unsigned char)~(FRAMES - 1));
}

static void run_both_ways(void)
{
    const char *source = "kernel void invert(global const uchar *from, global uchar *to)"
                         "{ to[get_global_id(0)] = ~from[get_global_id(0)]; }";
    cl_context context = zcb_opencl_context(device);
    queue = CL(clCreateCommandQueue)(context, zcb_opencl_device_id(device), 0, NULL);
    cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    REQUIRE(!CL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL));
    kernel = CL(clCreateKernel)(program, "invert", NULL);
    REQUIRE(queue && kernel);

    run_frames(ZCB_MUST_SHARE, ZCB_SHARED);
    run_frames(ZCB_MUST_COPY, ZCB_COPIED);
    puts("the frames are right, shared and copied");

    CL(clReleaseKernel)(kernel);
    CL(clReleaseProgram)(program);
    CL(clReleaseCommandQueue)(queue);
}

static void print_timings(void)
{
    const char *method;
    for (size_t i = 0; (method = zcb_method_name(device, i)); i++) {
        zcb_costs costs = ZCB_INIT(zcb_costs);
        zcb_status status = zcb_tuned_costs(device, method, &costs);
        REQUIRE(status == ZCB_OK || status == ZCB_END);
        if (status == ZCB_OK)
            printf("%s %.0f %.0f\n", method, costs.fixed_ns, costs.spread * 1000);
    }
}

int main(int argc, char **argv)
{
    OK(zcb_open(argc > 1 ? argv[1] : "opencl", ZCB_OPTIONS(.wait = ZCB_WAIT_SLEEP), &device));
    if (argc > 1)
        print_timings();
    else
        run_both_ways();
    zcb_close(device);
    return EXIT_SUCCESS;
}
