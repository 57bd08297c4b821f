/* A command buffer whose commands run one after another, with its kernels' descriptor sets. */
#ifndef SUPPORT_VULKAN_COMMANDS_H
#define SUPPORT_VULKAN_COMMANDS_H

#include "support/vulkan_calls.h"

#define VULKAN_MAX_LAUNCHES 32
#define VULKAN_KERNEL_BUFFERS 2

typedef struct vulkan_commands {
    const vulkan_gpu *gpu;
    VkCommandPool pool;
    VkCommandBuffer buffer;
    VkDescriptorPool descriptors;
    VkPipelineStageFlags unordered; /* the stages that the next command must wait for */
} vulkan_commands;

/* Destroy it after a failure too. */
bool vulkan_commands_create(const vulkan_gpu *gpu, vulkan_commands *commands);
void vulkan_commands_destroy(vulkan_commands *commands);

/* Drops what was recorded, which must have finished. */
bool vulkan_commands_start(vulkan_commands *commands, VkCommandBufferUsageFlags usage);
bool vulkan_commands_stop(vulkan_commands *commands);

/* Makes the next command wait for the queue's earlier submissions too. */
void vulkan_commands_follow_queue(vulkan_commands *commands);

/* Goes before each command: a barrier, if there is work to wait for. The stage is that of
 * transfers, compute shaders or the host. */
void vulkan_commands_enter(vulkan_commands *commands, VkPipelineStageFlags stage);

void vulkan_commands_copy(vulkan_commands *commands, VkBuffer from, VkBuffer to, size_t offset,
                          size_t size);

VkSubmitInfo vulkan_commands_work(const vulkan_commands *commands);

#endif
