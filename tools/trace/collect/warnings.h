/* The gaps and remarks that a process's file holds or implies. */
#ifndef TRACE_WARNINGS_H
#define TRACE_WARNINGS_H

#include "tools/trace/record/layout.h"
#include "tools/trace/run.h"

/* False if memory ran out. */
bool warnings_add(trace_run *run, const record_file *file);

/* For a process that has ended. */
bool warnings_add_ending(trace_run *run, const record_file *file);

#endif
