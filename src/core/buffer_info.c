/* What a buffer says about itself. */
#include "core/abi.h"
#include "core/buffer.h"
#include "core/error.h"
#include "core/learning.h"
#include "core/place.h"

size_t zcb_buffer_size(const zcb_buffer *buffer)
{
    return buffer ? buffer->layout.size : 0;
}

const zcb_plane *zcb_buffer_plane(const zcb_buffer *buffer, size_t index)
{
    return buffer && index < buffer->layout.plane_count ? &buffer->layout.planes[index] : NULL;
}

void *zcb_buffer_data(const zcb_buffer *buffer)
{
    return buffer && !buffer->need.unmappable ? buffer->fixed_address : NULL;
}

static size_t pooled_bytes(const zcb_block *block)
{
    if (!block || !block->region->bin)
        return 0;
    return block->region->block_count == 1 ? zcb_region_bytes(block->region) : block->size;
}

static size_t resident_bytes(const zcb_buffer *buffer)
{
    const zcb_block *host = buffer->place.host;
    if (!host || host->region->method->traits & ZCB_TRAIT_GPU_LOCAL)
        return 0;
    /* Memory that the driver has unmapped for now cannot be asked, and was resident when made. */
    if (!zcb_block_data(host))
        return host->size;
    return zcb_resident_bytes(zcb_block_data(host),
                              buffer->need.wrapped ? buffer->layout.size : pooled_bytes(host));
}

static void explain_descriptor(const zcb_buffer *buffer, char *text, size_t capacity)
{
    const zcb_descriptor *descriptor = buffer->descriptor;
    const char *route = "is mapped, and the driver is given the mapping";
    if (buffer->place.twin)
        route = "is mapped, and the mapping is mirrored";
    else if (buffer->place.host->region->method->traits & ZCB_TRAIT_DMA_BUF)
        route = buffer->need.unmappable ? "is imported, and has no CPU view" : "is imported";
    zcb_append(text, capacity, "the %s%s%s %s; ", buffer->need.dma_buf ? "dma-buf" : "memfd",
               descriptor->story ? " " : "", descriptor->story ? descriptor->story : "", route);
}

zcb_status zcb_buffer_get_info(zcb_buffer *buffer, zcb_buffer_info *info)
{
    ZCB_TRY(zcb_check_buffer(buffer));
    pthread_mutex_lock(&buffer->lock);
    const zcb_placement *place = &buffer->place;
    zcb_buffer_info ours = {
        .method = buffer->device->methods[place->ranking.candidates[place->chosen].method].name,
        .verdict = place->proof->verdict,
        .flags = buffer->need.flags,
        .bytes_to_gpu = buffer->bytes_to_gpu,
        .bytes_to_cpu = buffer->bytes_to_cpu,
        .wait_ns = buffer->wait_ns,
        .size = buffer->layout.size,
        .reserved_bytes = pooled_bytes(place->host) + pooled_bytes(place->twin) +
                          pooled_bytes(buffer->learning.spare_twin),
        .resident_bytes = resident_bytes(buffer),
        .handle_offset = buffer->device->gives_addresses ? 0 : zcb_gpu_block(buffer)->offset,
    };
    if (buffer->learns && place->twin) {
        ours.method = buffer->learning.mirror->name;
        ours.verdict = buffer->learning.mirror_verdict;
    }
    if (buffer->descriptor)
        explain_descriptor(buffer, ours.reason, sizeof ours.reason);
    zcb_learning_explain(buffer, ours.reason, sizeof ours.reason);
    if (!buffer->learns)
        zcb_explain_placement(buffer, ours.reason, sizeof ours.reason);
    pthread_mutex_unlock(&buffer->lock);
    return zcb_write_struct(info, &ours, sizeof ours, "zcb_buffer_info");
}
