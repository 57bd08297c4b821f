/* Makes one mistake on purpose, so that a test can show that the validation layer or LeakSanitizer
 * sees it. It calls the loader directly: the checks must not rest on the library that they check.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

enum {
    BYTES = 256
};

static void *loader;
static const char *mistake;

static void *find(const char *name)
{
    void *function = loader ? dlsym(loader, name) : NULL;
    if (!function) {
        fprintf(stderr, "the Vulkan loader or its %s is missing\n", name);
        exit(2);
    }
    return function;
}

#define VK(name) ((PFN_vk##name)find("vk" #name))

static void check(VkResult result)
{
    if (result != VK_SUCCESS) {
        fprintf(stderr, "Vulkan result %d\n", result);
        exit(2);
    }
}

static bool makes(const char *name)
{
    return strcmp(mistake, name) == 0;
}

static void lose_memory(void)
{
    /* Several, since a stale copy of the last pointer may stay on the stack. */
    for (int i = 0; i < 4; i++)
        puts(strdup(mistake)); /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void fill_twice(VkDevice device, VkBuffer buffer)
{
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    check(VK(CreateCommandPool)(device, &pool_info, NULL, &pool));
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = pool,
                                       .commandBufferCount = 1};
    check(VK(AllocateCommandBuffers)(device, &one, &commands));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(VK(BeginCommandBuffer)(commands, &begin));

    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT};
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
    VK(CmdFillBuffer)(commands, buffer, 0, BYTES, 1);
    if (!makes("no-barrier"))
        VK(CmdPipelineBarrier)(commands, stage, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
    VK(CmdFillBuffer)(commands, buffer, makes("overrun") ? 4 : 0, BYTES, 2);
    check(VK(EndCommandBuffer)(commands));
    VK(DestroyCommandPool)(device, pool, NULL);
}

static void use_device(VkDevice device)
{
    VkBuffer buffer = VK_NULL_HANDLE;
    VkBufferCreateInfo buffer_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = BYTES,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    check(VK(CreateBuffer)(device, &buffer_info, NULL, &buffer));
    VkMemoryRequirements needs;
    VK(GetBufferMemoryRequirements)(device, buffer, &needs);
    VkDeviceMemory memory = VK_NULL_HANDLE;
    VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits),
    };
    check(VK(AllocateMemory)(device, &memory_info, NULL, &memory));
    check(VK(BindBufferMemory)(device, buffer, memory, 0));
    fill_twice(device, buffer);
    VK(DestroyBuffer)(device, buffer, NULL);
    if (!makes("leak-memory"))
        VK(FreeMemory)(device, memory, NULL);
}

static void use_instance(void)
{
    VkInstance instance = VK_NULL_HANDLE;
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    check(VK(CreateInstance)(&instance_info, NULL, &instance));
    /* A second device would give VK_INCOMPLETE. */
    uint32_t count = 1;
    VkPhysicalDevice hardware = VK_NULL_HANDLE;
    check(VK(EnumeratePhysicalDevices)(instance, &count, &hardware));

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue};
    VkDevice device = VK_NULL_HANDLE;
    check(VK(CreateDevice)(hardware, &device_info, NULL, &device));
    use_device(device);
    VK(DestroyDevice)(device, NULL);
    VK(DestroyInstance)(instance, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: misbehave_vulkan MISTAKE\n", stderr);
        return 2;
    }
    loader = dlopen("libvulkan.so.1", RTLD_NOW);
    mistake = argv[1];
    use_instance();
    if (makes("leak-malloc"))
        lose_memory();

    /* A second, faultless instance must not wipe out the evidence against the first. */
    mistake = "none";
    use_instance();
    return 0;
}
