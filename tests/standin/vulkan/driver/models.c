#include "driver.h"

#include <string.h>

#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define VISIBLE VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
#define COHERENT VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT
#define LOCAL_HEAP VK_MEMORY_HEAP_DEVICE_LOCAL_BIT

static const struct model models[] = {
    {
        .name = "noncoherent",
        .type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        .queues = 4,
        .memory.memoryTypeCount = 2,
        .memory.memoryTypes = {{LOCAL | VISIBLE | COHERENT, 0}, {LOCAL | VISIBLE | CACHED, 0}},
        .memory.memoryHeapCount = 1,
        .memory.memoryHeaps = {{2048 * MIB, LOCAL_HEAP}},
        .most_allocations = UINT32_MAX,
        .atom = 256,
        .offset_alignment = 64,
        .import_alignment = 65536,
        .host_pointer_types = 1 << 1,
        .dma_buf_types = 1 << 0 | 1 << 1,
        .imports_pages_once = true,
    },
    {
        .name = "snooping",
        .type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        .queues = 4,
        .memory.memoryTypeCount = 2,
        .memory.memoryTypes = {{LOCAL | VISIBLE | COHERENT, 0},
                               {LOCAL | VISIBLE | COHERENT | CACHED, 0}},
        .memory.memoryHeapCount = 1,
        .memory.memoryHeaps = {{2048 * MIB, LOCAL_HEAP}},
        .most_allocations = UINT32_MAX,
        .atom = 64,
        .offset_alignment = 64,
        .import_alignment = 65536,
        .host_pointer_types = 1 << 1,
        .imports_pages_once = true,
    },
    {
        .name = "discrete",
        .type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
        .queues = 16,
        .memory.memoryTypeCount = 5,
        .memory.memoryTypes = {{0, 1},
                               {LOCAL, 0},
                               {VISIBLE | COHERENT, 1},
                               {VISIBLE | COHERENT | CACHED, 1},
                               {LOCAL | VISIBLE | COHERENT, 2}},
        .memory.memoryHeapCount = 3,
        .memory.memoryHeaps = {{2048 * MIB, LOCAL_HEAP}, {2048 * MIB, 0}, {64 * MIB, LOCAL_HEAP}},
        .most_allocations = 1024,
        .atom = 64,
        .offset_alignment = 16,
        .import_alignment = 4096,
        .host_pointer_types = 1 << 0 | 1 << 2 | 1 << 3,
        .dma_buf_types = 1 << 2,
        .has_nvidias_driver = true,
    },
    {
        .name = "plain",
        .type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        .queues = 4,
        .memory.memoryTypeCount = 1,
        .memory.memoryTypes = {{LOCAL | VISIBLE | COHERENT, 0}},
        .memory.memoryHeapCount = 1,
        .memory.memoryHeaps = {{2048 * MIB, LOCAL_HEAP}},
        .most_allocations = 4096,
        .atom = 256,
        .offset_alignment = 256,
    },
};

const struct model *model;

const struct model *find_model(const char *name)
{
    for (size_t i = 0; i < LENGTH(models); i++)
        if (strcmp(models[i].name, name) == 0)
            return &models[i];
    return NULL;
}
