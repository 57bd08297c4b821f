/* The agent counts the program's references itself. It holds none, and sets no destructor. */
#include "tools/trace/opencl/memory.h"

#include <stdlib.h>

#include "tools/trace/opencl/addresses.h"
#include "tools/trace/opencl/timing.h"
#include "util/numbers.h"

typedef struct entry {
    zcb_interval key;
    ocl_memory memory;
    unsigned references; /* the program's, and one for each child */
    struct entry *parent;
    struct entry *root; /* which owns the storage, and keeps the rest */

    bool is_unsent;
    bool has_destructor;
    bool is_explained;        /* it was mapped, read or written, or reported for never being so */
    bool kernel_came_last;    /* no map, read or write since a kernel */
    uint64_t waits_at_kernel; /* how many waits had ended before that kernel */
    trace_call last_kernel;
} entry;

static zcb_intervals objects;

static entry *root_of(cl_mem handle)
{
    const entry *object = ocl_table_find(&objects, handle);
    return object ? object->root : NULL;
}

bool ocl_is_memory(cl_mem handle)
{
    return root_of(handle) != NULL;
}

ocl_memory ocl_find_memory(cl_mem handle)
{
    ocl_memory memory = {.handle = handle, .storage.kind.memory = TRACE_DEVICE_MEMORY};
    ocl_lock();
    const entry *object = ocl_table_find(&objects, handle);
    if (object)
        memory = object->memory;
    ocl_unlock();
    return memory;
}

static bool host_expects_access(const entry *root)
{
    return root->memory.storage.kind.memory == TRACE_USE_HOST_PTR &&
           !(root->memory.flags & CL_MEM_HOST_NO_ACCESS);
}

/* With a single kernel, only the buffer's end shows that its results were never fetched. */
static void report_if_never_mapped(const entry *root)
{
    if (!host_expects_access(root) || root->is_explained || !root->kernel_came_last ||
        root->memory.flags & CL_MEM_READ_ONLY)
        return;
    trace_call call = root->last_kernel;
    call.kind = root->memory.storage.kind;
    call.kind.action = TRACE_KERNEL;
    call.kind.device = root->last_kernel.kind.device;
    call.kind.flags = TRACE_NEVER_MAPPED | TRACE_ESTIMATED;
    call.begin_ns = call.end_ns;
    trace_record(&call);
}

static void unlist(entry *object)
{
    if (ocl_table_find(&objects, object->memory.handle) != object)
        return;
    zcb_intervals_remove(&objects, &object->key);
    ocl_forget_mappings_of(object->memory.handle);
}

/* The objects that this was the end of, as a list through `parent`. */
static entry *drop_reference(entry *object)
{
    entry *ended = NULL;
    while (object && --object->references == 0) {
        entry *parent = object->parent;
        unlist(object);
        object->parent = ended;
        ended = object;
        object = parent;
    }
    return ended;
}

static void bury(entry *ended)
{
    for (entry *next; ended; ended = next) {
        next = ended->parent;
        if (ended == ended->root)
            report_if_never_mapped(ended);
        /* On some drivers an event keeps its command's objects, which would hold the callback up.
         */
        if (ended->has_destructor)
            ocl_drop_events_of(ended->memory.storage.identity);
        free(ended);
    }
}

void ocl_add_memory(const ocl_memory *memory, cl_mem parent)
{
    entry *object = ocl_allocate(sizeof *object);
    if (!object)
        return;
    *object = (entry){.memory = *memory, .references = 1, .root = object};
    object->memory.storage.identity = object;
    object->is_unsent = memory->storage.kind.memory == TRACE_USE_HOST_PTR;

    ocl_lock();
    /* A layer that makes one kind of object out of another shows the same handle twice. */
    entry *earlier = ocl_table_find(&objects, memory->handle);
    if (earlier) {
        unlist(earlier);
        earlier = drop_reference(earlier);
    }
    object->parent = ocl_table_find(&objects, parent);
    if (object->parent) {
        object->parent->references++;
        object->root = object->parent->root;
        object->memory.storage = object->root->memory.storage;
    }
    ocl_table_add(&objects, &object->key, memory->handle);
    ocl_unlock();
    bury(earlier);
}

static size_t set_unsent(entry *root, bool is_unsent)
{
    if (!root || root->is_unsent == is_unsent)
        return 0;
    root->is_unsent = is_unsent;
    return root->memory.storage.size;
}

size_t ocl_take_unsent(cl_mem handle)
{
    ocl_lock();
    size_t size = set_unsent(root_of(handle), false);
    ocl_unlock();
    return size;
}

size_t ocl_take_back(cl_mem handle)
{
    ocl_lock();
    size_t size = set_unsent(root_of(handle), true);
    ocl_unlock();
    return size;
}

void ocl_memory_accessed(cl_mem handle, size_t replaced)
{
    ocl_lock();
    entry *root = root_of(handle);
    if (root) {
        root->is_explained = true;
        root->kernel_came_last = false;
        if (replaced >= root->memory.storage.size)
            root->is_unsent = false;
    }
    ocl_unlock();
}

static size_t alignment_of(trace_kind kind)
{
    return zcb_min(kind.address_alignment, kind.size_alignment);
}

ocl_storage ocl_kernel_uses(cl_mem handle, ocl_kernel_use *use)
{
    entry *root = root_of(handle);
    if (!root)
        return (ocl_storage){0};
    ocl_storage storage = root->memory.storage;
    use->uses_import |= storage.kind.memory == TRACE_ARM_IMPORT;

    /* Without a wait in between, the host has had no turn at the bytes. */
    if (host_expects_access(root) && root->kernel_came_last &&
        root->waits_at_kernel != use->waits_so_far) {
        root->is_explained = true;
        if (!use->never_mapped.memory ||
            alignment_of(storage.kind) < alignment_of(use->never_mapped))
            use->never_mapped = storage.kind;
    }
    root->kernel_came_last = true;
    root->waits_at_kernel = use->waits_so_far;
    root->last_kernel = *use->launch;
    storage.size = set_unsent(root, false);
    return storage;
}

static cl_int retain(cl_mem handle)
{
    ocl_lock();
    entry *object = ocl_table_find(&objects, handle);
    if (object)
        object->references++;
    ocl_unlock();
    return intercept_next.clRetainMemObject(handle);
}

/* Before the driver, which may give the handle to another thread at once. */
static cl_int release(cl_mem handle)
{
    ocl_lock();
    entry *ended = drop_reference(ocl_table_find(&objects, handle));
    ocl_unlock();
    bury(ended);
    return intercept_next.clReleaseMemObject(handle);
}

static cl_int set_destructor(cl_mem handle, void(CL_CALLBACK *notify)(cl_mem, void *), void *data)
{
    ocl_lock();
    entry *object = ocl_table_find(&objects, handle);
    if (object)
        object->has_destructor = true;
    ocl_unlock();
    return intercept_next.clSetMemObjectDestructorCallback(handle, notify, data);
}

void ocl_install_memory(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clRetainMemObject, retain);
    OCL_REPLACE(table, clReleaseMemObject, release);
    OCL_REPLACE(table, clSetMemObjectDestructorCallback, set_destructor);
}
