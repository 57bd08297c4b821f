#include "os/library.h"

#include "util/hot.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static bool has_stray_space(const char *file)
{
    return file && *file && (*file == ' ' || strchr(" \t\r\n", file[strlen(file) - 1]));
}

void *zcb_library_open(const char *file, const char **why)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    *why = library ? NULL : dlerror();
    if (!library && has_stray_space(file))
        *why = "the library's name has a space or a line end, such as a CR, before or after it";
    return library;
}

typedef struct search {
    const char *prefix;
    char *path;
} search;

static int match_prefix(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *wanted = context;
    const char *slash = object->dlpi_name ? strrchr(object->dlpi_name, '/') : NULL;
    if (slash && strncmp(slash + 1, wanted->prefix, strlen(wanted->prefix)) == 0)
        wanted->path = strdup(object->dlpi_name);
    return wanted->path != NULL;
}

char *zcb_loaded_library_path(const char *prefix)
{
    search wanted = {prefix, NULL};
    dl_iterate_phdr(match_prefix, &wanted);
    return wanted.path;
}

zcb_function zcb_library_function(void *library, const char *name)
{
    void *address = dlsym(library, name);
    zcb_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

zcb_function zcb_global_function(const char *name)
{
    zcb_function function = zcb_library_function(RTLD_DEFAULT, name);
    if (!function)
        dlerror(); /* or the program would find it there */
    return function;
}

const char *zcb_library_bind(void *library, const zcb_symbol *symbols, size_t count, void *table)
{
    for (size_t i = 0; i < count; i++) {
        zcb_function function = zcb_library_function(library, symbols[i].name);
        if (!function && !symbols[i].optional)
            return symbols[i].name;
        memcpy((char *)table + symbols[i].offset, &function, sizeof function);
    }
    return NULL;
}

const char *zcb_environment(const char *name)
{
    const char *value = getauxval(AT_SECURE) ? NULL : getenv(name);
    return value && *value ? value : NULL;
}

/* Written only in a child, while it has one thread. */
static bool forked;

static void note_fork(void)
{
    forked = true;
}

/* Two threads may both register the handler, which does no harm. */
bool zcb_watch_forks(void)
{
    static atomic_bool watching;
    if (!watching && pthread_atfork(NULL, NULL, note_fork) == 0)
        watching = true;
    return watching;
}

ZCB_HOT bool zcb_forked(void)
{
    return forked;
}
