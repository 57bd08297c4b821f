#include "driver.h"

#include <stdlib.h>

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;

static struct object *alive[KIND_COUNT];

const char *kind_name(enum kind kind)
{
    static const char *const names[KIND_COUNT] = {"device", "memory", "buffer",
                                                  "fence or semaphore"};
    return names[kind];
}

void object_add(enum kind kind, struct object *object, const void *handle)
{
    *object = (struct object){alive[kind], handle};
    alive[kind] = object;
}

void object_remove(enum kind kind, const struct object *object)
{
    struct object **link = &alive[kind];
    while (*link != object)
        link = &(*link)->next;
    *link = object->next;
}

void *object_first(enum kind kind)
{
    return alive[kind];
}

void *object_find(enum kind kind, const void *handle)
{
    for (struct object *object = alive[kind]; object; object = object->next)
        if (object->handle == handle)
            return object;
    fatal("%p is no live %s", handle, kind_name(kind));
}

long long object_count(enum kind kind)
{
    long long count = 0;
    for (const struct object *object = alive[kind]; object; object = object->next)
        count++;
    return count;
}

void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return (void *)link;
}

void *must_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        fatal("no memory for %zu bytes of book-keeping", size);
    return memory;
}
