/* A gate is a wait for a timeline. The validation layer of 1.3.239 can deadlock if the host signals
 * that while another thread waits for the work behind it, so a spare queue signals where there is
 * one. lavapipe has none, but lets a queue wait for an event that is set only later. */
#include "vulkan_signals.h"

#include "harness.h"
#include "native_vulkan.h"
#include "rig.h"

enum {
    RIG_QUEUES = 2
};

typedef struct timeline {
    VkSemaphore semaphore;
    uint64_t value;
} timeline;

static const vulkan_gpu *gpu;
static timeline gate, marks[RIG_QUEUES];
static VkEvent gate_event;
static vulkan_stream spare; /* it records nothing, so it owns nothing */

static void create_timeline(timeline *line)
{
    line->value = 0;
    RUNNER_OK(vulkan_timeline_create(gpu, &line->semaphore));
}

void vulkan_signals_open(const vulkan_gpu *rig_gpu)
{
    gpu = rig_gpu;
    create_timeline(&gate);
    for (size_t i = 0; i < RIG_QUEUES; i++)
        create_timeline(&marks[i]);
    gate_event = VK_NULL_HANDLE;
    spare = (vulkan_stream){.gpu = gpu, .queue = zcb_vulkan_queue(gpu->device, RIG_QUEUES)};
    VkEventCreateInfo event = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    if (gpu->queue_count == 1 && rig.info.kind == ZCB_DEVICE_CPU)
        RUNNER_OK(VULKAN_OK(gpu, CreateEvent, &event, NULL, &gate_event));
}

void vulkan_signals_close(void)
{
    VULKAN_DO(gpu, DestroyEvent, gate_event, NULL);
    VULKAN_DO(gpu, DestroySemaphore, gate.semaphore, NULL);
    for (size_t i = 0; i < RIG_QUEUES; i++)
        VULKAN_DO(gpu, DestroySemaphore, marks[i].semaphore, NULL);
}

/* Has the queue wait for the timeline's value, or signal it. */
static void submit_step(vulkan_stream *stream, const timeline *line, bool waits)
{
    const VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {.sType =
                                                VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = waits,
                                            .pWaitSemaphoreValues = &line->value,
                                            .signalSemaphoreValueCount = !waits,
                                            .pSignalSemaphoreValues = &line->value};
    VkSubmitInfo step = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &values,
                         .waitSemaphoreCount = waits,
                         .pWaitSemaphores = &line->semaphore,
                         .pWaitDstStageMask = &everything,
                         .signalSemaphoreCount = !waits,
                         .pSignalSemaphores = &line->semaphore};
    RUNNER_OK(vulkan_stream_submit(stream, &step, VK_NULL_HANDLE));
}

static void hold_by_event(vulkan_stream *stream)
{
    /* The queue may not yet have seen the last gate open. */
    RUNNER_OK(vulkan_stream_finish(stream));
    RUNNER_OK(VULKAN_OK(gpu, ResetEvent, gate_event) && vulkan_stream_open(stream));
    gpu->vk.CmdWaitEvents(stream->recording->buffer, 1, &gate_event, VK_PIPELINE_STAGE_HOST_BIT,
                          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, NULL, 0, NULL, 0, NULL);
    RUNNER_OK(vulkan_stream_flush(stream));
}

void vulkan_hold(void *queue)
{
    gate.value++;
    if (gate_event)
        hold_by_event(queue);
    else
        submit_step(queue, &gate, true);
}

void vulkan_let_go(void)
{
    VkSemaphoreSignalInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                  .semaphore = gate.semaphore,
                                  .value = gate.value};
    if (gate_event) {
        RUNNER_OK(VULKAN_OK(gpu, SetEvent, gate_event));
    } else if (spare.queue) {
        submit_step(&spare, &gate, false);
        /* The layer takes note of a queue's work only when somebody waits for it. */
        RUNNER_OK(vulkan_stream_finish(&spare));
    } else {
        RUNNER_OK(VULKAN_OK(gpu, SignalSemaphore, &info));
    }
}

zcb_status vulkan_end_at_event(void *queue, zcb_use *uses, size_t count)
{
    vulkan_stream *stream = queue;
    CHECK(queue == rig.queue || queue == rig.other_queue);
    timeline *line = &marks[queue == rig.other_queue];
    RUNNER_OK(vulkan_stream_open(stream));
    OK(zcb_vulkan_record_barrier(rig.device, stream->recording->buffer));
    RUNNER_OK(vulkan_stream_flush(stream));
    line->value++;
    submit_step(stream, line, false);
    return zcb_vulkan_end_at(line->semaphore, line->value, uses, count);
}
