/* Queues. Only the driver knows when a copy starts, so they get profiling, which the program must
 * not be able to tell. */
#include "tools/trace/opencl/queues.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/opencl/timing.h"
#include "util/list.h"

enum {
    MAX_PROPERTIES = 32,
    /* A queue's events outlive it, and must still refuse to give their times. */
    RELEASED_QUEUES_KEPT = 256
};

typedef struct entry {
    zcb_interval key;
    ocl_queue queue;
    unsigned references;
    zcb_link released;
    unsigned unsubmitted_kernels;
    bool last_kernel_uses_import;

    bool hides_profiling;
    bool hides_list;
    cl_queue_properties list[MAX_PROPERTIES]; /* as the program gave it */
    size_t list_size;
} entry;

static zcb_intervals queues;
static zcb_link released = {&released, &released};
static size_t released_count;
static atomic_bool submissions_matter;

static void revive(entry *queue)
{
    released_count -= !zcb_list_empty(&queue->released);
    zcb_list_remove(&queue->released);
}

static void forget(entry *queue)
{
    revive(queue);
    zcb_intervals_remove(&queues, &queue->key);
    free(queue);
}

/* Takes the entry over. `bits` are the properties that the program asked for. */
static cl_command_queue remember(cl_command_queue handle, entry *queue, cl_device_id id,
                                 cl_command_queue_properties bits)
{
    if (!handle || !queue) {
        free(queue);
        return handle;
    }
    queue->queue = (ocl_queue){
        .device = ocl_device_of(id),
        .is_profiled = queue->hides_profiling || bits & CL_QUEUE_PROFILING_ENABLE,
        .is_in_order = !(bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    };
    queue->references = 1;
    zcb_list_init(&queue->released);
    ocl_lock();
    entry *stale = ocl_table_find(&queues, handle);
    if (stale)
        forget(stale);
    ocl_table_add(&queues, &queue->key, handle);
    ocl_unlock();
    return handle;
}

static bool should_add_profiling(cl_device_id id, cl_command_queue_properties bits)
{
    return !(bits & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) &&
           !ocl_device_of(id).has_protected_memory;
}

/* The program's own call comes first, so that it fails just as it would have. */
static cl_command_queue prefer(cl_command_queue profiled, cl_command_queue plain, entry *queue)
{
    if (!profiled)
        return plain;
    intercept_next.clReleaseCommandQueue(plain);
    queue->hides_profiling = true;
    return profiled;
}

static cl_command_queue create_with_bits(cl_context context, cl_device_id id,
                                         cl_command_queue_properties bits, cl_int *code)
{
    cl_api_clCreateCommandQueue create = intercept_next.clCreateCommandQueue;
    cl_command_queue handle = create(context, id, bits, code);
    entry *queue = ocl_allocate(sizeof *queue);
    if (handle && queue && should_add_profiling(id, bits))
        handle = prefer(create(context, id, bits | CL_QUEUE_PROFILING_ENABLE, NULL), handle, queue);
    return remember(handle, queue, id, bits);
}

cl_command_queue ocl_create_queue(cl_api_clCreateCommandQueueWithProperties create,
                                  cl_context context, cl_device_id id,
                                  const cl_queue_properties *properties, cl_int *code)
{
    cl_command_queue handle = create(context, id, properties, code);
    entry *queue = handle ? ocl_allocate(sizeof *queue) : NULL;
    if (!queue)
        return handle;

    cl_queue_properties with_profiling[MAX_PROPERTIES + 2] = {CL_QUEUE_PROPERTIES};
    cl_command_queue_properties bits = 0;
    size_t length = 0;
    for (size_t kept = 2; properties && properties[length]; length += 2) {
        if (properties[length] == CL_QUEUE_PROPERTIES) {
            bits = properties[length + 1];
        } else if (kept < MAX_PROPERTIES) {
            with_profiling[kept++] = properties[length];
            with_profiling[kept++] = properties[length + 1];
        }
    }
    with_profiling[1] = bits | CL_QUEUE_PROFILING_ENABLE;

    if (length < MAX_PROPERTIES && should_add_profiling(id, bits)) {
        queue->list_size = properties ? (length + 1) * sizeof *properties : 0;
        if (properties)
            memcpy(queue->list, properties, queue->list_size);
        /* Drivers differ on whether an empty list is a list. */
        if (properties && !length)
            intercept_next.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES_ARRAY,
                                                 sizeof queue->list, queue->list,
                                                 &queue->list_size);
        handle = prefer(create(context, id, with_profiling, NULL), handle, queue);
        queue->hides_list = queue->hides_profiling;
    }
    return remember(handle, queue, id, bits);
}

static cl_command_queue create_with_list(cl_context context, cl_device_id id,
                                         const cl_queue_properties *properties, cl_int *code)
{
    return ocl_create_queue(intercept_next.clCreateCommandQueueWithProperties, context, id,
                            properties, code);
}

static cl_int retain(cl_command_queue handle)
{
    ocl_lock();
    entry *queue = ocl_table_find(&queues, handle);
    if (queue && queue->references++ == 0)
        revive(queue);
    ocl_unlock();
    return intercept_next.clRetainCommandQueue(handle);
}

