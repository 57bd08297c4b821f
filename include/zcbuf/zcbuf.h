/* zcbuf: one buffer for the CPU and the GPU, by the fastest way the device has.
 *
 * These rules hold for every function unless its comment says otherwise:
 *  - Any thread may call it, and threads may share a device, a buffer or a ring. A zcb_use is for
 *    one thread at a time. No other call may be using a handle that is being closed or released.
 *  - It does not wait for the GPU, though it may queue for a lock behind a thread that does.
 *  - What you pass in stays yours, and no pointer to it is kept. Text that is returned is static.
 *  - If it fails, zcb_error() says why, no data is lost, and handles it would return are NULL.
 *  - A struct that starts with struct_size is set up with ZCB_INIT or its own macro. Zero in any
 *    other field means the default, and a NULL options pointer means all defaults.
 *
 * ZCB_DESC, ZCB_OPTIONS, ZCB_USE, ZCB_FD, ZCB_HEAP and ZCB_BULK_OPTIONS are for C only. In C++,
 * start from ZCB_INIT, or from `zcb_use use = {}`, and set the fields.
 *
 * Every build has every function. Those of an API that was left out give ZCB_ERR_NO_DEVICE, or what
 * they would for another API's device.
 *
 * Programs written or built for one release work with all later ones, which may add:
 *  - functions, flags, and fields at the end of a struct that starts with struct_size;
 *  - statuses, verdicts, device kinds, methods, the rules of findings, and the fields of the
 *    command's JSON. Allow for ones that you do not know; an unknown status is a failure.
 * The wording of messages and reasons may change, and so may the method that is chosen. Fields
 * called `reserved` must stay zero, and names that end in _ are private.
 */
#ifndef ZCBUF_ZCBUF_H
#define ZCBUF_ZCBUF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ZCB_API __attribute__((visibility("default")))

/* An empty struct of this version's size, in C or C++: zcb_desc desc = ZCB_INIT(zcb_desc); */
#ifdef __cplusplus
#define ZCB_INIT(type) zcb_init_<type>()
extern "C++" template <class Struct> Struct zcb_init_() noexcept
{
    Struct empty = Struct();
    empty.struct_size = sizeof empty;
    return empty;
}
#else
#define ZCB_INIT(type)                                                                             \
    {                                                                                              \
        .struct_size = sizeof(type)                                                                \
    }
#endif

typedef struct zcb_device zcb_device;
typedef struct zcb_buffer zcb_buffer;
typedef struct zcb_ring zcb_ring;

/* The library's version, as "major.minor.patch". */
ZCB_API const char *zcb_version(void);

/* ---- Errors -------------------------------------------------------------------------------- */

typedef enum zcb_status {
    ZCB_OK = 0,
    ZCB_TIMEOUT = 1,          /* still busy; nothing was begun, so call again */
    ZCB_END = 2,              /* a list or a ring has no more to give */
    ZCB_ERR_INVALID = 3,      /* a bad argument or setting, or an unbalanced bracket */
    ZCB_ERR_NO_DEVICE = 4,    /* no driver, or no such device */
    ZCB_ERR_NO_MEMORY = 5,    /* the system, the driver or the pool's cap refused */
    ZCB_ERR_BAD_MEMORY = 6,   /* the range is unmapped, or read-only where writing is needed */
    ZCB_ERR_NO_METHOD = 7,    /* no method meets the description and the policy */
    ZCB_ERR_CONFLICT = 8,     /* clashes with an open access, or with another buffer's bytes */
    ZCB_ERR_WRONG_DEVICE = 9, /* the buffer, queue or event belongs to another device */
    ZCB_ERR_DRIVER = 10,      /* a driver call or queued work failed */
    ZCB_ERR_FORKED = 11,      /* drivers that a parent process loaded do not work in its child */
    ZCB_ERR_STORAGE = 12,     /* the profile could not be written */
} zcb_status;

/* What went wrong in this thread's last failed call. The text is the thread's own, and valid until
 * it calls zcbuf again. */
ZCB_API const char *zcb_error(void);

