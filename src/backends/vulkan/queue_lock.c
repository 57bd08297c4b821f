#include "backends/vulkan/queue_lock.h"

#include <stdlib.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static zcb_link locks = {&locks, &locks};

static zcb_queue_lock *find_or_add(VkQueue queue)
{
    for (zcb_link *link = locks.next; link != &locks; link = link->next) {
        zcb_queue_lock *lock = ZCB_OWNER(link, zcb_queue_lock, link);
        if (lock->queue == queue)
            return lock;
    }
    zcb_queue_lock *lock = calloc(1, sizeof *lock);
    if (lock) {
        pthread_mutex_init(&lock->mutex, NULL);
        lock->queue = queue;
        zcb_list_append(&locks, &lock->link);
    }
    return lock;
}

zcb_queue_lock *zcb_queue_lock_retain(VkQueue queue)
{
    pthread_mutex_lock(&list_lock);
    zcb_queue_lock *lock = find_or_add(queue);
    if (lock)
        lock->references++;
    pthread_mutex_unlock(&list_lock);
    return lock;
}

void zcb_queue_lock_release(zcb_queue_lock *lock)
{
    pthread_mutex_lock(&list_lock);
    if (--lock->references == 0) {
        zcb_list_remove(&lock->link);
        pthread_mutex_destroy(&lock->mutex);
        free(lock);
    }
    pthread_mutex_unlock(&list_lock);
}
