/* What a GPU API gives the core: a few primitives, and a table of methods. Back ends hold no
 * policy. Each call that fails has set the thread's message. */
#ifndef ZCB_CORE_BACKEND_H
#define ZCB_CORE_BACKEND_H

#include <stdatomic.h>
#include <zcbuf/zcbuf.h>

#include "core/area.h"
#include "os/mappings.h"

typedef struct zcb_fence zcb_fence;
typedef struct zcb_proof zcb_proof;

/* A queue for the length of one call. */
typedef struct zcb_queue {
    zcb_device *device;
    void *native;
    uint64_t id; /* work on one id runs in order; 0 if that cannot be relied on */
    uint64_t (*find_id)(void *native); /* if set, gives the id once it is needed */
    uint32_t kind; /* the back end's, where an API has several; `flush` is not told */
    bool out_of_order;
    bool awaited;       /* the CPU is expected to wait for the next fence */
    void *last_command; /* the back end's; `signal` and `finish` consume it */
} zcb_queue;

/* Who may touch memory that has to be handed over. */
typedef enum zcb_view {
    ZCB_VIEW_GPU,
    ZCB_VIEW_CPU_READ,
    ZCB_VIEW_CPU_WRITE
} zcb_view;

/* One allocation or import. */
typedef struct zcb_memory {
    unsigned char *cpu;
    size_t size;
    bool read_only; /* the pages cannot be written */
    bool own_pages; /* the core mapped them, and they hold nothing else */
    int fd; /* for ZCB_TRAIT_DMA_BUF; the core's, so duplicate it for an API that takes it */
    uint64_t address;
    void *handle;
    void *state; /* the back end's */
    zcb_view view;
} zcb_memory;

enum {
    ZCB_TRAIT_CARVABLE = 1 << 0,       /* parts of one allocation can serve separate buffers */
    ZCB_TRAIT_MOVES = 1 << 1,          /* each hand-over may give another CPU address */
    ZCB_TRAIT_ONE_SIDE = 1 << 2,       /* the CPU may not read while the GPU does */
    ZCB_TRAIT_MIGRATES = 1 << 3,       /* pages move to the side that touches them */
    ZCB_TRAIT_WRITE_COMBINED = 1 << 4, /* the CPU writes fast only in order, and reads slowly */
    ZCB_TRAIT_CPU_UNCACHED = 1 << 5,
    ZCB_TRAIT_GPU_UNCACHED = 1 << 6,
    ZCB_TRAIT_COSTLY_HANDOVER = 1 << 7,
    ZCB_TRAIT_EXCLUSIVE = 1 << 8, /* two imports may not span the same bytes */
    ZCB_TRAIT_PINS = 1 << 9,
    ZCB_TRAIT_NO_CPU_VIEW = 1 << 10,
    ZCB_TRAIT_COPIES_BLOCK = 1 << 11, /* a copy to or from it waits for the queue */
    ZCB_TRAIT_MIRROR = 1 << 12,
    ZCB_TRAIT_POINTER_ONLY = 1 << 13,    /* kernels get an address, in an API that has handles */
    ZCB_TRAIT_UPKEEP_AT_FLUSH = 1 << 14, /* the driver cleans caches round each flushed batch */
    /* It imports dma-bufs and nothing else: all of memory->fd, which the core has mapped at
     * memory->cpu. The core does the CPU's cache upkeep, and waits for implicit fences. */
    ZCB_TRAIT_DMA_BUF = 1 << 15,
    /* Hand-overs are done in the call, not queued, so the GPU must have finished writing. */
    ZCB_TRAIT_CPU_HANDS_OVER = 1 << 16,
    ZCB_TRAIT_GPU_LOCAL = 1 << 17, /* the GPU's own memory, which the CPU reaches over the link */
    /* Its import only sets up a detour for copies, so the driver holds none of the pages. */
    ZCB_TRAIT_DETOUR = 1 << 18,
};

