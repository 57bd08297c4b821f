/* A device that reaches the rig's VkDevice through a vkGetInstanceProcAddr of the test's own, so
 * that on any driver its calls can be counted and made to fail. One at a time. */
#ifndef CONFORMANCE_VULKAN_SPY_H
#define CONFORMANCE_VULKAN_SPY_H

#include "suite.h"

#include "tests/common/native_vulkan.h"

typedef struct spy_counts {
    unsigned submits;
    unsigned submit_infos;
    unsigned command_buffers; /* submitted */
    unsigned recordings;
    unsigned allocations;
    unsigned acquires; /* recorded, from outside the queue family */
    unsigned releases;
} spy_counts;

typedef struct vulkan_spy {
    spy_counts seen;
    VkBufferUsageFlags last_usage;
    VkDeviceSize largest_buffer;

    /* While they are not zero, these change what the driver says. */
    const char *hidden_function;
    uint32_t api_version;
    uint32_t allocation_limit;
    bool sizes_are_unlimited;
    bool lacks_timelines;
    VkResult submit_result;
    VkResult allocate_result;
    VkResult wait_result;
    uint64_t counter_value;
} vulkan_spy;

extern vulkan_spy spy;

/* The rig's context, with the spy in it. Clears the spy, now and after the test. */
zcb_vulkan_context spied_context(void);

/* Each is closed after the test. */
zcb_device *adopted(const zcb_vulkan_context *context);
zcb_device *spied_device(void);

vulkan_gpu *rig_gpu(void);
VkQueue queue_of(void *stream);

#endif
