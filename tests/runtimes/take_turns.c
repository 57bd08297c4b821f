/* An OpenCL layer that lets one thread at a time at the queues and events. Oclgrind has no locks,
 * and runs commands inside these calls, so none of them waits for another thread. */
#include "tools/intercept/intercept.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* NOLINTBEGIN(bugprone-macro-parentheses): these are a type and lists */
#define IN_TURN(type, name, parameters, arguments)                                                 \
    static type in_turn_##name parameters                                                          \
    {                                                                                              \
        pthread_mutex_lock(&lock);                                                                 \
        type result = intercept_next.name arguments;                                               \
        pthread_mutex_unlock(&lock);                                                               \
        return result;                                                                             \
    }
#define INSTALL(type, name, parameters, arguments) table->name = in_turn_##name;
/* NOLINTEND(bugprone-macro-parentheses) */

#define EVENTS cl_uint count, const cl_event *after, cl_event *event

/* Those that a frame's brackets and launches make. */
/* clang-format off */
#define CALLS(X)                                                                                   \
    X(cl_int, clFlush, (cl_command_queue queue), (queue))                                          \
    X(cl_int, clFinish, (cl_command_queue queue), (queue))                                         \
    X(cl_int, clRetainEvent, (cl_event event), (event))                                            \
    X(cl_int, clReleaseEvent, (cl_event event), (event))                                           \
    X(cl_int, clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))           \
    X(cl_int, clGetEventInfo,                                                                      \
      (cl_event event, cl_event_info name, size_t size, void *value, size_t *needed),              \
      (event, name, size, value, needed))                                                          \
    X(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue queue, EVENTS),                       \
      (queue, count, after, event))                                                                \
    X(cl_int, clEnqueueBarrierWithWaitList, (cl_command_queue queue, EVENTS),                      \
      (queue, count, after, event))                                                                \
    X(void *, clEnqueueMapBuffer,                                                                  \
      (cl_command_queue queue, cl_mem mem, cl_bool blocks, cl_map_flags flags, size_t at,          \
       size_t size, EVENTS, cl_int *code),                                                         \
      (queue, mem, blocks, flags, at, size, count, after, event, code))                            \
    X(cl_int, clEnqueueUnmapMemObject, (cl_command_queue queue, cl_mem mem, void *data, EVENTS),   \
      (queue, mem, data, count, after, event))                                                     \
    X(cl_int, clEnqueueReadBuffer,                                                                 \
      (cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t at, size_t size, void *to,       \
       EVENTS),                                                                                    \
      (queue, mem, blocks, at, size, to, count, after, event))                                     \
    X(cl_int, clEnqueueWriteBuffer,                                                                \
      (cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t at, size_t size,                 \
       const void *from, EVENTS),                                                                  \
      (queue, mem, blocks, at, size, from, count, after, event))                                   \
    X(cl_int, clEnqueueNDRangeKernel,                                                              \
      (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,         \
       const size_t *global, const size_t *local, EVENTS),                                         \
      (queue, kernel, dimensions, offset, global, local, count, after, event))
/* clang-format on */

CALLS(IN_TURN)

void intercept_install(cl_icd_dispatch *table)
{
    CALLS(INSTALL)
}

void *intercept_extension(cl_platform_id platform, const char *name, void *found)
{
    (void)platform, (void)name;
    return found;
}

void intercept_uncovered(const char *path)
{
    (void)path;
}
