/* What the files of the CUDA back end share. */
#ifndef ZCB_CUDA_BACKEND_H
#define ZCB_CUDA_BACKEND_H

#include "backends/cuda/driver.h"
#include "core/device.h"
#include "core/error.h"

typedef struct zcb_cuda {
    CUcontext context;
    CUdevice id;
    bool holds_primary_context;
    bool pins_read_only;
    _Atomic(CUstream) checked_stream; /* the last one found to be in the context */
    _Atomic uint32_t *beacons;        /* NULL where waits go by events alone */
    CUdeviceptr beacons_address;
    _Atomic uint32_t last_beacon_value;
    /* Loaded on first use, under the proof's lock. */
    CUmodule module;
    CUfunction probe;
} zcb_cuda;

/* Numbers that 10.2's header lacks. */
enum {
    ZCB_CUDA_READ_ONLY_HOST_REGISTER_SUPPORTED = 113,
    ZCB_CUDA_REGISTER_READ_ONLY = 8,
};

extern const zcb_backend zcb_cuda_backend;

static inline zcb_cuda *zcb_cuda_of(const zcb_device *device)
{
    return device->state;
}

/* The body of a function that is one expression, worked out in the device's context. */
#define ZCB_CUDA_RETURN_IN_CONTEXT(device, expression)                                             \
    do {                                                                                           \
        zcb_cuda_scope scope;                                                                      \
        ZCB_TRY(zcb_cuda_enter(zcb_cuda_of(device)->context, &scope));                             \
        return zcb_cuda_leave(&scope, (expression));                                               \
    } while (0)

/* The same for a clean-up, which has nothing to do if the context is gone. */
#define ZCB_CUDA_DO_IN_CONTEXT(device, expression)                                                 \
    do {                                                                                           \
        zcb_cuda_scope scope;                                                                      \
        if (zcb_cuda_enter(zcb_cuda_of(device)->context, &scope) == ZCB_OK) {                      \
            (void)(expression);                                                                    \
            zcb_cuda_leave(&scope, ZCB_OK);                                                        \
        }                                                                                          \
    } while (0)

/* device.c. An attribute that the driver does not know is 0. */
int zcb_cuda_attribute(CUdevice id, int attribute);

/* beacons.c. Fences work without them, so nothing here fails. The context is current. */
void zcb_cuda_create_beacons(zcb_device *device);
void zcb_cuda_destroy_beacons(zcb_device *device);
void zcb_cuda_queue_beacon(zcb_fence *fence, CUstream stream);

/* dma_buf.c */
extern const zcb_method zcb_cuda_dma_buf_row;

/* methods.c */
void zcb_cuda_offer_methods(zcb_device *device);

/* pins.c */
zcb_status zcb_cuda_pin(zcb_device *device, zcb_memory *memory);
void zcb_cuda_unpin(zcb_device *device, zcb_memory *memory);

/* stream.c */
zcb_status zcb_cuda_borrow_stream(zcb_device *device, CUstream stream, zcb_queue *queue);
/* For where each call delays the GPU's start. It trusts a handle that it has seen, and leaves one
 * that was since reused in another context for a bracket's end, or the driver, to refuse. */
zcb_status zcb_cuda_borrow_stream_quickly(zcb_device *device, CUstream stream, zcb_queue *queue);
zcb_status zcb_cuda_create_queue(zcb_device *device, zcb_queue *queue);
void zcb_cuda_destroy_queue(zcb_queue *queue);
zcb_status zcb_cuda_flush(zcb_queue *queue);
zcb_status zcb_cuda_finish(zcb_queue *queue);
zcb_status zcb_cuda_copy(zcb_queue *queue, const zcb_copy *copy);
zcb_status zcb_cuda_signal(zcb_queue *queue, zcb_fence *fence);
zcb_status zcb_cuda_follow(zcb_fence *fence, void *event);
zcb_status zcb_cuda_order(zcb_queue *queue, zcb_fence *fence);
zcb_status zcb_cuda_wait(zcb_fence *fence, bool block);
void zcb_cuda_drop(zcb_fence *fence, bool for_good);

/* probe.c */
zcb_status zcb_cuda_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                          size_t size);

#endif
