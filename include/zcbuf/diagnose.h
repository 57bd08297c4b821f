/* What `zcbuf doctor` knows: how the drivers are installed, and what a device really does. The
 * rules at the top of zcbuf.h apply. docs/doctor.md is the guide.
 *
 * Drivers run in the calling process. To outlive one that crashes or hangs, call from a child
 * process and pass on what is known between the steps, as the command does.
 */
#ifndef ZCBUF_DIAGNOSE_H
#define ZCBUF_DIAGNOSE_H

#include <zcbuf/tune.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The installation ---------------------------------------------------------------------- */

typedef struct zcb_finding {
    size_t struct_size;
    const char *rule; /* static text: "icd-missing", "permission", ...; more may come */
    const char *api;  /* static text: the API that it hinders */
    char problem[768];
    char remedy[768];
} zcb_finding;

/* One fault in the driver files or in the permissions of the device nodes. Gives ZCB_END past the
 * last. It loads no driver and changes nothing. `root` is NULL for this machine, or else a folder
 * that stands for "/"; the environment's search paths then do not count. */
ZCB_API zcb_status zcb_check_installation(const char *root, size_t index, zcb_finding *finding);

/* ---- Drivers ------------------------------------------------------------------------------- */

/* The APIs of this build, such as "cuda". NULL past the last. Loads no driver. */
ZCB_API const char *zcb_api_name(size_t index);

typedef struct zcb_driver_info {
    size_t struct_size;
    char file[1024];  /* the vendor's library, with links resolved; empty if it cannot be told */
    char release[32]; /* "r32p1", "580.65.06"; empty if the device's `driver` text says it all */
    char release_text[128]; /* the same in words */
} zcb_driver_info;

/* zcb_list for one API, loading no other's driver, with the library behind the device. Gives
 * ZCB_END past the last device; after a failure, zcb_driver_remedy says what to do. */
ZCB_API zcb_status zcb_identify(const char *api, size_t index, zcb_device_info *device,
                                zcb_driver_info *driver);

/* What to do about a driver that does not start, given zcb_driver_error(). Static text, or NULL for
 * an API that this build lacks. */
ZCB_API const char *zcb_driver_remedy(const char *api, int driver_code);

/* ---- Examining a device -------------------------------------------------------------------- */

/* For one thread at a time. Destroy it before closing its device. */
typedef struct zcb_diagnosis zcb_diagnosis;

enum {
    ZCB_DIAGNOSE_UNTIMED = 1 << 0, /* verdicts, alignments and advice, but no costs */
};

/* Plans the steps, and runs none. The diagnosis is yours, until zcb_diagnosis_destroy. */
ZCB_API zcb_status zcb_diagnosis_create(zcb_device *device, uint32_t flags,
                                        zcb_diagnosis **diagnosis);

/* What the next step is, such as "proving cuda.mapped"; NULL when all have run. The text is the
 * diagnosis's, and valid until that step runs. */
ZCB_API const char *zcb_diagnosis_next(const zcb_diagnosis *diagnosis);

/* Runs the next step and waits for it; ZCB_END when there is none. Every verdict comes from a new
 * experiment, whatever the profile holds. A method that fails is a result, and gives ZCB_OK.
 * After a step that does fail, the rest can still be run. */
ZCB_API zcb_status zcb_diagnosis_step(zcb_diagnosis *diagnosis);

/* Frees it, whether or not all steps have run. NULL is ignored. */
ZCB_API void zcb_diagnosis_destroy(zcb_diagnosis *diagnosis);

/* Costs and advice are for a buffer of this size: a 1080p frame of three bytes a pixel. */
#define ZCB_DIAGNOSIS_FRAME_BYTES ((size_t)1920 * 1080 * 3)

