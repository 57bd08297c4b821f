/* What program.c saw of zcbuf 0.1's headers. NEVER EDIT THIS FILE. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ZCB_OK = 0,
    ZCB_END = 2,
    ZCB_ERR_CONFLICT = 8,
    ZCB_MUST_SHARE = 2,
    ZCB_MUST_COPY = 3,
    ZCB_WAIT_SLEEP = 1,
    ZCB_SHARED = 1,
    ZCB_COPIED = 3,
    ZCB_TO_GPU = 1,
    ZCB_TO_CPU = 2,
    ZCB_USE_ONCE = 1,
    ZCB_FIXED_ADDRESS = 1,
    ZCB_NO_OVERRIDE = 512,
    ZCB_READ = 1,
    ZCB_OVERWRITE = 3,
};

typedef unsigned zcb_status, zcb_policy, zcb_verdict;
typedef struct zcb_device zcb_device;
typedef struct zcb_buffer zcb_buffer;
typedef void (*zcb_function)(void);

typedef struct zcb_options {
    size_t struct_size;
    unsigned policy, wait;
    size_t max_idle_bytes, max_bytes;
    const char *cache_folder;
    unsigned profile, reserved;
} zcb_options;

typedef struct zcb_desc {
    size_t struct_size, size;
    size_t planes[4][4];
    size_t pitch_alignment;
    unsigned flow, gpu_use, gpu_passes, gpu_width, cpu_use, flags, policy, reserved;
    const char *method;
    void (*on_release)(void *context);
    void *context;
} zcb_desc;

typedef struct zcb_use {
    zcb_buffer *buffer;
    unsigned access;
    size_t offset, size, rows, pitch;
    void *data;
    uint64_t address;
    void *handle;
    size_t handle_offset;
    uint64_t token, reserved[4];
} zcb_use;

typedef struct zcb_buffer_info {
    size_t struct_size;
    const char *method;
    unsigned verdict, flags;
    uint64_t bytes_to_gpu, bytes_to_cpu, wait_ns;
    size_t size, reserved_bytes, resident_bytes, handle_offset;
    char reason[768];
} zcb_buffer_info;

typedef struct zcb_costs {
    size_t struct_size;
    double fixed_ns, per_byte[6], spread;
} zcb_costs;

#define ZCB_INIT(type)                                                                             \
    {                                                                                              \
        .struct_size = sizeof(type)                                                                \
    }
#define ZCB_OPTIONS(...) (&(zcb_options){.struct_size = sizeof(zcb_options), __VA_ARGS__})
#define ZCB_DESC(...) (&(zcb_desc){.struct_size = sizeof(zcb_desc), __VA_ARGS__})
#define ZCB_USE(target, ...) ((zcb_use){.buffer = (target), .access = __VA_ARGS__})

/* Bound to the first version, as a program linked then is. */
#define FUNCTION(type, name, ...)                                                                  \
    __asm__(".symver " #name ", " #name "@ZCBUF_0.1");                                             \
    type name(__VA_ARGS__)

FUNCTION(const char *, zcb_error, void);
FUNCTION(zcb_status, zcb_open, const char *, const zcb_options *, zcb_device **);
FUNCTION(void, zcb_close, zcb_device *);
FUNCTION(zcb_function, zcb_driver_function, zcb_device *, const char *);
FUNCTION(const char *, zcb_method_name, zcb_device *, size_t);
FUNCTION(zcb_status, zcb_tuned_costs, zcb_device *, const char *, zcb_costs *);
FUNCTION(zcb_status, zcb_alloc, zcb_device *, const zcb_desc *, zcb_buffer **);
FUNCTION(zcb_status, zcb_wrap, zcb_device *, const void *, const zcb_desc *, zcb_buffer **);
FUNCTION(zcb_status, zcb_release, zcb_buffer *);
FUNCTION(zcb_status, zcb_buffer_get_info, zcb_buffer *, zcb_buffer_info *);
FUNCTION(zcb_status, zcb_cpu_begin, zcb_use *);
FUNCTION(zcb_status, zcb_cpu_end, zcb_use *);
FUNCTION(struct _cl_context *, zcb_opencl_context, zcb_device *);
FUNCTION(struct _cl_device_id *, zcb_opencl_device_id, zcb_device *);
FUNCTION(zcb_status, zcb_opencl_begin, struct _cl_command_queue *, zcb_use *, size_t);
FUNCTION(zcb_status, zcb_opencl_end, struct _cl_command_queue *, zcb_use *, size_t);
FUNCTION(zcb_status, zcb_opencl_set_arg, struct _cl_kernel *, uint32_t, const zcb_use *);
