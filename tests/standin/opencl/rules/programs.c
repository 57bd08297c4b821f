/* The other ways in which programs get and run kernels reach PoCL too. */
#include "rig.h"

static cl_program from_source(const char *source)
{
    return clCreateProgramWithSource(rig.context, 1, &source, NULL, NULL);
}

/* Runs the program's only kernel, which must add one, and releases the program. */
static void check_and_release(cl_program program)
{
    cl_kernel kernel = NULL;
    OK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    OK(clReleaseProgram(program));
    cl_mem buffer = new_buffer(CL_MEM_COPY_HOST_PTR, 1, (char[]){41});
    run(kernel, buffer, buffer);
    assert_int_equal(first_device_byte(buffer), 42);
    OK(clReleaseKernel(kernel));
}

static void a_program_is_rebuilt_from_its_binary(void **state)
{
    (void)state;
    cl_program first =
        from_source("kernel void add(global char *a, global char *b) {*b = *a + 1;}");
    OK(clBuildProgram(first, 0, NULL, NULL, NULL, NULL));
    size_t size = 0;
    OK(clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = new_pages(size);
    OK(clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    OK(clReleaseProgram(first));

    cl_program second =
        clCreateProgramWithBinary(rig.context, 1, &rig.device, &size, &binary, NULL, NULL);
    OK(clBuildProgram(second, 1, &rig.device, NULL, NULL, NULL));
    check_and_release(second);
}

static void a_program_is_compiled_and_linked(void **state)
{
    (void)state;
    const char *header_name = "one.h";
    cl_program header = from_source("#define ONE 1\n");
    cl_program part =
        from_source("#include \"one.h\"\n"
                    "kernel void add(global char *a, global char *b) {*b = *a + ONE;}");
    OK(clCompileProgram(part, 0, NULL, NULL, 1, &header, &header_name, NULL, NULL));
    check_and_release(clLinkProgram(rig.context, 0, NULL, NULL, 1, &part, NULL, NULL, NULL));
    OK(clReleaseProgram(part));
    OK(clReleaseProgram(header));
}

static void a_profiling_queue_gives_times_in_order(void **state)
{
    (void)state;
    cl_command_queue queue =
        clCreateCommandQueue(rig.context, rig.device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_mem buffer = new_buffer(0, SMALL, NULL);
    cl_event done = NULL;
    launch_on(queue, rig.copy_plus_one, buffer, buffer, NULL, &done);
    OK(clWaitForEvents(1, &done));
    cl_ulong before = 1;
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++) {
        cl_ulong time = 0;
        OK(clGetEventProfilingInfo(done, name, sizeof time, &time, NULL));
        assert_true(time >= before);
        before = time;
    }
    OK(clReleaseEvent(done));
    OK(clReleaseCommandQueue(queue));
}

/* No model differs in these. */
const struct rule program_rules[] = {
    RULE(a_program_is_rebuilt_from_its_binary, "intel "),
    RULE(a_program_is_compiled_and_linked, "intel "),
    RULE(a_profiling_queue_gives_times_in_order, "intel "),
    {.models = NULL},
};
