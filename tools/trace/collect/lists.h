/* The run's arrays and texts. */
#ifndef TRACE_LISTS_H
#define TRACE_LISTS_H

#include <stdbool.h>
#include <stddef.h>

#include "tools/trace/run.h"

/* Makes room for `more` items after `count`, by doubling. `array` is the address of the array's
 * pointer. */
bool list_grow(void *array, size_t count, size_t more, size_t item_size);

/* NULL stays NULL. False if memory ran out. */
bool copy_text(char **copy, const char *text);

void place_free(trace_place *place);

#endif
