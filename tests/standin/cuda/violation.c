#include "violation.h"

#include "call.h"
#include "object.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_size_t violations;

__attribute__((format(printf, 1, 0))) static void print(const char *format, va_list arguments)
{
    char text[512];
    vsnprintf(text, sizeof text, format, arguments);
    fprintf(stderr, "CUDA stand-in: %s\n", text);
}

CUresult violation(CUresult error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
    violations++;
    return error;
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
    abort();
}

void *must_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        fatal("no memory for %zu bytes of book-keeping", bytes);
    return memory;
}

size_t standin_cuda_take_violations(void)
{
    return atomic_exchange(&violations, 0);
}

__attribute__((destructor)) static void fail_process_on_violations(void)
{
    if (driver_is_forked())
        return;
    const char *leaks = getenv("STANDIN_CUDA_LEAKS");
    pthread_mutex_lock(&driver_lock);
    if (!leaks || strcmp(leaks, "allow") != 0)
        object_report_leaks(NULL);
    pthread_mutex_unlock(&driver_lock);
    if (violations == 0)
        return;
    fprintf(stderr, "CUDA stand-in: failing the process for %zu violation(s)\n",
            (size_t)violations);
    fflush(NULL);
    _exit(STANDIN_CUDA_FAILED);
}
