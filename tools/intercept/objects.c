#include "tools/intercept/objects.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

/* A look-up by version passes over wrappers, which have none. No lock is taken, because sanitizers
 * call dlsym to find the functions that locks need. */
static symbol_finder libc_dlsym(void)
{
    static _Atomic(symbol_finder) known;
    if (!known)
        known = (symbol_finder)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    return known;
}

void *objects_symbol(void *handle, const char *name)
{
    /* Not a tail call: RTLD_NEXT starts from the library that the call returns to. */
    void *volatile found = libc_dlsym()(handle, name);
    return found;
}

symbol_finder objects_next_dlsym(void)
{
    static _Atomic(symbol_finder) known;
    if (!known)
        known = (symbol_finder)objects_symbol(RTLD_NEXT, "dlsym");
    return known;
}

const struct link_map *objects_holder(const void *address)
{
    Dl_info info;
    void *holder;
    return address && dladdr1(address, &info, &holder, RTLD_DL_LINKMAP) ? holder : NULL;
}

void *objects_open(const void *address)
{
    const struct link_map *holder = objects_holder(address);
    if (!holder)
        return NULL;
    return dlopen(holder->l_name[0] ? holder->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

void *objects_symbol_near(const void *address, const char *name)
{
    void *handle = objects_open(address);
    if (!handle)
        return NULL;
    void *found = objects_symbol(handle, name);
    dlclose(handle);
    return found;
}

typedef struct object_search {
    size_t to_skip;
    loaded_object *object;
} object_search;

static int take_object(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    object_search *search = data;
    if (search->to_skip-- > 0)
        return 0;
    loaded_object *object = search->object;
    snprintf(object->path, sizeof object->path, "%s", info->dlpi_name);
    object->base = info->dlpi_addr;
    object->segments = info->dlpi_phdr;
    object->segment_count = info->dlpi_phnum;
    return 1;
}

/* One at a time, because dlopen must not be called while the list is locked. */
bool objects_at(size_t index, loaded_object *object)
{
    object_search search = {index, object};
    return dl_iterate_phdr(take_object, &search) != 0;
}
