#include "rig.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

struct rig rig;

PFN_vkVoidFunction find_call(const char *name)
{
    static PFN_vkGetInstanceProcAddr look_up;
    if (!look_up)
        *(void **)&look_up = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
    PFN_vkVoidFunction function = look_up ? look_up(rig.instance, name) : NULL;
    if (!function)
        abort();
    return function;
}

bool is_model(const char *name)
{
    const char *model = getenv("ZCBUF_STANDIN_VULKAN");
    return model && strcmp(model, name) == 0;
}

VkDevice create_device(bool with_imports)
{
    static const char *const imports[] = {VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
                                          VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                          VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME};
    VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = true};
    VkDeviceQueueCreateInfo queues = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 2,
                                      .pQueuePriorities = (float[]){1, 1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues,
                               .enabledExtensionCount = with_imports ? 3 : 0,
                               .ppEnabledExtensionNames = imports};
    VkDevice device = VK_NULL_HANDLE;
    return VK(CreateDevice)(rig.hardware, &info, NULL, &device) == VK_SUCCESS ? device : NULL;
}

static PFN_vkVoidFunction control(const char *name)
{
    return VK(GetDeviceProcAddr)(rig.device, name);
}

int open_rig(void **state)
{
    (void)state;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    rig = (struct rig){0};
    VK_OK(CreateInstance, &info, NULL, &rig.instance);
    VK_OK(EnumeratePhysicalDevices, rig.instance, &(uint32_t){1}, &rig.hardware);
    VK(GetPhysicalDeviceMemoryProperties)(rig.hardware, &rig.memory);
    rig.device = create_device(!is_model("plain"));
    assert_non_null(rig.device);
    for (uint32_t i = 0; i < 2; i++)
        VK(GetDeviceQueue)(rig.device, 0, i, &rig.queues[i]);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VK_OK(CreateCommandPool, rig.device, &pool, NULL, &rig.pool);
    rig.count = (standin_vulkan_count_fn)control(STANDIN_VULKAN_COUNT);
    rig.plan_failure = (standin_vulkan_fail_fn)control(STANDIN_VULKAN_FAIL);
    return 0;
}

int close_rig(void **state)
{
    (void)state;
    VK(DestroyCommandPool)(rig.device, rig.pool, NULL);
    VK(DestroyDevice)(rig.device, NULL);
    VK(DestroyInstance)(rig.instance, NULL);
    return rig.count("live_objects") != 0 || rig.count("violations") != 0;
}

void expect_violation(const char *text)
{
    char last[256];
    standin_vulkan_take_violations_fn take =
        (standin_vulkan_take_violations_fn)control(STANDIN_VULKAN_TAKE_VIOLATIONS);
    assert_int_equal(take(last, sizeof last), 1);
    if (!strstr(last, text))
        fail_msg("'%s' lacks '%s'", last, text);
}

uint32_t memory_type(VkMemoryPropertyFlags flags)
{
    uint32_t type = 0;
    while (type < rig.memory.memoryTypeCount &&
           (rig.memory.memoryTypes[type].propertyFlags & (VISIBLE | COHERENT)) != flags)
        type++;
    assert_int_not_equal(type, rig.memory.memoryTypeCount);
    return type;
}

VkResult allocate(uint32_t type, size_t size, const void *chain, VkDeviceMemory *memory)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, chain, size, type};
    return VK(AllocateMemory)(rig.device, &info, NULL, memory);
}

struct block block_over(VkDeviceMemory memory, uint32_t type, size_t size,
                        VkExternalMemoryHandleTypeFlags imported_as)
{
    struct block block = {.memory = memory};
    VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = imported_as};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = &external,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VK_OK(CreateBuffer, rig.device, &info, NULL, &block.buffer);
    if (VK(BindBufferMemory)(rig.device, block.buffer, memory, 0) == VK_SUCCESS &&
        rig.memory.memoryTypes[type].propertyFlags & VISIBLE)
        VK_OK(MapMemory, rig.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&block.cpu);
    return block;
}

struct block block_create(VkMemoryPropertyFlags flags, size_t size)
{
    VkDeviceMemory memory = VK_NULL_HANDLE;
    assert_int_equal(allocate(memory_type(flags), size, NULL, &memory), VK_SUCCESS);
    return block_over(memory, memory_type(flags), size, 0);
}

void block_destroy(struct block block)
{
    VK(DestroyBuffer)(rig.device, block.buffer, NULL);
    VK(FreeMemory)(rig.device, block.memory, NULL);
}

static VkCommandBuffer begin_commands(void)
{
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = rig.pool,
                                       .commandBufferCount = 1};
    VK_OK(AllocateCommandBuffers, rig.device, &one, &commands);
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK_OK(BeginCommandBuffer, commands, &begin);
    return commands;
}

VkCommandBuffer record_fill(struct block to, size_t offset, size_t size, unsigned char byte)
{
    VkCommandBuffer commands = begin_commands();
    VK(CmdFillBuffer)(commands, to.buffer, offset, size, byte * 0x01010101U);
    VK_OK(EndCommandBuffer, commands);
    return commands;
}

VkCommandBuffer record_copy(struct block from, struct block to, size_t size)
{
    VkCommandBuffer commands = begin_commands();
    VK(CmdCopyBuffer)(commands, from.buffer, to.buffer, 1, &(VkBufferCopy){.size = size});
    VK_OK(EndCommandBuffer, commands);
    return commands;
}

void run(VkCommandBuffer commands)
{
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    VK_OK(QueueSubmit, rig.queues[0], 1, &submit, VK_NULL_HANDLE);
    VK_OK(QueueWaitIdle, rig.queues[0]);
}

unsigned char device_reads(struct block block)
{
    struct block answer = block_create(VISIBLE | COHERENT, 4);
    run(record_copy(block, answer, 4));
    unsigned char byte = answer.cpu[0];
    block_destroy(answer);
    return byte;
}
