/* A CPU cache that the GPU cannot see into. The CPU's loads and stores cannot be watched, so it
 * gets a whole copy of the RAM, and comparing with a third copy shows who changed which line. */
#ifndef STANDIN_CACHE_H
#define STANDIN_CACHE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    CACHE_LINE = 64,
    CACHE_SIZE = 1 << 20,
};

struct cache {
    unsigned char *cpu;   /* what the CPU sees */
    unsigned char *ram;   /* what the GPU sees */
    unsigned char *clean; /* each line as it was when the two last agreed */
    size_t size;
};

bool cache_is_dirty(const struct cache *cache);

/* Upkeep: the RAM gets the lines that the CPU wrote. */
void cache_write_back(const struct cache *cache);

/* Upkeep: the CPU gets the RAM's lines, and loses those that it wrote. */
void cache_invalidate(const struct cache *cache);

/* No upkeep: of the lines that each side changed, all but the last CACHE_SIZE bytes reach the
 * other. Lower addresses count as older. */
void cache_overflow(const struct cache *cache);

/* Stores nothing where the two are equal, so `to` may be read-only memory that nobody changed. */
void copy_changed_lines(unsigned char *to, const unsigned char *from, size_t size);

#endif
