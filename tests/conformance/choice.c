/* Proofs, policies, the chooser and the environment's overrides. */
#include "suite.h"

static const char *mirror_name(void)
{
    static char name[32];
    snprintf(name, sizeof name, "%s.mirror", rig.info.api);
    return name;
}

static bool some_method_shares(void)
{
    const char *method = NULL;
    for (size_t i = 0; (method = allocating_method(i)); i++)
        if (proof_of(method).verdict == ZCB_SHARED)
            return true;
    return false;
}

static void require_sharing(void)
{
    if (!some_method_shares())
        skip_because("no method is proved to share");
}

static zcb_buffer_info choice_on(zcb_device *device, zcb_desc *desc)
{
    zcb_buffer *buffer = NULL;
    OK(zcb_alloc(device, desc, &buffer));
    zcb_buffer_info info = info_of(buffer);
    OK(zcb_release(buffer));
    return info;
}

TEST_ONCE(every_method_has_a_verdict_with_a_reason)
{
    const char *method = NULL;
    for (size_t i = 0; (method = zcb_method_name(rig.device, i)); i++) {
        note("%s", method);
        CHECK(strncmp(method, mirror_name(), strlen(rig.info.api) + 1) == 0);
        for (size_t earlier = 0; earlier < i; earlier++)
            CHECK(strcmp(method, zcb_method_name(rig.device, earlier)) != 0);
        zcb_method_info info = proof_of(method);
        CHECK(info.verdict <= ZCB_UNAVAILABLE && info.reason[0]);
        CHECK(!info.reads_at_once || info.fixed_address);
    }
    zcb_method_info mirror = proof_of(mirror_name());
    CHECK(mirror.verdict == ZCB_COPIED && mirror.can_wrap && mirror.reads_at_once);
}

TEST_ONCE(proofs_leave_no_trace_in_the_counters)
{
    zcb_device *device = another_device(NULL);
    const char *method = NULL;
    for (size_t i = 0; (method = zcb_method_name(device, i)); i++)
        OK(zcb_prove(device, method, &(zcb_method_info)ZCB_INIT(zcb_method_info)));
    zcb_counters counters = counters_of(device);
    CHECK(counters.live_buffers == 0 && counters.requested_bytes == 0);
    CHECK(counters.bytes_to_gpu == 0 && counters.bytes_to_cpu == 0);
}

TEST_ONCE(a_policy_rules_named_methods_in_or_out)
{
    const char *method = NULL;
    for (size_t i = 0; (method = allocating_method(i)); i++) {
        note("%s", method);
        zcb_verdict verdict = proof_of(method).verdict;
        zcb_desc *desc = CONFIGURED(.size = SMALL, .method = method, .policy = ZCB_MUST_SHARE);
        zcb_buffer *buffer = NULL;
        if (verdict == ZCB_SHARED) {
            assert_int_equal(choice_on(rig.device, desc).verdict, ZCB_SHARED);
            desc->policy = ZCB_MUST_COPY;
        }
        REFUSED(ZCB_ERR_NO_METHOD, method, zcb_alloc(rig.device, desc, &buffer));
        desc->policy = ZCB_FASTEST;
        if (verdict != ZCB_UNAVAILABLE)
            assert_int_equal(choice_on(rig.device, desc).verdict, verdict);
    }
}

TEST_ONCE(a_buffers_policy_comes_before_its_devices)
{
    zcb_device *copying = another_device(ZCB_OPTIONS(.policy = ZCB_MUST_COPY));
    zcb_device *sharing = another_device(ZCB_OPTIONS(.policy = ZCB_MUST_SHARE));
    zcb_desc *desc = ZCB_DESC(.size = SMALL, .gpu_use = ZCB_USE_SPARSE);
    assert_int_equal(choice_on(copying, desc).verdict, ZCB_COPIED);
    desc->policy = ZCB_MUST_COPY;
    assert_int_equal(choice_on(sharing, desc).verdict, ZCB_COPIED);

    desc = ZCB_DESC(.size = SMALL, .gpu_use = ZCB_USE_MANY);
    if (!some_method_shares()) {
        zcb_buffer *buffer = NULL;
        REFUSED(ZCB_ERR_NO_METHOD, "cop", zcb_alloc(sharing, desc, &buffer));
        return;
    }
    assert_int_equal(choice_on(sharing, desc).verdict, ZCB_SHARED);
    desc->policy = ZCB_MUST_SHARE;
    assert_int_equal(choice_on(copying, desc).verdict, ZCB_SHARED);
}

