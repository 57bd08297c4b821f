#ifndef TRACE_OPENCL_IMAGES_H
#define TRACE_OPENCL_IMAGES_H

#include "tools/trace/opencl/memory.h"

/* The bytes of a region's pixels. Only for arguments that the driver has accepted. */
size_t ocl_image_bytes(const ocl_memory *image, const size_t *region);

#endif
