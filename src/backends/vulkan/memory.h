/* Buffers, and the device memory behind them. */
#ifndef ZCB_VULKAN_MEMORY_H
#define ZCB_VULKAN_MEMORY_H

#include "backends/vulkan/backend.h"

#define ZCB_VULKAN_NO_TYPE UINT32_MAX

typedef struct zcb_slab zcb_slab;

/* A VkDeviceMemory, or a slot in one. Its offset and size are whole non-coherent atoms. */
typedef struct zcb_backing {
    VkDeviceMemory memory;
    size_t offset;
    size_t size;
    unsigned char *mapped; /* at `offset`; NULL unless vkMapMemory gave it */
    zcb_slab *slab;
} zcb_backing;

/* The state of a zcb_memory. */
typedef struct zcb_store {
    VkBuffer buffer;
    uint64_t serial; /* unlike the handle, never used again */
    zcb_backing backing;
    unsigned char *origin; /* the CPU address that stands for the buffer's first byte */
    bool needs_upkeep;     /* not coherent */
    bool is_shadow;        /* a detour for copies of memory that the driver does not know */
    bool is_foreign;       /* a dma-buf, which queues must acquire */
} zcb_store;

/* ---- memory.c ---- */

/* Finds the memory types, and what buffers need. */
zcb_status zcb_vulkan_survey_memory(zcb_device *device);

/* The first of `types` that has all of one set of properties and none of the other. */
uint32_t zcb_vulkan_find_type(const zcb_vulkan *vulkan, uint32_t types, VkMemoryPropertyFlags with,
                              VkMemoryPropertyFlags without);

/* What a new buffer asks of its memory. */
typedef struct zcb_demands {
    VkMemoryRequirements requirements;
    bool dedicated;
} zcb_demands;

/* Gives the memory a state with an unbound buffer. `external` is a handle type, or 0. */
zcb_status zcb_vulkan_start_store(zcb_vulkan *vulkan, zcb_memory *memory, size_t size,
                                  VkExternalMemoryHandleTypeFlags external, zcb_demands *demands);

/* Binds the buffer, `offset` bytes into its backing. If that fails, or `backed` says that getting
 * the backing has, the state is destroyed. */
zcb_status zcb_vulkan_finish_store(zcb_device *device, zcb_memory *memory, size_t offset,
                                   zcb_status backed);

zcb_status zcb_vulkan_allocate(zcb_device *device, zcb_memory *memory, uint32_t type);
void zcb_vulkan_destroy_store(zcb_device *device, zcb_memory *memory);

/* Flushes or invalidates a range of the buffer, widened to atoms, unless it is coherent. */
zcb_status zcb_vulkan_keep_up(const zcb_vulkan *vulkan, const zcb_store *store, bool to_gpu,
                              size_t begin, size_t end);

/* ---- backing.c ---- */

/* A VkDeviceMemory of its own, not mapped. `chain` extends the VkMemoryAllocateInfo. */
zcb_status zcb_vulkan_back_alone(zcb_vulkan *vulkan, uint32_t type, size_t size, const void *chain,
                                 zcb_backing *backing);

/* New memory, mapped if the CPU is to see it. Small pieces share a VkDeviceMemory, since a device
 * may allow as few as 4096 of those. */
zcb_status zcb_vulkan_back(zcb_vulkan *vulkan, uint32_t type, const VkMemoryRequirements *needed,
                           zcb_backing *backing);

void zcb_vulkan_unback(zcb_vulkan *vulkan, const zcb_backing *backing);

/* ---- import.c ---- */

zcb_status zcb_vulkan_import_pointer(zcb_device *device, zcb_memory *memory);
/* For copies alone, so at any alignment. */
zcb_status zcb_vulkan_import_for_copies(zcb_device *device, zcb_memory *memory);
const char *zcb_vulkan_pointer_objection(const zcb_device *device, const zcb_memory *memory,
                                         zcb_memory_kind kind);
zcb_status zcb_vulkan_import_dma_buf(zcb_device *device, zcb_memory *memory);

#endif
