/* OpenCL buffers that kernels know by address, and the call that passes either kind. */
#include "suite.h"

#include "tests/common/native_opencl.h"

static void release_kernel(void *kernel)
{
    DRIVER_OK(clReleaseKernel, kernel);
}

static cl_kernel kernel_that_adds_one(void)
{
    const char *source = "__kernel void add_one(__global uchar *bytes, uint offset)"
                         "{ bytes[offset + get_global_id(0)]++; }";
    cl_program program = DRIVER(clCreateProgramWithSource)(rig.context, 1, &source, NULL, NULL);
    DRIVER_OK(clBuildProgram, program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = DRIVER(clCreateKernel)(program, "add_one", NULL);
    DRIVER_OK(clReleaseProgram, program);
    CHECK(kernel);
    defer(release_kernel, kernel);
    return kernel;
}

static void add_one_to_a_range(cl_kernel kernel, zcb_buffer *buffer)
{
    const size_t group = 1;
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE, .offset = 37, .size = 8);
    OK(zcb_opencl_begin(rig.queue, &use, 1));
    cl_uint offset = (cl_uint)use.handle_offset;
    OK(zcb_opencl_set_arg(kernel, 0, &use));
    DRIVER_OK(clSetKernelArg, kernel, 1, sizeof offset, &offset);
    DRIVER_OK(clEnqueueNDRangeKernel, rig.queue, kernel, 1, NULL, &use.size, &group, 0, NULL, NULL);
    OK(zcb_opencl_end(rig.queue, &use, 1));
    for (size_t i = 0; i < use.size; i++)
        model_of(buffer)[use.offset + i]++;
    ON_CPU(buffer, ZCB_READ);
}

TEST_ONCE_ON("opencl", one_way_to_set_an_argument_serves_every_method)
{
    cl_kernel kernel = kernel_that_adds_one();
    cl_kernel for_pointers = kernel_that_adds_one();
    const char *method = NULL;
    for (size_t i = 0; (method = allocating_method(i)); i++) {
        note("%s", method);
        zcb_method_info proof = proof_of(method);
        if (proof.verdict != ZCB_UNAVAILABLE)
            add_one_to_a_range(proof.pointer_only ? for_pointers : kernel,
                               FILLED(.size = SMALL, .method = method));
    }

    note("bad arguments");
    zcb_use use = ZCB_USE(FILLED(.size = SMALL), ZCB_READ, .offset = 8);
    REFUSED(ZCB_ERR_INVALID, "kernel", zcb_opencl_set_arg(NULL, 0, &use));
    REFUSED(ZCB_ERR_INVALID, "use", zcb_opencl_set_arg(kernel, 0, NULL));
    REFUSED(ZCB_ERR_INVALID, "buffer", zcb_opencl_set_arg(kernel, 0, &ZCB_USE(NULL, ZCB_READ)));
    REFUSED(ZCB_ERR_INVALID, "offset", zcb_opencl_set_arg(kernel, 0, &use));
    OK(zcb_cpu_begin(&use));
    EXPECT(ZCB_ERR_INVALID, zcb_opencl_set_arg(kernel, 0, &use));
    OK(zcb_cpu_end(&use));
    use.offset = 0;
    REFUSED(ZCB_ERR_DRIVER, "CL_INVALID_ARG_INDEX", zcb_opencl_set_arg(kernel, 9, &use));
    CHECK(!zcb_opencl_address(NULL));
}

TEST_EACH_ON("opencl", a_bare_pointer_is_given_only_to_a_caller_who_accepts_one)
{
    zcb_buffer *buffer = ALLOC(.size = SMALL);
    const char *method = info_of(buffer).method;
    bool pointer_only = proof_of(method).pointer_only;
    CHECK(pointer_only == !zcb_opencl_mem(buffer));
    CHECK(!pointer_only || configured.method);
    if (pointer_only)
        REFUSED(ZCB_ERR_NO_METHOD, "ZCB_ACCEPT_POINTER",
                zcb_alloc(rig.device, ZCB_DESC(.size = SMALL, .method = method), &buffer));
}

TEST_ONCE_ON("opencl", a_required_pointer_is_given_under_every_policy_or_refused)
{
    zcb_desc *desc = ZCB_DESC(.size = SMALL, .flags = ZCB_REQUIRE_POINTER, .policy = ZCB_MUST_COPY);
    zcb_buffer *buffer;
    if (proof_of("opencl.usm_host").verdict == ZCB_UNAVAILABLE) {
        REFUSED(ZCB_ERR_NO_METHOD, "a pointer is required", zcb_alloc(rig.device, desc, &buffer));
        return;
    }
    cl_kernel kernel = kernel_that_adds_one();
    for (zcb_policy policy = ZCB_FASTEST; policy <= ZCB_MUST_COPY; policy++) {
        note("policy %d", policy);
        buffer = FILLED(.size = SMALL, .flags = ZCB_REQUIRE_POINTER, .policy = policy);
        CHECK(zcb_opencl_address(buffer) && !zcb_opencl_mem(buffer));
        add_one_to_a_range(kernel, buffer);
        CHECK((info_of(buffer).bytes_to_cpu != 0) == (policy == ZCB_MUST_COPY));
    }
}

TEST_EACH_ON("opencl", svm_and_usm_have_one_address_on_both_sides)
{
    zcb_use use = ZCB_USE(ALLOC(.size = SMALL), ZCB_OVERWRITE);
    OK(zcb_cpu_begin(&use));
    void *wanted = mentions(info_of(use.buffer).method, "svm|usm") ? use.data : NULL;
    OK(zcb_cpu_end(&use));
    CHECK(zcb_opencl_address(use.buffer) == wanted);
}

TEST_ONCE_ON("opencl", system_svm_shares_what_no_cl_mem_could)
{
    if (proof_of("opencl.svm_system").verdict != ZCB_SHARED)
        skip_because("the device does not share by system SVM");
    /* Neighbours, whose ranges would overlap if they were widened to an aligned handle. */
    uint8_t *memory = pages(page_size());
    uint32_t flags = ZCB_ACCEPT_OFFSET | ZCB_ACCEPT_POINTER;
    zcb_buffer *left = WRAP(memory + 1, .size = 50, .flags = flags, .policy = ZCB_MUST_SHARE);
    zcb_buffer *right = WRAP(memory + 51, .size = 50, .flags = flags, .policy = ZCB_MUST_SHARE);
    CHECK(zcb_opencl_address(right) == memory + 51 && info_of(right).handle_offset == 0);
    transfer(rig.queue, left, right);
    release_into(right, memory + 51);
}

TEST_ONCE_ON("opencl", streaming_to_a_card_proves_no_method_but_the_one_it_gets)
{
    if (!runtime_is("standin-opencl-discrete"))
        skip_because("only the stand-in for a card counts what its driver copies");
    zcb_device *device = another_device(ZCB_OPTIONS(.profile = ZCB_PROFILE_NONE));
    long long copied = stand_in_count("hidden_bytes");
    zcb_desc *frame = ZCB_DESC(.size = MIB, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE,
                               .flags = ZCB_ACCEPT_POINTER);
    assert_string_equal(info_of(alloc_on(device, frame)).method, "opencl.nv_host");
    CHECK(stand_in_count("hidden_bytes") == copied);
}
