/* The sizes of images. */
#include "agent.h"
#include "handles.h"

typedef struct image {
    uint64_t pixels;
    unsigned pixel_bits; /* the average over all planes; 0 if unknown */
} image;

#define LAYOUT(name) ZE_IMAGE_FORMAT_LAYOUT_##name

static unsigned bits_of(ze_image_format_layout_t layout)
{
    static const uint8_t bits[] = {
        [LAYOUT(8)] = 8,
        [LAYOUT(16)] = 16,
        [LAYOUT(32)] = 32,
        [LAYOUT(8_8)] = 16,
        [LAYOUT(8_8_8_8)] = 32,
        [LAYOUT(16_16)] = 32,
        [LAYOUT(16_16_16_16)] = 64,
        [LAYOUT(32_32)] = 64,
        [LAYOUT(32_32_32_32)] = 128,
        [LAYOUT(10_10_10_2)] = 32,
        [LAYOUT(11_11_10)] = 32,
        [LAYOUT(5_6_5)] = 16,
        [LAYOUT(5_5_5_1)] = 16,
        [LAYOUT(4_4_4_4)] = 16,
        [LAYOUT(Y8)] = 8,
        [LAYOUT(Y16)] = 16,
        [LAYOUT(YUYV)] = 16,
        [LAYOUT(VYUY)] = 16,
        [LAYOUT(YVYU)] = 16,
        [LAYOUT(UYVY)] = 16,
        [LAYOUT(AYUV)] = 32,
        [LAYOUT(Y410)] = 32,
        [LAYOUT(NV12)] = 12,
        [LAYOUT(P010)] = 24,
        [LAYOUT(P012)] = 24,
        [LAYOUT(P016)] = 24,
    };
    return (size_t)layout < sizeof bits ? bits[layout] : 0;
}

static uint64_t at_least_one(uint32_t extent)
{
    return extent ? extent : 1;
}

/* A driver ignores the extents that the type does not have. */
static image describe(const ze_image_desc_t *desc)
{
    ze_image_type_t type = desc->type;
    image facts = {desc->width, type == ZE_IMAGE_TYPE_BUFFER ? 8 : bits_of(desc->format.layout)};
    if (type == ZE_IMAGE_TYPE_2D || type == ZE_IMAGE_TYPE_2DARRAY || type == ZE_IMAGE_TYPE_3D)
        facts.pixels *= at_least_one(desc->height);
    if (type == ZE_IMAGE_TYPE_3D)
        facts.pixels *= at_least_one(desc->depth);
    if (type == ZE_IMAGE_TYPE_1DARRAY || type == ZE_IMAGE_TYPE_2DARRAY)
        facts.pixels *= at_least_one(desc->arraylevels);
    return facts;
}

uint64_t agent_image_bytes(ze_image_handle_t handle, const ze_image_region_t *region)
{
    const image *facts = handle_find(HANDLE_IMAGE, handle);
    if (!facts || !facts->pixel_bits) {
        trace_gap("A Level Zero image has a layout that the tracer does not know, so the bytes of "
                  "its copies are not counted. Add them to the totals yourself.");
        return 0;
    }
    uint64_t pixels = facts->pixels;
    if (region)
        pixels = region->width * at_least_one(region->height) * at_least_one(region->depth);
    return pixels * facts->pixel_bits / 8;
}

AGENT_CALLBACK(created, ze_image_create_params_t)
{
    trace_call call = agent_end("zeImageCreate", TRACE_ALLOCATE, result);
    call.kind.memory = TRACE_DEVICE_MEMORY;
    if (result == ZE_RESULT_SUCCESS) {
        image facts = describe(*params->pdesc);
        handle_add(HANDLE_IMAGE, **params->pphImage, 1, &facts, sizeof facts);
        call.kind.device = agent_describe_device(*params->phDevice).number;
        call.bytes = facts.pixels * facts.pixel_bits / 8;
    }
    trace_record(&call);
}

AGENT_CALLBACK(created_view, ze_image_view_create_exp_params_t)
{
    if (result != ZE_RESULT_SUCCESS)
        return;
    image facts = describe(*params->pdesc);
    handle_add(HANDLE_IMAGE, **params->pphImageView, 1, &facts, sizeof facts);
}

AGENT_CALLBACK(destroying, ze_image_destroy_params_t)
{
    handle_remove(HANDLE_IMAGE, *params->phImage);
}

const agent_hook agent_image_hooks[] = {
    {"zeImageCreate", agent_begin, created},
    {"zeImageViewCreateExp", NULL, created_view},
    {"zeImageViewCreateExt", NULL, created_view},
    {"zeImageDestroy", destroying, NULL},
    {0},
};
