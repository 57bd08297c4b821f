/* Bytes that differ from place to place and from one write to the next, so stale ones show. */
#ifndef COMMON_PATTERN_H
#define COMMON_PATTERN_H

#include <stddef.h>
#include <stdint.h>

uint32_t pattern_new_seed(void);
uint8_t pattern_byte(uint32_t seed, size_t index);

/* Writes a pattern that was not used before. */
void pattern_fill(uint8_t *data, size_t size);

/* Fails the test at the first difference, which it reports as byte `first` + i of `what`. */
void check_bytes(const uint8_t *got, const uint8_t *wanted, size_t size, const char *what,
                 size_t first);

#endif
