#include "backends/vulkan/lane.h"

#include <stdlib.h>

#include "util/hot.h"

static zcb_status create_lane(zcb_vulkan *vulkan, uint32_t index, zcb_lane *lane)
{
    lane->vulkan = vulkan;
    lane->batch.value = 1;
    vulkan->calls.vkGetDeviceQueue(vulkan->context.device, vulkan->context.queue_family, index,
                                   &lane->queue);
    if (!lane->queue)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the VkDevice was made without queue %u of family %u",
                        index, vulkan->context.queue_family);
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkCreateSemaphore, &info, NULL, &lane->timeline));
    if (ZCB_ARRAY_RESERVE(lane->batch.steps, 1))
        lane->lock = zcb_queue_lock_retain(lane->queue);
    if (lane->lock)
        return ZCB_OK;
    free(lane->batch.steps.items);
    ZCB_VK_DESTROY(vulkan, vkDestroySemaphore, lane->timeline);
    return ZCB_OUT_OF_MEMORY();
}

zcb_status zcb_vulkan_create_lanes(zcb_vulkan *vulkan)
{
    vulkan->lanes = calloc(vulkan->context.queue_count, sizeof *vulkan->lanes);
    if (!vulkan->lanes)
        return ZCB_OUT_OF_MEMORY();
    for (uint32_t i = 0; i < vulkan->context.queue_count; i++) {
        ZCB_TRY(create_lane(vulkan, i, &vulkan->lanes[i]));
        vulkan->lane_count++;
    }
    return ZCB_OK;
}

static void destroy_lane(zcb_lane *lane)
{
    zcb_vulkan_destroy_recordings(lane->vulkan, &lane->recordings);
    ZCB_VK_DESTROY(lane->vulkan, vkDestroySemaphore, lane->timeline);
    zcb_vulkan_free_semaphores(&lane->batch.waits);
    zcb_vulkan_free_semaphores(&lane->signals);
    free(lane->batch.steps.items);
    free(lane->commands.items);
    zcb_queue_lock_release(lane->lock);
}

void zcb_vulkan_destroy_lanes(zcb_vulkan *vulkan)
{
    /* All first, since one may still be waiting for another's semaphore. */
    for (size_t i = 0; i < vulkan->lane_count; i++)
        zcb_vulkan_reach(&vulkan->lanes[i], vulkan->lanes[i].submitted, true);
    for (size_t i = 0; i < vulkan->lane_count; i++)
        destroy_lane(&vulkan->lanes[i]);
    free(vulkan->lanes);
}

static zcb_queue queue_at(zcb_device *device, size_t index)
{
    return (zcb_queue){
        .device = device, .native = &zcb_vulkan_of(device)->lanes[index], .id = index + 1};
}

ZCB_HOT zcb_status zcb_vulkan_borrow_queue(zcb_device *device, VkQueue handle, zcb_queue *queue)
{
    const zcb_vulkan *vulkan = zcb_vulkan_of(device);
    if (!handle)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the queue is NULL");
    for (size_t i = 0; i < vulkan->lane_count; i++) {
        if (vulkan->lanes[i].queue == handle) {
            *queue = queue_at(device, i);
            return ZCB_OK;
        }
    }
    return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE,
                    "the queue belongs to another device or family: %s has %zu of family %u",
                    device->info.id, vulkan->lane_count, vulkan->context.queue_family);
}

/* A VkDevice cannot get more queues, so all of the library's own are one. */
zcb_status zcb_vulkan_create_queue(zcb_device *device, zcb_queue *queue)
{
    *queue = queue_at(device, zcb_vulkan_of(device)->lane_count - 1);
    queue->kind = ZCB_LANE_HAS_ALL;
    return ZCB_OK;
}

void zcb_vulkan_destroy_queue(zcb_queue *queue)
{
    (void)queue;
}
