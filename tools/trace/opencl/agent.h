/* The tracer's OpenCL agent: what all of its parts need. */
#ifndef TRACE_OPENCL_AGENT_H
#define TRACE_OPENCL_AGENT_H

#include "tools/intercept/intercept.h"
#include "tools/trace/record/recorder.h"
#include "util/intervals.h"

/* One lock guards every table. It is never held over a driver call, since a driver may run the
 * program's callbacks, which call OpenCL, on any thread and with its own locks held. */
void ocl_lock(void);
void ocl_unlock(void);

/* Zeroed memory; or NULL, and the run has a gap. */
void *ocl_allocate(size_t size);
void ocl_out_of_memory(void);

/* A table of handles is a set of intervals one byte long. An entry starts with its interval. */
static inline void ocl_table_add(zcb_intervals *table, zcb_interval *entry, const void *handle)
{
    zcb_intervals_add(table, entry, (uintptr_t)handle, (uintptr_t)handle + 1);
}

static inline void *ocl_table_find(const zcb_intervals *table, const void *handle)
{
    return zcb_intervals_find(table, (uintptr_t)handle, (uintptr_t)handle + 1, NULL, NULL);
}

/* What the driver lacks stays missing. */
#define OCL_REPLACE(table, name, function) ((table)->name = (table)->name ? (function) : NULL)

/* The last parameters of every call that enqueues. */
#define OCL_EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event

void ocl_install_buffers(cl_icd_dispatch *table);
void ocl_install_copies(cl_icd_dispatch *table);
void ocl_install_devices(cl_icd_dispatch *table);
void ocl_install_extensions(cl_icd_dispatch *table);
void ocl_install_images(cl_icd_dispatch *table);
void ocl_install_kernels(cl_icd_dispatch *table);
void ocl_install_maps(cl_icd_dispatch *table);
void ocl_install_memory(cl_icd_dispatch *table);
void ocl_install_pointers(cl_icd_dispatch *table);
void ocl_install_queues(cl_icd_dispatch *table);
void ocl_install_transfers(cl_icd_dispatch *table);
void ocl_install_waits(cl_icd_dispatch *table);

#endif
