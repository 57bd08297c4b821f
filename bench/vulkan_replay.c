/* A frame on Vulkan is one submission of one command buffer. The benchmark has one thread, so the
 * hand-written ways take no lock for the queue. */
#include <math.h>
#include <stdlib.h>

#include "bench/failure.h"
#include "bench/meters.h"
#include "bench/statistics.h"
#include "bench/vulkan_state.h"
#include "support/vulkan_memory.h"

enum {
    TRIAL_BYTES = 4 << 20,
    TRIAL_TURNS = 31,
    QUICK_TRIAL_BYTES = 4096,
    QUICK_TRIAL_TURNS = 2
};

struct recording {
    vulkan_commands commands;
};

typedef struct vulkan_wait {
    const char *name;
    bool on_fence;
    bool polls;
} vulkan_wait;

static const vulkan_wait waits[] = {
    {"vkWaitForFences", .on_fence = true},
    {"vkWaitSemaphores", .on_fence = false},
    {"vkGetFenceStatus in a loop", .on_fence = true, .polls = true},
    {"vkGetSemaphoreCounterValue in a loop", .on_fence = false, .polls = true},
};

#define WAIT_COUNT (sizeof waits / sizeof *waits)

static vulkan_stream *stream_of(const bench_rig *rig)
{
    return rig->queues[0];
}

bool vulkan_replay_open(vulkan_state *state)
{
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return runner_ok(VULKAN_OK(&state->gpu, CreateFence, &fence, NULL, &state->fence) &&
                     vulkan_timeline_create(&state->gpu, &state->timeline));
}

void vulkan_replay_close(vulkan_state *state)
{
    VULKAN_DO(&state->gpu, DestroyFence, state->fence, NULL);
    VULKAN_DO(&state->gpu, DestroySemaphore, state->timeline, NULL);
}

/* ---- Recording ----------------------------------------------------------------------------- */

static void discard(recording *work)
{
    if (work)
        vulkan_commands_destroy(&work->commands);
    free(work);
}

static bool start(bench_rig *rig, recording **work)
{
    const vulkan_state *state = rig->driver_state;
    if (!*work) {
        recording *made = malloc(sizeof *made);
        if (!made)
            return fail("out of memory");
        if (!runner_ok(vulkan_commands_create(&state->gpu, &made->commands))) {
            discard(made);
            return false;
        }
        *work = made;
    }
    if (!runner_ok(vulkan_commands_start(&(*work)->commands, 0)))
        return false;
    stream_of(rig)->recording = &(*work)->commands;
    return true;
}

static bool stop(bench_rig *rig, recording *work)
{
    stream_of(rig)->recording = NULL;
    vulkan_commands_enter(&work->commands, VK_PIPELINE_STAGE_HOST_BIT);
    return runner_ok(vulkan_commands_stop(&work->commands));
}

/* ---- By hand ------------------------------------------------------------------------------- */

static bool get_ready(bench_rig *rig)
{
    vulkan_state *state = rig->driver_state;
    bool used = state->fence_used;
    state->fence_used = false;
    return !used || runner_ok(VULKAN_OK(&state->gpu, ResetFences, 1, &state->fence));
}

static bool await_fence(const vulkan_state *state)
{
    if (!state->wait->polls)
        return VULKAN_OK(&state->gpu, WaitForFences, 1, &state->fence, VK_TRUE, UINT64_MAX);
    VkResult result = VK_NOT_READY;
    while (result == VK_NOT_READY)
        result = VULKAN_DO(&state->gpu, GetFenceStatus, state->fence);
    return vulkan_checked("vkGetFenceStatus", result);
}

static bool await_timeline(const vulkan_state *state)
{
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &state->timeline,
                                .pValues = &state->submissions};
    if (!state->wait->polls)
        return VULKAN_OK(&state->gpu, WaitSemaphores, &info, UINT64_MAX);
    for (uint64_t reached = 0; reached < state->submissions;)
        if (!VULKAN_OK(&state->gpu, GetSemaphoreCounterValue, state->timeline, &reached))
            return false;
    return true;
}