/* One way to get memory. A device has its own copy of each row, adjusted to the hardware. */
typedef struct zcb_method {
    const char *name;
    unsigned traits;
    const char *missing;  /* why this device lacks it, or NULL */
    size_t granule;       /* an import takes in whole, aligned units of this size; or 0 */
    size_t quickest_from; /* from this size on, new memory comes sooner than by others; or 0 */

    /* The rule that importing this range would break, as static text, or NULL. Optional. */
    const char *(*objection)(const zcb_device *device, const zcb_memory *memory,
                             zcb_memory_kind kind);
    /* Given memory->size. Without it, the core maps pages and imports them. */
    zcb_status (*allocate)(zcb_device *device, zcb_memory *memory);
    /* Given memory->cpu, size and read_only. */
    zcb_status (*import)(zcb_device *device, zcb_memory *memory);
    void (*destroy)(zcb_device *device, zcb_memory *memory);

    /* Queue a hand-over; to_cpu may set memory->cpu. Both or neither. */
    zcb_status (*to_cpu)(zcb_queue *queue, zcb_memory *memory, bool writable);
    zcb_status (*to_gpu)(zcb_queue *queue, zcb_memory *memory);
    /* For the proof: lets kernels on this queue, and the CPU between them, use new memory with no
     * hand-over. Without it they already can. */
    zcb_status (*expose)(zcb_queue *queue, zcb_memory *memory);

    _Atomic(zcb_proof *) proofs; /* the core's */
} zcb_method;

/* Whether it serves zcb_wrap. */
static inline bool zcb_can_wrap(const zcb_method *method)
{
    return method->traits & ZCB_TRAIT_MIRROR ||
           (method->import && !(method->traits & ZCB_TRAIT_DMA_BUF));
}

/* An area at the same offsets in CPU memory and in a device twin. */
typedef struct zcb_copy {
    bool to_gpu;
    unsigned char *cpu;
    const zcb_memory *twin;
    size_t twin_offset;
    zcb_area area;
    const zcb_memory *host; /* that `cpu` lies in, or NULL if the core does not say */
} zcb_copy;

typedef struct zcb_backend {
    const char *api;
    size_t state_size;

    /* Loads the driver. ZCB_END past the last device. The core sets id and api. */
    zcb_status (*describe)(size_t index, zcb_device_info *info);
    zcb_status (*open)(size_t index, const zcb_options *options, zcb_device **device);
    /* Also after a set-up that failed half way. */
    void (*close)(zcb_device *device);
    /* One of the two: by name alone, or where devices may have different loaders. */
    zcb_function (*function)(const char *name);
    zcb_function (*device_function)(const zcb_device *device, const char *name);

    zcb_status (*create_queue)(zcb_device *device, zcb_queue *queue);
    void (*destroy_queue)(zcb_queue *queue);
    zcb_status (*flush)(zcb_queue *queue);
    zcb_status (*finish)(zcb_queue *queue);

    /* ZCB_ERR_INVALID for an area with rows asks the core to copy them one by one. */
    zcb_status (*copy)(zcb_queue *queue, const zcb_copy *copy);
    /* Queues the proof's kernel, which stores the complement of `size` bytes, in vectors. */
    zcb_status (*probe)(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                        size_t size);

    /* Make the fence stand for the work now on the queue, or for a caller's event. On an awaited
     * queue, `signal` may give it a beacon too. */
    zcb_status (*signal)(zcb_queue *queue, zcb_fence *fence);
    zcb_status (*follow)(zcb_fence *fence, void *event);
    /* Later work on the queue waits for the fence. */
    zcb_status (*order)(zcb_queue *queue, zcb_fence *fence);
    /* ZCB_TIMEOUT if the work is unfinished and `block` is false. */
    zcb_status (*wait)(zcb_fence *fence, bool block);
    /* The fence is no longer used. It is signalled again later, unless `for_good`. */
    void (*drop)(zcb_fence *fence, bool for_good);
} zcb_backend;

/* Those that were built, best first, ending in NULL. */
extern const zcb_backend *const zcb_backends[];

#endif
