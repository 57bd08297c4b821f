/* A parser to fuzz. driver.c feeds it the same inputs every time, and libFuzzer (guided.c) those
 * that reach new code. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FUZZ_MAX_BYTES = 8192
};

/* Writes an input that the parser accepts, and gives its size; 0 after the last. */
size_t fuzz_seed(size_t index, uint8_t seed[FUZZ_MAX_BYTES]);

/* Gives whether the parser accepted the input. Aborts if it broke a promise. */
bool fuzz_parse(const uint8_t *input, size_t size);

#define PROMISE(holds)                                                                             \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #holds);                  \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

static inline bool is_printable_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

#endif
