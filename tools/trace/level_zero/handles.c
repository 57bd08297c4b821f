#include "handles.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/record/recorder.h"

typedef struct handle_entry {
    handle_type type;
    uintptr_t first;
    uintptr_t last;
    max_align_t facts[];
} entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&mutex);
}

static void watch_forks(void)
{
    pthread_atfork(lock_for_fork, unlock, unlock);
}

static void lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&mutex);
}

/* Entries that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->type != b->type)
        return a->type < b->type ? -1 : 1;
    return (a->first > b->last) - (a->last < b->first);
}

static entry *find(const entry *key)
{
    entry **node = tfind(key, &tree, compare);
    return node ? *node : NULL;
}

static void remove_overlaps(const entry *key)
{
    for (entry *old = find(key); old; old = find(key)) {
        tdelete(old, &tree, compare);
        free(old);
    }
}

void handle_add(handle_type type, const void *handle, size_t span, const void *facts, size_t size)
{
    entry *added = malloc(sizeof *added + size);
    if (added) {
        *added = (entry){type, (uintptr_t)handle, (uintptr_t)handle + span - 1};
        if (size)
            memcpy(added->facts, facts, size);
        lock();
        remove_overlaps(added);
        bool kept = tsearch(added, &tree, compare);
        unlock();
        if (kept)
            return;
    }
    free(added);
    trace_gap("Memory ran out while tracing Level Zero. Run the program with more.");
}

void *handle_find(handle_type type, const void *handle)
{
    lock();
    entry *found = find(&(entry){type, (uintptr_t)handle, (uintptr_t)handle});
    unlock();
    return found ? found->facts : NULL;
}

void handle_remove(handle_type type, const void *handle)
{
    lock();
    remove_overlaps(&(entry){type, (uintptr_t)handle, (uintptr_t)handle});
    unlock();
}
