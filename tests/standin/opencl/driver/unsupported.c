/* Images, samplers, pipes and the like: each call fails with CL_INVALID_OPERATION, as on a
 * device that reports none of them. */
#include "driver.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wattribute-alias"
#endif

__attribute__((used)) static cl_int refuse(void)
{
    return CL_INVALID_OPERATION;
}

/* NOLINTBEGIN(misc-unused-parameters, readability-redundant-declaration) */
#define REFUSE(name, version) __typeof__(name)(name) __attribute__((alias("refuse")));
UNSUPPORTED_CALLS(REFUSE)

#define REFUSE_CREATION(type, name, ...)                                                           \
    type name(__VA_ARGS__, cl_int *errcode_ret)                                                    \
    {                                                                                              \
        return creation_failed(errcode_ret, CL_INVALID_OPERATION);                                 \
    }

REFUSE_CREATION(cl_mem, clCreateImage2D, cl_context context, cl_mem_flags flags,
                const cl_image_format *format, size_t width, size_t height, size_t row_pitch,
                void *host_ptr)
REFUSE_CREATION(cl_mem, clCreateImage3D, cl_context context, cl_mem_flags flags,
                const cl_image_format *format, size_t width, size_t height, size_t depth,
                size_t row_pitch, size_t slice_pitch, void *host_ptr)
REFUSE_CREATION(cl_mem, clCreateImage, cl_context context, cl_mem_flags flags,
                const cl_image_format *format, const cl_image_desc *desc, void *host_ptr)
REFUSE_CREATION(cl_mem, clCreateImageWithProperties, cl_context context,
                const cl_mem_properties *properties, cl_mem_flags flags,
                const cl_image_format *format, const cl_image_desc *desc, void *host_ptr)
REFUSE_CREATION(cl_mem, clCreatePipe, cl_context context, cl_mem_flags flags, cl_uint packet_size,
                cl_uint max_packets, const cl_pipe_properties *properties)
REFUSE_CREATION(cl_sampler, clCreateSampler, cl_context context, cl_bool normalized,
                cl_addressing_mode addressing, cl_filter_mode filter)
REFUSE_CREATION(cl_sampler, clCreateSamplerWithProperties, cl_context context,
                const cl_sampler_properties *properties)
REFUSE_CREATION(cl_program, clCreateProgramWithBuiltInKernels, cl_context context,
                cl_uint num_devices, const cl_device_id *device_list, const char *names)
REFUSE_CREATION(cl_program, clCreateProgramWithIL, cl_context context, const void *il,
                size_t length)
REFUSE_CREATION(void *, clEnqueueMapImage, cl_command_queue queue, cl_mem image, cl_bool blocking,
                cl_map_flags flags, const size_t *origin, const size_t *region, size_t *row_pitch,
                size_t *slice_pitch, cl_uint num_events, const cl_event *wait_list, cl_event *event)
/* NOLINTEND(misc-unused-parameters, readability-redundant-declaration) */
