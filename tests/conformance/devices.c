/* Listing, opening and adopting devices, and keeping them apart. */
#include "suite.h"

static zcb_device_info describe(zcb_device *device)
{
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    OK(zcb_device_get_info(device, &info));
    return info;
}

static void check_is_the_rigs(const zcb_device_info *info)
{
    assert_string_equal(info->id, rig.info.id);
    assert_string_equal(info->api, rig.info.api);
    assert_string_equal(info->name, rig.info.name);
    assert_string_equal(info->driver, rig.info.driver);
    CHECK(info->kind == rig.info.kind);
    /* Vulkan tells how a buffer must be aligned only once there is a VkDevice. */
    CHECK(info->alignment == rig.info.alignment ||
          (mentions(info->api, "vulkan") && rig.info.alignment % info->alignment == 0));
}

static zcb_status try_open(const char *name, const zcb_options *options)
{
    static max_align_t nothing;
    zcb_device *device = (zcb_device *)&nothing;
    zcb_status status = zcb_open(name, options, &device);
    CHECK(status == ZCB_OK || !device);
    if (status == ZCB_OK)
        defer(close_device, device);
    return status;
}

TEST_ONCE(the_list_has_the_open_device_once)
{
    CHECK(rig.info.name[0] && rig.info.driver[0]);
    assert_in_range(rig.info.kind, ZCB_DEVICE_DISCRETE, ZCB_DEVICE_CPU);
    CHECK(rig.info.alignment >= 16 && (rig.info.alignment & (rig.info.alignment - 1)) == 0);

    zcb_device_info info = ZCB_INIT(zcb_device_info);
    size_t found = 0;
    size_t index = 0;
    for (; zcb_list(index, &info) == ZCB_OK; index++) {
        if (strcmp(info.id, rig.info.id) == 0) {
            check_is_the_rigs(&info);
            found++;
        }
    }
    assert_int_equal(found, 1);
    EXPECT(ZCB_END, zcb_list(index, &info));
    EXPECT(ZCB_END, zcb_list(SIZE_MAX, &info));
}

TEST_ONCE(a_device_opens_by_id_by_api_and_by_the_environment)
{
    const char *const names[] = {rig.info.id, "auto", NULL, rig.info.api};
    set_variable("ZCBUF_DEVICE", rig.info.id);
    for (size_t i = 0; i < COUNT(names); i++) {
        zcb_device *device = NULL;
        OK(zcb_open(names[i], NULL, &device));
        zcb_device_info info = describe(device);
        zcb_close(device);
        if (names[i] == rig.info.api)
            assert_string_equal(info.api, rig.info.api);
        else
            check_is_the_rigs(&info);
    }
}

TEST_ONCE(unknown_devices_and_bad_options_are_refused_by_name)
{
    char missing[32];
    snprintf(missing, sizeof missing, "%s:999", rig.info.api);
    REFUSED(ZCB_ERR_NO_DEVICE, missing, try_open(missing, NULL));

    const char *const malformed[] = {"abacus",    "opencl:x", "cuda:-1",
                                     "opencl:0x", "cuda:",    "opencl:18446744073709551616"};
    for (size_t i = 0; i < COUNT(malformed); i++) {
        note("\"%s\"", malformed[i]);
        zcb_status status = try_open(malformed[i], NULL);
        CHECK(status == ZCB_ERR_INVALID || status == ZCB_ERR_NO_DEVICE);
        CHECK(mentions(zcb_error(), malformed[i]));
    }
    REFUSED(ZCB_ERR_INVALID, "policy", try_open(NULL, ZCB_OPTIONS(.policy = (zcb_policy)4)));
    REFUSED(ZCB_ERR_INVALID, "wait", try_open(NULL, ZCB_OPTIONS(.wait = (zcb_wait_mode)2)));

    set_variable("ZCBUF_DEVICE", missing);
    REFUSED(ZCB_ERR_NO_DEVICE, missing, try_open("auto", NULL));
    OK(try_open(rig.info.id, NULL));
}

TEST_NO_DRIVER(without_a_driver_the_error_names_the_missing_file)
{
    set_variable("ZCBUF_OPENCL_LIBRARY", "/nonexistent/libOpenCL.so.1");
    set_variable("ZCBUF_CUDA_LIBRARY", "/nonexistent/libcuda.so.1");
    set_variable("ZCBUF_VULKAN_LIBRARY", "/nonexistent/libvulkan.so.1");
    set_variable("ZCBUF_LEVEL_ZERO_LIBRARY", "/nonexistent/libze_loader.so.1");
    set_variable("ZCBUF_DEVICE", "auto");
    EXPECT(ZCB_END, zcb_list(0, &(zcb_device_info)ZCB_INIT(zcb_device_info)));
    REFUSED(ZCB_ERR_NO_DEVICE, "driver|/nonexistent", try_open(NULL, NULL));
#ifdef ZCB_HAVE_OPENCL
    REFUSED(ZCB_ERR_NO_DEVICE, "/nonexistent/libOpenCL.so.1", try_open("opencl", NULL));
#endif
#ifdef ZCB_HAVE_CUDA
    REFUSED(ZCB_ERR_NO_DEVICE, "/nonexistent/libcuda.so.1", try_open("cuda:0", NULL));
#endif
}

