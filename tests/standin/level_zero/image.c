/* Two-dimensional images. */
#include "driver.h"

typedef struct image {
    object header;
    uint32_t width;
    uint32_t height;
    size_t pixel_size;
    unsigned char bytes[];
} image;

static size_t pixel_size_of(ze_image_format_layout_t layout)
{
    switch (layout) {
    case ZE_IMAGE_FORMAT_LAYOUT_8:
    case ZE_IMAGE_FORMAT_LAYOUT_P8:
        return 1;
    case ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8:
        return 4;
    default:
        return 0;
    }
}

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_image_desc_t *desc, ze_image_handle_t *handle)
{
    ENTER(zeImageCreate);
    TRY(object_check(context, CONTEXT));
    size_t pixel_size = pixel_size_of(desc->format.layout);
    if (desc->type != ZE_IMAGE_TYPE_2D || !pixel_size)
        return ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
    image *made =
        object_create(IMAGE, sizeof *made + desc->width * desc->height * pixel_size, context);
    *made = (image){made->header, (uint32_t)desc->width, desc->height, pixel_size};
    *handle = (ze_image_handle_t)made;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_image_handle_t handle)
{
    ENTER(zeImageDestroy);
    return object_destroy(handle, IMAGE);
}

rows image_rows(ze_image_handle_t handle, const ze_image_region_t *region)
{
    image *whole = (image *)handle;
    if (object_check(whole, IMAGE) != ZE_RESULT_SUCCESS)
        return (rows){0};
    ze_image_region_t part = {.width = whole->width, .height = whole->height};
    if (region)
        part = *region;
    if ((uint64_t)part.originX + part.width > whole->width ||
        (uint64_t)part.originY + part.height > whole->height)
        return (rows){0};
    size_t pitch = whole->width * whole->pixel_size;
    return (rows){whole->bytes + part.originY * pitch + part.originX * whole->pixel_size, pitch,
                  part.width * whole->pixel_size, part.height};
}

TABLE(Image, ze_image_dditable_t, .pfnCreate = create, .pfnDestroy = destroy)
