/* The library's dealings with the process that it is in. */
#ifndef ARM_IMPORT_PROCESS_H
#define ARM_IMPORT_PROCESS_H

#include <stdbool.h>

#include "tools/arm_import/tally.h"

bool copies_are_allowed(void);

/* The command's, or a private one if there is none. */
import_tally *tally(void);

/* One line on stderr, unless it would repeat the last. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

#endif
