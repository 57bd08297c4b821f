/* What all parts of the stand-in share. */
#ifndef STANDIN_VULKAN_DRIVER_H
#define STANDIN_VULKAN_DRIVER_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "calls.h"
#include "models.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define HOST_POINTER VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
#define DMA_BUF VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT

/* Guards every object and count. */
extern pthread_mutex_t driver_lock;

enum kind {
    DEVICE,
    MEMORY,
    BUFFER,
    SIGNAL,
    KIND_COUNT
};

/* The first member of every object. These functions need the lock. */
struct object {
    struct object *next;
    const void *handle;
};

void object_add(enum kind kind, struct object *object, const void *handle);
void object_remove(enum kind kind, const struct object *object);
void *object_first(enum kind kind);
/* Ends the process if the handle is not alive. */
void *object_find(enum kind kind, const void *handle);
long long object_count(enum kind kind);
const char *kind_name(enum kind kind);

struct device {
    struct object object;
    VkExternalMemoryHandleTypeFlags enabled_imports;
    uint32_t allocations;
    VkDeviceSize heap_use[VK_MAX_MEMORY_HEAPS];
    struct scheduler *scheduler;
};

/* Takes the lock. */
struct device *device_of(VkDevice handle);

/* The structure of that type in a pNext chain, or NULL. */
void *find_in_chain(const void *chain, VkStructureType type);

/* Zeroed. */
void *must_allocate(size_t size);

/* Records a broken rule, and gives `error`. */
__attribute__((format(printf, 2, 3))) VkResult violation(VkResult error, const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void fatal(const char *format, ...);

PFN_vkVoidFunction control_function(const char *name);

#endif
