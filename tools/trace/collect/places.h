/* Chooses, among an origin's frames, the first in the user's own code. */
#ifndef TRACE_PLACES_H
#define TRACE_PLACES_H

#include "tools/trace/record/layout.h"
#include "tools/trace/run.h"

/* The files that have been opened, which the processes of a run mostly share. Starts as zeros. */
typedef struct place_finder {
    struct opened_module *modules;
    size_t count;
} place_finder;

/* Fills a zeroed place, which is the caller's to free even if memory ran out, and it gives false.
 */
bool places_find(place_finder *finder, const record_file *file, uint32_t origin,
                 trace_place *place);

void places_close(place_finder *finder);

#endif
