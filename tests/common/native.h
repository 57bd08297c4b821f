/* The few things that the tests do with a GPU API itself, beside zcbuf. A failure fails the test.
 */
#ifndef COMMON_NATIVE_H
#define COMMON_NATIVE_H

#include <zcbuf/zcbuf.h>

typedef struct native_api {
    /* Once rig.device is open, and before it closes. Either may be NULL. */
    void (*open)(void);
    void (*close)(void);

    void *(*context_of)(zcb_device *device);
    zcb_status (*adopt)(void *context, const zcb_options *options, zcb_device **device);
    void *(*context_create)(void);
    void (*context_destroy)(void *context);

    void *(*queue_create)(void *context);
    void (*queue_destroy)(void *queue);
    void (*finish)(void *queue);
    /* The driver's queue behind it, where two may have the same. May be NULL. */
    const void *(*queue_behind)(const void *queue);

    /* Device memory that zcbuf knows nothing of. It is passed to kernels by value. */
    void *(*memory_create)(size_t size);
    void (*memory_read)(void *queue, void *memory, void *to, size_t size);
    void (*memory_destroy)(void *memory);
    size_t (*largest_allocation)(void);

    void (*hold)(void *queue);
    void (*let_go)(void);

    /* Ends the uses at an event recorded on the queue now, and drops the event. */
    zcb_status (*end_at_event)(void *queue, zcb_use *uses, size_t count);

    /* The buffer's cl_mem, VkBuffer or address. */
    uint64_t (*handle_of)(const zcb_buffer *buffer);

    /* Makes the next such call give this error, or none with 0. False on a real driver. */
    bool (*fail_next)(const char *call, int error);

    /* The rules that a stand-in driver has seen broken since the last call. */
    size_t (*take_violations)(void);
} native_api;

extern const native_api native_cuda;
extern const native_api native_level_zero;
extern const native_api native_opencl;
extern const native_api native_vulkan;

zcb_function driver_function(const char *name);
void check_driver(int result, const char *call, const char *file, int line);

/* DRIVER(clFinish)(queue). DRIVER lets cuda.h turn a name into its newest version first;
 * DRIVER_EXPORT takes it as written. */
#define DRIVER_EXPORT(name) ((__typeof__(&(name)))driver_function(#name))
#define DRIVER(name) DRIVER_EXPORT(name)
#define DRIVER_OK(name, ...) check_driver((int)DRIVER(name)(__VA_ARGS__), #name, __FILE__, __LINE__)

#endif