/* The driver's own code behind that failure, or 0. */
ZCB_API int zcb_driver_error(void);

/* The constant's name, such as "ZCB_ERR_CONFLICT". */
ZCB_API const char *zcb_status_name(zcb_status status);

/* Time limits are in nanoseconds. */
#define ZCB_POLL UINT64_C(0)
#define ZCB_FOREVER UINT64_MAX

/* ---- Devices ------------------------------------------------------------------------------- */

/* ZCBUF_POLICY or ZCBUF_METHOD in the environment overrides any of these, even ZCB_MUST_SHARE,
 * unless the buffer has ZCB_NO_OVERRIDE. */
typedef enum zcb_policy {
    ZCB_POLICY_DEFAULT = 0, /* for a buffer, its device's policy; for a device, ZCB_FASTEST */
    ZCB_FASTEST = 1,
    ZCB_MUST_SHARE = 2, /* fail rather than copy */
    ZCB_MUST_COPY = 3,
} zcb_policy;

typedef enum zcb_wait_mode {
    ZCB_WAIT_FAST = 0,  /* the driver's quickest wait, which may keep a core busy */
    ZCB_WAIT_SLEEP = 1, /* give the core away, and wake a little later */
} zcb_wait_mode;

/* What a device takes from the stored profile; see zcbuf/tune.h. */
typedef enum zcb_profile_use {
    ZCB_PROFILE_ALL = 0,
    ZCB_PROFILE_TIMINGS = 1, /* every verdict comes from a fresh experiment */
    ZCB_PROFILE_NONE = 2,    /* nothing is read; zcb_tune still stores */
} zcb_profile_use;

typedef struct zcb_options {
    size_t struct_size;
    zcb_policy policy;
    zcb_wait_mode wait;
    size_t max_idle_bytes; /* unused memory that the pool keeps; by default 1/16 of the RAM */
    size_t max_bytes;      /* all that the pool may hold, used or not; by default no cap */
    /* Where profiles are kept, as an Android app must say. By default $XDG_CACHE_HOME/zcbuf, or
     * else ~/.cache/zcbuf. */
    const char *cache_folder;
    zcb_profile_use profile;
    uint32_t reserved;
} zcb_options;

#define ZCB_OPTIONS(...) (&(zcb_options){.struct_size = sizeof(zcb_options), __VA_ARGS__})

typedef enum zcb_device_kind {
    ZCB_DEVICE_DISCRETE = 1,   /* has its own memory, across a link */
    ZCB_DEVICE_INTEGRATED = 2, /* a GPU on the CPU's RAM */
    ZCB_DEVICE_CPU = 3,        /* a driver that runs kernels on the CPU */
} zcb_device_kind;

typedef struct zcb_device_info {
    size_t struct_size;
    char id[32];      /* "cuda:0", "opencl:1" */
    char api[16];     /* "cuda", "opencl", "vulkan" or "level_zero" */
    char name[128];   /* the driver's name for it */
    char driver[128]; /* the driver's version */
    zcb_device_kind kind;
    uint32_t alignment; /* bytes; every GPU handle is aligned at least so */
} zcb_device_info;

/* Describes the machine's devices without opening them. Gives ZCB_END past the last. The first call
 * loads the drivers. */
ZCB_API zcb_status zcb_list(size_t index, zcb_device_info *info);

/* Opens an id such as "opencl:1"; the best device of "cuda", "opencl", "vulkan" or "level_zero"; or
 * the best of all with "auto" or NULL. To use a context you already have, see that API's header.
 * The device is yours, until zcb_close. It may load and start drivers, which can take seconds. */
ZCB_API zcb_status zcb_open(const char *name, const zcb_options *options, zcb_device **device);

/* Gives the handle up. It waits without limit for the GPU to finish with released buffers, runs
 * their callbacks, and empties the pool as zcb_trim does. Buffers that are still live stay valid,
 * and the device goes with the last of them. NULL is ignored. */
ZCB_API void zcb_close(zcb_device *device);

