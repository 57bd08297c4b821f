/* On Vulkan a context is a VkDevice, a queue is a vulkan_stream, and native memory is a VkBuffer.
 */
#ifndef COMMON_NATIVE_VULKAN_H
#define COMMON_NATIVE_VULKAN_H

#include "support/vulkan_stream.h"

/* Of the rig's context, or of a foreign one. */
vulkan_gpu *vulkan_gpu_of(void *context);

/* For calls that report through runner_error. */
#define RUNNER_OK(call)                                                                            \
    (reached(__FILE__, __LINE__), (call) ? (void)0 : FAIL("%s: %s", #call, runner_error()))

#endif
