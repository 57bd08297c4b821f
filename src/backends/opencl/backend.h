/* What the files of the OpenCL back end share. */
#ifndef ZCB_OPENCL_BACKEND_H
#define ZCB_OPENCL_BACKEND_H

#include "backends/opencl/driver.h"
#include "backends/opencl/optional_calls.h"
#include "core/device.h"

typedef cl_mem CL_API_CALL zcb_create_buffer_nv(cl_context context, cl_mem_flags flags,
                                                cl_bitfield nv_flags, size_t size, void *host,
                                                cl_int *code);

/* Built on first use, under the proof's lock. */
typedef struct zcb_opencl_prober {
    cl_program program;
    cl_kernel kernels[4]; /* by which arguments are pointers */
    size_t group;
    size_t threads;
} zcb_opencl_prober;

typedef struct zcb_opencl {
    cl_context context;
    cl_device_id id;
    cl_platform_id platform;
    unsigned version; /* 11 for 1.1 */
    char *extensions;
    zcb_create_buffer_nv *create_buffer_nv;
    zcb_opencl_arm arm;
    zcb_opencl_external external;
    zcb_opencl_svm svm;
    zcb_opencl_usm usm;                      /* its address is the state of each USM allocation */
    _Atomic(cl_command_queue) checked_queue; /* the last one found to be the device's */
    atomic_bool tried_rectangles;
    atomic_bool rectangles_work;
    zcb_opencl_prober probers[2]; /* for aligned memory, and for any */
} zcb_opencl;

extern const zcb_backend zcb_opencl_backend;

static inline zcb_opencl *zcb_opencl_of(const zcb_device *device)
{
    return device->state;
}

static inline bool zcb_opencl_is_nvidia(const zcb_opencl *opencl)
{
    return opencl->create_buffer_nv != NULL;
}

/* arm_import.c */
void zcb_opencl_offer_arm_import(zcb_device *device);

/* copy.c */
zcb_status zcb_opencl_copy(zcb_queue *queue, const zcb_copy *copy);

/* device.c */
bool zcb_opencl_lists(const zcb_opencl *opencl, const char *extension);
zcb_function zcb_opencl_platform_function(const zcb_opencl *opencl, const char *name);
/* The platform's function, or else one that the library exports. */
zcb_function zcb_opencl_extension_function(const zcb_opencl *opencl, const char *name);

/* dma_buf.c, once Arm's function has been looked for */
void zcb_opencl_offer_dma_buf(zcb_device *device);

/* methods.c */
void zcb_opencl_offer_methods(zcb_device *device);
zcb_status zcb_opencl_use_host_ptr(zcb_device *device, zcb_memory *memory);

/* Releases such a cl_mem, so that its pages may be unmapped on return. */
void zcb_opencl_release_host_ptr(zcb_device *device, cl_mem handle);

/* pointers.c */
/* 0 if the driver does not know the query. */
cl_bitfield zcb_opencl_capabilities(const zcb_opencl *opencl, cl_device_info query);
/* Makes memory->cpu, which `call` allocated, the address for kernels too. */
zcb_status zcb_opencl_take_address(const zcb_device *device, zcb_memory *memory, const char *call);
/* Sets an argument to the memory's cl_mem or, if it has none, to an address within it. */
zcb_status zcb_opencl_pass(const zcb_opencl *opencl, cl_kernel kernel, cl_uint index,
                           const zcb_memory *memory, uint64_t address);

/* queue.c */
zcb_status zcb_opencl_borrow_queue(zcb_device *device, cl_command_queue native, zcb_queue *queue);
/* For a bracket's begin, where each call delays the launch. It trusts a handle that it has seen,
 * and leaves one that was since reused on another device for the bracket's end to refuse. */
zcb_status zcb_opencl_borrow_queue_quickly(zcb_device *device, cl_command_queue native,
                                           zcb_queue *queue);
/* Checks a call that queued a command, and keeps its event, if any, as the queue's last. */
zcb_status zcb_opencl_queued(zcb_queue *queue, const char *call, cl_int code, cl_event event);
/* For memory that is being destroyed, which a driver may keep for good unless this is queued. */
bool zcb_opencl_last_hand_over(zcb_status (*hand_over)(zcb_queue *, zcb_memory *), zcb_queue *queue,
                               zcb_memory *memory);

zcb_status zcb_opencl_create_queue(zcb_device *device, zcb_queue *queue);
void zcb_opencl_destroy_queue(zcb_queue *queue);
zcb_status zcb_opencl_flush(zcb_queue *queue);
zcb_status zcb_opencl_finish(zcb_queue *queue);
zcb_status zcb_opencl_signal(zcb_queue *queue, zcb_fence *fence);
zcb_status zcb_opencl_follow(zcb_fence *fence, void *event);
zcb_status zcb_opencl_order(zcb_queue *queue, zcb_fence *fence);
zcb_status zcb_opencl_wait(zcb_fence *fence, bool block);
void zcb_opencl_drop(zcb_fence *fence, bool for_good);

/* probe.c */
zcb_status zcb_opencl_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                            size_t size);

/* svm.c */
void zcb_opencl_find_svm(zcb_opencl *opencl);
void zcb_opencl_offer_svm_fine(zcb_device *device);
void zcb_opencl_offer_other_svm(zcb_device *device);

/* usm.c */
void zcb_opencl_offer_usm(zcb_device *device);

#endif
