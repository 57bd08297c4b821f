/* Turns a file's devices, slots and events into the run's. */
#ifndef TRACE_SITES_H
#define TRACE_SITES_H

#include "tools/trace/collect/places.h"

/* They belong to the run's last process. False if memory ran out. */
bool sites_add(trace_run *run, const record_file *file, place_finder *finder);

/* Puts the events in the order in which they began, and keeps a bounded number of the latest. */
void sites_order_events(trace_run *run);

#endif
