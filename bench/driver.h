/* Hand-written use of a GPU API. A route takes one buffer between the CPU and the kernels, and a
 * recipe is an input route with an output route. */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include "bench/host_pages.h"
#include "bench/replay.h"

/* One buffer on a route. */
typedef struct port {
    bench_rig *rig;
    const struct route *route;
    void *queue;  /* for the steps that are given none */
    bool is_slot; /* a fill may leave some bytes as they were, and receive must not wait */
    size_t size;
    void *data; /* where the CPU writes or reads; NULL while unmapped */
    host_pages pages;
    void *staging;    /* the driver's pinned memory behind data */
    uint64_t address; /* the kernel's argument, where that is an address, */
    void *handle;     /* and where it is a handle */
    bool registered;
} port;

typedef struct byte_range {
    size_t offset;
    size_t size;
} byte_range;

/* The steps are in a frame's order. Those that are NULL have nothing to do. */
typedef struct route {
    bool (*applies)(const bench_rig *rig);
    bool (*create)(port *buffer);
    page_kind pages;       /* for routes that bring their own memory */
    unsigned flags;        /* for the driver's allocation */
    bool transfer_in_fill; /* the CPU writes across the link, into the GPU's memory */

    bool (*begin_fill)(port *input);
    bool (*hand_over)(
        port *input); /* round a replay, which has only what send and receive queued */
    bool (*send)(port *input, void *queue, byte_range range);
    bool (*receive)(port *output, void *queue, byte_range range);
    bool (*take_back)(port *output);
    bool (*settle)(port *buffer); /* after the wait, still on the clock */
    bool (*end_read)(port *output);

    void (*destroy)(port *buffer); /* after a failed create too */
} route;

/* The workloads that a recipe takes part in. */
enum {
    FOR_FRAMES = 1 << 0,
    FOR_BANDS = 1 << 1, /* those that can be cut up; it then uses a queue for each band */
    FOR_COLD = 1 << 2,
    FOR_WARM = 1 << 3,
    FOR_RINGS = 1 << 4, /* frames in flight; it then uses a queue for each slot */
};

typedef struct recipe {
    const char *name;
    unsigned workloads;
    const route *input;
    const route *output;
} recipe;

/* The recipes that targets refer to. */
#define WAY_PAGEABLE "pageable-copies"
#define WAY_PINNED "pinned-copies"
#define WAY_DRIVER_ALLOCATION "driver-allocation"
#define WAY_UNTOUCHED "register-untouched"
#define WAY_LINK "link"

typedef struct driver {
    const char *api;
    size_t state_size; /* of rig->driver_state */
    size_t queues;
    bool receive_waits; /* so that no other wait is needed, except for a ring's slot */
    bool lacks_bulk;
    bool zcbuf_overlaps_bands; /* so that its copied frames are worth cutting up too */
    bool hands_out_uncached;   /* so that the CPU's part of a frame may take very long */
    const char *bar_method;    /* zcbuf's method that is the GPU's own memory, if any */
    bool (*open)(bench_rig *rig);
    bool (*warm_up)(bench_rig *rig); /* once there are queues; may be NULL */
    void (*close)(bench_rig *rig);
    bool (*flush)(bench_rig *rig, void *queue); /* may be NULL */
    runner_arg (*argument)(const port *buffer);
    const replayer *replayer; /* NULL where each frame is queued afresh */
    const route *temporary;   /* device memory */
    const route *pinned;      /* asynchronous copies, for the floors */
    const recipe *recipes;    /* ended by one with no name */
} driver;

extern const driver cuda_driver;
extern const driver opencl_driver;
extern const driver vulkan_driver;

#endif
