/* What every call goes through: the lock, planned failures and broken rules. */
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "driver.h"
#include "standin_level_zero.h"

enum {
    CLAIMS = 61,
    SECOND_NS = 1000000000
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t signalled = PTHREAD_COND_INITIALIZER;
static atomic_size_t violations;
static pid_t owner;
static char doomed_function[64];
static ze_result_t planned_error;

void fail(const char *reason)
{
    fprintf(stderr, "Level Zero stand-in: %s\n", reason);
    abort();
}

ze_result_t violation(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "Level Zero stand-in: %s\n", text);
    violations++;
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

/* Before the lock, which would hide that two threads came at once. A handle whose place another has
 * taken goes unwatched. */
static _Atomic(const void *) *claim(const char *function, const void *handle)
{
    static _Atomic(const void *) claims[CLAIMS];
    _Atomic(const void *) *place = &claims[(uintptr_t)handle % CLAIMS];
    const void *holder = NULL;
    if (atomic_compare_exchange_strong(place, &holder, handle))
        return place;
    if (holder == handle)
        violation("%s: another thread is using the same handle", function);
    return NULL;
}

call enter_driver(const char *function, const void *exclusive)
{
    call self = {.claim = exclusive ? claim(function, exclusive) : NULL};
    pthread_mutex_lock(&lock);
    if (planned_error && strcmp(function, doomed_function) == 0) {
        self.result = planned_error;
        planned_error = ZE_RESULT_SUCCESS;
    }
    return self;
}

void leave_driver(const call *self)
{
    if (self->claim)
        atomic_store(self->claim, NULL);
    pthread_mutex_unlock(&lock);
}

uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec;
}

bool await_signal(uint64_t deadline_ns)
{
    struct timespec time = {(time_t)(deadline_ns / SECOND_NS), (long)(deadline_ns % SECOND_NS)};
    if (deadline_ns == UINT64_MAX)
        return pthread_cond_wait(&signalled, &lock) == 0;
    return now_ns() < deadline_ns && pthread_cond_timedwait(&signalled, &lock, &time) == 0;
}

void announce_signal(void)
{
    pthread_cond_broadcast(&signalled);
}

void standin_level_zero_fail(const char *function, int error)
{
    pthread_mutex_lock(&lock);
    snprintf(doomed_function, sizeof doomed_function, "%s", function);
    planned_error = (ze_result_t)error;
    pthread_mutex_unlock(&lock);
}

size_t standin_level_zero_take_violations(void)
{
    return atomic_exchange(&violations, 0);
}

__attribute__((constructor)) static void note_owner(void)
{
    owner = getpid();
}

__attribute__((destructor)) static void fail_process_on_violations(void)
{
    if (getpid() != owner)
        return;
    const char *leaks = getenv("STANDIN_LEVEL_ZERO_LEAKS");
    pthread_mutex_lock(&lock);
    if (!leaks || strcmp(leaks, "allow") != 0)
        report_leaks();
    pthread_mutex_unlock(&lock);
    if (violations == 0)
        return;
    fprintf(stderr, "Level Zero stand-in: failing the process for %zu violation(s)\n",
            (size_t)violations);
    fflush(NULL);
    _exit(STANDIN_LEVEL_ZERO_FAILED);
}
