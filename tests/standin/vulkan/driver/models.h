/* The hardware that the stand-in imitates. */
#ifndef STANDIN_VULKAN_MODELS_H
#define STANDIN_VULKAN_MODELS_H

#include <stdbool.h>

#include "calls.h"

#define MIB ((VkDeviceSize)1 << 20)

struct model {
    const char *name;
    VkPhysicalDeviceType type;
    uint32_t queues;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t most_allocations;
    VkDeviceSize atom;
    VkDeviceSize offset_alignment;
    VkDeviceSize import_alignment;
    /* A bit for each memory type that such an import may have. With none, there is no extension. */
    uint32_t host_pointer_types;
    uint32_t dma_buf_types;
    bool imports_pages_once;
    bool has_nvidias_driver; /* which one refused import spoils for the rest of the process */
};

extern const struct model *model;

/* NULL for an unknown name. */
const struct model *find_model(const char *name);

#endif
