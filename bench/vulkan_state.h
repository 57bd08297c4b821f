/* What the hand-written ways of Vulkan share. */
#ifndef BENCH_VULKAN_STATE_H
#define BENCH_VULKAN_STATE_H

#include "bench/replay.h"
#include "support/vulkan_stream.h"

typedef struct vulkan_state {
    vulkan_gpu gpu;
    size_t import_alignment; /* 0 if the device imports no host memory */
    const struct vulkan_wait *wait;
    VkFence fence;
    bool fence_used;
    VkSemaphore timeline;
    uint64_t submissions;
} vulkan_state;

extern const replayer vulkan_replayer;

/* Makes the fence and the timeline. Close it after a failure too. */
bool vulkan_replay_open(vulkan_state *state);
void vulkan_replay_close(vulkan_state *state);

/* Times the driver's ways to wait for a copy, and keeps the fastest. */
bool vulkan_choose_wait(bench_rig *rig);

#endif
