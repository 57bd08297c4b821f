/* What shows only in a whole process: settings, the verdict at exit, crashes and hangs. Each test
 * runs this program again, to act out a scene. */
#include "rig.h"

#include <dlfcn.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The scenes' own exit statuses. */
enum {
    WRONG = 1,
    CALL_FAILED = 3,
    STUCK_AT_CONTEXT = 4,
    STUCK_AT_KERNEL = 5,
};

static volatile sig_atomic_t stuck_status;

static void give_up(int signal_number)
{
    (void)signal_number;
    _exit(stuck_status);
}

/* A fault or the alarm ends the process with a status that says how far it got. */
static void watch_for_trouble(int status)
{
    stuck_status = status;
    bool hangs = model_among("hang ");
    sigaction(hangs ? SIGALRM : SIGSEGV, &(struct sigaction){.sa_handler = give_up}, NULL);
    alarm(hangs ? 1 : 0);
}

static int meet_trouble(void)
{
    watch_for_trouble(STUCK_AT_CONTEXT);
    OK(clReleaseContext(clCreateContext(NULL, 1, &rig.device, NULL, NULL, NULL)));
    alarm(0);
    rig_open();
    cl_mem buffer = new_buffer(0, SMALL, NULL);
    watch_for_trouble(STUCK_AT_KERNEL);
    run(rig.copy_plus_one, buffer, buffer);
    return WRONG;
}

static int look_past_decoys(void)
{
    const char *name = "clImportMemoryARM";
    cl_platform_id platforms[3];
    cl_uint count = 0;
    OK(clGetPlatformIDs(3, platforms, &count));
    assert_int_equal(count, 3);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count),
                         CL_DEVICE_NOT_FOUND);
        assert_null(clGetExtensionFunctionAddressForPlatform(platforms[i], name));
    }
    assert_null(clGetExtensionFunctionAddress(name));
    assert_null(dlsym(RTLD_DEFAULT, name));
    assert_non_null(clGetExtensionFunctionAddressForPlatform(platforms[2], name));
    return 0;
}

int act_out(const char *scene)
{
    if (strcmp(scene, "trouble") == 0)
        return meet_trouble();
    if (strcmp(scene, "decoys") == 0)
        return look_past_decoys();

    cl_context context = clCreateContext(NULL, 1, &rig.device, NULL, NULL, NULL);
    if (!context)
        return CALL_FAILED;
    if (strcmp(scene, "leak") != 0)
        clReleaseContext(context);
    if (strcmp(scene, "release-twice") == 0)
        clReleaseContext(context);
    return 0;
}

/* Runs the scene with ZCBUF_STANDIN_OPENCL_<name> set to `value`. */
static int exit_status(char *scene, const char *name, const char *value)
{
    char variable[64];
    snprintf(variable, sizeof variable, "ZCBUF_STANDIN_OPENCL_%s", name);
    assert_int_equal(setenv(variable, value, 1), 0);
    pid_t child = 0;
    char *arguments[] = {"scene", scene, NULL};
    assert_int_equal(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ), 0);
    unsetenv(variable);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void leaks_and_violations_fail_the_process(void **state)
{
    (void)state;
    assert_int_equal(exit_status("tidy", "LEAKS", "fail"), 0);
    assert_int_equal(exit_status("leak", "LEAKS", ""), STANDIN_OPENCL_EXIT_STATUS);
    assert_int_equal(exit_status("leak", "LEAKS", "allow"), 0);
    assert_int_equal(exit_status("release-twice", "LEAKS", "allow"), STANDIN_OPENCL_EXIT_STATUS);
}

static void the_environment_injects_failures(void **state)
{
    (void)state;
    assert_int_equal(exit_status("tidy", "FAIL", "clFlush:1,clCreateContext:1:-6"), CALL_FAILED);
    assert_int_equal(exit_status("tidy", "FAIL", "clCreateContext:2"), 0);
    assert_int_equal(exit_status("tidy", "FAIL", "clNothing:1"), STANDIN_OPENCL_EXIT_STATUS);
}

static void counts_are_written_at_exit(void **state)
{
    (void)state;
    FILE *file = tmpfile();
    assert_non_null(file);
    char text[4096] = {0};
    snprintf(text, sizeof text, "/proc/self/fd/%d", fileno(file));
    assert_int_equal(exit_status("tidy", "COUNTS", text), 0);
    assert_true(fread(text, 1, sizeof text - 1, file) > 0);
    assert_non_null(strstr(text, "live_objects 0\n"));
    assert_non_null(strstr(text, "\nclCreateContext 1\n"));
    assert_int_equal(fclose(file), 0);
}

static void the_useful_platform_can_come_last(void **state)
{
    (void)state;
    assert_non_null(clGetExtensionFunctionAddress("clImportMemoryARM"));
    assert_int_equal(exit_status("decoys", "PLATFORMS", "3"), 0);
}

static void the_systems_loader_is_hidden(void **state)
{
    (void)state;
    assert_non_null(dlsym(RTLD_DEFAULT, "clImportMemoryARM"));
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    assert_non_null(loader);
    __typeof__(clGetPlatformIDs) *get_platforms = dlsym(loader, "clGetPlatformIDs");
    cl_uint count = 1;
    assert_int_equal(get_platforms(0, NULL, &count), CL_PLATFORM_NOT_FOUND_KHR);
    assert_null(dlsym(loader, "clCreateContext"));
    dlclose(loader);
}

static void trouble_comes_at_the_chosen_moment(void **state)
{
    (void)state;
    assert_int_equal(exit_status("trouble", "TROUBLE_AT", ""), STUCK_AT_CONTEXT);
    assert_int_equal(exit_status("trouble", "TROUBLE_AT", "kernel"), STUCK_AT_KERNEL);
}

const struct rule process_rules[] = {
    RULE(leaks_and_violations_fail_the_process, WORKING),
    RULE(the_environment_injects_failures, WORKING),
    RULE(counts_are_written_at_exit, WORKING),
    RULE(the_useful_platform_can_come_last, "mali-g610 "),
    RULE(the_systems_loader_is_hidden, "mali-no-loader "),
    RULE(trouble_comes_at_the_chosen_moment, "crash hang "),
    {.models = NULL},
};
