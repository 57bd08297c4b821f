/* Broken rules are reported, and calls can be counted and made to fail. */
#include "rig.h"

static void kernels_keep_off_mapped_buffers(void **state)
{
    (void)state;
    cl_mem mapped = new_buffer(CL_MEM_ALLOC_HOST_PTR, SMALL, NULL);
    cl_mem other = new_buffer(0, SMALL, NULL);
    unsigned char *bytes = map(mapped, CL_MAP_WRITE, 1);
    run(rig.copy_plus_one, mapped, other);
    expect_violation("copy_plus_one ran on a buffer that is mapped for writing");
    unmap(mapped, bytes);

    bytes = map(mapped, CL_MAP_READ, 1);
    run(rig.copy_plus_one, mapped, other);
    assert_int_equal(rig.count("violations"), 0);
    run(rig.copy_plus_one, other, mapped);
    expect_violation("copy_plus_one wrote a buffer that is mapped for reading");
    OK(clEnqueueWriteBuffer(rig.queue, mapped, CL_TRUE, 0, 1, "x", 0, NULL, NULL));
    expect_violation("a transfer wrote a buffer that is mapped for reading");
    unmap(mapped, bytes);
}

static void overlapping_host_pointers_are_not_used_together(void **state)
{
    (void)state;
    unsigned char *host = new_pages(2 * SMALL);
    cl_mem first = new_buffer(CL_MEM_USE_HOST_PTR, SMALL, host);
    cl_mem overlapping = new_buffer(CL_MEM_USE_HOST_PTR, SMALL, host + SMALL / 2);
    run(rig.copy_plus_one, first, new_buffer(CL_MEM_USE_HOST_PTR, SMALL, host + SMALL));
    unsigned char *lent = map(first, MAP_BOTH, SMALL);
    run(rig.copy_plus_one, overlapping, overlapping);
    unmap(first, lent);
    assert_int_equal(rig.count("violations"), 0);
    run(rig.copy_plus_one, first, overlapping);
    expect_violation("overlapping");
}

static void mappings_are_ended_properly(void **state)
{
    (void)state;
    cl_mem buffer = clCreateBuffer(rig.context, 0, SMALL, NULL, NULL);
    unsigned char *bytes = map(buffer, CL_MAP_WRITE, SMALL);
    cl_int error = 0;
    clEnqueueMapBuffer(rig.queue, buffer, CL_TRUE, CL_MAP_WRITE, 8, 8, 0, NULL, NULL, &error);
    assert_int_equal(error, CL_INVALID_OPERATION);
    assert_int_equal(clEnqueueUnmapMemObject(rig.queue, buffer, bytes + 1, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    expect_violation("not a mapping");
    assert_int_equal(rig.count("live_mappings"), 1);
    OK(clReleaseMemObject(buffer));
    expect_violation("still mapped");
}

static void a_released_buffer_is_refused(void **state)
{
    (void)state;
    cl_mem buffer = clCreateBuffer(rig.context, 0, SMALL, NULL, NULL);
    run(rig.copy_plus_one, buffer, buffer);
    OK(clReleaseMemObject(buffer));
    assert_int_equal(clEnqueueTask(rig.queue, rig.copy_plus_one, 0, NULL, NULL),
                     CL_INVALID_KERNEL_ARGS);
    expect_violation("is a buffer that was released");
    assert_int_equal(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    expect_violation("after its last release");
}

static void sub_buffers_keep_the_base_alignment(void **state)
{
    (void)state;
    cl_uint bits = 0;
    OK(clGetDeviceInfo(rig.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL));
    cl_mem parent = new_buffer(CL_MEM_COPY_HOST_PTR, SMALL, new_pages(SMALL));
    cl_buffer_region region = {bits / 16, 64};
    cl_int error = 0;
    assert_null(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error));
    assert_int_equal(error, CL_MISALIGNED_SUB_BUFFER_OFFSET);

    region.origin = bits / 8;
    cl_mem part = keep(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL));
    run(rig.copy_plus_one, part, part);
    unsigned char *bytes = map(parent, CL_MAP_READ, SMALL);
    assert_memory_equal(bytes + region.origin - 1, "\0\1", 2);
    unmap(parent, bytes);
}

static void calls_newer_than_the_model_fail(void **state)
{
    (void)state;
    bool old = model_among("mali-r14 mali-unlisted vivante ");
    cl_int error = 1;
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(rig.context, rig.device, NULL, &error);
    assert_int_equal(error, old ? CL_INVALID_OPERATION : CL_SUCCESS);
    if (queue)
        OK(clReleaseCommandQueue(queue));
    cl_version version = 0;
    assert_int_equal(
        clGetDeviceInfo(rig.device, CL_DEVICE_NUMERIC_VERSION, sizeof version, &version, NULL),
        old ? CL_INVALID_VALUE : CL_SUCCESS);
    assert_int_equal(clEnqueueSVMFree(rig.queue, 0, NULL, NULL, NULL, 0, NULL, NULL),
                     CL_INVALID_OPERATION);
}

static void the_nth_call_can_be_made_to_fail(void **state)
{
    (void)state;
    long long calls = rig.count("clCreateBuffer");
    long long objects = rig.count("live_objects");
    assert_true(rig.inject("clCreateBuffer", 2, CL_OUT_OF_RESOURCES));
    new_buffer(0, SMALL, NULL);
    cl_int error = 0;
    assert_null(clCreateBuffer(rig.context, 0, SMALL, NULL, &error));
    assert_int_equal(error, CL_OUT_OF_RESOURCES);
    new_buffer(0, SMALL, NULL);
    assert_int_equal(rig.count("clCreateBuffer") - calls, 3);
    assert_int_equal(rig.count("live_objects") - objects, 2);

    assert_false(rig.inject("clNothing", 1, CL_OUT_OF_RESOURCES));
    assert_int_equal(rig.count("clNothing"), -1);
}

const struct rule protocol_rules[] = {
    RULE(kernels_keep_off_mapped_buffers, WORKING),
    RULE(overlapping_host_pointers_are_not_used_together, WORKING),
    RULE(mappings_are_ended_properly, WORKING),
    RULE(a_released_buffer_is_refused, WORKING),
    RULE(sub_buffers_keep_the_base_alignment, WORKING),
    RULE(calls_newer_than_the_model_fail, WORKING),
    RULE(the_nth_call_can_be_made_to_fail, WORKING),
    {.models = NULL},
};
