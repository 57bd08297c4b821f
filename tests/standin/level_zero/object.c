/* Knows which handles are alive, and what each was made from. */
#include <search.h>
#include <stdatomic.h>

#include "driver.h"
#include "standin_level_zero.h"

static const char *const names[] = {
    [CONTEXT] = "context",     [ALLOCATION] = "allocation", [IMAGE] = "image",
    [MODULE] = "module",       [KERNEL] = "kernel",         [LIST] = "command list",
    [QUEUE] = "command queue", [FENCE] = "fence",           [EVENT_POOL] = "event pool",
    [EVENT] = "event",
};

static void *alive;
static size_t counts[EVENT + 1];
static atomic_size_t made_so_far;

static int by_address(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *must_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

void *object_create(object_kind kind, size_t size, void *parent)
{
    object *made = must_allocate(size);
    *made = (object){.kind = kind, .parent = parent};
    if (!tsearch(made, &alive, by_address))
        fail("out of memory");
    if (parent)
        made->parent->children++;
    counts[kind]++;
    made_so_far++;
    return made;
}

ze_result_t object_check(const void *handle, object_kind kind)
{
    if (!tfind(handle, &alive, by_address) || ((const object *)handle)->kind != kind)
        return violation("%p is no live %s", handle, names[kind]);
    return ZE_RESULT_SUCCESS;
}

const object *context_of(const void *handle)
{
    const object *self = handle;
    while (self->parent)
        self = self->parent;
    return self;
}

ze_result_t object_check_beside(const void *handle, object_kind kind, const void *neighbour)
{
    TRY(object_check(handle, kind));
    if (context_of(handle) != context_of(neighbour))
        return violation("the %s belongs to another context", names[kind]);
    return ZE_RESULT_SUCCESS;
}

ze_result_t object_check_unused(const void *handle, object_kind kind)
{
    TRY(object_check(handle, kind));
    const object *self = handle;
    if (self->uses)
        return violation("the %s is still in use by the device", names[kind]);
    if (self->children)
        return violation("the %s is outlived by %zu objects", names[kind], self->children);
    return ZE_RESULT_SUCCESS;
}

void object_free(void *handle)
{
    object *self = handle;
    tdelete(self, &alive, by_address);
    if (self->parent)
        self->parent->children--;
    counts[self->kind]--;
    free(self);
}

ze_result_t object_destroy(void *handle, object_kind kind)
{
    TRY(object_check_unused(handle, kind));
    object_free(handle);
    return ZE_RESULT_SUCCESS;
}

void report_leaks(void)
{
    for (size_t kind = 0; kind <= EVENT; kind++) {
        if (counts[kind])
            violation("leaked: %zu of the kind %s", counts[kind], names[kind]);
    }
}

size_t standin_level_zero_objects_made(void)
{
    return made_so_far;
}

size_t standin_level_zero_live_objects(void)
{
    return counts[ALLOCATION] + counts[LIST];
}
