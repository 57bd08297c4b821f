/* What the programs' command lines have in common. Each gives false for a usage error. */
#ifndef VIDEO_OPTION_VALUES_H
#define VIDEO_OPTION_VALUES_H

#include <stdint.h>

#include "failure.h"

/* The codes of options with no letter start here. */
#define FIRST_LONG_OPTION 256

bool read_size(const char *value, uint32_t *width, uint32_t *height, failure *why);

/* From 1 to `limit`. */
bool read_count(const char *name, const char *value, uint32_t limit, uint32_t *count, failure *why);

/* For getopt_long's ':' and '?'. `argument` is the last one that it has finished with. */
bool refuse_option(int option, const char *argument, failure *why);

#endif
