/* Where a buffer's bytes are: its size and planes, checked and with the defaults filled in. */
#ifndef ZCB_CORE_LAYOUT_H
#define ZCB_CORE_LAYOUT_H

#include <zcbuf/zcbuf.h>

#include "core/area.h"

typedef struct zcb_layout {
    size_t size;
    size_t plane_count;
    zcb_plane planes[ZCB_MAX_PLANES];
    bool has_gaps; /* wrapped, and the bytes outside the planes are somebody else's */
} zcb_layout;

zcb_status zcb_layout_from_desc(const zcb_desc *desc, bool wrapped, zcb_layout *layout);

/* The bytes that are the buffer's own. Gives the number of areas. */
size_t zcb_layout_areas(const zcb_layout *layout, zcb_area areas[ZCB_MAX_PLANES]);

/* The range that a use names, checked against the buffer. */
zcb_status zcb_layout_range(const zcb_layout *layout, const zcb_use *use, zcb_area *area);

#endif
