#include "core/layout.h"

#include "core/error.h"
#include "util/hot.h"
#include "util/numbers.h"

/* Leaves room to round sizes up and add them without overflow. */
#define LARGEST_BUFFER (SIZE_MAX / 4)

static zcb_area plane_area(const zcb_plane *plane)
{
    return zcb_rectangle(plane->offset, plane->row_bytes, plane->rows, plane->pitch);
}

static zcb_status settle_pitch(zcb_plane *plane, size_t index, size_t alignment, bool wrapped)
{
    if (!plane->row_bytes || !plane->rows)
        return ZCB_FAIL(ZCB_ERR_INVALID, "plane %zu has zero rows or zero row_bytes", index);
    if (plane->row_bytes > LARGEST_BUFFER || alignment > LARGEST_BUFFER)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the pitch of plane %zu overflows", index);
    if (!plane->pitch)
        plane->pitch = wrapped ? plane->row_bytes : zcb_round_up(plane->row_bytes, alignment);
    if (plane->pitch < plane->row_bytes)
        return ZCB_FAIL(ZCB_ERR_INVALID, "plane %zu has a pitch of %zu, below its %zu row_bytes",
                        index, plane->pitch, plane->row_bytes);
    if (plane->pitch % alignment)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "plane %zu has a pitch of %zu, which is no multiple of pitch_alignment "
                        "%zu; give kernels the real pitch, or let zcb_alloc choose one",
                        index, plane->pitch, alignment);
    return ZCB_OK;
}

/* Adds the next plane, and says how large the buffer must be to hold it. */
static zcb_status add_plane(zcb_layout *layout, const zcb_desc *desc, bool wrapped, size_t *end)
{
    size_t index = layout->plane_count;
    zcb_plane *plane = &layout->planes[index];
    *plane = desc->planes[index];
    ZCB_TRY(settle_pitch(plane, index, zcb_max(desc->pitch_alignment, 1), wrapped));
    if (index && !plane->offset)
        plane->offset = plane[-1].offset + plane[-1].rows * plane[-1].pitch;

    zcb_area padded = {plane->offset, plane->pitch, plane->rows, plane->pitch};
    if (!zcb_area_checked_end(padded, end) || *end > LARGEST_BUFFER)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the size of plane %zu overflows", index);
    /* The last row of the caller's memory need not have its padding. */
    if (wrapped || desc->size)
        *end = zcb_area_end(plane_area(plane));
    if (desc->size && *end > desc->size)
        return ZCB_FAIL(ZCB_ERR_INVALID, "plane %zu ends at byte %zu, past the size of %zu", index,
                        *end, desc->size);

    for (size_t other = 0; other < index; other++) {
        if (zcb_areas_overlap(plane_area(plane), plane_area(&layout->planes[other])))
            return ZCB_FAIL(ZCB_ERR_INVALID, "planes %zu and %zu overlap", other, index);
    }
    layout->plane_count++;
    return ZCB_OK;
}

zcb_status zcb_layout_from_desc(const zcb_desc *desc, bool wrapped, zcb_layout *layout)
{
    if (desc->size > LARGEST_BUFFER)
        return ZCB_FAIL(ZCB_ERR_INVALID, "a size of %zu bytes is too large: it overflows",
                        desc->size);
    *layout = (zcb_layout){.size = desc->size};

    size_t bytes_in_planes = 0;
    for (size_t i = 0; i < ZCB_MAX_PLANES; i++) {
        const zcb_plane *plane = &desc->planes[i];
        if (!(plane->row_bytes | plane->rows | plane->pitch | plane->offset))
            continue;
        if (i != layout->plane_count)
            return ZCB_FAIL(ZCB_ERR_INVALID, "plane %zu is set, but plane %zu is not", i,
                            layout->plane_count);
        size_t end;
        ZCB_TRY(add_plane(layout, desc, wrapped, &end));
        layout->size = zcb_max(layout->size, end);
        bytes_in_planes += plane->row_bytes * plane->rows;
    }
    if (!layout->size)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the size is zero; give a size or planes");
    layout->has_gaps = wrapped && layout->plane_count && bytes_in_planes < layout->size;
    return ZCB_OK;
}

size_t zcb_layout_areas(const zcb_layout *layout, zcb_area areas[ZCB_MAX_PLANES])
{
    if (!layout->has_gaps) {
        areas[0] = zcb_range(0, layout->size);
        return 1;
    }
    for (size_t i = 0; i < layout->plane_count; i++)
        areas[i] = plane_area(&layout->planes[i]);
    return layout->plane_count;
}

static size_t pitch_at(const zcb_layout *layout, size_t offset)
{
    for (size_t i = 0; i < layout->plane_count; i++) {
        const zcb_plane *plane = &layout->planes[i];
        if (offset >= plane->offset && offset < zcb_area_end(plane_area(plane)))
            return plane->pitch;
    }
    return 0;
}

ZCB_HOT zcb_status zcb_layout_range(const zcb_layout *layout, const zcb_use *use, zcb_area *area)
{
    if (use->offset >= layout->size)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the range's offset %zu is past the buffer's %zu bytes",
                        use->offset, layout->size);
    zcb_area asked = {use->offset, use->size, zcb_max(use->rows, 1), use->pitch};
    if (asked.rows == 1 && !asked.size)
        asked.size = layout->size - asked.offset;
    if (asked.rows > 1 && !asked.pitch)
        asked.pitch = pitch_at(layout, asked.offset);
    if (asked.rows > 1 && (!asked.size || asked.pitch < asked.size))
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "a range with rows needs a size, and a pitch no smaller; its size is %zu "
                        "and its pitch %zu",
                        asked.size, asked.pitch);
    size_t end;
    if (!zcb_area_checked_end(asked, &end) || end > layout->size)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "the range (offset %zu, size %zu, rows %zu) ends past the buffer's %zu "
                        "bytes",
                        asked.offset, asked.size, asked.rows, layout->size);
    *area = zcb_rectangle(asked.offset, asked.size, asked.rows, asked.pitch);
    return ZCB_OK;
}