/* Describes an open device, as zcb_list does. */
ZCB_API zcb_status zcb_device_get_info(zcb_device *device, zcb_device_info *info);

/* The policy that the environment forces on the device's buffers: that of ZCBUF_POLICY, or
 * ZCB_FASTEST under ZCBUF_METHOD alone. ZCB_POLICY_DEFAULT means that their own holds. */
ZCB_API zcb_policy zcb_policy_override(zcb_device *device);

typedef void (*zcb_function)(void);

/* A function of the driver behind this device, by its exported name, or NULL. With it a program can
 * launch kernels without linking to a driver that some machines lack. It is valid for as long as
 * the device. */
ZCB_API zcb_function zcb_driver_function(zcb_device *device, const char *name);

typedef struct zcb_counters {
    size_t struct_size;
    uint64_t bytes_to_gpu; /* copied so far; shared buffers add nothing */
    uint64_t bytes_to_cpu;
    uint64_t waits; /* times that a call had to wait for the GPU */
    uint64_t wait_ns;
    uint64_t pool_hits;   /* blocks taken from the pool; a mirror has one on each side */
    uint64_t pool_misses; /* allocations from the driver */
    uint64_t imports;     /* wrapped ranges made known to the driver */
    uint64_t live_buffers;
    uint64_t retiring_buffers; /* released, but not yet seen to be finished with */
    uint64_t requested_bytes;  /* the sizes of the live buffers that zcbuf allocated */
    uint64_t reserved_bytes;   /* all that the pool holds, on both sides */
    uint64_t idle_bytes;       /* the part of it that zcb_trim can give back */
} zcb_counters;

/* The totals since the device was opened, and the pool's state. While other threads work, they are
 * not all of one instant. */
ZCB_API zcb_status zcb_device_get_counters(zcb_device *device, zcb_counters *counters);

/* ---- Methods and proof --------------------------------------------------------------------- */

typedef enum zcb_verdict {
    ZCB_UNKNOWN = 0,     /* the experiment showed neither sharing nor copying */
    ZCB_SHARED = 1,      /* both sides were seen to use the same bytes */
    ZCB_MIGRATED = 2,    /* one address, but the pages move between the sides */
    ZCB_COPIED = 3,      /* by zcbuf's mirror, or by the driver */
    ZCB_UNAVAILABLE = 4, /* the device lacks the method, or it failed */
} zcb_verdict;

/* "unknown", "shared", "migrated", "copied" or "unavailable". */
ZCB_API const char *zcb_verdict_name(zcb_verdict verdict);

/* The name of a method of the device's API, such as "cuda.mapped". NULL past the last. */
ZCB_API const char *zcb_method_name(zcb_device *device, size_t index);

typedef struct zcb_method_info {
    size_t struct_size;
    zcb_verdict verdict;
    bool can_wrap;      /* takes the caller's memory too */
    bool fixed_address; /* meets ZCB_FIXED_ADDRESS */
    bool reads_at_once; /* meets ZCB_CONCURRENT_READS */
    bool needs_upkeep;  /* shared, but each hand-over cleans or drops CPU caches */
    char reason[256];
    bool pointer_only; /* kernels get no handle, so it takes ZCB_ACCEPT_POINTER */
    bool stored;       /* the verdict is the profile's, not that of an experiment in this process */
    bool dma_buf_only; /* it serves the dma-bufs of zcbuf/fd.h, and not zcb_alloc or zcb_wrap */
    uint8_t reserved[5];
} zcb_method_info;

/* A method's verdict on memory that zcbuf allocates. The first call runs the experiment, and waits
 * for it and for those of other threads. A method that does not work gives ZCB_OK and
 * ZCB_UNAVAILABLE. */
ZCB_API zcb_status zcb_prove(zcb_device *device, const char *method, zcb_method_info *info);

/* ---- Buffers ------------------------------------------------------------------------------- */

/* The next four enums are hints: they steer the choice of method, and forbid no access. */

