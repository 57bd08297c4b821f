#include "support/vulkan_commands.h"

bool vulkan_commands_create(const vulkan_gpu *gpu, vulkan_commands *commands)
{
    *commands = (vulkan_commands){.gpu = gpu};
    VkDescriptorPoolSize buffers = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                    VULKAN_KERNEL_BUFFERS * VULKAN_MAX_LAUNCHES};
    VkDescriptorPoolCreateInfo descriptors = {.sType =
                                                  VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = VULKAN_MAX_LAUNCHES,
                                              .poolSizeCount = 1,
                                              .pPoolSizes = &buffers};
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = gpu->context.queue_family};
    if (!VULKAN_OK(gpu, CreateDescriptorPool, &descriptors, NULL, &commands->descriptors) ||
        !VULKAN_OK(gpu, CreateCommandPool, &pool, NULL, &commands->pool))
        return false;
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = commands->pool,
                                       .commandBufferCount = 1};
    return VULKAN_OK(gpu, AllocateCommandBuffers, &one, &commands->buffer);
}

void vulkan_commands_destroy(vulkan_commands *commands)
{
    VULKAN_DO(commands->gpu, DestroyCommandPool, commands->pool, NULL);
    VULKAN_DO(commands->gpu, DestroyDescriptorPool, commands->descriptors, NULL);
}

bool vulkan_commands_start(vulkan_commands *commands, VkCommandBufferUsageFlags usage)
{
    const vulkan_gpu *gpu = commands->gpu;
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = usage};
    commands->unordered = 0;
    return VULKAN_OK(gpu, ResetCommandPool, commands->pool, 0) &&
           VULKAN_OK(gpu, ResetDescriptorPool, commands->descriptors, 0) &&
           vulkan_checked("vkBeginCommandBuffer",
                          gpu->vk.BeginCommandBuffer(commands->buffer, &info));
}

bool vulkan_commands_stop(vulkan_commands *commands)
{
    return vulkan_checked("vkEndCommandBuffer",
                          commands->gpu->vk.EndCommandBuffer(commands->buffer));
}

void vulkan_commands_follow_queue(vulkan_commands *commands)
{
    commands->unordered = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
}

static VkAccessFlags writes_of(VkPipelineStageFlags stages)
{
    return (stages & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT ? VK_ACCESS_SHADER_WRITE_BIT : 0U) |
           (stages & VK_PIPELINE_STAGE_TRANSFER_BIT ? VK_ACCESS_TRANSFER_WRITE_BIT : 0U);
}

static VkAccessFlags reads_of(VkPipelineStageFlags stage)
{
    if (stage == VK_PIPELINE_STAGE_HOST_BIT)
        return VK_ACCESS_HOST_READ_BIT;
    return stage == VK_PIPELINE_STAGE_TRANSFER_BIT ? VK_ACCESS_TRANSFER_READ_BIT
                                                   : VK_ACCESS_SHADER_READ_BIT;
}

void vulkan_commands_enter(vulkan_commands *commands, VkPipelineStageFlags stage)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = writes_of(commands->unordered),
                               .dstAccessMask = reads_of(stage) | writes_of(stage)};
    if (commands->unordered)
        commands->gpu->vk.CmdPipelineBarrier(commands->buffer, commands->unordered, stage, 0, 1,
                                             &barrier, 0, NULL, 0, NULL);
    commands->unordered = stage;
}

void vulkan_commands_copy(vulkan_commands *commands, VkBuffer from, VkBuffer to, size_t offset,
                          size_t size)
{
    vulkan_commands_enter(commands, VK_PIPELINE_STAGE_TRANSFER_BIT);
    commands->gpu->vk.CmdCopyBuffer(commands->buffer, from, to, 1,
                                    &(VkBufferCopy){offset, offset, size});
}

VkSubmitInfo vulkan_commands_work(const vulkan_commands *commands)
{
    return (VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands->buffer};
}
