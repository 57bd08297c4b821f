/* The names and phrases that the outputs have in common. */
#ifndef TRACE_REPORT_WORDS_H
#define TRACE_REPORT_WORDS_H

#include <stdio.h>

#include "tools/trace/run.h"

#define NOT_SEEN                                                                                   \
    "Copies by the CPU, such as a memcpy into a mapped buffer; OpenGL and Vulkan; a child "        \
    "process that starts with a cleared environment."

/* As in JSON. "unknown" for what is out of range. */
const char *api_key(unsigned api);
const char *action_key(unsigned action);
const char *memory_key(unsigned memory);
const char *device_kind_key(unsigned kind);

/* NULL past the last. */
const char *flag_key(unsigned bit);

const char *api_title(unsigned api);
const char *memory_phrase(unsigned memory);

/* How to get a method's memory without zcbuf, or NULL. */
const char *method_recipe(const char *method);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

const char *base_name(const char *path);

/* "FILE:LINE in FUNCTION, through LIBRARY", as far as that is known. To be freed; NULL if memory
 * ran out. */
char *place_text(const trace_place *place, bool whole_paths);

/* Closes a stream from open_memstream, and gives its text. NULL if memory ran out. */
char *finish_text(FILE *stream, char **text);

typedef struct amount {
    char text[24];
} amount;

/* To three digits, in decimal units. */
amount bytes_amount(uint64_t bytes);
amount time_amount(uint64_t ns);

/* To two digits, which is all that an estimate deserves. */
uint64_t rounded_estimate(uint64_t ns);

#endif
