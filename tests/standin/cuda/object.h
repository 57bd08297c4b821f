/* Everything that a caller creates and must destroy. */
#ifndef STANDIN_CUDA_OBJECT_H
#define STANDIN_CUDA_OBJECT_H

#include "standin_cuda.h"

#include <cuda.h>

typedef struct context context;

/* The first member of each kind's struct. */
typedef struct object {
    standin_cuda_kind kind;
    context *owner; /* NULL for what outlives contexts */
    void (*destroy)(void *self);
    void *handle;
} object;

/* Returns the handle. As with a real driver, it is often that of an object just destroyed. */
void *object_add(object *self, standin_cuda_kind kind, context *owner, void (*destroy)(void *));
void object_destroy(object *self);

/* The live object behind a handle, or NULL. */
void *object_peek(standin_cuda_kind kind, const void *handle);

/* The same, but a dead or foreign handle is a violation: it may crash a real driver. */
void *object_find(standin_cuda_kind kind, const void *handle);

/* Goes over the live objects of a kind. The cursor starts at 0, and NULL is the end. */
void *object_next(standin_cuda_kind kind, size_t *cursor);

/* Reports what one context still owns, or with NULL everything. */
void object_report_leaks(const context *owner);
void object_destroy_all(const context *owner);

#endif
