#include "rig.h"

#include <sched.h>

static VkSemaphore create_semaphore(VkSemaphoreType type)
{
    VkSemaphoreTypeCreateInfo type_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = type};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type_info, 0};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    VK_OK(CreateSemaphore, rig.device, &info, NULL, &semaphore);
    return semaphore;
}

static VkFence create_fence(void)
{
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    VK_OK(CreateFence, rig.device, &info, NULL, &fence);
    return fence;
}

/* The semaphores and the fence may be null. Timelines are waited for, and signalled, at 1. */
static void submit(int queue, VkSemaphore wait, VkCommandBuffer commands, VkSemaphore signal,
                   VkFence fence)
{
    uint64_t one = 1;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, !!wait, &one, !!signal, &one};
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .pNext = &values,
        .waitSemaphoreCount = !!wait,
        .pWaitSemaphores = &wait,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_TRANSFER_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
        .signalSemaphoreCount = !!signal,
        .pSignalSemaphores = &signal,
    };
    VK_OK(QueueSubmit, rig.queues[queue], 1, &info, fence);
}

/* One queue writes 1 and the other copies it. True if the copy saw it. */
static bool copy_follows_fill(VkSemaphore link)
{
    struct block first = block_create(VISIBLE | COHERENT, 4);
    struct block second = block_create(VISIBLE | COHERENT, 4);
    VkCommandBuffer copy = record_copy(first, second, 4);
    submit(0, NULL, record_fill(first, 0, 4, 1), link, NULL);
    submit(1, link, copy, NULL, NULL);
    VK_OK(QueueWaitIdle, rig.queues[1]);
    bool followed = second.cpu[0] == 1;
    VK_OK(DeviceWaitIdle, rig.device);
    block_destroy(first);
    block_destroy(second);
    VK(DestroySemaphore)(rig.device, link, NULL);
    return followed;
}

static void only_a_semaphore_orders_two_queues(void **state)
{
    (void)state;
    assert_true(copy_follows_fill(create_semaphore(VK_SEMAPHORE_TYPE_TIMELINE)));
    assert_true(copy_follows_fill(create_semaphore(VK_SEMAPHORE_TYPE_BINARY)));
    /* A stall between the two submissions lets the first start by itself. */
    int tries = 0;
    while (tries < 5 && copy_follows_fill(NULL))
        tries++;
    assert_int_not_equal(tries, 5);
}

static void a_held_queue_holds_no_other(void **state)
{
    (void)state;
    struct block block = block_create(VISIBLE | COHERENT, 4);
    VkSemaphore gate = create_semaphore(VK_SEMAPHORE_TYPE_TIMELINE);
    VkFence fence = create_fence();
    submit(1, gate, record_fill(block, 0, 4, 1), NULL, fence);
    run(record_fill(block, 0, 4, 2));
    assert_int_equal(VK(WaitForFences)(rig.device, 1, &fence, true, 1000000), VK_TIMEOUT);
    assert_int_equal(block.cpu[0], 2);

    VkSemaphoreSignalInfo open = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1};
    VK_OK(SignalSemaphore, rig.device, &open);
    VK_OK(WaitForFences, rig.device, 1, &fence, true, UINT64_MAX);
    assert_int_equal(block.cpu[0], 1);
    VK(DestroyFence)(rig.device, fence, NULL);
    VK(DestroySemaphore)(rig.device, gate, NULL);
    block_destroy(block);
}

static void a_fence_can_be_polled_and_used_again(void **state)
{
    (void)state;
    struct block block = block_create(VISIBLE | COHERENT, 4);
    VkFence fence = create_fence();
    for (unsigned char round = 1; round <= 2; round++) {
        assert_int_equal(VK(GetFenceStatus)(rig.device, fence), VK_NOT_READY);
        submit(0, NULL, record_fill(block, 0, 4, round), NULL, fence);
        while (VK(GetFenceStatus)(rig.device, fence) == VK_NOT_READY)
            sched_yield();
        assert_int_equal(block.cpu[0], round);
        VK_OK(ResetFences, rig.device, 1, &fence);
    }
    VK(DestroyFence)(rig.device, fence, NULL);
    block_destroy(block);
}

int run_order_tests(void)
{
    const struct CMUnitTest tests[] = {
        RULE(only_a_semaphore_orders_two_queues),
        RULE(a_held_queue_holds_no_other),
        RULE(a_fence_can_be_polled_and_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
