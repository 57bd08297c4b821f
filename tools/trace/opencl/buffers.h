/* The creation of memory objects. */
#ifndef TRACE_OPENCL_BUFFERS_H
#define TRACE_OPENCL_BUFFERS_H

#include "tools/trace/opencl/command.h"

typedef struct ocl_creation {
    ocl_command command;
    cl_context context;
    ocl_memory memory;
    const void *contents; /* that the driver copies into it, or NULL */
    size_t host_span;     /* of the program's own bytes, with any gaps between an image's rows */
    bool is_import;
} ocl_creation;

/* `properties` may be NULL. */
void ocl_begin_creation(ocl_creation *creation, const char *function, cl_context context,
                        const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                        const void *host);

/* Gives the handle back, which is NULL if the call failed. */
cl_mem ocl_end_creation(ocl_creation *creation, cl_mem handle);

typedef cl_mem ocl_import_arm_call(cl_context context, cl_mem_flags flags,
                                   const cl_import_properties_arm *properties, void *memory,
                                   size_t size, cl_int *code);
typedef cl_mem ocl_create_nv_call(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags,
                                  size_t size, void *host, cl_int *code);

cl_mem ocl_import_arm(ocl_import_arm_call *import, cl_context context, cl_mem_flags flags,
                      const cl_import_properties_arm *properties, void *memory, size_t size,
                      cl_int *code);
cl_mem ocl_create_nv(ocl_create_nv_call *create, cl_context context, cl_mem_flags flags,
                     cl_bitfield nv_flags, size_t size, void *host, cl_int *code);
cl_mem ocl_create_buffer(cl_api_clCreateBufferWithProperties create, const char *function,
                         cl_context context, const cl_mem_properties *properties,
                         cl_mem_flags flags, size_t size, void *host, cl_int *code);
cl_mem ocl_create_image(cl_api_clCreateImageWithProperties create, const char *function,
                        cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                        const cl_image_format *format, const cl_image_desc *shape, void *host,
                        cl_int *code);

#endif