TEST_ONCE(across_a_link_data_read_once_is_shared_and_data_reused_is_copied)
{
    if (rig.info.kind != ZCB_DEVICE_DISCRETE)
        skip_because("the device is not across a link");
    require_sharing();
    zcb_desc *frame = ZCB_DESC(.size = 6220800, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE);
    assert_int_equal(choice_on(rig.device, frame).verdict, ZCB_SHARED);
    frame->gpu_use = ZCB_USE_SPARSE;
    assert_int_equal(choice_on(rig.device, frame).verdict, ZCB_SHARED);
    frame->gpu_use = ZCB_USE_MANY;
    assert_string_equal(choice_on(rig.device, frame).method, mirror_name());
    frame->gpu_passes = 20;
    assert_string_equal(choice_on(rig.device, frame).method, mirror_name());
}

TEST_ONCE(large_narrow_frames_are_shared)
{
    require_sharing();
    if (rig.info.kind != ZCB_DEVICE_DISCRETE)
        skip_because("the device is not across a link");
    zcb_desc *frame = ZCB_DESC(.size = 24 * MIB, .gpu_use = ZCB_USE_ONCE, .gpu_width = ZCB_NARROW);
    for (frame->flow = ZCB_BOTH_WAYS; frame->flow < ZCB_GPU_ONLY; frame->flow++)
        assert_int_equal(choice_on(rig.device, frame).verdict, ZCB_SHARED);
}

TEST_ONCE(a_cpu_device_shares_even_data_that_is_reused)
{
    if (rig.info.kind != ZCB_DEVICE_CPU)
        skip_because("the device is not a CPU");
    require_sharing();
    zcb_desc *frame = ZCB_DESC(.size = MIB, .gpu_use = ZCB_USE_MANY, .gpu_passes = 20);
    assert_int_equal(choice_on(rig.device, frame).verdict, ZCB_SHARED);
}

TEST_ONCE(the_choice_repeats_and_avoids_methods_that_do_not_suit)
{
    zcb_device *fresh = another_device(NULL);
    for (unsigned variant = 0; variant < 4 * 4 * 2; variant++) {
        zcb_desc *desc = ZCB_DESC(.size = SMALL, .flow = (zcb_flow)(variant % 4),
                                  .gpu_use = (zcb_gpu_use)(variant / 4 % 4),
                                  .gpu_width = (zcb_gpu_width)(variant / 16));
        note("flow %d, use %d, width %d", desc->flow, desc->gpu_use, desc->gpu_width);
        zcb_buffer_info info = choice_on(rig.device, desc);
        assert_string_equal(info.method, choice_on(fresh, desc).method);
        CHECK(info.verdict == proof_of(info.method).verdict);
        CHECK(info.verdict != ZCB_MIGRATED);
        CHECK(desc->flow == ZCB_GPU_ONLY || !mentions(info.method, "write_combined"));
    }
}

TEST_ONCE(a_fallback_says_why_the_better_method_failed)
{
    configuration usual = configured;
    configured = (configuration){"must-share", ZCB_MUST_SHARE, NULL};
    require_support(0, true);
    configured = usual;
    uint8_t *memory = pages(2 * page_size());
    zcb_buffer *aligned = WRAP(memory, .size = page_size(), .gpu_use = ZCB_USE_SPARSE);
    zcb_buffer *odd = WRAP(memory + page_size() + 4, .size = SMALL, .gpu_use = ZCB_USE_SPARSE);
    zcb_buffer_info info = info_of(odd);
    CHECK(info_of(aligned).verdict == ZCB_SHARED && info.verdict == ZCB_COPIED);
    if (!mentions(info.reason, info_of(aligned).method) || !mentions(info.reason, "align|multiple"))
        FAIL("the reason is only: %s", info.reason);
}

