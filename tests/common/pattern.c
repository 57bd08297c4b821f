#include "pattern.h"

#include "harness.h"

#include <stdatomic.h>
#include <string.h>

uint32_t pattern_new_seed(void)
{
    static atomic_uint last;
    return ++last;
}

uint8_t pattern_byte(uint32_t seed, size_t index)
{
    return (uint8_t)(((((uint32_t)index + seed * 7919U) * 2654435761U) >> 24) + seed);
}

void pattern_fill(uint8_t *data, size_t size)
{
    uint32_t seed = pattern_new_seed();
    for (size_t i = 0; i < size; i++)
        data[i] = pattern_byte(seed, i);
}

void check_bytes(const uint8_t *got, const uint8_t *wanted, size_t size, const char *what,
                 size_t first)
{
    if (memcmp(got, wanted, size) == 0)
        return;
    size_t wrong = 0;
    size_t at = 0;
    for (size_t i = size; i-- > 0;) {
        if (got[i] != wanted[i]) {
            wrong++;
            at = i;
        }
    }
    FAIL("%s: byte %zu is %u, not %u; %zu of these %zu bytes are wrong", what, first + at, got[at],
         wanted[at], wrong, size);
}
