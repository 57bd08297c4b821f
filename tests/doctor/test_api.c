/* The doctor's calls and its options, on the stand-in for Intel's driver. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <standin_opencl.h>
#include <string.h>
#include <unistd.h>
#include <zcbuf/diagnose.h>
#include <zcbuf/opencl.h>

#include "tests/doctor/report.h"

static int open_device(void **state)
{
    return zcb_open("opencl", NULL, (zcb_device **)state) == ZCB_OK ? 0 : -1;
}

static int close_device(void **state)
{
    zcb_close(*state);
    return 0;
}

static zcb_method_report report_on(const zcb_diagnosis *diagnosis, const char *name)
{
    zcb_method_report report = ZCB_INIT(zcb_method_report);
    size_t index = 0;
    do
        assert_int_equal(zcb_diagnosis_method(diagnosis, index++, &report), ZCB_OK);
    while (strcmp(report.name, name) != 0);
    return report;
}

static void run_up_to(zcb_diagnosis *diagnosis, const char *step)
{
    while (zcb_diagnosis_next(diagnosis) && strcmp(zcb_diagnosis_next(diagnosis), step) != 0)
        assert_int_equal(zcb_diagnosis_step(diagnosis), ZCB_OK);
    assert_non_null(zcb_diagnosis_next(diagnosis));
}

static void facts_appear_step_by_step(void **state)
{
    zcb_diagnosis *diagnosis;
    assert_int_equal(zcb_diagnosis_create(*state, ZCB_DIAGNOSE_UNTIMED, &diagnosis), ZCB_OK);
    assert_int_equal(report_on(diagnosis, "opencl.use_host_ptr").verdict, ZCB_UNKNOWN);
    run_up_to(diagnosis, "finding the alignment of opencl.use_host_ptr");
    assert_int_equal(report_on(diagnosis, "opencl.use_host_ptr").verdict, ZCB_SHARED);
    assert_int_equal(report_on(diagnosis, "opencl.use_host_ptr").min_alignment, 0);
    run_up_to(diagnosis, "ranking the methods");
    assert_int_equal(report_on(diagnosis, "opencl.use_host_ptr").min_alignment, 64);

    zcb_advice advice = ZCB_INIT(zcb_advice);
    assert_int_equal(zcb_diagnosis_advice(diagnosis, &advice), ZCB_OK);
    assert_null(advice.method[ZCB_FOR_INPUT]);
    assert_int_equal(zcb_diagnosis_step(diagnosis), ZCB_OK);
    assert_int_equal(zcb_diagnosis_advice(diagnosis, &advice), ZCB_OK);
    assert_string_equal(advice.method[ZCB_FOR_INPUT], "opencl.use_host_ptr");
    assert_null(zcb_diagnosis_next(diagnosis));
    assert_int_equal(zcb_diagnosis_step(diagnosis), ZCB_END);
    zcb_diagnosis_destroy(diagnosis);

    zcb_profile_info profile = ZCB_INIT(zcb_profile_info);
    assert_int_equal(zcb_device_get_profile(*state, &profile), ZCB_OK);
    assert_int_not_equal(access(profile.path, F_OK), 0);
}

#define DRIVER_CALL(device, name) ((__typeof__(name) *)zcb_driver_function(device, #name))

static void fail_next(zcb_device *device, const char *call, cl_int code)
{
    cl_platform_id platform;
    assert_int_equal(DRIVER_CALL(device, clGetDeviceInfo)(zcb_opencl_device_id(device),
                                                          CL_DEVICE_PLATFORM,
                                                          sizeof(cl_platform_id), &platform, NULL),
                     CL_SUCCESS);
    void *address = DRIVER_CALL(device, clGetExtensionFunctionAddressForPlatform)(
        platform, STANDIN_OPENCL_FAIL);
    standin_opencl_fail_fn plan;
    memcpy(&plan, &address, sizeof plan);
    assert_true(plan && plan(call, 1, code));
}

static void a_remembered_verdict_is_not_trusted(void **state)
{
    zcb_method_info info = ZCB_INIT(zcb_method_info);
    assert_int_equal(zcb_prove(*state, "opencl.use_host_ptr", &info), ZCB_OK);
    assert_int_equal(info.verdict, ZCB_SHARED);
    zcb_diagnosis *diagnosis;
    assert_int_equal(zcb_diagnosis_create(*state, 0, &diagnosis), ZCB_OK);
    run_up_to(diagnosis, "proving opencl.use_host_ptr");
    fail_next(*state, "clCreateBuffer", CL_OUT_OF_RESOURCES);
    assert_int_equal(zcb_diagnosis_step(diagnosis), ZCB_OK);
    zcb_method_report report = report_on(diagnosis, "opencl.use_host_ptr");
    assert_int_equal(report.verdict, ZCB_UNAVAILABLE);
    assert_int_equal(report.driver_code, CL_OUT_OF_RESOURCES);
    zcb_diagnosis_destroy(diagnosis);
}

static void a_diagnosis_outlives_the_closing_of_its_device(void **state)
{
    (void)state;
    zcb_device *device;
    zcb_diagnosis *diagnosis;
    assert_int_equal(zcb_open(NULL, NULL, &device), ZCB_OK);
    assert_int_equal(zcb_diagnosis_create(device, ZCB_DIAGNOSE_UNTIMED, &diagnosis), ZCB_OK);
    zcb_close(device);
    run_up_to(diagnosis, "ranking the methods");
    assert_int_equal(report_on(diagnosis, "opencl.use_host_ptr").verdict, ZCB_SHARED);
    zcb_diagnosis_destroy(diagnosis);
}

static void bad_arguments_are_refused(void **state)
{
    zcb_diagnosis *diagnosis;
    zcb_finding finding = ZCB_INIT(zcb_finding);
    zcb_device_info device = ZCB_INIT(zcb_device_info);
    zcb_driver_info driver = ZCB_INIT(zcb_driver_info);
    assert_int_equal(zcb_diagnosis_create(NULL, 0, &diagnosis), ZCB_ERR_INVALID);
    assert_int_equal(zcb_diagnosis_create(*state, 1U << 20, &diagnosis), ZCB_ERR_INVALID);
    assert_null(diagnosis);
    assert_int_equal(zcb_diagnosis_step(NULL), ZCB_ERR_INVALID);
    assert_int_equal(zcb_check_installation("/nonexistent", 0, &finding), ZCB_ERR_INVALID);
    assert_contains(zcb_error(), "/nonexistent");
    assert_int_equal(zcb_identify("metal", 0, &device, &driver), ZCB_ERR_INVALID);
    assert_int_equal(zcb_identify("opencl", 1, &device, &driver), ZCB_END);
    assert_null(zcb_driver_remedy("metal", 0));
}

static void the_command_finds_a_device_by_any_name(void **state)
{
    (void)state;
    const outcome *run = ZCBUF(0, "doctor", "--untimed", "--time-limit", "500", "--device", "auto");
    assert_contains(run->out, "opencl:0  Intel(R) Iris(R) Xe Graphics (integrated)");
    assert_contains(run->out, "opencl.use_host_ptr    shared         64     64");
    assert_contains(run->out, "for output   opencl.use_host_ptr");

    run = ZCBUF(1, "doctor", "--json", "--device", "opencl:7");
    assert_contains(text_at(finding_of(run->json, "no-device"), "problem"), "opencl:7");
    assert_contains(ZCBUF(2, "doctor", "--device", "opencl:x")->err, "no device name");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(facts_appear_step_by_step),
        TEST(a_remembered_verdict_is_not_trusted),
        TEST(a_diagnosis_outlives_the_closing_of_its_device),
        TEST(bad_arguments_are_refused),
        cmocka_unit_test(the_command_finds_a_device_by_any_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
