/* Violations, counts and planned failures, and the verdict at exit. */
#include "driver.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../standin_vulkan.h"

#define PREFIX "Vulkan stand-in: "

enum {
    PRINTED_VIOLATIONS = 20
};

#define CALL_ROW(call) {.name = #call},
static struct call_record {
    const char *name;
    long long made;
    long long fails_at;
    VkResult error;
} calls[CALL_COUNT] = {FALLIBLE_CALLS(CALL_ROW)};

/* A lock of its own, since rules are broken both under driver_lock and outside it. */
static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned violations;
static char last_violation[256];
static pid_t loading_process;

VkResult violation(VkResult error, const char *format, ...)
{
    pthread_mutex_lock(&report_lock);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_violation, sizeof last_violation, format, arguments);
    va_end(arguments);
    if (++violations <= PRINTED_VIOLATIONS)
        fprintf(stderr, PREFIX "violation: %s\n", last_violation);
    pthread_mutex_unlock(&report_lock);
    return error;
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(PREFIX, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    fflush(NULL);
    _exit(STANDIN_VULKAN_EXIT_STATUS);
}

VkResult planned_result(enum call call)
{
    pthread_mutex_lock(&report_lock);
    VkResult result = ++calls[call].made == calls[call].fails_at ? calls[call].error : VK_SUCCESS;
    pthread_mutex_unlock(&report_lock);
    return result;
}

static struct call_record *find_call(const char *name)
{
    for (size_t i = 0; i < LENGTH(calls); i++)
        if (strcmp(calls[i].name, name) == 0)
            return &calls[i];
    return NULL;
}

static long long current_count(const char *name)
{
    if (strcmp(name, "violations") == 0)
        return violations;
    if (strcmp(name, "live_memory") == 0)
        return object_count(MEMORY);
    if (strcmp(name, "live_objects") == 0)
        return object_count(DEVICE) + object_count(MEMORY) + object_count(BUFFER) +
               object_count(SIGNAL);
    const struct call_record *call = find_call(name);
    return call ? call->made : -1;
}

static long long control_count(const char *name)
{
    pthread_mutex_lock(&driver_lock);
    pthread_mutex_lock(&report_lock);
    long long count = current_count(name);
    pthread_mutex_unlock(&report_lock);
    pthread_mutex_unlock(&driver_lock);
    return count;
}

static bool control_fail(const char *name, unsigned nth, int error)
{
    struct call_record *call = find_call(name);
    if (!call || (nth && error >= 0))
        return false;
    pthread_mutex_lock(&report_lock);
    call->fails_at = call->made + nth;
    call->error = (VkResult)error;
    pthread_mutex_unlock(&report_lock);
    return true;
}

static unsigned control_take_violations(char *last, size_t size)
{
    pthread_mutex_lock(&report_lock);
    unsigned taken = violations;
    if (last)
        snprintf(last, size, "%s", taken ? last_violation : "");
    violations = 0;
    pthread_mutex_unlock(&report_lock);
    return taken;
}

PFN_vkVoidFunction control_function(const char *name)
{
    if (strcmp(name, STANDIN_VULKAN_COUNT) == 0)
        return (PFN_vkVoidFunction)(standin_vulkan_count_fn){control_count};
    if (strcmp(name, STANDIN_VULKAN_FAIL) == 0)
        return (PFN_vkVoidFunction)(standin_vulkan_fail_fn){control_fail};
    if (strcmp(name, STANDIN_VULKAN_TAKE_VIOLATIONS) == 0)
        return (PFN_vkVoidFunction)(standin_vulkan_take_violations_fn){control_take_violations};
    return NULL;
}

__attribute__((constructor)) static void note_loading_process(void)
{
    loading_process = getpid();
}

/* A destructor rather than atexit, so that the program's own exit handlers have run. */
__attribute__((destructor)) static void give_verdict(void)
{
    /* A forked child is not to blame for its parent's objects. */
    if (getpid() != loading_process)
        return;
    const char *leaks = getenv("ZCBUF_STANDIN_VULKAN_LEAKS");
    bool leaks_allowed = leaks && strcmp(leaks, "allow") == 0;
    pthread_mutex_lock(&driver_lock);
    for (enum kind kind = DEVICE; kind < KIND_COUNT; kind++)
        if (object_count(kind) && !leaks_allowed)
            violation(VK_SUCCESS, "%lld %s object(s) leaked", object_count(kind), kind_name(kind));
    pthread_mutex_unlock(&driver_lock);
    if (violations)
        fatal("%u violation(s) on %s; the last: %s", violations, model->name, last_violation);
}
