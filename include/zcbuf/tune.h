/* Measuring what each method costs, and asking how the methods rank for a buffer. The rules at the
 * top of zcbuf.h apply. docs/tune.md is the guide. */
#ifndef ZCBUF_TUNE_H
#define ZCBUF_TUNE_H

#include <zcbuf/zcbuf.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a frame costs under one method, in nanoseconds. The GPU's costs include the hand-overs and
 * copies that the method needs, and are those of a kernel that moves whole vectors. */
typedef struct zcb_costs {
    size_t struct_size;
    double fixed_ns; /* per frame: the brackets, one launch and one wait */

    double cpu_write_ns_per_byte; /* the CPU fills the buffer */
    double cpu_read_ns_per_byte;  /* the CPU reads what the GPU wrote */
    double gpu_read_ns_per_byte;  /* from the CPU's write until a kernel has read it once */
    double gpu_write_ns_per_byte; /* from a kernel writing it once until the CPU may read */
    double gpu_pass_ns_per_byte;  /* each further pass by a kernel, with no CPU access between */
    double cold_ns_per_byte;      /* getting new memory when the pool has none */

    /* How far the frames strayed from their median: 0.1 is a tenth. Large on a busy machine. */
    double spread;
} zcb_costs;

/* Times one method, and waits for that: some tenths of a second. It changes neither the profile nor
 * later choices, and takes no notice of policies or of ZCBUF_METHOD. A method that does not work
 * gives ZCB_ERR_NO_METHOD. Its frames show in the device's counters. Other threads may use the
 * device meanwhile, but spoil the timings. */
ZCB_API zcb_status zcb_measure(zcb_device *device, const char *method, zcb_costs *costs);

/* Times all methods that the chooser could pick, in turns, and waits for that: a few seconds, in
 * which the device should be idle. Buffers made from now on are chosen by those timings, and it
 * stores them with the verdicts in the profile, for later runs. No other call writes it.
 * ZCB_ERR_STORAGE means that only the storing failed. */
ZCB_API zcb_status zcb_tune(zcb_device *device);

/* The costs that the chooser goes by, stored or just measured. Times nothing, and gives ZCB_END
 * if the method has none. */
ZCB_API zcb_status zcb_tuned_costs(zcb_device *device, const char *method, zcb_costs *costs);

typedef struct zcb_profile_info {
    size_t struct_size;
    bool has_timings; /* the chooser is using some */
    char path[4096];  /* where the device's profile is or would be; empty if there is no folder */
    char state[256];  /* in words: that it was read or stored, or why not */
    uint8_t reserved[7];
} zcb_profile_info;

/* Where the device's profile is, and what came of it. Reads no file, but waits for a proof that
 * another thread is running. */
ZCB_API zcb_status zcb_device_get_profile(zcb_device *device, zcb_profile_info *info);

typedef struct zcb_rank_info {
    size_t struct_size;
    const char *method; /* static text */
    bool usable;        /* the first usable one is what zcb_alloc tries first */
    bool measured;      /* timings gave it this place, not the rules */
    zcb_verdict verdict;
    double predicted_ns; /* for one frame, CPU access included; 0 without timings */
    char reason[256];    /* for its place, or against it */
} zcb_rank_info;

/* The method at one place, from 0, in the ranking for a buffer that zcb_alloc would make of this
 * description: the usable ones, best first, and then the rest. Gives ZCB_END past the last. It
 * allocates no buffer and times nothing, but waits for proofs that have yet to run. */
ZCB_API zcb_status zcb_rank(zcb_device *device, const zcb_desc *desc, size_t place,
                            zcb_rank_info *info);

#ifdef __cplusplus
}
#endif

#endif
