/* What the files of the Vulkan back end share. */
#ifndef ZCB_VULKAN_BACKEND_H
#define ZCB_VULKAN_BACKEND_H

#include "backends/vulkan/physical.h"
#include "core/device.h"
#include "core/error.h"

typedef struct zcb_lane zcb_lane;

typedef struct zcb_vulkan {
    zcb_vulkan_context context;
    zcb_vulkan_calls calls;
    zcb_vulkan_physical physical;
    bool owns_device;
    unsigned enabled; /* a set of extensions */
    const char *enabled_names[ZCB_VULKAN_EXTENSIONS];

    zcb_lane *lanes; /* one for each queue; the last is zcbuf's own */
    size_t lane_count;

    VkPhysicalDeviceMemoryProperties memory;
    uint32_t usable_types; /* those that a buffer may have, as bits */
    _Atomic uint32_t allocations;
    _Atomic uint64_t last_serial;
    pthread_mutex_t slab_lock;
    zcb_link slabs;

    /* Made on first use, under the proof's lock. */
    VkDescriptorSetLayout probe_bindings;
    VkPipelineLayout probe_layout;
    VkPipeline probe;
} zcb_vulkan;

extern const zcb_backend zcb_vulkan_backend;

static inline zcb_vulkan *zcb_vulkan_of(const zcb_device *device)
{
    return device->state;
}

/* A call whose first argument is the VkDevice. */
#define ZCB_VK_DEVICE(vulkan, name, ...)                                                           \
    ZCB_VK((vulkan)->calls, name, (vulkan)->context.device, __VA_ARGS__)
#define ZCB_VK_DESTROY(vulkan, name, object)                                                       \
    (vulkan)->calls.name((vulkan)->context.device, (object), NULL)

/* open.c. Makes the VkDevice, and completes the context. */
zcb_status zcb_vulkan_create_device(zcb_vulkan *vulkan);

/* methods.c */
void zcb_vulkan_offer_methods(zcb_device *device);

/* copy.c */
zcb_status zcb_vulkan_copy(zcb_queue *queue, const zcb_copy *copy);

/* probe.c */
zcb_status zcb_vulkan_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                            size_t size);
/* The pool is made if it is VK_NULL_HANDLE, for `count` launches. */
zcb_status zcb_vulkan_record_probe(const zcb_vulkan *vulkan, VkCommandBuffer commands,
                                   VkDescriptorPool *pool, size_t count,
                                   const VkDescriptorBufferInfo ends[2]);
void zcb_vulkan_destroy_probe(zcb_vulkan *vulkan);

#endif
