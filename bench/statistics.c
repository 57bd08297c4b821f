#include "bench/statistics.h"

#include <math.h>
#include <string.h>

void series_add(series *all, double value)
{
    if (all->count == SERIES_CAPACITY)
        return;
    size_t at = all->count++;
    for (; at > 0 && all->values[at - 1] > value; at--)
        all->values[at] = all->values[at - 1];
    all->values[at] = value;
}

double series_median(const series *all)
{
    return (all->values[(all->count - 1) / 2] + all->values[all->count / 2]) / 2;
}

double series_error(const series *all)
{
    /* Whatever the distribution, the true median's rank has a deviation of sqrt(count) / 2. */
    size_t reach = (size_t)ceil(sqrt((double)all->count));
    size_t low = all->count / 2 > reach ? all->count / 2 - reach : 0;
    return (all->values[all->count - 1 - low] - all->values[low]) / 2;
}

/* SplitMix64. */
uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

void random_fill(void *bytes, size_t size, uint64_t seed)
{
    char *next = bytes;
    uint64_t bits = random_next(&seed);
    for (; size >= sizeof bits; size -= sizeof bits, next += sizeof bits) {
        memcpy(next, &bits, sizeof bits);
        bits = random_next(&seed);
    }
    memcpy(next, &bits, size);
}

void random_order(size_t *order, size_t count, uint64_t *seed)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = random_next(seed) % (i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}
