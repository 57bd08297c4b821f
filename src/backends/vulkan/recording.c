#include "backends/vulkan/recording.h"

#include <stdlib.h>
#include <string.h>

#include "util/hot.h"
#include "util/numbers.h"

enum {
    /* Enough for a deep ring of mirrors. There are more only while all are in use. */
    RECORDINGS_KEPT = 128,
    ROWS_IN_A_CALL = 64
};

void zcb_vulkan_barrier(const zcb_vulkan *vulkan, VkCommandBuffer commands, uint64_t kind)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT};
    VkPipelineStageFlags before = 0;
    if (kind & ZCB_STEP_GPU_BARRIER) {
        before |= VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        barrier.dstAccessMask |= VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    }
    if (kind & ZCB_STEP_CPU_BARRIER) {
        before |= VK_PIPELINE_STAGE_HOST_BIT;
        barrier.dstAccessMask |= VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
    }
    vulkan->calls.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, before, 0, 1,
                                       &barrier, 0, NULL, 0, NULL);
}

static void record_copy(const zcb_vulkan *vulkan, VkCommandBuffer commands, const zcb_step *step)
{
    VkBufferCopy rows[ROWS_IN_A_CALL];
    for (size_t first = 0; first < step->rows; first += ROWS_IN_A_CALL) {
        size_t count = zcb_min(ROWS_IN_A_CALL, step->rows - first);
        for (size_t i = 0; i < count; i++) {
            size_t at = (first + i) * step->pitch;
            rows[i] = (VkBufferCopy){step->from.offset + at, step->to.offset + at, step->size};
        }
        vulkan->calls.vkCmdCopyBuffer(commands, step->from.buffer, step->to.buffer, (uint32_t)count,
                                      rows);
    }
}

static void record_transfer(const zcb_vulkan *vulkan, VkCommandBuffer commands,
                            const zcb_step *step)
{
    bool acquires = step->kind == ZCB_STEP_ACQUIRE;
    uint32_t ours = vulkan->context.queue_family;
    uint32_t theirs = zcb_vulkan_has(vulkan->enabled, ZCB_VULKAN_FOREIGN_QUEUE)
                          ? VK_QUEUE_FAMILY_FOREIGN_EXT
                          : VK_QUEUE_FAMILY_EXTERNAL;
    VkBufferMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = acquires ? 0 : VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = acquires ? VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT : 0,
        .srcQueueFamilyIndex = acquires ? theirs : ours,
        .dstQueueFamilyIndex = acquires ? ours : theirs,
        .buffer = step->to.buffer,
        .size = VK_WHOLE_SIZE};
    vulkan->calls.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 1, &barrier,
                                       0, NULL);
}

static zcb_status record_step(const zcb_vulkan *vulkan, zcb_recording *recording,
                              const zcb_step *step, size_t step_count)
{
    VkCommandBuffer commands = recording->commands;
    if (step->kind == ZCB_STEP_PROBE) {
        VkDescriptorBufferInfo ends[] = {{step->from.buffer, 0, step->size},
                                         {step->to.buffer, 0, step->size}};
        return zcb_vulkan_record_probe(vulkan, commands, &recording->descriptors, step_count, ends);
    }
    if (step->kind == ZCB_STEP_UPLOAD || step->kind == ZCB_STEP_DOWNLOAD)
        record_copy(vulkan, commands, step);
    else if (step->kind == ZCB_STEP_ACQUIRE || step->kind == ZCB_STEP_RELEASE)
        record_transfer(vulkan, commands, step);
    else
        zcb_vulkan_barrier(vulkan, commands, step->kind);
    return ZCB_OK;
}

