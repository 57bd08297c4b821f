/* Command buffers for lists of steps. One that is asked for again is replayed, so a steady state
 * records nothing. The caller holds the lane's lock. */
#ifndef ZCB_VULKAN_RECORDING_H
#define ZCB_VULKAN_RECORDING_H

#include "backends/vulkan/backend.h"
#include "util/array.h"

typedef enum zcb_step_kind {
    /* Barriers after all earlier commands: for later ones, for the CPU, or as bits for both. */
    ZCB_STEP_GPU_BARRIER = 1,
    ZCB_STEP_CPU_BARRIER = 2,
    ZCB_STEP_FULL_BARRIER = 3,
    ZCB_STEP_UPLOAD,
    ZCB_STEP_DOWNLOAD,
    ZCB_STEP_ACQUIRE, /* of `to`, from whoever else uses a dma-buf */
    ZCB_STEP_RELEASE,
    ZCB_STEP_PROBE,
    ZCB_STEP_WORK, /* the caller's; never recorded */
} zcb_step_kind;

typedef struct zcb_step_end {
    VkBuffer buffer;
    uint64_t serial; /* its store's */
    size_t offset;
} zcb_step_end;

/* It has no padding, so that lists compare as bytes. */
typedef struct zcb_step {
    uint64_t kind;
    zcb_step_end from;
    zcb_step_end to;
    size_t size;
    size_t rows;
    size_t pitch;
} zcb_step;

typedef struct zcb_recording {
    uint64_t digest;
    uint64_t last_use; /* a value of the lane's timeline */
    ZCB_ARRAY(zcb_step) steps;
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
} zcb_recording;

typedef struct zcb_recordings {
    VkCommandPool pool; /* made on first use */
    ZCB_ARRAY(zcb_recording) kept;
} zcb_recordings;

/* A command buffer that the lane will have run when its timeline reaches `use`. It is known to have
 * reached `completed`. */
zcb_status zcb_vulkan_recording_for(const zcb_vulkan *vulkan, zcb_recordings *recordings,
                                    const zcb_step *steps, size_t count, uint64_t completed,
                                    uint64_t use, VkCommandBuffer *commands);

void zcb_vulkan_destroy_recordings(const zcb_vulkan *vulkan, zcb_recordings *recordings);

void zcb_vulkan_barrier(const zcb_vulkan *vulkan, VkCommandBuffer commands, uint64_t kind);

#endif
