#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/prover.h"

#define OUR_LIBRARIES "libzcbuf-"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_dropped(const char *setting)
{
    /* The variables that say which driver to load stay. */
    static const char *const starts[] = {
        "ZCBUF_TRACE_",  "ZCBUF_RUN_",  "ZCBUF_DEVICE=",  "ZCBUF_METHOD=",
        "ZCBUF_POLICY=", "ZCBUF_WAIT=", "ZCBUF_PROFILE=", "CUDA_INJECTION64_PATH=",
    };
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(setting, starts[i]))
            return true;
    return !strchr(setting, '=');
}

static void remove_our_libraries(char *list, const char *separators)
{
    while (*list) {
        size_t size = strcspn(list, separators);
        const char *slash = memrchr(list, '/', size);
        char *next = list + size + (list[size] != '\0');
        if (starts_with(slash ? slash + 1 : list, OUR_LIBRARIES))
            memmove(list, next, strlen(next) + 1);
        else
            list = next;
    }
}

/* Debian's loader cuts the process's own list at the first colon as it reads it. */
static const char *uncut(const char *setting)
{
    size_t size = strlen(setting);
    for (char **ours = environ; starts_with(setting, "OPENCL_LAYERS=") && *ours; ours++)
        if (starts_with(*ours, setting) && (*ours)[size] == ':')
            return *ours;
    return setting;
}

char **prover_environment(const trace_process *process)
{
    char *const *recorded = process->environment ? process->environment : environ;
    size_t count = 0;
    while (recorded[count])
        count++;
    char **environment = calloc(count + 1, sizeof *environment);
    for (char **slot = environment; environment && *recorded; recorded++) {
        if (is_dropped(*recorded))
            continue;
        char *setting = *slot++ = strdup(uncut(*recorded));
        if (!setting) {
            prover_environment_free(environment);
            return NULL;
        }
        if (starts_with(setting, "LD_PRELOAD="))
            remove_our_libraries(strchr(setting, '=') + 1, ": ");
        if (starts_with(setting, "OPENCL_LAYERS="))
            remove_our_libraries(strchr(setting, '=') + 1, ":");
    }
    return environment;
}

void prover_environment_free(char **environment)
{
    for (char **slot = environment; slot && *slot; slot++)
        free(*slot);
    free(environment);
}
