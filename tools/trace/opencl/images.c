/* The creation of images, and their sizes. */
#include "tools/trace/opencl/images.h"

#include "tools/trace/opencl/buffers.h"

static size_t pixel_size(cl_mem image)
{
    size_t size = 0;
    intercept_next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof size, &size, NULL);
    return size;
}

size_t ocl_image_bytes(const ocl_memory *image, const size_t *region)
{
    size_t pixel = image->steps[0] ? image->steps[0] : pixel_size(image->handle);
    return pixel * region[0] * region[1] * region[2];
}

typedef struct extent {
    size_t along[3];
} extent;

/* A type leaves the fields that it does not use undefined. */
static extent extent_of(const cl_image_desc *shape)
{
    switch (shape->image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
        return (extent){{shape->image_width, shape->image_array_size, 1}};
    case CL_MEM_OBJECT_IMAGE2D:
        return (extent){{shape->image_width, shape->image_height, 1}};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return (extent){{shape->image_width, shape->image_height, shape->image_array_size}};
    case CL_MEM_OBJECT_IMAGE3D:
        return (extent){{shape->image_width, shape->image_height, shape->image_depth}};
    default:
        return (extent){{shape->image_width, 1, 1}};
    }
}

/* Sets the size and the steps. Gives the span, with the gaps between rows. */
static size_t measure(ocl_memory *image, const cl_image_desc *shape, size_t pixel)
{
    extent size = extent_of(shape);
    size_t row = shape->image_row_pitch ? shape->image_row_pitch : pixel * size.along[0];
    size_t slice = shape->image_slice_pitch;
    if (shape->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice)
        row = slice;
    image->steps[0] = pixel;
    image->steps[1] = row;
    image->steps[2] = size.along[2] > 1 && slice ? slice : row * size.along[1];
    image->size = ocl_image_bytes(image, size.along);
    return image->steps[2] * size.along[2];
}

static void begin(ocl_creation *creation, const char *function, cl_context context,
                  const cl_mem_properties *properties, cl_mem_flags flags,
                  const cl_image_desc *shape, const void *host)
{
    /* The driver has yet to say how large a pixel is, so this is the least that the image spans. */
    size_t span = shape ? measure(&(ocl_memory){0}, shape, 1) : 0;
    ocl_begin_creation(creation, function, context, properties, flags, span, host);
}

static cl_mem end(ocl_creation *creation, const cl_image_desc *shape, cl_mem handle)
{
    if (handle && shape->buffer) {
        ocl_memory view = ocl_find_memory(shape->buffer);
        view.handle = handle;
        measure(&view, shape, pixel_size(handle));
        ocl_add_memory(&view, shape->buffer);
        return handle;
    }
    if (handle)
        creation->host_span = measure(&creation->memory, shape, pixel_size(handle));
    return ocl_end_creation(creation, handle);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *code)
{
    ocl_creation creation;
    begin(&creation, "clCreateImage", context, NULL, flags, shape, host);
    return end(&creation, shape,
               intercept_next.clCreateImage(context, flags, format, shape, host, code));
}

cl_mem ocl_create_image(cl_api_clCreateImageWithProperties create, const char *function,
                        cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                        const cl_image_format *format, const cl_image_desc *shape, void *host,
                        cl_int *code)
{
    ocl_creation creation;
    begin(&creation, function, context, properties, flags, shape, host);
    return end(&creation, shape, create(context, properties, flags, format, shape, host, code));
}

static cl_mem create_with_properties(cl_context context, const cl_mem_properties *properties,
                                     cl_mem_flags flags, const cl_image_format *format,
                                     const cl_image_desc *shape, void *host, cl_int *code)
{
    return ocl_create_image(intercept_next.clCreateImageWithProperties,
                            "clCreateImageWithProperties", context, properties, flags, format,
                            shape, host, code);
}

static cl_mem create_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                        size_t width, size_t height, size_t row_pitch, void *host, cl_int *code)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = width,
                           .image_height = height,
                           .image_row_pitch = row_pitch};
    ocl_creation creation;
    begin(&creation, "clCreateImage2D", context, NULL, flags, &shape, host);
    return end(&creation, &shape,
               intercept_next.clCreateImage2D(context, flags, format, width, height, row_pitch,
                                              host, code));
}

static cl_mem create_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                        size_t width, size_t height, size_t depth, size_t row_pitch,
                        size_t slice_pitch, void *host, cl_int *code)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                           .image_width = width,
                           .image_height = height,
                           .image_depth = depth,
                           .image_row_pitch = row_pitch,
                           .image_slice_pitch = slice_pitch};
    ocl_creation creation;
    begin(&creation, "clCreateImage3D", context, NULL, flags, &shape, host);
    return end(&creation, &shape,
               intercept_next.clCreateImage3D(context, flags, format, width, height, depth,
                                              row_pitch, slice_pitch, host, code));
}

void ocl_install_images(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clCreateImage, create_image);
    OCL_REPLACE(table, clCreateImageWithProperties, create_with_properties);
    OCL_REPLACE(table, clCreateImage2D, create_2d);
    OCL_REPLACE(table, clCreateImage3D, create_3d);
}
