#include "shapes.h"

#include "tests/common/harness.h"

enum {
    USUAL_SIZE = 400
};

static size_t random_size(dice *rolls, bool may_be_large)
{
    if (may_be_large && one_in(rolls, 40))
        return LARGE_SIZE - below(rolls, 2);
    if (may_be_large && one_in(rolls, 6))
        return 4096 * (1 + below(rolls, 3));
    size_t size = 1 + below(rolls, USUAL_SIZE);
    return one_in(rolls, 2) ? size : round_up(size, CACHE_LINE);
}

size_t random_layout(dice *rolls, bool wrapped, bool may_be_large, zcb_desc *desc)
{
    if (!one_in(rolls, 3))
        return desc->size = random_size(rolls, may_be_large);

    size_t end = 0;
    size_t padding = 0;
    desc->pitch_alignment = one_in(rolls, 3) ? 16 : 1;
    for (size_t i = 0, count = 1 + below(rolls, 3); i < count; i++) {
        zcb_plane *plane = &desc->planes[i];
        plane->row_bytes = 1 + below(rolls, 40);
        plane->rows = 1 + below(rolls, 6);
        size_t pitch = round_up(plane->row_bytes, desc->pitch_alignment);
        if (one_in(rolls, 2) || (wrapped && pitch != plane->row_bytes))
            plane->pitch = pitch += desc->pitch_alignment * below(rolls, 3);
        if (one_in(rolls, 3))
            plane->offset = end += below(rolls, 20);
        end += plane->rows * pitch;
        padding = pitch - plane->row_bytes;
    }
    if (one_in(rolls, 3))
        return desc->size = round_up(end, CACHE_LINE);
    return wrapped ? end - padding : end;
}

size_t own_parts(const zcb_buffer *buffer, zcb_plane parts[ZCB_MAX_PLANES])
{
    size_t size = zcb_buffer_size(buffer);
    parts[0] = (zcb_plane){.row_bytes = size, .rows = 1, .pitch = size};
    size_t count = 0;
    for (const zcb_plane *plane; (plane = zcb_buffer_plane(buffer, count));)
        parts[count++] = *plane;
    return count ? count : 1;
}

static void narrow_to_plane(dice *rolls, zcb_use *use)
{
    zcb_plane planes[ZCB_MAX_PLANES];
    const zcb_plane *plane = &planes[below(rolls, own_parts(use->buffer, planes))];
    size_t row = below(rolls, plane->rows);
    size_t column = one_in(rolls, 2) ? 0 : below(rolls, plane->row_bytes);
    use->offset = plane->offset + row * plane->pitch + column;
    use->size = plane->row_bytes - column;
    use->size -= one_in(rolls, 2) ? 0 : below(rolls, use->size);
    use->rows = 1 + below(rolls, plane->rows - row);
    use->pitch = one_in(rolls, 2) ? 0 : plane->pitch;
}

static void narrow_anywhere(dice *rolls, zcb_use *use)
{
    size_t shape = below(rolls, 6);
    use->offset = below(rolls, zcb_buffer_size(use->buffer));
    size_t room = zcb_buffer_size(use->buffer) - use->offset;
    use->size = 1 + below(rolls, shape < 2 ? room : 1 + room / 8);
    if (shape >= 3) {
        use->pitch = use->size + below(rolls, 30);
        use->rows = 1 + below(rolls, 1 + (room - use->size) / use->pitch);
    }
}

zcb_use random_use(dice *rolls, zcb_buffer *buffer, bool wrapped)
{
    static const zcb_access accesses[] = {ZCB_READ, ZCB_READ, ZCB_WRITE, ZCB_WRITE, ZCB_OVERWRITE};
    zcb_use use = ZCB_USE(buffer, accesses[below(rolls, COUNT(accesses))]);
    bool has_planes = zcb_buffer_plane(buffer, 0);
    if (one_in(rolls, 4)) {
        /* The model's work would leave the padding of whole planes undefined. */
        if (has_planes && !wrapped && use.access == ZCB_OVERWRITE)
            use.size = zcb_buffer_size(buffer);
    } else if (has_planes && (wrapped || one_in(rolls, 2))) {
        narrow_to_plane(rolls, &use);
    } else {
        narrow_anywhere(rolls, &use);
    }
    return use;
}

bool holds(const zcb_plane *area, size_t byte)
{
    return byte >= area->offset && (byte - area->offset) / area->pitch < area->rows &&
           (byte - area->offset) % area->pitch < area->row_bytes;
}

static zcb_plane area_of(const zcb_use *use)
{
    size_t size = use->size ? use->size : zcb_buffer_size(use->buffer);
    if (!use->rows)
        return (zcb_plane){size, 1, size, use->offset};
    zcb_plane area = {size, use->rows, use->pitch, use->offset};
    zcb_plane planes[ZCB_MAX_PLANES];
    for (size_t i = 0, count = own_parts(use->buffer, planes); i < count && !area.pitch; i++)
        area.pitch = holds(&planes[i], use->offset) ? planes[i].pitch : 0;
    CHECK(area.pitch > 0);
    return area;
}

bool uses_overlap(const zcb_use *a, const zcb_use *b)
{
    const zcb_plane areas[] = {area_of(a), area_of(b)};
    for (size_t at = a->offset, end = zcb_buffer_size(a->buffer); at < end; at++)
        if (holds(&areas[0], at) && holds(&areas[1], at))
            return true;
    return false;
}