/* If it fails, the recording matches no list. */
static zcb_status record(const zcb_vulkan *vulkan, zcb_recording *recording, const zcb_step *steps,
                         size_t count)
{
    recording->steps.count = 0;
    if (!ZCB_ARRAY_RESERVE(recording->steps, count))
        return ZCB_OUT_OF_MEMORY();
    ZCB_TRY(ZCB_VK(vulkan->calls, vkResetCommandBuffer, recording->commands, 0));
    ZCB_VK_DESTROY(vulkan, vkDestroyDescriptorPool, recording->descriptors);
    recording->descriptors = VK_NULL_HANDLE;

    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    ZCB_TRY(ZCB_VK(vulkan->calls, vkBeginCommandBuffer, recording->commands, &begin));
    for (size_t i = 0; i < count; i++)
        ZCB_TRY(record_step(vulkan, recording, &steps[i], count));
    ZCB_TRY(ZCB_VK(vulkan->calls, vkEndCommandBuffer, recording->commands));
    memcpy(recording->steps.items, steps, count * sizeof *steps);
    recording->steps.count = count;
    return ZCB_OK;
}

static zcb_status add(const zcb_vulkan *vulkan, zcb_recordings *recordings, zcb_recording **added)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = vulkan->context.queue_family};
    VkCommandPool made = recordings->pool;
    if (!made)
        ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkCreateCommandPool, &pool, NULL, &made));
    recordings->pool = made;
    if (!ZCB_ARRAY_RESERVE(recordings->kept, recordings->kept.count + 1))
        return ZCB_OUT_OF_MEMORY();
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = recordings->pool,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands;
    ZCB_TRY(ZCB_VK_DEVICE(vulkan, vkAllocateCommandBuffers, &info, &commands));
    *added = &recordings->kept.items[recordings->kept.count++];
    **added = (zcb_recording){.commands = commands};
    return ZCB_OK;
}

static zcb_status make_room(const zcb_vulkan *vulkan, zcb_recordings *recordings,
                            uint64_t completed, zcb_recording **room)
{
    if (recordings->kept.count < RECORDINGS_KEPT)
        return add(vulkan, recordings, room);
    *room = recordings->kept.items;
    for (size_t i = 1; i < recordings->kept.count; i++) {
        if (recordings->kept.items[i].last_use < (*room)->last_use)
            *room = &recordings->kept.items[i];
    }
    return (*room)->last_use <= completed ? ZCB_OK : add(vulkan, recordings, room);
}

static uint64_t digest_of(const zcb_step *steps, size_t count)
{
    uint64_t digest = 0;
    for (const zcb_step *step = steps; step < steps + count; step++)
        digest = (digest + step->kind + step->to.serial + (step->to.offset << 16)) *
                 UINT64_C(0x9e3779b97f4a7c15);
    return digest;
}

static zcb_recording *find(const zcb_recordings *recordings, uint64_t digest, const zcb_step *steps,
                           size_t count)
{
    for (size_t i = 0; i < recordings->kept.count; i++) {
        zcb_recording *each = &recordings->kept.items[i];
        if (each->digest == digest && each->steps.count == count &&
            memcmp(each->steps.items, steps, count * sizeof *steps) == 0)
            return each;
    }
    return NULL;
}

ZCB_HOT zcb_status zcb_vulkan_recording_for(const zcb_vulkan *vulkan, zcb_recordings *recordings,
                                            const zcb_step *steps, size_t count, uint64_t completed,
                                            uint64_t use, VkCommandBuffer *commands)
{
    uint64_t digest = digest_of(steps, count);
    zcb_recording *recording = find(recordings, digest, steps, count);
    if (!recording) {
        ZCB_TRY(make_room(vulkan, recordings, completed, &recording));
        ZCB_TRY(record(vulkan, recording, steps, count));
        recording->digest = digest;
    }
    recording->last_use = use;
    *commands = recording->commands;
    return ZCB_OK;
}

void zcb_vulkan_destroy_recordings(const zcb_vulkan *vulkan, zcb_recordings *recordings)
{
    ZCB_VK_DESTROY(vulkan, vkDestroyCommandPool, recordings->pool);
    for (size_t i = 0; i < recordings->kept.count; i++) {
        ZCB_VK_DESTROY(vulkan, vkDestroyDescriptorPool, recordings->kept.items[i].descriptors);
        free(recordings->kept.items[i].steps.items);
    }
    free(recordings->kept.items);
}
