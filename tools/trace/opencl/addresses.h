/* What a pointer is: part of an SVM or USM allocation, of a live map, or of neither. */
#ifndef TRACE_OPENCL_ADDRESSES_H
#define TRACE_OPENCL_ADDRESSES_H

#include "tools/trace/opencl/agent.h"

typedef struct ocl_allocation {
    const void *start;
    size_t size;
    trace_memory memory; /* TRACE_MANAGED stands for fine-grained SVM too */
    bool migrates;
} ocl_allocation;

void ocl_add_allocation(ocl_allocation allocation);

/* Its memory is TRACE_PAGEABLE if the pointer is in none. */
ocl_allocation ocl_find_allocation(const void *pointer);

/* Once the driver has freed an address, another thread may get it. So a free names the time at
 * which it began, and spares what is newer. */
void ocl_forget_allocation(const void *start, uint64_t freed_ns);

typedef struct ocl_mapping {
    const void *owner; /* a memory object's handle, or an allocation's start */
    const void *start;
    size_t span;
    size_t written; /* the bytes that go back at the unmap */
    bool is_pinned;
} ocl_mapping;

void ocl_add_mapping(ocl_mapping mapping);

/* Removes it. Its owner is NULL if there is none. */
ocl_mapping ocl_take_mapping(const void *owner, const void *start);

/* Needs the lock. */
void ocl_forget_mappings_of(const void *owner);

/* As one end of a copy: TRACE_PAGEABLE, TRACE_PINNED, TRACE_MANAGED or TRACE_DEVICE_MEMORY. */
trace_memory ocl_memory_at(const void *pointer, size_t size);

#endif
