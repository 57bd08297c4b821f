/* Memory that is named by a pointer: SVM, and Intel's USM. */
#ifndef TRACE_OPENCL_POINTERS_H
#define TRACE_OPENCL_POINTERS_H

#include "tools/trace/opencl/agent.h"

typedef void *ocl_host_usm_call(cl_context context, const cl_ulong *properties, size_t size,
                                cl_uint alignment, cl_int *code);
typedef void *ocl_usm_call(cl_context context, cl_device_id id, const cl_ulong *properties,
                           size_t size, cl_uint alignment, cl_int *code);
typedef cl_int ocl_free_usm_call(cl_context context, void *pointer);
typedef cl_int ocl_migrate_usm_call(cl_command_queue queue, const void *pointer, size_t size,
                                    cl_mem_migration_flags flags, OCL_EVENTS);

void *ocl_allocate_host_usm(ocl_host_usm_call *allocate, cl_context context,
                            const cl_ulong *properties, size_t size, cl_uint alignment,
                            cl_int *code);
void *ocl_allocate_usm(ocl_usm_call *allocate, const char *function, trace_memory memory,
                       cl_context context, cl_device_id id, const cl_ulong *properties, size_t size,
                       cl_uint alignment, cl_int *code);
cl_int ocl_free_usm(ocl_free_usm_call *free_usm, cl_context context, void *pointer);
cl_int ocl_migrate_usm(ocl_migrate_usm_call *migrate, cl_command_queue queue, const void *pointer,
                       size_t size, cl_mem_migration_flags flags, OCL_EVENTS);
cl_int ocl_copy_pointers(cl_api_clEnqueueSVMMemcpy copy, const char *function,
                         cl_command_queue queue, cl_bool blocking, void *target, const void *source,
                         size_t size, OCL_EVENTS);

#endif
