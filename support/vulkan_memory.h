/* Buffers made with Vulkan alone, each in an allocation of its own. */
#ifndef SUPPORT_VULKAN_MEMORY_H
#define SUPPORT_VULKAN_MEMORY_H

#include "support/vulkan_calls.h"

/* Of the types that have all that is needed and nothing that is barred, the first with the most of
 * what is liked and the least of anything else. */
typedef struct memory_kind {
    VkMemoryPropertyFlags needed, barred, liked;
} memory_kind;

extern const memory_kind vulkan_device_memory;
extern const memory_kind vulkan_host_memory; /* cached if there is any */

/* `allowed` has a bit for each type. Gives -1 if none fits. */
int vulkan_memory_type(const vulkan_gpu *gpu, memory_kind kind, uint32_t allowed);

typedef struct vulkan_memory {
    VkBuffer buffer;
    VkDeviceMemory allocation;
    void *data; /* if the kind needs it to be host-visible */
    bool coherent;
} vulkan_memory;

/* With `imported`, that memory is used, and both it and the size must be aligned for importing.
 * Destroy it after a failure too. */
bool vulkan_memory_create(const vulkan_gpu *gpu, memory_kind kind, size_t size, void *imported,
                          vulkan_memory *memory);
void vulkan_memory_destroy(const vulkan_gpu *gpu, vulkan_memory *memory);

/* After the CPU has written, and before it reads. */
bool vulkan_memory_flush(const vulkan_gpu *gpu, const vulkan_memory *memory);
bool vulkan_memory_invalidate(const vulkan_gpu *gpu, const vulkan_memory *memory);

#endif
