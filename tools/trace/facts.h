/* What the tracer notes about a program. The agents in the program state facts in these terms, and
 * judge nothing: the rules are all in the report. */
#ifndef TRACE_FACTS_H
#define TRACE_FACTS_H

#include <stdint.h>

typedef enum trace_api {
    TRACE_OPENCL,
    TRACE_CUDA,
    TRACE_LEVEL_ZERO,
    TRACE_APIS
} trace_api;

typedef enum trace_action {
    /* Transfers that the program asked for. */
    TRACE_COPY_TO_DEVICE,
    TRACE_COPY_TO_HOST,
    TRACE_COPY_ON_DEVICE,
    TRACE_COPY_ON_HOST,

    /* Bytes that a driver has to copy if it does not share this memory: at a map, at an unmap, or
     * when a kernel first uses the program's own bytes. The proof decides whether it does. */
    TRACE_HAND_TO_DEVICE,
    TRACE_HAND_TO_HOST,

    /* Pages of managed memory that the driver moved. */
    TRACE_MIGRATE_TO_DEVICE,
    TRACE_MIGRATE_TO_HOST,

    TRACE_ALLOCATE,
    TRACE_IMPORT, /* the program's own memory is registered, imported or given as a host pointer */
    TRACE_KERNEL,
    TRACE_FLUSH, /* a call that only submits */
    TRACE_WAIT,  /* a call that only waits */
    TRACE_ACTIONS
} trace_action;

/* For a transfer between host and device, the host's side. */
typedef enum trace_memory {
    TRACE_NO_MEMORY,
    TRACE_PAGEABLE,
    TRACE_PINNED, /* page-locked, registered, host USM, or the map of a driver's host buffer */
    TRACE_DEVICE_MEMORY,
    TRACE_MANAGED,        /* CUDA's managed memory, and shared USM */
    TRACE_USE_HOST_PTR,   /* opencl.use_host_ptr */
    TRACE_ALLOC_HOST_PTR, /* opencl.alloc_host_ptr */
    TRACE_NV_HOST,        /* opencl.nv_host */
    TRACE_SVM_COARSE,     /* opencl.svm_coarse */
    TRACE_ARM_IMPORT,     /* opencl.arm_import */
    TRACE_MEMORIES
} trace_memory;

enum {
    TRACE_BLOCKING = 1 << 0, /* the call returns only when its work is done */
    TRACE_FAILED = 1 << 1,   /* the driver refused, so it moved nothing */
    /* An import of pages of which most had never been touched. */
    TRACE_UNTOUCHED = 1 << 2,
    /* A call that this driver's version of Arm's extension bans on imported memory. */
    TRACE_FORBIDDEN = 1 << 3,
    /* A call that submits exactly one kernel, which uses memory from Arm's import. */
    TRACE_SUBMITS_ONE_KERNEL = 1 << 4,
    /* A kernel that uses a host-pointer buffer again after the program has waited, with no map,
     * read or write of that buffer since the kernel before. `memory` and the alignments are those
     * of the least aligned such buffer. A writable buffer that is released without ever having been
     * mapped, read or written gets a further record at its last kernel: of no time, and
     * TRACE_ESTIMATED to keep it apart from the launches. */
    TRACE_NEVER_MAPPED = 1 << 5,
    /* The bytes are worked out from the calls, where the driver would not report them. */
    TRACE_ESTIMATED = 1 << 6,
    /* A transfer that fills a new buffer as it is created. */
    TRACE_AT_CREATION = 1 << 7,
};

#define TRACE_NO_DEVICE UINT16_MAX

/* Calls from one place count together if all of this is equal. */
typedef struct trace_kind {
    uint8_t api;    /* trace_api */
    uint8_t action; /* trace_action */
    uint8_t memory; /* trace_memory */
    uint8_t unused;
    uint16_t flags;
    uint16_t device;
    /* For the program's own memory in an import or a hand-over, else 0: the largest power of two,
     * up to TRACE_MAX_ALIGNMENT, that divides its address, and the same for its whole size. */
    uint16_t address_alignment;
    uint16_t size_alignment;
} trace_kind;

#define TRACE_MAX_ALIGNMENT 4096

typedef struct trace_tally {
    uint64_t count;
    uint64_t bytes;
    uint64_t call_ns;  /* that the calling thread spent in the driver */
    uint64_t copy_ns;  /* that the bytes took to move, on whichever side */
    uint64_t wait_ns;  /* the part of call_ns that went on waiting for earlier work */
    uint64_t first_ns; /* CLOCK_MONOTONIC, when the first and the last call began */
    uint64_t last_ns;
} trace_tally;

typedef struct trace_device {
    uint8_t api;    /* trace_api */
    uint8_t kind;   /* zcb_device_kind, or 0 if the driver would not say */
    char name[128]; /* both as in zcb_device_info, so that the prover finds the device again */
    char driver[128];
} trace_device;

#endif