typedef enum zcb_flow {
    ZCB_BOTH_WAYS = 0,
    ZCB_TO_GPU = 1,   /* the CPU writes, the GPU reads */
    ZCB_TO_CPU = 2,   /* the GPU writes, the CPU reads */
    ZCB_GPU_ONLY = 3, /* a temporary; it may get a CPU view only when one is asked for */
} zcb_flow;

/* How kernels go over the bytes between one CPU access and the next. */
typedef enum zcb_gpu_use {
    ZCB_USE_UNKNOWN = 0,
    ZCB_USE_ONCE = 1,   /* each byte about once */
    ZCB_USE_SPARSE = 2, /* a small part of the bytes */
    ZCB_USE_MANY = 3,   /* again and again; gpu_passes may say how often */
} zcb_gpu_use;

typedef enum zcb_gpu_width {
    ZCB_WIDE = 0,   /* neighbouring threads load and store neighbouring words or vectors */
    ZCB_NARROW = 1, /* single bytes, or scattered places */
} zcb_gpu_width;

typedef enum zcb_cpu_use {
    ZCB_CPU_ANY = 0,
    ZCB_CPU_FILLS = 1, /* writes from start to end and never reads, so uncached memory will do */
} zcb_cpu_use;

/* Flags are binding: they rule methods out, or change what is allowed. */
enum {
    /* The CPU address never moves. zcb_buffer_data and zcb_find need this; wrapping implies it. */
    ZCB_FIXED_ADDRESS = 1 << 0,
    /* The CPU and the GPU may read at the same time. Implies ZCB_FIXED_ADDRESS. */
    ZCB_CONCURRENT_READS = 1 << 1,
    /* CPU code uses the bytes with no brackets. A GPU bracket takes them as freshly written, and
     * zcb_reclaim hands them back. Implies ZCB_FIXED_ADDRESS. */
    ZCB_CPU_AT_REST = 1 << 2,
    /* Wrapped memory that no CPU or GPU bracket writes. Read-only pages with ZCB_TO_GPU imply it.
     */
    ZCB_READ_ONLY = 1 << 3,
    /* Kernels cope with data that starts at an unaligned offset into the GPU handle. */
    ZCB_ACCEPT_OFFSET = 1 << 4,
    /* OpenCL kernels may be given a pointer in use->address, with no cl_mem; zcb_opencl_set_arg
     * passes either. */
    ZCB_ACCEPT_POINTER = 1 << 5,
    /* Times the first frames under each candidate method, and keeps the fastest. The CPU address
     * and the contents stay, but the GPU handle may change from one bracket to the next. Implies
     * ZCB_FIXED_ADDRESS. In the frames that it times, GPU begin and end wait for the queue, up to
     * 0.5 s each; see docs/learning.md. */
    ZCB_LEARN = 1 << 6,
    /* OpenCL kernels must be given a pointer, as SYCL's USM kernels are. Methods with a cl_mem are
     * ruled out, and a mirror's twin is device USM. Implies ZCB_ACCEPT_POINTER. */
    ZCB_REQUIRE_POINTER = 1 << 7,
    /* A mirror's upload starts when a write of the whole buffer ends, on zcbuf's own queue, so that
     * it overlaps what you do before the GPU bracket. It has no effect on other methods, on
     * dma-bufs, or with ZCB_CPU_AT_REST or ZCB_LEARN. */
    ZCB_UPLOAD_EARLY = 1 << 8,
    /* ZCBUF_POLICY and ZCBUF_METHOD do not apply, for code that relies on what it asks for. */
    ZCB_NO_OVERRIDE = 1 << 9,
};

#define ZCB_MAX_PLANES 4

typedef struct zcb_plane {
    size_t row_bytes;
    size_t rows;
    size_t pitch;  /* by default row_bytes, rounded up to pitch_alignment when allocating */
    size_t offset; /* by default where the plane before it ends */
} zcb_plane;

