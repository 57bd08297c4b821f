/* The proof's kernel. */
#include "backends/vulkan/lane.h"
#include "backends/vulkan/memory.h"
#include "backends/vulkan/probe_code.h"

static zcb_status create_layouts(zcb_vulkan *vulkan)
{
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 2,
                                           .pBindings = bindings};
    VkDescriptorSetLayout made_set;
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkCreateDescriptorSetLayout, &set, NULL, &made_set));
    vulkan->probe_bindings = made_set;
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &vulkan->probe_bindings};
    VkPipelineLayout made_layout;
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkCreatePipelineLayout, &layout, NULL, &made_layout));
    vulkan->probe_layout = made_layout;
    return ZCB_OK;
}

static zcb_status create_pipeline(zcb_vulkan *vulkan)
{
    ZCB_TRY(create_layouts(vulkan));
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = sizeof zcb_vulkan_probe_code,
                                     .pCode = zcb_vulkan_probe_code};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = vulkan->probe_layout};
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkCreateShaderModule, &code, NULL, &info.stage.module));
    zcb_status status = ZCB_VK_DEVICE(vulkan, vkCreateComputePipelines, VK_NULL_HANDLE, 1, &info,
                                      NULL, &vulkan->probe);
    ZCB_VK_DESTROY(vulkan, vkDestroyShaderModule, info.stage.module);
    return status;
}

void zcb_vulkan_destroy_probe(zcb_vulkan *vulkan)
{
    if (!vulkan->probe_bindings)
        return;
    ZCB_VK_DESTROY(vulkan, vkDestroyPipeline, vulkan->probe);
    ZCB_VK_DESTROY(vulkan, vkDestroyPipelineLayout, vulkan->probe_layout);
    ZCB_VK_DESTROY(vulkan, vkDestroyDescriptorSetLayout, vulkan->probe_bindings);
    vulkan->probe = VK_NULL_HANDLE;
    vulkan->probe_layout = VK_NULL_HANDLE;
    vulkan->probe_bindings = VK_NULL_HANDLE;
}

zcb_status zcb_vulkan_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                            size_t size)
{
    zcb_vulkan *vulkan = zcb_vulkan_of(queue->device);
    if (!vulkan->probe) {
        zcb_vulkan_destroy_probe(vulkan);
        ZCB_TRY(create_pipeline(vulkan));
    }
    const zcb_store *source = from->state;
    const zcb_store *target = to->state;
    return zcb_vulkan_queue_step(queue, &(zcb_step){.kind = ZCB_STEP_PROBE,
                                                    .from = {source->buffer, source->serial, 0},
                                                    .to = {target->buffer, target->serial, 0},
                                                    .size = size});
}

static zcb_status create_pool(const zcb_vulkan *vulkan, uint32_t count, VkDescriptorPool *pool)
{
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * count};
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = count,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    VkDescriptorPool made;
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkCreateDescriptorPool, &info, NULL, &made));
    *pool = made;
    return ZCB_OK;
}

zcb_status zcb_vulkan_record_probe(const zcb_vulkan *vulkan, VkCommandBuffer commands,
                                   VkDescriptorPool *pool, size_t count,
                                   const VkDescriptorBufferInfo ends[2])
{
    if (!*pool)
        ZCB_TRY(create_pool(vulkan, (uint32_t)count, pool));
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = *pool,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &vulkan->probe_bindings};
    VkDescriptorSet set;
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkAllocateDescriptorSets, &info, &set));
    const zcb_vulkan_calls *calls = &vulkan->calls;
    for (uint32_t binding = 0; binding < 2; binding++) {
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .dstBinding = binding,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &ends[binding]};
        calls->vkUpdateDescriptorSets(vulkan->context.device, 1, &write, 0, NULL);
    }
    calls->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, vulkan->probe);
    calls->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, vulkan->probe_layout,
                                   0, 1, &set, 0, NULL);
    calls->vkCmdDispatch(commands, (uint32_t)(ends[0].range / ZCB_VULKAN_PROBE_GROUP_BYTES), 1, 1);
    return ZCB_OK;
}
