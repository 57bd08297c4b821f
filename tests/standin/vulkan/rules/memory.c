#include "rig.h"

#include <string.h>

enum {
    ATOM = 256,
    SIZE = 4 * ATOM + 100,
};

static VkResult keep_up(PFN_vkFlushMappedMemoryRanges call, struct block block, VkDeviceSize offset,
                        VkDeviceSize size)
{
    VkMappedMemoryRange range = {VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, NULL, block.memory, offset,
                                 size};
    return call(rig.device, 1, &range);
}

#define FLUSH(...) keep_up(VK(FlushMappedMemoryRanges), __VA_ARGS__)
#define INVALIDATE(...) keep_up(VK(InvalidateMappedMemoryRanges), __VA_ARGS__)

static void coherent_memory_needs_no_upkeep(void **state)
{
    (void)state;
    struct block block = block_create(VISIBLE | COHERENT, SIZE);
    block.cpu[0] = 1;
    assert_int_equal(device_reads(block), 1);
    run(record_fill(block, 0, ATOM, 2));
    assert_int_equal(block.cpu[0], 2);
    block_destroy(block);
}

static void a_failure_comes_once_when_planned(void **state)
{
    (void)state;
    long long before = rig.count("vkAllocateMemory");
    assert_false(rig.plan_failure("vkNothing", 1, VK_ERROR_DEVICE_LOST));
    assert_true(rig.plan_failure("vkAllocateMemory", 2, VK_ERROR_OUT_OF_HOST_MEMORY));
    struct block first = block_create(VISIBLE | COHERENT, SIZE);
    assert_int_equal(allocate(0, SIZE, NULL, &(VkDeviceMemory){0}), VK_ERROR_OUT_OF_HOST_MEMORY);
    block_destroy(block_create(VISIBLE | COHERENT, SIZE));
    assert_int_equal(rig.count("vkAllocateMemory"), before + 3);
    assert_int_equal(rig.count("live_memory"), 1);
    block_destroy(first);
}

static void only_upkeep_gets_bytes_past_the_cache(void **state)
{
    (void)state;
    struct block block = block_create(VISIBLE, SIZE);
    block.cpu[0] = 1;
    VK(UnmapMemory)(rig.device, block.memory);
    VK_OK(MapMemory, rig.device, block.memory, 0, VK_WHOLE_SIZE, 0, (void **)&block.cpu);
    assert_int_not_equal(device_reads(block), 1);
    assert_int_equal(FLUSH(block, 0, ATOM), VK_SUCCESS);
    assert_int_equal(device_reads(block), 1);

    run(record_fill(block, 0, SIZE, 2));
    assert_int_equal(INVALIDATE(block, ATOM, VK_WHOLE_SIZE), VK_SUCCESS);
    assert_int_equal(block.cpu[0], 1);
    assert_int_equal(block.cpu[SIZE - 1], 2);
    block_destroy(block);
}

static void neighbours_in_an_atom_spoil_each_other(void **state)
{
    (void)state;
    struct block block = block_create(VISIBLE, SIZE);
    run(record_fill(block, 0, 100, 2));
    memset(block.cpu + 100, 1, 100);
    assert_int_equal(FLUSH(block, 0, ATOM), VK_SUCCESS);
    assert_int_not_equal(device_reads(block), 2);

    memset(block.cpu + 100, 3, 100);
    assert_int_equal(INVALIDATE(block, 0, ATOM), VK_SUCCESS);
    assert_int_equal(block.cpu[100], 1);
    block_destroy(block);
}

static void upkeep_takes_whole_atoms_of_a_mapping(void **state)
{
    (void)state;
    struct block block = block_create(VISIBLE, SIZE);
    assert_int_equal(FLUSH(block, ATOM, SIZE - ATOM), VK_SUCCESS);
    assert_true(FLUSH(block, 64, ATOM) < 0);
    expect_violation("splits an atom");
    assert_true(INVALIDATE(block, 0, 100) < 0);
    expect_violation("splits an atom");
    assert_true(FLUSH(block, 0, SIZE - 100 + ATOM) < 0);
    expect_violation("not mapped");
    VK(UnmapMemory)(rig.device, block.memory);
    assert_true(FLUSH(block, 0, ATOM) < 0);
    expect_violation("not mapped");
    block_destroy(block);
}

static void hidden_memory_cannot_be_mapped(void **state)
{
    (void)state;
    struct block block = block_create(0, SIZE);
    assert_true(VK(MapMemory)(rig.device, block.memory, 0, SIZE, 0, &(void *){0}) < 0);
    expect_violation("not host-visible");
    block_destroy(block);
}

static void a_heap_runs_out_and_recovers(void **state)
{
    (void)state;
    uint32_t bar = rig.memory.memoryTypeCount - 1;
    size_t size = rig.memory.memoryHeaps[rig.memory.memoryTypes[bar].heapIndex].size;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    for (int round = 0; round < 2; round++) {
        assert_int_equal(allocate(bar, SIZE, NULL, &memory), VK_SUCCESS);
        assert_int_equal(allocate(bar, size, NULL, &(VkDeviceMemory){0}),
                         VK_ERROR_OUT_OF_DEVICE_MEMORY);
        VK(FreeMemory)(rig.device, memory, NULL);
        assert_int_equal(allocate(bar, size, NULL, &memory), VK_SUCCESS);
        VK(FreeMemory)(rig.device, memory, NULL);
    }
}

static void allocations_are_limited_in_number(void **state)
{
    (void)state;
    VkPhysicalDeviceProperties properties;
    VK(GetPhysicalDeviceProperties)(rig.hardware, &properties);
    uint32_t most = properties.limits.maxMemoryAllocationCount;
    VkDeviceMemory *all = test_calloc(most + 1, sizeof(VkDeviceMemory));
    for (uint32_t i = 0; i < most; i++)
        assert_int_equal(allocate(0, 4, NULL, &all[i]), VK_SUCCESS);
    assert_int_equal(allocate(0, 4, NULL, &all[most]), VK_ERROR_TOO_MANY_OBJECTS);
    expect_violation("maxMemoryAllocationCount");
    for (uint32_t i = 0; i < most; i++)
        VK(FreeMemory)(rig.device, all[i], NULL);
    test_free(all);
}

int run_memory_tests(void)
{
    const struct CMUnitTest everywhere[] = {
        RULE(coherent_memory_needs_no_upkeep),
        RULE(a_failure_comes_once_when_planned),
    };
    const struct CMUnitTest noncoherent[] = {
        RULE(only_upkeep_gets_bytes_past_the_cache),
        RULE(neighbours_in_an_atom_spoil_each_other),
        RULE(upkeep_takes_whole_atoms_of_a_mapping),
    };
    const struct CMUnitTest discrete[] = {
        RULE(hidden_memory_cannot_be_mapped),
        RULE(a_heap_runs_out_and_recovers),
        RULE(allocations_are_limited_in_number),
    };
    return cmocka_run_group_tests(everywhere, NULL, NULL) +
           (is_model("noncoherent") ? cmocka_run_group_tests(noncoherent, NULL, NULL) : 0) +
           (is_model("discrete") ? cmocka_run_group_tests(discrete, NULL, NULL) : 0);
}
