/* What the agent knows of each live object, by its handle. Only the table is locked: Level Zero
 * forbids a program to change or destroy an object that another thread is using. */
#ifndef TRACE_LEVEL_ZERO_HANDLES_H
#define TRACE_LEVEL_ZERO_HANDLES_H

#include <stddef.h>

typedef enum handle_type {
    HANDLE_LIST,
    HANDLE_QUEUE,
    HANDLE_IMAGE,
    HANDLE_IMPORT,
    HANDLE_SHARED_MEMORY,
} handle_type;

/* Keeps a copy of `facts` for the `span` addresses from `handle`: 1, but for a range of memory.
 * It replaces any entry that it overlaps. Running out of memory is a gap. */
void handle_add(handle_type type, const void *handle, size_t span, const void *facts, size_t size);

/* The copy, or NULL. */
void *handle_find(handle_type type, const void *handle);

/* Call it before the driver destroys the object: after that, another thread may get its handle. */
void handle_remove(handle_type type, const void *handle);

#endif