TEST_NO_DRIVER(a_library_that_is_no_driver_is_refused)
{
    set_variable("ZCBUF_OPENCL_LIBRARY", "libc.so.6");
    set_variable("ZCBUF_CUDA_LIBRARY", "libc.so.6");
    set_variable("ZCBUF_VULKAN_LIBRARY", "libc.so.6");
    set_variable("ZCBUF_LEVEL_ZERO_LIBRARY", "libc.so.6");
    set_variable("ZCBUF_DEVICE", "auto");
    REFUSED(ZCB_ERR_NO_DEVICE, "libc.so.6", try_open(NULL, NULL));
}

TEST_ONCE(an_unknown_driver_function_is_null)
{
    CHECK(zcb_driver_function(rig.device, "noSuchFunction") == NULL);
}

TEST_ONCE(an_adopted_context_stays_the_callers)
{
    void *context = foreign_context();
    void *queue = foreign_queue(context);
    for (int round = 0; round < 2; round++) {
        zcb_device *device = device_on(context, NULL);
        zcb_device_info info = describe(device);
        check_is_the_rigs(&info);
        CHECK(rig.native->context_of(device) == context);

        /* An empty bracket still takes a mirror's bytes there and back. */
        zcb_use use = ZCB_USE(
            filled(alloc_on(device, ZCB_DESC(.size = SMALL, .policy = ZCB_MUST_COPY))), ZCB_WRITE);
        OK(gpu_begin(queue, &use, 1));
        OK(gpu_end(queue, &use, 1));
        ON_CPU(use.buffer, ZCB_READ);
        COPIED(use.buffer, SMALL, SMALL);
        release(use.buffer);
        close_device(device);
    }
}

TEST_ONCE(queues_and_buffers_of_two_contexts_do_not_mix)
{
    if (runtime_is("level-zero-integrated-old|level-zero-discrete-old"))
        skip_because("an old Level Zero driver cannot tell a list's context");
    void *context = foreign_context();
    void *queue = foreign_queue(context);
    zcb_buffer *ours = FILLED(.size = SMALL);
    zcb_buffer *theirs = filled(alloc_on(device_on(context, NULL), ZCB_DESC(.size = SMALL)));
    const char *cause = "context|device";
    REFUSED(ZCB_ERR_WRONG_DEVICE, cause, gpu_begin(queue, &ZCB_USE(ours, ZCB_READ), 1));
    REFUSED(ZCB_ERR_WRONG_DEVICE, cause, gpu_begin(rig.queue, &ZCB_USE(theirs, ZCB_READ), 1));
    REFUSED(ZCB_ERR_WRONG_DEVICE, cause, runner_release_after(rig.runner, rig.queue, theirs));
    ON_GPU(ours, ZCB_READ);
    ON_CPU(theirs, ZCB_READ);
}

TEST_EACH(a_bracket_refuses_buffers_of_two_devices)
{
    zcb_use uses[] = {
        ZCB_USE(FILLED(.size = SMALL), ZCB_OVERWRITE),
        ZCB_USE(filled(alloc_on(another_device(NULL), ZCB_DESC(.size = SMALL))), ZCB_READ)};
    REFUSED(ZCB_ERR_WRONG_DEVICE, "device", gpu_begin(rig.queue, uses, 2));
    CHECK(!uses[0].token && !uses[1].token);
    ON_GPU(uses[0].buffer, ZCB_READ);
    ON_GPU(uses[1].buffer, ZCB_READ);
}

TEST_ONCE(a_block_goes_back_to_the_device_that_made_it)
{
    zcb_device *other = device_on(foreign_context(), NULL);
    zcb_buffer *theirs = filled(alloc_on(other, ZCB_DESC(.size = MIB)));
    uint64_t hits = counters_of(rig.device).pool_hits;
    disown(theirs);
    OK(join_thread(start_thread(call_release, theirs)));

    ON_GPU(FILLED(.size = MIB), ZCB_READ, .size = SMALL);
    assert_int_equal(counters_of(rig.device).pool_hits, hits);
    CHECK(counters_of(other).idle_bytes >= MIB && counters_of(other).live_buffers == 0);
}
