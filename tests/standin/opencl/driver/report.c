#include "driver.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "../standin_opencl.h"

#define PREFIX "OpenCL stand-in: "

enum {
    PRINTED_VIOLATIONS = 20
};

struct counts counts;
static char last_violation[256];
static pid_t loading_process;

void violation(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_violation, sizeof last_violation, format, arguments);
    va_end(arguments);
    if (++counts.violations <= PRINTED_VIOLATIONS)
        fprintf(stderr, PREFIX "violation: %s\n", last_violation);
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
    _exit(STANDIN_OPENCL_EXIT_STATUS);
}

static long long objects_with(enum kind kind, unsigned least_references)
{
    long long total = 0;
    for (const struct object *object = object_first(kind); object; object = object_next(object))
        total += object->references >= least_references;
    return total;
}

static long long unreleased_objects(void)
{
    long long total = 0;
    for (enum kind kind = CONTEXT; kind < KIND_COUNT; kind++)
        total += objects_with(kind, 1);
    return total;
}

struct totals {
    struct {
        const char *name;
        long long value;
    } rows[6];
};

static struct totals current_totals(void)
{
    return (struct totals){{
        {"live_objects", unreleased_objects()},
        {"live_buffers", objects_with(BUFFER, 0)},
        {"live_mappings", counts.live_mappings},
        {"hidden_bytes", counts.hidden_bytes},
        {"upkeep_flushes", counts.upkeep_flushes},
        {"violations", counts.violations},
    }};
}

static long long control_count(const char *name)
{
    pthread_mutex_lock(&driver_lock);
    long long value = calls_made(name);
    struct totals totals = current_totals();
    pthread_mutex_unlock(&driver_lock);
    for (size_t i = 0; i < LENGTH(totals.rows); i++)
        if (strcmp(totals.rows[i].name, name) == 0)
            value = totals.rows[i].value;
    return value;
}

static bool control_fail(const char *name, unsigned nth, int error)
{
    pthread_mutex_lock(&driver_lock);
    bool planned = plan_failure(name, nth, error);
    pthread_mutex_unlock(&driver_lock);
    return planned;
}

static unsigned control_take_violations(char *last, size_t size)
{
    pthread_mutex_lock(&driver_lock);
    unsigned taken = (unsigned)counts.violations;
    if (last)
        snprintf(last, size, "%s", taken ? last_violation : "");
    counts.violations = 0;
    pthread_mutex_unlock(&driver_lock);
    return taken;
}

void *control_function(const char *name)
{
    if (strcmp(name, STANDIN_OPENCL_COUNT) == 0)
        return (void *)(standin_opencl_count_fn){control_count};
    if (strcmp(name, STANDIN_OPENCL_FAIL) == 0)
        return (void *)(standin_opencl_fail_fn){control_fail};
    if (strcmp(name, STANDIN_OPENCL_TAKE_VIOLATIONS) == 0)
        return (void *)(standin_opencl_take_violations_fn){control_take_violations};
    return NULL;
}

static void write_counts(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        fatal("cannot write %s: %s", path, strerror(errno));
    struct totals totals = current_totals();
    for (size_t i = 0; i < LENGTH(totals.rows); i++)
        fprintf(file, "%s %lld\n", totals.rows[i].name, totals.rows[i].value);
    for (enum call call = 0; call < CALL_COUNT; call++)
        fprintf(file, "%s %lld\n", call_name(call), calls_made(call_name(call)));
    if (fclose(file) != 0)
        fatal("cannot write %s: %s", path, strerror(errno));
}

static void report_leaks(void)
{
    for (enum kind kind = CONTEXT; kind < KIND_COUNT; kind++) {
        long long leaked = objects_with(kind, 1);
        if (leaked)
            violation("%lld %s object(s) leaked", leaked, kind_name(kind));
    }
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
    pthread_mutex_lock(&driver_lock);
    if (!settings.leaks_allowed)
        report_leaks();
    if (settings.counts_file)
        write_counts(settings.counts_file);
    if (counts.violations)
        fatal("%lld violation(s) on %s; the last: %s", counts.violations, model->name,
              last_violation);
    pthread_mutex_unlock(&driver_lock);
}
