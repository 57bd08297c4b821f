#include "core/area.h"

#include <string.h>

#include "util/hot.h"
#include "util/numbers.h"

ZCB_HOT zcb_area zcb_rectangle(size_t offset, size_t size, size_t rows, size_t pitch)
{
    if (rows == 1 || pitch == size)
        return zcb_range(offset, offset + rows * size);
    return (zcb_area){offset, size, rows, pitch};
}

ZCB_HOT bool zcb_area_checked_end(zcb_area area, size_t *end)
{
    return !__builtin_mul_overflow(area.rows - 1, area.pitch, end) &&
           !__builtin_add_overflow(*end, area.size, end) &&
           !__builtin_add_overflow(*end, area.offset, end);
}

static size_t row_start(zcb_area area, size_t row)
{
    return area.offset + row * area.pitch;
}

size_t zcb_area_clip(zcb_area area, size_t begin, size_t end, zcb_area parts[3])
{
    if (end <= area.offset)
        return 0;
    size_t first_end = area.offset + area.size;
    size_t row = begin < first_end ? 0 : (begin - first_end) / area.pitch + 1;
    size_t stop = zcb_min(area.rows, (end - 1 - area.offset) / area.pitch + 1);
    size_t count = 0;

    if (row < stop && row_start(area, row) < begin) {
        parts[count++] = zcb_range(begin, zcb_min(end, row_start(area, row) + area.size));
        row++;
    }
    if (row >= stop)
        return count;
    bool last_is_cut = row_start(area, stop - 1) + area.size > end;
    size_t whole_rows = stop - row - (last_is_cut ? 1 : 0);
    if (whole_rows)
        parts[count++] = zcb_rectangle(row_start(area, row), area.size, whole_rows, area.pitch);
    if (last_is_cut)
        parts[count++] = zcb_range(row_start(area, stop - 1), end);
    return count;
}

bool zcb_areas_overlap(zcb_area a, zcb_area b)
{
    if (a.offset >= zcb_area_end(b) || b.offset >= zcb_area_end(a))
        return false;
    zcb_area fewer = a.rows < b.rows ? a : b;
    zcb_area more = a.rows < b.rows ? b : a;
    for (size_t row = 0; row < fewer.rows; row++) {
        zcb_area parts[3];
        size_t begin = row_start(fewer, row);
        if (zcb_area_clip(more, begin, begin + fewer.size, parts))
            return true;
    }
    return false;
}

zcb_area zcb_areas_hull(zcb_area a, zcb_area b)
{
    if (!a.rows || memcmp(&a, &b, sizeof a) == 0)
        return b;
    return zcb_range(zcb_min(a.offset, b.offset), zcb_max(zcb_area_end(a), zcb_area_end(b)));
}
