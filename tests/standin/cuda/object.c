#include "object.h"

#include "call.h"
#include "context.h"
#include "violation.h"

#include <stdint.h>

enum {
    MAX_OBJECTS = 1 << 17
};

static const char *const kind_names[STANDIN_CUDA_KINDS] = {
    [STANDIN_CUDA_DEVICE_MEMORY] = "device allocation",
    [STANDIN_CUDA_HOST_MEMORY] = "pinned allocation",
    [STANDIN_CUDA_MANAGED_MEMORY] = "managed allocation",
    [STANDIN_CUDA_REGISTRATION] = "registration",
    [STANDIN_CUDA_EXTERNAL_MEMORY] = "external memory object",
    [STANDIN_CUDA_EVENT] = "event",
    [STANDIN_CUDA_STREAM] = "stream",
    [STANDIN_CUDA_MODULE] = "module",
    [STANDIN_CUDA_GRAPH] = "graph",
    [STANDIN_CUDA_GRAPH_EXEC] = "executable graph",
    [STANDIN_CUDA_CONTEXT] = "context",
};

/* A handle is the address of a slot. */
static object *slots[STANDIN_CUDA_KINDS][MAX_OBJECTS];
static size_t slots_ever_used[STANDIN_CUDA_KINDS];

void *object_add(object *self, standin_cuda_kind kind, context *owner, void (*destroy)(void *))
{
    size_t index = 0;
    while (slots[kind][index])
        if (++index == MAX_OBJECTS)
            fatal("more than %d of kind \"%s\" are alive", MAX_OBJECTS, kind_names[kind]);
    if (index == slots_ever_used[kind])
        slots_ever_used[kind]++;
    slots[kind][index] = self;
    *self = (object){kind, owner, destroy, &slots[kind][index]};
    return self->handle;
}

void object_destroy(object *self)
{
    *(object **)self->handle = NULL;
    self->destroy(self);
}

void *object_peek(standin_cuda_kind kind, const void *handle)
{
    uintptr_t offset = (uintptr_t)handle - (uintptr_t)slots[kind];
    if (offset >= sizeof slots[kind] || offset % sizeof(void *) != 0)
        return NULL;
    return slots[kind][offset / sizeof(void *)];
}

void *object_find(standin_cuda_kind kind, const void *handle)
{
    void *found = object_peek(kind, handle);
    if (!found && handle)
        violation(CUDA_ERROR_INVALID_HANDLE, "%p is not a live %s", handle, kind_names[kind]);
    return found;
}

void *object_next(standin_cuda_kind kind, size_t *cursor)
{
    while (*cursor < slots_ever_used[kind]) {
        object *found = slots[kind][(*cursor)++];
        if (found)
            return found;
    }
    return NULL;
}

void object_report_leaks(const context *owner)
{
    for (standin_cuda_kind kind = 0; kind < STANDIN_CUDA_KINDS; kind++) {
        size_t leaks = 0;
        const object *each;
        for (size_t cursor = 0; (each = object_next(kind, &cursor));) {
            /* After a fault the driver refuses to free anything. */
            bool excused = each->owner && each->owner->fault != CUDA_SUCCESS;
            leaks += !excused && (!owner || each->owner == owner);
        }
        if (leaks > 0)
            violation(CUDA_SUCCESS, "leaked %zu %s(s) at %s", leaks, kind_names[kind],
                      owner ? "the end of their context" : "exit");
    }
}

void object_destroy_all(const context *owner)
{
    for (standin_cuda_kind kind = 0; kind < STANDIN_CUDA_KINDS; kind++) {
        object *each;
        for (size_t cursor = 0; (each = object_next(kind, &cursor));)
            if (each->owner == owner)
                object_destroy(each);
    }
}

size_t standin_cuda_live(standin_cuda_kind kind)
{
    if (kind >= STANDIN_CUDA_KINDS)
        fatal("there is no kind of object numbered %d", (int)kind);
    size_t live = 0;
    pthread_mutex_lock(&driver_lock);
    for (size_t cursor = 0; object_next(kind, &cursor);)
        live++;
    pthread_mutex_unlock(&driver_lock);
    return live;
}
