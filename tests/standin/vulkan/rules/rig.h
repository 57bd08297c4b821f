/* One device with two queues, for the tests of the stand-in itself. */
#ifndef STANDIN_VULKAN_RULES_RIG_H
#define STANDIN_VULKAN_RULES_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <vulkan/vulkan_core.h>

#include "../standin_vulkan.h"

#define VISIBLE VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
#define COHERENT VK_MEMORY_PROPERTY_HOST_COHERENT_BIT

extern struct rig {
    VkInstance instance;
    VkPhysicalDevice hardware;
    VkPhysicalDeviceMemoryProperties memory;
    VkDevice device;
    VkQueue queues[2];
    VkCommandPool pool;
    standin_vulkan_count_fn count;
    standin_vulkan_fail_fn plan_failure;
} rig;

PFN_vkVoidFunction find_call(const char *name);
#define VK(name) ((PFN_vk##name)find_call("vk" #name))
#define VK_OK(name, ...) assert_int_equal(VK(name)(__VA_ARGS__), VK_SUCCESS)

int open_rig(void **state);
int close_rig(void **state);
VkDevice create_device(bool with_imports);
bool is_model(const char *name);
void expect_violation(const char *text);

/* The first memory type whose VISIBLE and COHERENT bits are those given. */
uint32_t memory_type(VkMemoryPropertyFlags flags);
VkResult allocate(uint32_t type, size_t size, const void *chain, VkDeviceMemory *memory);

struct block {
    VkDeviceMemory memory;
    VkBuffer buffer;
    unsigned char *cpu; /* NULL if it cannot be mapped */
};

/* Takes the memory. */
struct block block_over(VkDeviceMemory memory, uint32_t type, size_t size,
                        VkExternalMemoryHandleTypeFlags imported_as);
struct block block_create(VkMemoryPropertyFlags flags, size_t size);
void block_destroy(struct block block);

VkCommandBuffer record_fill(struct block to, size_t offset, size_t size, unsigned char byte);
VkCommandBuffer record_copy(struct block from, struct block to, size_t size);
void run(VkCommandBuffer commands);

/* What the device sees at the start of a block. */
unsigned char device_reads(struct block block);

int run_memory_tests(void);
int run_import_tests(void);
int run_order_tests(void);

#define RULE(test) cmocka_unit_test_setup_teardown(test, open_rig, close_rig)

#endif