static cl_int release(cl_command_queue handle)
{
    ocl_lock();
    entry *queue = ocl_table_find(&queues, handle);
    bool is_last = queue && queue->references && --queue->references == 0;
    if (is_last) {
        if (released_count == RELEASED_QUEUES_KEPT)
            forget(ZCB_OWNER(released.next, entry, released));
        zcb_list_append(&released, &queue->released);
        released_count++;
    }
    ocl_unlock();
    if (is_last)
        ocl_drop_events_of(handle);
    return intercept_next.clReleaseCommandQueue(handle);
}

/* Zeroed if the queue is not known. */
static entry copy_of(cl_command_queue handle)
{
    ocl_lock();
    const entry *queue = ocl_table_find(&queues, handle);
    entry copy = queue ? *queue : (entry){0};
    ocl_unlock();
    return copy;
}

static cl_int answer_with_list(const entry *queue, cl_command_queue handle, size_t capacity,
                               void *value, size_t *size)
{
    size_t unused;
    cl_int code =
        intercept_next.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &unused);
    if (code != CL_SUCCESS)
        return code;
    if (value && capacity < queue->list_size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, queue->list, queue->list_size);
    if (size)
        *size = queue->list_size;
    return CL_SUCCESS;
}

static void hide_profiling_bit(void *value)
{
    cl_command_queue_properties bits;
    memcpy(&bits, value, sizeof bits);
    bits &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    memcpy(value, &bits, sizeof bits);
}

static cl_int get_info(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                       void *value, size_t *size)
{
    entry queue = copy_of(handle);
    if (name == CL_QUEUE_PROPERTIES_ARRAY && queue.hides_list)
        return answer_with_list(&queue, handle, capacity, value, size);
    if (name == CL_QUEUE_REFERENCE_COUNT)
        ocl_collect_times();
    cl_int code = intercept_next.clGetCommandQueueInfo(handle, name, capacity, value, size);
    if (code == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value && queue.hides_profiling)
        hide_profiling_bit(value);
    return code;
}

static cl_int set_property(cl_command_queue handle, cl_command_queue_properties bits,
                           cl_bool enable, cl_command_queue_properties *old)
{
    cl_int code = intercept_next.clSetCommandQueueProperty(handle, bits, enable, old);
    ocl_lock();
    entry *queue = code == CL_SUCCESS ? ocl_table_find(&queues, handle) : NULL;
    if (queue && queue->hides_profiling && old)
        hide_profiling_bit(old);
    if (queue && bits & CL_QUEUE_PROFILING_ENABLE) {
        queue->hides_profiling = false;
        queue->queue.is_profiled = enable;
    }
    if (queue && bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        queue->queue.is_in_order = !enable;
    ocl_unlock();
    return code;
}

cl_command_queue ocl_queue_of_event(cl_event event)
{
    cl_command_queue handle = NULL;
    intercept_next.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &handle,
                                  NULL);
    return handle;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t capacity,
                                 void *value, size_t *size)
{
    if (event && copy_of(ocl_queue_of_event(event)).hides_profiling)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return intercept_next.clGetEventProfilingInfo(event, name, capacity, value, size);
}

bool ocl_find_queue(cl_command_queue handle, ocl_queue *queue)
{
    ocl_lock();
    const entry *found = ocl_table_find(&queues, handle);
    *queue = found ? found->queue : (ocl_queue){.device = OCL_NO_DEVICE};
    ocl_unlock();
    return found != NULL;
}

void ocl_queue_gets_kernel(cl_command_queue handle, bool uses_import)
{
    if (uses_import)
        submissions_matter = true;
    ocl_lock();
    entry *queue = submissions_matter ? ocl_table_find(&queues, handle) : NULL;
    if (queue) {
        queue->unsubmitted_kernels++;
        queue->last_kernel_uses_import = uses_import;
    }
    ocl_unlock();
}

bool ocl_submissions_matter(void)
{
    return submissions_matter;
}

uint16_t ocl_submit(cl_command_queue handle)
{
    ocl_lock();
    entry *queue = ocl_table_find(&queues, handle);
    bool is_one = queue && queue->unsubmitted_kernels == 1 && queue->last_kernel_uses_import;
    if (queue)
        queue->unsubmitted_kernels = 0;
    ocl_unlock();
    return is_one ? TRACE_SUBMITS_ONE_KERNEL : 0;
}

void ocl_install_queues(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clCreateCommandQueue, create_with_bits);
    OCL_REPLACE(table, clCreateCommandQueueWithProperties, create_with_list);
    OCL_REPLACE(table, clRetainCommandQueue, retain);
    OCL_REPLACE(table, clReleaseCommandQueue, release);
    OCL_REPLACE(table, clGetCommandQueueInfo, get_info);
    OCL_REPLACE(table, clSetCommandQueueProperty, set_property);
    OCL_REPLACE(table, clGetEventProfilingInfo, get_profiling_info);
}
