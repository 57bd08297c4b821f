/* Arrays that grow and never shrink, so that a steady state stops allocating. */
#ifndef ZCB_UTIL_ARRAY_H
#define ZCB_UTIL_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define ZCB_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* False if there is no memory for `wanted` items; the array is then as it was. */
#define ZCB_ARRAY_RESERVE(array, wanted)                                                           \
    zcb_array_reserve(                                                                             \
        &(array).items, &(array).capacity, (wanted),                                               \
        sizeof *(array).items) /* NOLINT(bugprone-sizeof-expression): items may be handles */

bool zcb_array_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_size);

#endif
