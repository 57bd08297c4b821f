/* Calls that the OpenCL 1.2 headers do not declare, and that a driver may lack. */
#ifndef ZCB_OPENCL_OPTIONAL_CALLS_H
#define ZCB_OPENCL_OPTIONAL_CALLS_H

#include "backends/opencl/driver.h"

typedef cl_mem CL_API_CALL zcb_import_memory_arm(cl_context context, cl_mem_flags flags,
                                                 const intptr_t *properties, void *memory,
                                                 size_t size, cl_int *code);

enum {
    ZCB_IMPORT_TYPE_ARM = 0x40B2
};

typedef struct zcb_opencl_arm {
    zcb_import_memory_arm *import;
    size_t cache_line; /* the larger of the CPU's and the GPU's */
} zcb_opencl_arm;

typedef cl_int CL_API_CALL zcb_hand_over_external(cl_command_queue queue, cl_uint count,
                                                  const cl_mem *buffers, cl_uint wait_count,
                                                  const cl_event *waits, cl_event *event);

typedef struct zcb_opencl_external {
    cl_mem(CL_API_CALL *create)(cl_context context, const cl_ulong *properties, cl_mem_flags flags,
                                size_t size, void *host, cl_int *code);
    zcb_hand_over_external *acquire;
    zcb_hand_over_external *release;
} zcb_opencl_external;

typedef cl_int CL_API_CALL zcb_set_pointer_arg(cl_kernel kernel, cl_uint index,
                                               const void *pointer);

typedef struct zcb_opencl_svm {
    cl_bitfield capabilities; /* 0 unless every call may be used */
    void *(CL_API_CALL *alloc)(cl_context context, cl_bitfield flags, size_t size,
                               cl_uint alignment);
    void(CL_API_CALL *free)(cl_context context, void *pointer);
    cl_int(CL_API_CALL *map)(cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                             void *pointer, size_t size, cl_uint wait_count, const cl_event *waits,
                             cl_event *event);
    cl_int(CL_API_CALL *unmap)(cl_command_queue queue, void *pointer, cl_uint wait_count,
                               const cl_event *waits, cl_event *event);
    zcb_set_pointer_arg *set_arg;
} zcb_opencl_svm;

typedef struct zcb_opencl_usm {
    void *(CL_API_CALL *host_alloc)(cl_context context, const cl_ulong *properties, size_t size,
                                    cl_uint alignment, cl_int *code);
    void *(CL_API_CALL *shared_alloc)(cl_context context, cl_device_id id,
                                      const cl_ulong *properties, size_t size, cl_uint alignment,
                                      cl_int *code);
    void *(CL_API_CALL *device_alloc)(cl_context context, cl_device_id id,
                                      const cl_ulong *properties, size_t size, cl_uint alignment,
                                      cl_int *code);
    cl_int(CL_API_CALL *free)(cl_context context, void *pointer);
    cl_int(CL_API_CALL *copy)(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                              size_t size, cl_uint wait_count, const cl_event *wait_list,
                              cl_event *event);
    zcb_set_pointer_arg *set_arg;
} zcb_opencl_usm;

#endif
