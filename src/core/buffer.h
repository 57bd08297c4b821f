#ifndef ZCB_CORE_BUFFER_H
#define ZCB_CORE_BUFFER_H

#include "core/changes.h"
#include "core/chooser.h"
#include "core/device.h"
#include "core/layout.h"
#include "core/proof.h"
#include "core/study.h"

typedef enum zcb_party {
    ZCB_PARTY_CPU,
    ZCB_PARTY_OUTSIDE,
    ZCB_PARTY_GPU
} zcb_party;

/* An access that has begun and not ended. */
typedef struct zcb_bracket {
    uint64_t token;
    zcb_party party;
    zcb_access access;
    zcb_area area;
    void *queue;
    bool unflushed; /* its transfers wait for the flush at its end, unless they are needed sooner */
    bool timed;     /* for a buffer that learns */
    uint64_t ordered_before; /* its queue waits for what holds it up from before this serial */
} zcb_bracket;

/* What unfinished work does to a buffer. Each kind holds up all that the one before does. */
typedef enum zcb_work {
    ZCB_WORK_READ,    /* holds up writers */
    ZCB_WORK_UPLOAD,  /* and GPU readers */
    ZCB_WORK_WRITE,   /* and CPU readers */
    ZCB_WORK_OUTSIDE, /* and cannot be waited for on a queue */
} zcb_work;

typedef struct zcb_pending {
    zcb_fence *fence;
    zcb_work work;
    uint64_t serial; /* from the same count as tokens */
} zcb_pending;

/* How the sides took turns last time, as a guess at what comes next. */
typedef struct zcb_habit {
    bool cpu_was_last;
    bool gpu_took_parts;      /* none of its brackets was of the whole buffer */
    uint64_t gpu_brackets;    /* since the CPU's last access */
    uint64_t cpu_comes_after; /* this many; 0 for no guess */
    zcb_area cpu_reads;
    uint64_t cpu_brackets;    /* since the GPU's last access */
    uint64_t gpu_comes_after; /* this many; 0 for no guess */
} zcb_habit;

typedef struct zcb_placement {
    zcb_ranking ranking; /* a candidate that was passed over has the cause as its reason */
    size_t chosen;       /* an index into the ranking */
    const zcb_proof *proof;
    char *failures;  /* what drivers said to the candidates before it, or NULL */
    zcb_block *host; /* NULL while a temporary has no CPU view */
    zcb_block *twin; /* NULL unless mirrored */
} zcb_placement;

/* All zero without ZCB_LEARN. */
typedef struct zcb_learning {
    const zcb_method *mirror;
    const char *obstacle; /* why there is nothing to learn, or NULL */
    zcb_verdict mirror_verdict;
    zcb_seat seat;
    zcb_orders orders;
    zcb_block *spare_twin;  /* kept while a search has the buffer shared */
    unsigned uses_to_await; /* timed ones that have ended */
    uint64_t known_wait_ns;
} zcb_learning;

/* The directions of a dma-buf's cache upkeep; see upkeep.h. */
typedef struct zcb_upkeep {
    unsigned window;  /* started and not ended */
    unsigned kernels; /* in which they use the mapping */
} zcb_upkeep;

struct zcb_buffer {
    zcb_device *device;
    atomic_bool live;
    /* Beside `live`, so that a GPU bracket finds them without touching another cache line. */
    bool learns;         /* constant while the buffer is live */
    atomic_bool watched; /* learning has something to do at the next GPU begin */

    /* Constant while the buffer is live. */
    zcb_layout layout;
    zcb_need need;
    unsigned char *fixed_address;
    zcb_descriptor *descriptor; /* NULL but for the buffers of zcbuf/fd.h */
    void (*on_release)(void *context);
    void *context;

    /* Under the device's lock. */
    zcb_interval interval;
    zcb_link link; /* while retiring or spare */
    bool retiring;

    pthread_mutex_t lock; /* for the rest */
    zcb_placement place;
    uint64_t last_serial;
    ZCB_ARRAY(zcb_bracket) open;
    ZCB_ARRAY(zcb_pending) pending;
    size_t waiters; /* threads that have dropped the lock to wait */
    zcb_changes changes;
    zcb_habit habit;
    zcb_upkeep upkeep;
    bool lent;          /* a ZCB_CPU_AT_REST buffer that the GPU has */
    bool loan_was_used; /* a GPU bracket has ended since it was lent */
    bool failed;
    int failure_code;
    char *failure; /* its message, or NULL */
    uint64_t bytes_to_gpu;
    uint64_t bytes_to_cpu;
    uint64_t wait_ns;
    zcb_learning learning;
};

/* What zcb_alloc would ask the chooser, after the same checks. */
zcb_status zcb_need_from_desc(zcb_device *device, const zcb_desc *desc, zcb_need *need);

/* The steps of making a buffer. The last takes the status of those between, and discards the
 * buffer if they failed. */
zcb_status zcb_buffer_start(zcb_device *device, const zcb_desc *desc, bool wrapped,
                            zcb_buffer **made);
zcb_status zcb_place_patiently(zcb_buffer *buffer, const zcb_mapping *mapping);
zcb_status zcb_buffer_publish(zcb_buffer *buffer, zcb_status status, zcb_buffer **published);

zcb_status zcb_check_buffer(const zcb_buffer *buffer);

/* The same, and that it is of this API. */
zcb_status zcb_check_buffer_api(const zcb_buffer *buffer, const zcb_backend *backend);

/* After the CPU has filled a frame its caches are cold. This lets a bracket's misses overlap. */
static inline void zcb_prefetch_buffer(const zcb_buffer *buffer)
{
    for (size_t at = 0; buffer && at < sizeof *buffer; at += 64)
        __builtin_prefetch((const char *)buffer + at);
}

static inline bool zcb_is_watched(const zcb_buffer *buffer)
{
    return atomic_load_explicit(&buffer->watched, memory_order_relaxed);
}

static inline size_t zcb_descriptor_offset(const zcb_buffer *buffer)
{
    return (size_t)(buffer->fixed_address - buffer->descriptor->pages.start);
}

/* The block that kernels use. */
static inline const zcb_block *zcb_gpu_block(const zcb_buffer *buffer)
{
    return buffer->place.twin ? buffer->place.twin : buffer->place.host;
}

#endif
