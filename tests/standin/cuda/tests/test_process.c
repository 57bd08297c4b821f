/* Exports, injected failures, and what a process's mistakes do to its exit status. */
#include "fixture.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child can use the driver only if its parent has not, so these tests run first. */
static int exit_status_of(void (*program)(CUdeviceptr allocation))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        CUcontext context;
        CUdeviceptr allocation;
        if (cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuMemAlloc(&allocation, BYTES))
            _exit(1);
        program(allocation);
        exit(cuCtxDestroy(context) == CUDA_SUCCESS ? 0 : 1);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void free_once(CUdeviceptr allocation)
{
    cuMemFree(allocation);
}

static void free_twice(CUdeviceptr allocation)
{
    cuMemFree(allocation);
    cuMemFree(allocation);
}

static void leave_to_the_context(CUdeviceptr allocation)
{
    (void)allocation;
}

static void exit_at_once(CUdeviceptr allocation)
{
    (void)allocation;
    exit(0);
}

static void leaks_and_broken_rules_fail_the_process(void **state)
{
    (void)state;
    assert_int_equal(exit_status_of(free_once), 0);
    assert_int_equal(exit_status_of(free_twice), STANDIN_CUDA_FAILED);
    assert_int_equal(exit_status_of(leave_to_the_context), STANDIN_CUDA_FAILED);
    assert_int_equal(exit_status_of(exit_at_once), STANDIN_CUDA_FAILED);
}

static void the_driver_is_dead_in_a_forked_child(void **state)
{
    (void)state;
    assert_int_equal(exit_status_of(free_once), 1);
}

static void the_chosen_call_fails_and_is_counted(void **state)
{
    (void)state;
    size_t calls = standin_cuda_calls("cuMemAlloc");
    size_t live = standin_cuda_live(STANDIN_CUDA_DEVICE_MEMORY);
    CUdeviceptr addresses[2];
    standin_cuda_fail("cuMemAlloc", 2, CUDA_ERROR_OUT_OF_MEMORY);
    OK(cuMemAlloc(&addresses[0], 1));
    assert_int_equal(cuMemAlloc(&addresses[1], 1), CUDA_ERROR_OUT_OF_MEMORY);
    OK(cuMemAlloc(&addresses[1], 1));
    assert_int_equal(standin_cuda_calls("cuMemAlloc_v2"), calls + 3);
    assert_int_equal(standin_cuda_live(STANDIN_CUDA_DEVICE_MEMORY), live + 2);
    OK(cuMemFree(addresses[0]));
    OK(cuMemFree(addresses[1]));
}

static void an_old_driver_lacks_newer_calls_and_ptx(void **state)
{
    (void)state;
    int version;
    OK(cuDriverGetVersion(&version));
    assert_int_equal(dlsym(RTLD_DEFAULT, "cuStreamGetId") != NULL, version >= 12000);
    CUmodule module;
    CUresult result = cuModuleLoadData(&module, ".version 7.0\n.target sm_52\n.entry zcb_probe(");
    assert_int_equal(result, version >= 11000 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX);
    if (result == CUDA_SUCCESS)
        OK(cuModuleUnload(module));
}

int run_process_tests(void)
{
    const struct CMUnitTest process[] = {
        cmocka_unit_test(leaks_and_broken_rules_fail_the_process),
        GPU_TEST(the_driver_is_dead_in_a_forked_child),
        GPU_TEST(the_chosen_call_fails_and_is_counted),
        GPU_TEST(an_old_driver_lacks_newer_calls_and_ptx),
    };
    return cmocka_run_group_tests(process, NULL, NULL);
}
