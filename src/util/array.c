#include "util/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/hot.h"
#include "util/numbers.h"

ZCB_HOT bool zcb_array_reserve(void *items_address, size_t *capacity, size_t wanted,
                               size_t item_size)
{
    if (wanted <= *capacity)
        return true;
    size_t grown = zcb_max(wanted, zcb_max(4, *capacity * 2));
    if (grown > SIZE_MAX / item_size)
        return false;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}
