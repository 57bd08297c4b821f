/* The runner's queue on Vulkan: a VkQueue, and command buffers that go round it. One thread at a
 * time may use a stream. Streams take the device's queues in turn, so two may have the same one. */
#ifndef SUPPORT_VULKAN_STREAM_H
#define SUPPORT_VULKAN_STREAM_H

#include "support/vulkan_commands.h"

typedef struct vulkan_stream {
    const vulkan_gpu *gpu;
    VkQueue queue;

    /* While this is set, launches go into it and are not submitted. */
    vulkan_commands *recording;

    const zcb_use *prepared;    /* the bracket that the recording is for, if any */
    struct stream_slot *newest; /* a ring, so the oldest comes next */
} vulkan_stream;

vulkan_stream *vulkan_stream_create(vulkan_gpu *gpu);

/* Waits for the queue first. */
void vulkan_stream_destroy(vulkan_stream *stream);

/* Waits for all that is on the VkQueue, whoever put it there. */
bool vulkan_stream_finish(vulkan_stream *stream);

/* vkQueueSubmit, under zcbuf's lock. `work` may be NULL. */
bool vulkan_stream_submit(vulkan_stream *stream, const VkSubmitInfo *work, VkFence fence);

/* Starts a recording for one submission, which the stream owns. */
bool vulkan_stream_open(vulkan_stream *stream);

/* Each ends that recording and submits it: plainly, or as the work of a whole bracket. */
bool vulkan_stream_flush(vulkan_stream *stream);
zcb_status vulkan_stream_flush_bracket(vulkan_stream *stream, zcb_use *uses, size_t count);

#endif
