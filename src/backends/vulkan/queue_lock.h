/* One lock for each VkQueue in the process, however many devices stand on its VkDevice. */
#ifndef ZCB_VULKAN_QUEUE_LOCK_H
#define ZCB_VULKAN_QUEUE_LOCK_H

#include <pthread.h>
#include <zcbuf/vulkan.h>

#include "util/list.h"

typedef struct zcb_queue_lock {
    pthread_mutex_t mutex;
    VkQueue queue;
    size_t references;
    zcb_link link;
} zcb_queue_lock;

/* NULL if there is no memory. */
zcb_queue_lock *zcb_queue_lock_retain(VkQueue queue);
void zcb_queue_lock_release(zcb_queue_lock *lock);

#endif
