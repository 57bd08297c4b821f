#include "cache.h"

#include <string.h>

static size_t line_size(size_t at, size_t size)
{
    return size - at < CACHE_LINE ? size - at : CACHE_LINE;
}

void copy_changed_lines(unsigned char *to, const unsigned char *from, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        if (memcmp(to + at, from + at, line_size(at, size)) != 0)
            memcpy(to + at, from + at, line_size(at, size));
}

static bool changed(const struct cache *cache, const unsigned char *side, size_t at)
{
    return memcmp(side + at, cache->clean + at, line_size(at, cache->size)) != 0;
}

/* A line that both sides changed is the CPU's: it sits in the cache, and overwrites the RAM. */
static bool is_newer(const struct cache *cache, const unsigned char *side, size_t at)
{
    return changed(cache, side, at) && (side == cache->cpu || !changed(cache, cache->cpu, at));
}

static void pass_on(const struct cache *cache, unsigned char *to, const unsigned char *from,
                    size_t lines_held_back)
{
    for (size_t line = (cache->size + CACHE_LINE - 1) / CACHE_LINE; line-- > 0;) {
        size_t at = line * CACHE_LINE;
        if (!is_newer(cache, from, at))
            continue;
        if (lines_held_back) {
            lines_held_back--;
            continue;
        }
        memcpy(cache->clean + at, from + at, line_size(at, cache->size));
        memcpy(to + at, cache->clean + at, line_size(at, cache->size));
    }
}

bool cache_is_dirty(const struct cache *cache)
{
    return memcmp(cache->cpu, cache->clean, cache->size) != 0;
}

void cache_write_back(const struct cache *cache)
{
    pass_on(cache, cache->ram, cache->cpu, 0);
}

void cache_invalidate(const struct cache *cache)
{
    memcpy(cache->clean, cache->ram, cache->size);
    copy_changed_lines(cache->cpu, cache->clean, cache->size);
}

void cache_overflow(const struct cache *cache)
{
    pass_on(cache, cache->ram, cache->cpu, CACHE_SIZE / CACHE_LINE);
    pass_on(cache, cache->cpu, cache->ram, CACHE_SIZE / CACHE_LINE);
}
