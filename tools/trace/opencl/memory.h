/* What is known of each memory object. */
#ifndef TRACE_OPENCL_MEMORY_H
#define TRACE_OPENCL_MEMORY_H

#include "tools/trace/opencl/agent.h"

/* Sub-buffers, and images made from other objects, share their parent's storage. */
typedef struct ocl_storage {
    const void *identity;
    /* Its memory and alignments. TRACE_NO_MEMORY where no hand-over could copy or be judged. */
    trace_kind kind;
    size_t size;
} ocl_storage;

typedef struct ocl_memory {
    cl_mem handle;
    ocl_storage storage;
    cl_mem_flags flags;
    size_t size;
    const char *host; /* the program's own bytes behind this object, or NULL */
    size_t steps[3];  /* for an image: how far apart in those its coordinates' values are */
} ocl_memory;

/* An object whose creation was not seen, such as a GL buffer, passes for device memory. */
ocl_memory ocl_find_memory(cl_mem handle);

/* `parent` is NULL unless the object shares another's storage. */
void ocl_add_memory(const ocl_memory *memory, cl_mem parent);

/* The bytes that a driver which copies has yet to send before the device can use this object: all
 * of the storage or none. After the call they count as sent. */
size_t ocl_take_unsent(cl_mem handle);

/* The reverse: the bytes that it has to fetch if the storage is to live on the host. */
size_t ocl_take_back(cl_mem handle);

/* The program reached the contents through a call, and replaced so many bytes. */
void ocl_memory_accessed(cl_mem handle, size_t replaced);

/* What a kernel's arguments amount to. */
typedef struct ocl_kernel_use {
    const trace_call *launch;
    uint64_t waits_so_far;
    bool uses_import;
    trace_kind never_mapped; /* of the least aligned such buffer, if its memory is set */
} ocl_kernel_use;

/* These two need the lock. The second gives the storage, with a size as from ocl_take_unsent. */
bool ocl_is_memory(cl_mem handle);
ocl_storage ocl_kernel_uses(cl_mem handle, ocl_kernel_use *use);

#endif