typedef struct zcb_method_report {
    size_t struct_size;
    const char *name;    /* static text */
    const char *remedy;  /* static text on what a failure means and what to do, or NULL */
    zcb_verdict verdict; /* ZCB_UNKNOWN until its step has run */
    int driver_code;     /* behind ZCB_UNAVAILABLE, or 0 */
    bool absent;         /* the device does not offer it, so there was nothing to try */
    bool can_wrap;       /* takes the caller's memory too */
    bool needs_upkeep;   /* shared, but each hand-over cleans or drops CPU caches */
    bool pointer_only;   /* takes ZCB_ACCEPT_POINTER */
    bool dma_buf_only;   /* serves zcbuf/fd.h alone, and is not timed */

    /* For ZCB_SHARED, else 0: the address and the size must be multiples of these. No address is
     * tried below the device's own alignment, so that is the least. A method that only allocates
     * sees to both itself, and gives the device's alignment and 1. */
    size_t min_alignment;
    size_t size_multiple;

    /* 0 where nothing was timed. */
    double warm_ns; /* a frame to the GPU and one back, in memory from the pool */
    double cold_ns; /* the same when the memory of both has to be got first */
    double cpu_write_bytes_per_s;
    double cpu_read_bytes_per_s;

    char reason[256];  /* for the verdict */
    char trouble[256]; /* why the alignment or the costs of a method that works are missing */
} zcb_method_report;

/* What the steps so far have shown of one method. Gives ZCB_END past the last. */
ZCB_API zcb_status zcb_diagnosis_method(const zcb_diagnosis *diagnosis, size_t index,
                                        zcb_method_report *report);

typedef enum zcb_purpose {
    ZCB_FOR_INPUT = 0,  /* the CPU writes, and a kernel reads once */
    ZCB_FOR_OUTPUT = 1, /* a kernel writes once, and the CPU reads */
    ZCB_FOR_REUSE = 2,  /* the CPU writes, and kernels read many times */
} zcb_purpose;

/* Room for those that later releases add. */
#define ZCB_MAX_PURPOSES 8

typedef struct zcb_advice {
    size_t struct_size;

    /* By zcb_purpose: the method that zcb_alloc would take, and why. NULL until the last step. */
    const char *method[ZCB_MAX_PURPOSES];
    char reason[ZCB_MAX_PURPOSES][256];
    bool tuned; /* the choice went by the timings of zcb_tune, not by the rules */

    /* Below this size, one core likely finishes a job of one pass (read a frame, write a frame)
     * sooner than the device. SIZE_MAX if it does at every size, and 0 if that is not known. */
    size_t cpu_faster_below;

    /* Of memory that no driver knows; 0 where nothing was timed. */
    double plain_write_bytes_per_s;
    double plain_read_bytes_per_s;
} zcb_advice;

/* What the steps so far have shown of the device as a whole. Runs none. */
ZCB_API zcb_status zcb_diagnosis_advice(const zcb_diagnosis *diagnosis, zcb_advice *advice);

/* ---- The caller's memory -------------------------------------------------------------------- */

typedef struct zcb_import_report {
    size_t struct_size;
    zcb_verdict verdict;      /* at the alignments asked about */
    zcb_verdict page_verdict; /* for whole pages */

    /* Where only better aligned memory is shared, what it takes, as in zcb_method_report. Else 0.
     */
    size_t min_alignment;
    size_t size_multiple;

    char reason[256]; /* for `verdict` */
} zcb_import_report;

/* What a method does with writable, anonymous memory whose address and size are multiples of these
 * powers of two, and of none larger below the page size. It experiments on scratch memory, waits,
 * and remembers. The address may be less aligned than the device asks: that shows whether the
 * driver copies, not that a kernel's vector loads are safe. A method that does not work gives
 * ZCB_OK and ZCB_UNAVAILABLE; one that cannot wrap is ZCB_ERR_INVALID. */
ZCB_API zcb_status zcb_prove_import(zcb_device *device, const char *method,
                                    size_t address_alignment, size_t size_alignment,
                                    zcb_import_report *report);

/* ---- Being traced -------------------------------------------------------------------------- */

/* A tool that watches driver calls may export `void zcbuf_tool_scratch(bool is_scratch)`. From a
 * call with true to the next with false, the thread's driver calls move none of the program's data:
 * they run a proof, or map and unmap empty pages to pin them. */
#define ZCB_SCRATCH_NOTICE "zcbuf_tool_scratch"

#ifdef __cplusplus
}
#endif

#endif
