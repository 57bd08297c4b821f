#include "driver.h"

#include <limits.h>
#include <signal.h>
#include <unistd.h>

const struct model *model;
struct settings settings;

static const char *setting(const char *name, const char *fallback)
{
    const char *text = getenv(name);
    return text && *text ? duplicate(text, strlen(text) + 1) : fallback;
}

static bool is_switched(const char *name, const char *usual, const char *other)
{
    const char *text = getenv(name);
    if (!text || !*text || strcmp(text, usual) == 0)
        return false;
    if (strcmp(text, other) != 0)
        fatal("%s is '%s', but must be %s or %s", name, text, usual, other);
    return true;
}

static bool plan_failure_from(char *entry)
{
    char *rest = strchr(entry, ':');
    if (!rest)
        return false;
    *rest++ = '\0';
    long nth = strtol(rest, &rest, 10);
    long error = *rest == ':' ? strtol(rest + 1, &rest, 10) : CL_OUT_OF_RESOURCES;
    return !*rest && nth > 0 && nth <= INT_MAX && error < 0 && error >= INT_MIN &&
           plan_failure(entry, (unsigned)nth, (int)error);
}

static void plan_failures(const char *list)
{
    char *copy = duplicate(list, strlen(list) + 1);
    for (char *rest = copy; rest;)
        if (!plan_failure_from(strsep(&rest, ",")))
            fatal(
                "ZCBUF_STANDIN_OPENCL_FAIL is '%s', but must be like clFlush:2,clCreateBuffer:1:-4",
                list);
    free(copy);
}

__attribute__((constructor)) static void read_settings(void)
{
    const char *name = getenv("ZCBUF_STANDIN_OPENCL");
    model = model_named(name ? name : "");
    if (!model)
        fatal("ZCBUF_STANDIN_OPENCL is '%s', which is not a model", name ? name : "");

    if (is_switched("ZCBUF_STANDIN_OPENCL_TROUBLE_AT", "context", "kernel"))
        settings.trouble_at = AT_KERNEL;
    settings.decoy_platforms = is_switched("ZCBUF_STANDIN_OPENCL_PLATFORMS", "1", "3");
    settings.leaks_allowed = is_switched("ZCBUF_STANDIN_OPENCL_LEAKS", "fail", "allow");
    settings.counts_file = setting("ZCBUF_STANDIN_OPENCL_COUNTS", NULL);
    settings.pocl_library = setting("ZCBUF_STANDIN_OPENCL_POCL", "libpocl.so.2");

    const char *failures = getenv("ZCBUF_STANDIN_OPENCL_FAIL");
    if (failures && *failures)
        plan_failures(failures);
}

void maybe_misbehave(enum moment now)
{
    if (model->trouble == NO_TROUBLE || now != settings.trouble_at)
        return;
    if (model->trouble == CRASHES) {
        /* A handler that returns from a real fault meets it again. */
        while (raise(SIGSEGV) == 0)
            continue;
        abort();
    }
    pthread_mutex_unlock(&driver_lock);
    for (;;)
        pause();
}
