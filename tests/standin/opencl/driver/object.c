#include "driver.h"

static const struct {
    const char *name;
    cl_int invalid;
} kinds[KIND_COUNT] = {
    [CONTEXT] = {"context", CL_INVALID_CONTEXT},  [QUEUE] = {"queue", CL_INVALID_COMMAND_QUEUE},
    [BUFFER] = {"buffer", CL_INVALID_MEM_OBJECT}, [PROGRAM] = {"program", CL_INVALID_PROGRAM},
    [KERNEL] = {"kernel", CL_INVALID_KERNEL},     [EVENT] = {"event", CL_INVALID_EVENT},
};

static TAILQ_HEAD(object_list, object) live[KIND_COUNT];

/* Dead objects are freed late, so that a stale handle is recognised rather than followed. */
static void *graves[1024];
static size_t next_grave;

void *allocate(size_t size)
{
    void *bytes = calloc(1, size ? size : 1);
    if (!bytes)
        fatal("out of memory");
    return bytes;
}

void *duplicate(const void *bytes, size_t size)
{
    void *copy = allocate(size);
    return size ? memcpy(copy, bytes, size) : copy;
}

const char *kind_name(enum kind kind)
{
    return kinds[kind].name;
}

void *object_new(enum kind kind, size_t size, cl_context context, void (*destroy)(void *))
{
    static uint64_t serial;
    struct object *object = allocate(size);
    *object = (struct object){
        .dispatch = &dispatch_table,
        .kind = kind,
        .references = 1,
        .serial = ++serial,
        .context = context,
        .destroy = destroy,
    };
    if (context)
        object_hold(context);
    if (TAILQ_EMPTY(&live[kind]))
        TAILQ_INIT(&live[kind]);
    TAILQ_INSERT_TAIL(&live[kind], object, link);
    return object;
}

static void bury(struct object *object)
{
    TAILQ_REMOVE(&live[object->kind], object, link);
    if (object->destroy)
        object->destroy(object);
    callbacks_fire(object, CL_COMPLETE);
    object->kind = DEAD;
    free(graves[next_grave]);
    graves[next_grave] = object;
    next_grave = (next_grave + 1) % LENGTH(graves);
}

static void bury_if_unused(struct object *object)
{
    while (object && !object->references && !object->holds) {
        struct object *context = (struct object *)object->context;
        bury(object);
        if (context)
            context->holds--;
        object = context;
    }
}

cl_int object_check(const void *handle, enum kind kind)
{
    const struct object *object = handle;
    if (!object || object->dispatch != &dispatch_table)
        return kinds[kind].invalid;
    if (object->kind == DEAD)
        violation("a %s was used after its last release", kinds[kind].name);
    return object->kind == kind ? CL_SUCCESS : kinds[kind].invalid;
}

cl_int object_retain(void *handle, enum kind kind)
{
    TRY(object_check(handle, kind));
    ((struct object *)handle)->references++;
    return CL_SUCCESS;
}

cl_int object_release(void *handle, enum kind kind)
{
    TRY(object_check(handle, kind));
    struct object *object = handle;
    if (!object->references) {
        violation("a %s was released once too often", kinds[kind].name);
        return kinds[kind].invalid;
    }
    object->references--;
    bury_if_unused(object);
    return CL_SUCCESS;
}

void object_hold(void *handle)
{
    ((struct object *)handle)->holds++;
}

void object_drop(void *handle)
{
    ((struct object *)handle)->holds--;
    bury_if_unused(handle);
}

void *object_first(enum kind kind)
{
    return TAILQ_FIRST(&live[kind]);
}

void *object_next(const void *handle)
{
    return TAILQ_NEXT((const struct object *)handle, link);
}

bool object_is_live(const void *maybe, enum kind kind)
{
    for (const void *object = object_first(kind); object; object = object_next(object))
        if (object == maybe)
            return true;
    return false;
}

bool object_is_recently_dead(const void *maybe)
{
    for (size_t i = 0; i < LENGTH(graves); i++)
        if (graves[i] == maybe)
            return true;
    return false;
}
