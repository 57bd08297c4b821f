/* Questions for the dynamic linker. None of them passes through our dlsym. */
#ifndef INTERCEPT_OBJECTS_H
#define INTERCEPT_OBJECTS_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void *(*symbol_finder)(void *handle, const char *name);

typedef struct loaded_object {
    char path[PATH_MAX];
    ElfW(Addr) base;
    const ElfW(Phdr) * segments;
    size_t segment_count;
} loaded_object;

/* The dlsym that programs would call without this library. It is safe before any constructor. */
symbol_finder objects_next_dlsym(void);

/* The C library's dlsym, as called from this library. */
void *objects_symbol(void *handle, const char *name);

/* Looks in the object that holds `address`, and in those that it needs. */
void *objects_symbol_near(const void *address, const char *name);

/* These give NULL for an address that is in no object. A handle is to be closed. */
const struct link_map *objects_holder(const void *address);
void *objects_open(const void *address);

/* Counts in the order of loading. False past the end. */
bool objects_at(size_t index, loaded_object *object);

/* Makes the object that holds `address` call OpenCL in itself or in what it needs, and not in us.
 */
void objects_rebind(const void *address);

#endif
