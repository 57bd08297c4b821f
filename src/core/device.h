#ifndef ZCB_CORE_DEVICE_H
#define ZCB_CORE_DEVICE_H

#include <pthread.h>

#include "core/backend.h"
#include "core/descriptor.h"
#include "core/pool.h"
#include "core/settings.h"
#include "core/timings.h"
#include "util/intervals.h"

typedef struct zcb_totals {
    _Atomic uint64_t bytes_to_gpu;
    _Atomic uint64_t bytes_to_cpu;
    _Atomic uint64_t waits;
    _Atomic uint64_t wait_ns;
    _Atomic uint64_t imports;
} zcb_totals;

/* Locks are taken in this order: a buffer's, proof_lock, the descriptors', the pool's, `lock`. */
struct zcb_device {
    const zcb_backend *backend;
    void *state; /* the back end's */

    /* Set by the back end before zcb_device_start, and constant after it. */
    zcb_device_info info;
    size_t largest_allocation;
    bool gives_addresses;    /* kernels take pointers, so an offset needs no aligned base */
    bool driver_sleeps;      /* the driver's own wait can honour ZCB_WAIT_SLEEP */
    bool driver_never_spins; /* so it wakes late, even in the fast mode */
    bool overlaps_copies;    /* copies on own_queue run beside the kernels on other queues */
    bool overlaps_bands;     /* even into one part of a buffer while kernels use another */
    zcb_method methods[ZCB_MAX_METHODS]; /* where the rules see no difference, the first wins */
    size_t method_count;

    /* What mirrors are made of. */
    zcb_method twin;    /* device memory */
    zcb_method staging; /* CPU memory that copies fast, if any; its import pins the caller's */
    zcb_method plain;   /* CPU memory that the driver knows nothing of */
    /* The twin for ZCB_REQUIRE_POINTER. An API with no name here ignores that flag. */
    zcb_method pointer_twin;

    zcb_policy policy;
    zcb_wait_mode wait;
    zcb_settings settings;
    zcb_method *overriding_method;
    zcb_queue own_queue; /* never waits for the caller's work; use a copy for each call */
    zcb_pool pool;
    zcb_descriptors descriptors;
    zcb_totals totals;
    _Atomic uint64_t fence_clock;
    _Atomic uint64_t usual_wait_ns; /* of those that sleep */
    pthread_mutex_t proof_lock;
    struct zcb_profile *profile;    /* under proof_lock */
    _Atomic(zcb_timings *) timings; /* NULL unless the device was tuned */

    pthread_mutex_t lock; /* for the rest */
    size_t references;    /* the caller's, and one for each live or retiring buffer */
    bool closed;
    size_t live_buffers;
    size_t requested_bytes;
    size_t retiring_buffers;
    size_t retiring_bytes;   /* of the pool's */
    atomic_bool lost_writes; /* in a release that had returned already */
    zcb_link retiring;
    zcb_link spare_buffers;
    zcb_fence *spare_fences;
    zcb_intervals addresses; /* of the buffers whose address is fixed */
};

static inline void zcb_count(_Atomic uint64_t *total, uint64_t amount)
{
    atomic_fetch_add_explicit(total, amount, memory_order_relaxed);
}

/* For back ends: create, fill in the facts and the methods, then start with the status of doing
 * so. If that or starting fails, the device is destroyed. */
zcb_status zcb_device_create(const zcb_backend *backend, const zcb_options *options,
                             zcb_device **device);
zcb_method *zcb_device_offer(zcb_device *device, const zcb_method *row);
zcb_status zcb_device_start(zcb_device *device, zcb_status set_up, zcb_device **started);

/* The index is SIZE_MAX for an adopted device that the driver does not list. */
void zcb_name_device(zcb_device_info *info, const zcb_backend *backend, size_t index);

zcb_status zcb_check_device(const zcb_device *device);

/* The back end's state, or NULL if the device is NULL or another API's. */
void *zcb_device_state(const zcb_device *device, const zcb_backend *backend);

zcb_status zcb_find_method(zcb_device *device, const char *name, zcb_method **method);

void zcb_device_retain(zcb_device *device);
void zcb_device_release(zcb_device *device);

#endif
