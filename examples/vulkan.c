/* A command buffer is recorded once and replayed. Each frame is one submission and one wait. */
#include <stdio.h>
#include <stdlib.h>
#include <zcbuf/vulkan.h>

#define FAIL(why) (fprintf(stderr, "%s\n", why), exit(1))
#define ZCB(call) ((call) == ZCB_OK ? (void)0 : FAIL(zcb_error()))
#define VK(call) ((call) == VK_SUCCESS ? (void)0 : FAIL(#call " failed"))

int main(void)
{
    const uint32_t count = 65536, frames = 3;
    const size_t size = count * sizeof(uint32_t);
    zcb_device *device;
    zcb_buffer *input, *output;
    ZCB(zcb_open("vulkan", NULL, &device));
    ZCB(zcb_alloc(device,
                  ZCB_DESC(.size = size, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE,
                           .cpu_use = ZCB_CPU_FILLS),
                  &input));
    ZCB(zcb_alloc(device, ZCB_DESC(.size = size, .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE),
                  &output));

    zcb_vulkan_context vk = ZCB_INIT(zcb_vulkan_context);
    ZCB(zcb_vulkan_get_context(device, &vk));
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = vk.queue_family};
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;
    VK(vkCreateCommandPool(vk.device, &pool, NULL, &one.commandPool));
    VK(vkAllocateCommandBuffers(vk.device, &one, &commands));

    /* A copy stands for your dispatches. Descriptor sets may hold the handles too. */
    VK(vkBeginCommandBuffer(commands, &begin));
    vkCmdCopyBuffer(commands, zcb_vulkan_buffer(input), zcb_vulkan_buffer(output), 1,
                    &(VkBufferCopy){.size = size});
    VK(vkEndCommandBuffer(commands));
    VkSubmitInfo work = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &commands};

    for (uint32_t frame = 0; frame < frames; frame++) {
        zcb_use fill = ZCB_USE(input, ZCB_OVERWRITE);
        ZCB(zcb_cpu_begin(&fill));
        for (uint32_t i = 0; i < count; i++)
            ((uint32_t *)fill.data)[i] = frame + i;
        ZCB(zcb_cpu_end(&fill));

        zcb_use uses[] = {ZCB_USE(input, ZCB_READ), ZCB_USE(output, ZCB_OVERWRITE)};
        ZCB(zcb_vulkan_submit(zcb_vulkan_queue(device, 0), uses, 2, &work, VK_NULL_HANDLE, 0));

        zcb_use result = ZCB_USE(output, ZCB_READ);
        ZCB(zcb_cpu_begin(&result)); /* the only wait */
        for (uint32_t i = 0; i < count; i++)
            if (((uint32_t *)result.data)[i] != frame + i)
                FAIL("a number is wrong");
        ZCB(zcb_cpu_end(&result));
    }

    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    ZCB(zcb_buffer_get_info(input, &info));
    printf("%u frames are right: %s, %s\n", frames, info.method, zcb_verdict_name(info.verdict));

    vkDestroyCommandPool(vk.device, one.commandPool, NULL);
    ZCB(zcb_release(input));
    ZCB(zcb_release(output));
    zcb_close(device);
}
