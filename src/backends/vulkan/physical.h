/* What a physical device supports, before anything is enabled. */
#ifndef ZCB_VULKAN_PHYSICAL_H
#define ZCB_VULKAN_PHYSICAL_H

#include "backends/vulkan/driver.h"

/* Each one costs time and memory when the device is made. */
enum {
    ZCB_VULKAN_MOST_SUGGESTED_QUEUES = 4
};

/* Those that zcbuf can use. Sets of them have bit 1 << value. */
typedef enum zcb_vulkan_extension {
    ZCB_VULKAN_TIMELINE,
    ZCB_VULKAN_HOST_POINTER,
    ZCB_VULKAN_MEMORY_FD,
    ZCB_VULKAN_DMA_BUF,
    ZCB_VULKAN_FOREIGN_QUEUE,
    ZCB_VULKAN_EXTENSIONS
} zcb_vulkan_extension;

typedef struct zcb_vulkan_physical {
    VkPhysicalDeviceProperties properties;
    uint32_t version; /* the lower of the device's and the instance's */
    unsigned extensions;
    bool timeline_semaphores;
    size_t largest_allocation;
    size_t import_alignment;
    VkPhysicalDeviceDriverProperties driver; /* its texts may be empty */
    VkQueueFamilyProperties families[16];
    uint32_t family_count;
} zcb_vulkan_physical;

/* Binds the instance's calls too. */
zcb_status zcb_vulkan_examine(const zcb_vulkan_context *context, zcb_vulkan_calls *calls,
                              zcb_vulkan_physical *physical);

/* The same for the caller's context, which it checks and completes. */
zcb_status zcb_vulkan_read_context(const zcb_vulkan_context *theirs, zcb_vulkan_context *context,
                                   zcb_vulkan_calls *calls, zcb_vulkan_physical *physical);

void zcb_vulkan_describe(const zcb_vulkan_physical *physical, zcb_device_info *info);

/* Refuses a device that zcbuf cannot use. */
zcb_status zcb_vulkan_find_needs(const zcb_vulkan_physical *physical, zcb_vulkan_needs *needs);

unsigned zcb_vulkan_extension_set(const char *const *names, uint32_t count);
uint32_t zcb_vulkan_extension_names(unsigned set, const char *names[ZCB_VULKAN_EXTENSIONS]);

static inline bool zcb_vulkan_is_nvidias(const zcb_vulkan_physical *physical)
{
    return physical->driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
}

static inline bool zcb_vulkan_has(unsigned set, zcb_vulkan_extension extension)
{
    return set >> extension & 1;
}

#endif