typedef struct zcb_desc {
    size_t struct_size;
    size_t size; /* bytes; with planes it may be left out, or else they must fit in it */
    zcb_plane planes[ZCB_MAX_PLANES];
    size_t pitch_alignment; /* every pitch is a multiple of it, or the call fails */
    zcb_flow flow;
    zcb_gpu_use gpu_use;
    uint32_t gpu_passes;
    zcb_gpu_width gpu_width;
    zcb_cpu_use cpu_use;
    uint32_t flags;
    zcb_policy policy;
    uint32_t reserved;
    /* Use this method or fail, instead of choosing. ZCBUF_METHOD or ZCBUF_POLICY overrides it, as
     * they do the policy, unless the flags have ZCB_NO_OVERRIDE. */
    const char *method;
    /* For wrapped memory: called once, when the GPU and the driver have let go of it; never if the
     * wrap fails. It runs on the thread of a call that zcb_release names. */
    void (*on_release)(void *context);
    void *context;
} zcb_desc;

#define ZCB_DESC(...) (&(zcb_desc){.struct_size = sizeof(zcb_desc), __VA_ARGS__})

/* Takes a buffer from the device's pool, which is yours until zcb_release. Its bytes are undefined
 * until written. The first use of a method waits for its proof, and a pool at its cap waits for
 * buffers that are retiring. It also finishes with earlier released buffers, so it may run their
 * callbacks and, on CUDA, wait as zcb_trim does. */
ZCB_API zcb_status zcb_alloc(zcb_device *device, const zcb_desc *desc, zcb_buffer **buffer);

/* Makes a buffer of the caller's memory, at any alignment, keeping its contents. The buffer is
 * yours to release. The memory stays yours, and must stay mapped until zcb_release says so. Bytes
 * between rows and planes are never touched. Waits as zcb_alloc does. Buffers of one device may
 * have bytes in common only if both are read-only; if a released buffer still has some, this waits
 * for it. */
ZCB_API zcb_status zcb_wrap(zcb_device *device, const void *data, const zcb_desc *desc,
                            zcb_buffer **buffer);

/* Gives a buffer up; fails while an access is open. NULL is ignored. Allocated memory is reused
 * only once the GPU has finished, and wrapped memory ends up holding the latest bytes.
 * ZCB_ERR_DRIVER means that the buffer is gone, but failed work kept those from its memory.
 *
 * It waits without limit for the buffer's work if the memory is wrapped and has no on_release, and
 * for any buffer once the device is closed. On CUDA it can wait for the whole GPU, where it unpins
 * wrapped memory or takes the pool past max_idle_bytes.
 *
 * on_release runs in this call, or in a later one on the device that makes or releases buffers:
 * zcb_alloc, zcb_wrap, zcb_wrap_fd, zcb_alloc_fd, zcb_reserve, zcb_release, and those that use
 * them (rings, timings, ..._release_after); or in zcb_collect, zcb_trim or zcb_close. */
ZCB_API zcb_status zcb_release(zcb_buffer *buffer);

/* In bytes, or 0 for NULL. */
ZCB_API size_t zcb_buffer_size(const zcb_buffer *buffer);

/* A plane with its pitch and offset filled in, the same on both sides. NULL past the last. It is
 * the buffer's, and valid until that is released. */
ZCB_API const zcb_plane *zcb_buffer_plane(const zcb_buffer *buffer, size_t index);

/* The CPU address of a ZCB_FIXED_ADDRESS buffer, valid until its release; else NULL. Having it is
 * no right of access. */
ZCB_API void *zcb_buffer_data(const zcb_buffer *buffer);

/* The live ZCB_FIXED_ADDRESS buffer that holds this byte, or NULL. offset may be NULL. It takes no
 * reference, so see to it that no thread releases the buffer meanwhile. */
ZCB_API zcb_buffer *zcb_find(zcb_device *device, const void *pointer, size_t *offset);

typedef struct zcb_buffer_info {
    size_t struct_size;
    const char *method; /* static text */
    zcb_verdict verdict;
    uint32_t flags; /* those asked for and those implied */
    uint64_t bytes_to_gpu;
    uint64_t bytes_to_cpu;
    uint64_t wait_ns;
    size_t size;
    size_t reserved_bytes; /* taken from the pool, on both sides */
    size_t resident_bytes; /* of the CPU side, in RAM now; 0 in a card's own memory */
    size_t handle_offset;  /* where byte 0 is in the GPU handle; 0 without ZCB_ACCEPT_OFFSET */
    char reason[768];      /* why this method, and why not those ranked above it */
} zcb_buffer_info;

