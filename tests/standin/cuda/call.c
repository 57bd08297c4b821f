#include "call.h"

#include "capture.h"
#include "context.h"
#include "model.h"
#include "standin_cuda.h"
#include "tool.h"
#include "violation.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct tally {
    char function[64];
    size_t calls;
    size_t failing_call;
    CUresult error;
} tally;

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
_Thread_local bool inside_host_function;

static tally tallies[256];
static bool initialised;
static bool forked;

static tally *tally_of(const char *function)
{
    int length = (int)strcspn(function, "_");
    tally *found = tallies;
    while (found->function[0] &&
           (strncmp(found->function, function, (size_t)length) != 0 || found->function[length]))
        found++;
    if (!found->function[0])
        snprintf(found->function, sizeof found->function, "%.*s", length, function);
    return found;
}

/* A misspelt name would otherwise count zero calls and inject nothing, and its test would pass. */
static tally *tally_of_export(const char *function)
{
    char versioned[80];
    snprintf(versioned, sizeof versioned, "%s_v2", function);
    void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!self || !(dlsym(self, function) || dlsym(self, versioned)))
        fatal("there is no function named \"%s\"", function);
    dlclose(self);

    pthread_mutex_lock(&driver_lock);
    tally *found = tally_of(function);
    pthread_mutex_unlock(&driver_lock);
    return found;
}

size_t standin_cuda_calls(const char *function)
{
    const tally *counted = tally_of_export(function);
    pthread_mutex_lock(&driver_lock);
    size_t calls = counted->calls;
    pthread_mutex_unlock(&driver_lock);
    return calls;
}

void standin_cuda_fail(const char *function, size_t nth, int error)
{
    tally *counted = tally_of_export(function);
    pthread_mutex_lock(&driver_lock);
    counted->failing_call = counted->calls + nth;
    counted->error = (CUresult)error;
    pthread_mutex_unlock(&driver_lock);
}

static void fail_as_environment_says(void)
{
    const char *setting = getenv("STANDIN_CUDA_FAIL");
    if (!setting || !*setting)
        return;
    char function[64];
    int length = (int)strcspn(setting, ":");
    snprintf(function, sizeof function, "%.*s", length, setting);
    char *rest = (char *)setting + length;
    unsigned long nth = *rest == ':' ? strtoul(rest + 1, &rest, 10) : 0;
    long error = *rest == ':' ? strtol(rest + 1, &rest, 10) : 0;
    if (nth == 0 || error <= 0 || *rest)
        fatal("STANDIN_CUDA_FAIL is \"%s\", not function:nth:error", setting);
    standin_cuda_fail(function, nth, (int)error);
}

static void note_fork(void)
{
    forked = initialised;
}

static void start_up(void)
{
    model_select();
    fail_as_environment_says();
    pthread_atfork(NULL, NULL, note_fork);
}

bool driver_is_forked(void)
{
    return forked;
}

static CUresult check_needs(const char *function, call_needs needs)
{
    tally *counted = tally_of(function);
    if (++counted->calls == counted->failing_call)
        return counted->error;
    if (inside_host_function)
        return violation(CUDA_ERROR_NOT_PERMITTED, "a host function called %s", function);
    REQUIRE(needs < NEEDS_INIT || initialised, CUDA_ERROR_NOT_INITIALIZED);
    if (needs >= NEEDS_CONTEXT)
        TRY(context_check_current());
    return needs == NEEDS_NO_CAPTURE ? capture_check_unsafe_call() : CUDA_SUCCESS;
}

call call_enter(const char *function, call_needs needs)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (forked)
        return (call){.error = CUDA_ERROR_NOT_INITIALIZED};
    pthread_once(&once, start_up);
    pthread_mutex_lock(&driver_lock);
    return (call){.locked = true, .error = check_needs(function, needs)};
}

void call_leave(const call *entered)
{
    if (entered->locked)
        pthread_mutex_unlock(&driver_lock);
}

CUresult cuInit(unsigned Flags)
{
    tool_inject();
    ENTER(NEEDS_NOTHING);
    REQUIRE(Flags == 0, CUDA_ERROR_INVALID_VALUE);
    initialised = true;
    return CUDA_SUCCESS;
}
