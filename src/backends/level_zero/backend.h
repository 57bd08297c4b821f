/* What the files of the Level Zero back end share. */
#ifndef ZCB_LEVEL_ZERO_BACKEND_H
#define ZCB_LEVEL_ZERO_BACKEND_H

#include "backends/level_zero/driver.h"
#include "backends/level_zero/marks.h"
#include "core/device.h"
#include "core/error.h"

typedef struct zcb_level_zero {
    ze_driver_handle_t driver;
    ze_context_handle_t context;
    ze_device_handle_t id;
    bool owns_context;
    uint32_t group_count; /* of the device's queue groups */
    uint32_t compute_ordinal;
    zcb_level_zero_marks marks;
    pthread_mutex_t own_list_lock; /* threads share own_queue, but a list takes one at a time */

    pthread_mutex_t probe_lock; /* for the rest, which is made on first use */
    ze_module_handle_t module;
    ze_kernel_handle_t probe;
    uint32_t probe_group_size;
} zcb_level_zero;

extern const zcb_backend zcb_level_zero_backend;

static inline zcb_level_zero *zcb_level_zero_of(const zcb_device *device)
{
    return device->state;
}

/* copy.c */
zcb_status zcb_level_zero_copy(zcb_queue *queue, const zcb_copy *copy);

/* dma_buf.c */
zcb_status zcb_level_zero_import_dma_buf(zcb_device *device, zcb_memory *memory);
void zcb_level_zero_release_dma_buf(zcb_device *device, zcb_memory *memory);

/* imports.c */
bool zcb_level_zero_can_import(ze_driver_handle_t driver);
zcb_status zcb_level_zero_import(zcb_device *device, zcb_memory *memory);
void zcb_level_zero_release_import(zcb_device *device, zcb_memory *memory);
/* If any imports meet the range, gives true and keeps them from being freed until the return. */
bool zcb_level_zero_borrow_imports(zcb_interval *loan, uintptr_t begin, uintptr_t end);
void zcb_level_zero_return_imports(zcb_interval *loan);

/* methods.c */
zcb_status zcb_level_zero_offer_methods(zcb_device *device);

/* probe.c */
zcb_status zcb_level_zero_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                                size_t size);

/* queue.c */
zcb_status zcb_level_zero_borrow_list(zcb_device *device, ze_command_list_handle_t list,
                                      zcb_queue *queue);
zcb_status zcb_level_zero_borrow_queue(zcb_device *device, ze_command_queue_handle_t native,
                                       uint32_t ordinal, zcb_queue *queue);
zcb_status zcb_level_zero_create_queue(zcb_device *device, zcb_queue *queue);
void zcb_level_zero_destroy_queue(zcb_queue *queue);
zcb_status zcb_level_zero_flush(zcb_queue *queue);
zcb_status zcb_level_zero_finish(zcb_queue *queue);
/* Has `append` put commands on the queue, to run after all that is there now. */
typedef zcb_status zcb_level_zero_commands(ze_command_list_handle_t list, const void *context);
zcb_status zcb_level_zero_enqueue(zcb_queue *queue, zcb_level_zero_commands *append,
                                  const void *context);
zcb_status zcb_level_zero_signal(zcb_queue *queue, zcb_fence *fence);
zcb_status zcb_level_zero_follow(zcb_fence *fence, void *event);
zcb_status zcb_level_zero_order(zcb_queue *queue, zcb_fence *fence);
zcb_status zcb_level_zero_wait(zcb_fence *fence, bool block);
void zcb_level_zero_drop(zcb_fence *fence, bool for_good);

#endif