/* The buffer's method, the reason for it, and what it has cost so far. */
ZCB_API zcb_status zcb_buffer_get_info(zcb_buffer *buffer, zcb_buffer_info *info);

/* ---- The pool ------------------------------------------------------------------------------ */

/* Prepares `count` such buffers, pages faulted in, so that taking them later costs nothing. They
 * stay the pool's. Waits as zcb_alloc does. */
ZCB_API zcb_status zcb_reserve(zcb_device *device, const zcb_desc *desc, size_t count);

/* Gives idle memory back, oldest first, until at most keep_bytes are left. It runs the callbacks of
 * released buffers that are finished with, and leaves busy ones alone. On CUDA, giving memory back
 * can wait for the whole GPU. */
ZCB_API zcb_status zcb_trim(zcb_device *device, size_t keep_bytes);

/* Waits for the GPU to finish with released buffers, and runs their callbacks on this thread. The
 * limit does not cover copying back or, on CUDA, giving memory back. Gives ZCB_ERR_DRIVER, once, if
 * failed work kept the latest bytes from the memory of one. */
ZCB_API zcb_status zcb_collect(zcb_device *device, uint64_t timeout_ns);

/* ---- Access -------------------------------------------------------------------------------- */

typedef enum zcb_access {
    ZCB_READ = 1,
    ZCB_WRITE = 2,     /* may read too; bytes left unwritten keep their values */
    ZCB_OVERWRITE = 3, /* old bytes are not fetched; those left unwritten become undefined */
} zcb_access;

/* One access to a buffer, and the token that ends it. Use it again for the next frame if you
 * like, but from one thread at a time. */
typedef struct zcb_use {
    zcb_buffer *buffer;
    zcb_access access;

    /* The range; by default the whole buffer. With rows it is a rectangle: `rows` runs of `size`
     * bytes, `pitch` apart, by default the pitch of the plane that holds `offset`. */
    size_t offset;
    size_t size;
    size_t rows;
    size_t pitch;

    /* Filled in by begin, for the range's first byte. */
    void *data;           /* CPU and outside access */
    uint64_t address;     /* GPU access by pointer: a CUdeviceptr, SVM, USM or a VkDeviceAddress */
    void *handle;         /* GPU access by handle: a cl_mem or a VkBuffer */
    size_t handle_offset; /* where the range starts in that handle */

    uint64_t token; /* the library's; zero while no access is open */
    uint64_t reserved[4];
} zcb_use;

/* In C: ZCB_USE(frame, ZCB_READ), or ZCB_USE(frame, ZCB_READ, .offset = 64, .size = 16) */
#define ZCB_USE(target, ...) ((zcb_use){.buffer = (target), .access = __VA_ARGS__})

/* Waits without limit for the GPU work and outside fences on this buffer, brings the range up to
 * date and sets use->data, which is valid until the end. Another thread may end the access.
 * docs/access.md has the table of which accesses wait, fail or go together. */
ZCB_API zcb_status zcb_cpu_begin(zcb_use *use);

/* The same, but gives ZCB_TIMEOUT if queued work takes longer. A copy that is still due after that
 * work is made regardless of the limit. */
ZCB_API zcb_status zcb_cpu_begin_within(zcb_use *use, uint64_t timeout_ns);

/* Turns an open write into a read at the same address, so that other readers can join. Waits as
 * zcb_cpu_end does. */
ZCB_API zcb_status zcb_cpu_keep_reading(zcb_use *use);

/* Ends the CPU's access, and may start an upload (ZCB_UPLOAD_EARLY). It waits for none of your
 * work, but may for a map or an unmap on zcbuf's own queue. */
ZCB_API zcb_status zcb_cpu_end(zcb_use *use);

