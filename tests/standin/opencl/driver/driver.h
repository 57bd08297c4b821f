/* What all parts of the driver share. One lock guards everything: entry points take it with ENTER,
 * and every other function expects it held. */
#ifndef STANDIN_DRIVER_H
#define STANDIN_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "calls.h"
#include "models.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

extern const cl_icd_dispatch dispatch_table;

/* settings.c: the environment, read when the library is loaded. */

enum moment {
    AT_CONTEXT,
    AT_KERNEL,
};

extern const struct model *model;
extern struct settings {
    enum moment trouble_at;
    bool decoy_platforms;
    bool leaks_allowed;
    const char *counts_file;
    const char *pocl_library;
} settings;

/* Crashes or hangs, if this is the model's moment for it. */
void maybe_misbehave(enum moment now);

/* entry.c: the way into and out of the driver. */

extern pthread_mutex_t driver_lock;

cl_int enter(enum call call);
void leave(const cl_int *refusal);
void *creation_failed(cl_int *error, cl_int code);
void *created(cl_int *error, void *handle);

/* Holds the lock until the function returns, and refuses the call if it is too new for the model
 * or a test wants it to fail. */
#define ENTER_OR_RETURN(name, result)                                                              \
    __attribute__((cleanup(leave))) const cl_int refusal = enter(CALL_##name);                     \
    if (refusal)                                                                                   \
    return result
#define ENTER(name) ENTER_OR_RETURN(name, refusal)
#define ENTER_CREATOR(name, error) ENTER_OR_RETURN(name, creation_failed(error, refusal))

#define TRY(expression)                                                                            \
    do {                                                                                           \
        cl_int failure = (expression);                                                             \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

const char *call_name(enum call call);
long long calls_made(const char *name);
bool plan_failure(const char *name, unsigned nth, int error);

/* report.c: counts, broken rules and the verdict at exit. */

extern struct counts {
    long long live_mappings, hidden_bytes, upkeep_flushes, violations;
} counts;

__attribute__((format(printf, 1, 2))) void violation(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void fatal(const char *format, ...);

/* One of the functions of standin_opencl.h, or NULL. */
void *control_function(const char *name);

/* object.c: handles and their lives. */

enum kind {
    DEAD,
    CONTEXT,
    QUEUE,
    BUFFER,
    PROGRAM,
    KERNEL,
    EVENT,
    KIND_COUNT,
};

struct callback {
    struct callback *next;
    struct object *object;
    union {
        void(CL_CALLBACK *event)(cl_event, cl_int, void *);
        void(CL_CALLBACK *buffer)(cl_mem, void *);
        void(CL_CALLBACK *context)(cl_context, void *);
    } function;
    enum kind kind;
    cl_int status;
    void *data;
};

struct object {
    const cl_icd_dispatch *dispatch;
    enum kind kind;
    unsigned references; /* the program's */
    unsigned holds;      /* the driver's own */
    uint64_t serial;
    cl_context context;
    void (*destroy)(void *handle);
    struct callback *callbacks;
    TAILQ_ENTRY(object) link;
};

/* Zeroed book-keeping memory. Running out of it is fatal. */
void *allocate(size_t size);
void *duplicate(const void *bytes, size_t size);

void *object_new(enum kind kind, size_t size, cl_context context, void (*destroy)(void *));
cl_int object_check(const void *handle, enum kind kind);
cl_int object_retain(void *handle, enum kind kind);
cl_int object_release(void *handle, enum kind kind);
void object_hold(void *handle);
void object_drop(void *handle);

/* Compares addresses only, so `maybe` may be any value. */
bool object_is_live(const void *maybe, enum kind kind);
bool object_is_recently_dead(const void *maybe);

void *object_first(enum kind kind);
void *object_next(const void *handle);
const char *kind_name(enum kind kind);

/* callback.c: the program's callbacks, which run without the lock. */

void callback_add(void *handle, struct callback callback);

/* Makes due, on this thread, the object's callbacks for `status` and the statuses before it. */
void callbacks_fire(struct object *object, cl_int status);

/* Lets go of the lock around each. */
void callbacks_run_due(void);

/* query.c: the clGet...Info protocol. */

struct query {
    size_t size;
    void *value;
    size_t *size_ret;
};

struct query query_of(size_t size, void *value, size_t *size_ret);
cl_int answer(struct query query, const void *bytes, size_t size);
cl_int answer_text(struct query query, const char *text);
cl_int answer_pointer(struct query query, const void *pointer);
#define ANSWER(query, type, value) answer(query, &(type){value}, sizeof(type))

/* Turns space-separated names into an array of cl_name_version. */
cl_int answer_extension_versions(struct query query, const char *names);

/* platform.c and device.c */

extern struct _cl_platform_id *const the_platform;
extern struct _cl_device_id *const the_device;

cl_int platform_check(cl_platform_id platform);
cl_int device_find(cl_platform_id platform, cl_device_type type);
cl_int device_list_check(cl_uint count, const cl_device_id *devices);
cl_version numeric_version(void);

/* pocl.c: the real driver that compiles and runs kernels. */

struct pocl {
    const cl_icd_dispatch *cl;
    cl_device_id device;
    cl_context context;
};

const struct pocl *pocl(void);

/* Only loads it. Within a vendor's function that would look like the work of a second loader to a
 * tracer, so it is done when a context is made. */
void pocl_load(void);

#endif