TEST_ONCE(the_environments_policy_replaces_the_programs_policy_and_method)
{
    const char *const spellings[] = {"must-copy", "MUST-COPY", " Must-Copy\t", "must-copy\r\n"};
    zcb_device *earlier = another_device(NULL);
    zcb_desc *desc =
        ZCB_DESC(.size = SMALL, .policy = ZCB_MUST_SHARE, .method = allocating_method(0));
    for (size_t i = 0; i < COUNT(spellings); i++) {
        note("\"%s\"", spellings[i]);
        set_variable("ZCBUF_POLICY", spellings[i]);
        zcb_device *device = another_device(ZCB_OPTIONS(.policy = ZCB_MUST_SHARE));
        assert_string_equal(choice_on(device, desc).method, mirror_name());
    }

    require_sharing();
    desc = ZCB_DESC(.size = SMALL, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_SPARSE,
                    .cpu_use = ZCB_CPU_FILLS);
    assert_int_equal(choice_on(earlier, desc).verdict, ZCB_SHARED);
    desc->method = mirror_name();
    set_variable("ZCBUF_POLICY", "must-share");
    assert_int_equal(choice_on(another_device(NULL), desc).verdict, ZCB_SHARED);
    set_variable("ZCBUF_POLICY", "fastest");
    assert_int_equal(choice_on(another_device(NULL), desc).verdict, ZCB_SHARED);
}

TEST_ONCE(the_environments_method_replaces_the_programs_policy_and_method)
{
    const char *method = NULL;
    for (size_t i = 0; (method = allocating_method(i)); i++) {
        if (proof_of(method).verdict == ZCB_UNAVAILABLE)
            continue;
        char spelling[64];
        snprintf(spelling, sizeof spelling, " %c%s ", method[0] - 'a' + 'A', method + 1);
        note("\"%s\"", spelling);
        set_variable("ZCBUF_METHOD", spelling);
        zcb_desc *desc = ZCB_DESC(.size = SMALL, .flags = ZCB_ACCEPT_POINTER,
                                  .policy = ZCB_MUST_SHARE, .method = mirror_name());
        assert_string_equal(choice_on(another_device(NULL), desc).method, method);
    }
}

TEST_ONCE(a_buffer_can_refuse_the_environments_policy_and_method)
{
    require_sharing();
    zcb_desc *desc = ZCB_DESC(.size = SMALL, .policy = ZCB_MUST_SHARE, .flags = ZCB_NO_OVERRIDE);
    zcb_device *device = another_device(ZCB_OPTIONS(.policy = ZCB_MUST_COPY));
    assert_int_equal(zcb_policy_override(device), ZCB_POLICY_DEFAULT);
    set_variable("ZCBUF_METHOD", mirror_name());
    device = another_device(ZCB_OPTIONS(.policy = ZCB_MUST_COPY));
    assert_int_equal(zcb_policy_override(device), ZCB_FASTEST);
    assert_int_equal(choice_on(device, desc).verdict, ZCB_SHARED);
    set_variable("ZCBUF_POLICY", "must-copy");
    device = another_device(NULL);
    assert_int_equal(zcb_policy_override(device), ZCB_MUST_COPY);
    assert_int_equal(choice_on(device, desc).verdict, ZCB_SHARED);
}

TEST_ONCE(empty_variables_are_ignored_and_bad_ones_named)
{
    const char *const names[] = {"ZCBUF_POLICY", "ZCBUF_METHOD", "ZCBUF_WAIT"};
    for (size_t i = 0; i < COUNT(names); i++) {
        zcb_device *device = NULL;
        set_variable(names[i], "some%sthing");
        REFUSED(ZCB_ERR_INVALID, names[i], zcb_open(NULL, NULL, &device));
        REFUSED(ZCB_ERR_INVALID, "some%sthing", rig.native->adopt(rig.context, NULL, &device));
        CHECK(!device);
        set_variable(names[i], "");
    }
    set_variable("ZCBUF_WAIT", " Sleep ");
    zcb_device *device = another_device(ZCB_OPTIONS(.policy = ZCB_MUST_COPY));
    zcb_buffer *buffer = filled(alloc_on(device, ZCB_DESC(.size = SMALL)));
    assert_int_equal(info_of(buffer).verdict, ZCB_COPIED);
    ON_GPU(buffer, ZCB_WRITE);
    ON_CPU(buffer, ZCB_READ);
}
