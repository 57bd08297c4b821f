/* What the parts of the stand-in Level Zero driver share. Each part fills its own tables. */
#ifndef STANDIN_LEVEL_ZERO_DRIVER_H
#define STANDIN_LEVEL_ZERO_DRIVER_H

#include <level_zero/ze_ddi.h>
#include <stdbool.h>
#include <stdlib.h>

/* Defines the function through which the loader gets a table. The rest are its entries. */
#define TABLE(Name, type, ...)                                                                     \
    ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version, type *pDdiTable)              \
    {                                                                                              \
        (void)version;                                                                             \
        static const type entries = {__VA_ARGS__};                                                 \
        *pDdiTable = entries;                                                                      \
        return ZE_RESULT_SUCCESS;                                                                  \
    }

#define TRY(call)                                                                                  \
    do {                                                                                           \
        ze_result_t tried = (call);                                                                \
        if (tried != ZE_RESULT_SUCCESS)                                                            \
            return tried;                                                                          \
    } while (0)

#define MAX_ALLOCATION ((size_t)1 << 30)

/* Of queues. One only copies. */
enum {
    GROUPS = 2
};

/* device.c */

typedef enum descriptor_rule {
    CLOSES_AT_IMPORT,
    CLOSES_AT_FREE,
    LEAVES_OPEN,
} descriptor_rule;

typedef struct hardware {
    const char *name;
    bool integrated;
    bool imports_system_memory;
    bool concurrent_access;
    descriptor_rule descriptors;
    uint32_t compute_group;
} hardware;

extern const hardware *model;

/* call.c */

/* Holds the driver's one lock until the function returns, and fails it if a test has asked. */
#define ENTER(function) ENTER_WITH(function, NULL)

/* For a call that only one thread at a time may make on `exclusive`. */
#define ENTER_WITH(function, exclusive)                                                            \
    __attribute__((cleanup(leave_driver))) call this_call = enter_driver(#function, exclusive);    \
    TRY(this_call.result)

typedef struct call {
    ze_result_t result;
    _Atomic(const void *) *claim;
} call;

call enter_driver(const char *function, const void *exclusive);
void leave_driver(const call *self);

/* Sleeps, without the lock, until another thread has signalled. False at the deadline. */
bool await_signal(uint64_t deadline_ns);
void announce_signal(void);
uint64_t now_ns(void);

/* Prints the broken rule, dooms the process, and gives an error to return. */
__attribute__((format(printf, 1, 2))) ze_result_t violation(const char *format, ...);

/* Prints why the driver cannot go on, and aborts. */
_Noreturn void fail(const char *reason);

/* object.c */

typedef enum object_kind {
    CONTEXT,
    ALLOCATION,
    IMAGE,
    MODULE,
    KERNEL,
    LIST,
    QUEUE,
    FENCE,
    EVENT_POOL,
    EVENT,
} object_kind;

/* The first member of whatever a handle stands for. */
typedef struct object {
    object_kind kind;
    struct object *parent;
    size_t children;
    size_t uses; /* by commands that are submitted and have not run */
} object;

void *must_allocate(size_t size);
void *object_create(object_kind kind, size_t size, void *parent);
ze_result_t object_check(const void *handle, object_kind kind);
/* Also that it belongs to the context of `neighbour`. */
ze_result_t object_check_beside(const void *handle, object_kind kind, const void *neighbour);
/* Also that it has no children and no uses. */
ze_result_t object_check_unused(const void *handle, object_kind kind);
void object_free(void *handle);
ze_result_t object_destroy(void *handle, object_kind kind);
const object *context_of(const void *handle);
void report_leaks(void);

/* memory.c */

typedef struct block {
    object header;
    ze_memory_type_t type; /* unknown for a pointer that was imported for copies only */
    uint64_t id;
    unsigned char *address;
    unsigned char *bytes; /* elsewhere for device memory, whose address faults on the CPU */
    size_t size;
    bool borrowed;
    bool read_only;
    bool watched;
    int descriptor; /* to close when it is freed, or -1 */
} block;

block *block_at(const void *address, size_t size);
block *block_add(void *context, ze_memory_type_t type, void *address, void *bytes, size_t size);
ze_result_t block_free(void *context, const void *address);
ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                          size_t size, size_t alignment, void **address);
unsigned char *map_pages(size_t size, int access);

/* import.c */

ze_result_t import_system_memory(void *context, const ze_host_mem_alloc_desc_t *desc,
                                 void **address);
ze_result_t import_dma_buf(void *context, const ze_external_memory_import_fd_t *source, size_t size,
                           void **address);
ze_result_t import_pointer(ze_driver_handle_t driver, void *address, size_t size);
ze_result_t release_pointer(ze_driver_handle_t driver, void *address);
bool import_is_stale(const block *import);
void end_import(const block *import);

/* image.c */

typedef struct rows {
    unsigned char *first; /* NULL if the region is not valid */
    size_t pitch;
    size_t width; /* in bytes */
    size_t height;
} rows;

rows image_rows(ze_image_handle_t handle, const ze_image_region_t *region);

/* list.c: what a loader of API 1.9 or later would reach through the tables. */

ze_result_t list_is_immediate(ze_command_list_handle_t handle, ze_bool_t *immediate);
ze_result_t list_context(ze_command_list_handle_t handle, ze_context_handle_t *context);
ze_result_t list_synchronize(ze_command_list_handle_t handle, uint64_t timeout_ns);

#endif
