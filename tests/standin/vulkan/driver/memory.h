/* Device memory. Shaders and copies work on `ram`. Where the type is not coherent, the CPU works on
 * other pages, which stand for its cache. */
#ifndef STANDIN_VULKAN_MEMORY_H
#define STANDIN_VULKAN_MEMORY_H

#include "driver.h"

struct memory {
    struct object object;
    VkDeviceSize size;
    uint32_t type;
    VkExternalMemoryHandleTypeFlags imported_as;
    unsigned char *ram;
    unsigned char *cpu; /* in an import of a host pointer, the caller's */
    VkDeviceSize mapped_from;
    VkDeviceSize mapped_to; /* 0 while it is not mapped */
};

VkMemoryPropertyFlags memory_flags(const struct memory *memory);

/* Sets whichever of `ram` and `cpu` is NULL, to the other or to new pages. */
void add_missing_side(struct memory *memory);

/* Each checks the rules and sets the pages of memory whose size and type are known. */
VkResult import_host_pointer(const struct device *device, const VkMemoryAllocateInfo *info,
                             const VkImportMemoryHostPointerInfoEXT *import, struct memory *memory);
VkResult import_dma_buf(const struct device *device, const VkImportMemoryFdInfoKHR *import,
                        struct memory *memory);

/* A violation if the pages of an imported host pointer have gone. */
void check_import_is_backed(const struct memory *memory);

#endif