static bool run(bench_rig *rig, recording *work)
{
    vulkan_state *state = rig->driver_state;
    bool on_fence = state->wait->on_fence;
    VkSubmitInfo info = vulkan_commands_work(&work->commands);
    VkTimelineSemaphoreSubmitInfo value = {.sType =
                                               VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                           .signalSemaphoreValueCount = 1,
                                           .pSignalSemaphoreValues = &state->submissions};
    if (!get_ready(rig))
        return false;
    state->fence_used = on_fence;
    if (!on_fence) {
        state->submissions++;
        info.pNext = &value;
        info.signalSemaphoreCount = 1;
        info.pSignalSemaphores = &state->timeline;
    }
    VkResult result = state->gpu.vk.QueueSubmit(stream_of(rig)->queue, 1, &info,
                                                on_fence ? state->fence : VK_NULL_HANDLE);
    return runner_ok(vulkan_checked("vkQueueSubmit", result) &&
                     (on_fence ? await_fence(state) : await_timeline(state)));
}

static bool time_waits(bench_rig *rig, recording *copy, series spans[WAIT_COUNT])
{
    vulkan_state *state = rig->driver_state;
    unsigned turns = rig->options->quick ? QUICK_TRIAL_TURNS : TRIAL_TURNS;
    for (size_t i = 0; i < turns * WAIT_COUNT; i++) {
        state->wait = &waits[i % WAIT_COUNT];
        if (!get_ready(rig))
            return false;
        double begun = wall_us();
        if (!run(rig, copy))
            return false;
        series_add(&spans[i % WAIT_COUNT], wall_us() - begun);
    }
    return true;
}

static void keep_fastest_wait(bench_rig *rig, const series spans[WAIT_COUNT])
{
    vulkan_state *state = rig->driver_state;
    double best_us = INFINITY;
    for (size_t i = 0; i < WAIT_COUNT; i++) {
        /* On a CPU, polling costs the kernels a core, which a copy does not show. */
        bool fits = !waits[i].polls || rig->info.kind != ZCB_DEVICE_CPU;
        if (fits && series_median(&spans[i]) < best_us) {
            best_us = series_median(&spans[i]);
            state->wait = &waits[i];
        }
    }
    rig->wait_name = state->wait->name;
}

bool vulkan_choose_wait(bench_rig *rig)
{
    const vulkan_gpu *gpu = &((const vulkan_state *)rig->driver_state)->gpu;
    size_t size = rig->options->quick ? QUICK_TRIAL_BYTES : TRIAL_BYTES;
    series *spans = calloc(WAIT_COUNT, sizeof *spans);
    if (!spans)
        return fail("out of memory");
    vulkan_memory from = {0};
    vulkan_memory to = {0};
    recording *copy = NULL;
    bool timed = runner_ok(vulkan_memory_create(gpu, vulkan_host_memory, size, NULL, &from) &&
                           vulkan_memory_create(gpu, vulkan_device_memory, size, NULL, &to)) &&
                 start(rig, &copy);
    if (timed) {
        vulkan_commands_copy(&copy->commands, from.buffer, to.buffer, 0, size);
        timed = stop(rig, copy) && time_waits(rig, copy, spans);
    }
    if (timed)
        keep_fastest_wait(rig, spans);
    discard(copy);
    vulkan_memory_destroy(gpu, &to);
    vulkan_memory_destroy(gpu, &from);
    free(spans);
    return timed;
}

/* ---- Through zcbuf ------------------------------------------------------------------------- */

static void *handle_of(const zcb_buffer *buffer)
{
    return zcb_vulkan_buffer(buffer);
}

static bool prepare(bench_rig *rig, zcb_use *uses, size_t count)
{
    return zcbuf_ok(zcb_vulkan_prepare(stream_of(rig)->queue, uses, count));
}

static bool submit(bench_rig *rig, recording *work, zcb_use *uses, size_t count)
{
    VkSubmitInfo info = vulkan_commands_work(&work->commands);
    return zcbuf_ok(zcb_vulkan_submit(stream_of(rig)->queue, uses, count, &info, VK_NULL_HANDLE,
                                      ZCB_VULKAN_HAS_BARRIER));
}

const replayer vulkan_replayer = {
    .start = start,
    .stop = stop,
    .discard = discard,
    .get_ready = get_ready,
    .run = run,
    .handle_of = handle_of,
    .prepare = prepare,
    .submit = submit,
};