/* Hands a ZCB_CPU_AT_REST buffer back to CPU code. Waits as zcb_cpu_begin_within does. */
ZCB_API zcb_status zcb_reclaim(zcb_buffer *buffer, uint64_t timeout_ns);

/* Lends the memory at use->data to a camera, another process, another API or another device. It
 * waits as zcb_cpu_begin_within does, so ZCB_OK means that the slot may be queued again. An outside
 * party may write even to a ZCB_READ_ONLY buffer, through a mapping of its own. */
ZCB_API zcb_status zcb_outside_begin(zcb_use *use, uint64_t timeout_ns);

/* Ends the loan, and waits as zcb_cpu_end does. fence_fd is -1 if the party has finished, or else a
 * descriptor that turns readable when it has, such as a sync file or an eventfd; the caller keeps
 * it, but must not read it empty. The next access waits for it on the CPU, even a GPU bracket. If
 * this or any other end call fails and leaves use->token set, the access is still open. */
ZCB_API zcb_status zcb_outside_end(zcb_use *use, int fence_fd);

/* Each GPU API's header has a begin and an end, for the buffers of one device. The queue stays
 * yours. They make the queue wait and not the caller, except that:
 *  - a begin waits for the fence of zcb_outside_end, for a dma-buf's implicit fences, and for the
 *    copy of a mirrored dma-buf;
 *  - both wait in the frames that ZCB_LEARN times;
 *  - a call waits for the queue if the driver refuses it a fence. */

/* Ends GPU accesses for which no work was submitted. The contents stay as they were. */
ZCB_API zcb_status zcb_gpu_cancel(zcb_use *uses, size_t count);

/* ---- The frame ring ------------------------------------------------------------------------ */

/* Frames go round these stages in order. Each stage may have a thread of its own. */
typedef enum zcb_stage {
    ZCB_STAGE_FILL = 0,
    ZCB_STAGE_WORK = 1,
    ZCB_STAGE_READ = 2,
} zcb_stage;

/* Only the library makes one, and later releases may add fields. The ring owns it and its buffers.
 * Reach those through brackets as usual, which do the GPU waits. */
typedef struct zcb_frame {
    uint64_t number; /* counts from 0 */
    zcb_buffer *input;
    zcb_buffer *output;
    void *context; /* yours; stays with the slot */
} zcb_frame;

/* A ring of `depth` frames, 1 to 1024, which is yours until zcb_ring_destroy. One of the two
 * descriptions may be NULL. Waits as zcb_alloc does. With several frames in flight,
 * a ZCB_TO_GPU input may start its upload as with ZCB_UPLOAD_EARLY. */
ZCB_API zcb_status zcb_ring_create(zcb_device *device, const zcb_desc *input,
                                   const zcb_desc *output, size_t depth, zcb_ring **ring);

/* Sleeps until the stage's next frame has left the stage before, or gives ZCB_TIMEOUT. The frame is
 * lent to you until zcb_ring_pass. A stage may hold several frames, and have several threads. Gives
 * ZCB_END when no more will come. */
ZCB_API zcb_status zcb_ring_take(zcb_ring *ring, zcb_stage stage, uint64_t timeout_ns,
                                 zcb_frame **frame);

/* Hands a frame to the next stage; do not use it after that. Frames arrive there in order, however
 * they are passed. */
ZCB_API zcb_status zcb_ring_pass(zcb_ring *ring, zcb_frame *frame);

/* The input is over. Frames from the first one that the fill stage has not passed are dropped, and
 * the earlier ones go on to the end. */
ZCB_API zcb_status zcb_ring_finish(zcb_ring *ring);

/* Stops all stages: every take gives ZCB_END from now on, even one that is asleep. */
ZCB_API zcb_status zcb_ring_stop(zcb_ring *ring);

/* Frees the ring and its frames, and releases the buffers, waiting as zcb_release does. Fails while
 * one has an access open. No thread may still be taking. NULL is ignored. */
ZCB_API zcb_status zcb_ring_destroy(zcb_ring *ring);

#ifdef __cplusplus
}
#endif

#endif
