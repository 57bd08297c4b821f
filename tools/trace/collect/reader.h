/* Reads a process's file, which the program may have damaged, or may still be writing. */
#ifndef TRACE_READER_H
#define TRACE_READER_H

#include <stdbool.h>

#include "tools/trace/record/layout.h"

typedef enum reading {
    READING_DONE,
    READING_STILL_WRITTEN, /* what it held at that moment is valid */
    READING_UNFINISHED,    /* the process could not make it */
    READING_DAMAGED,
} reading;

/* `file` has room for RECORD_SIZE_WITH_EVENTS. In a valid one every text ends, and every number
 * that indexes a table or names an enumerator is in range, but for the events' slots. */
reading reader_read(int folder, const char *name, record_file *file);

/* When the file was made, or 0. */
uint64_t reader_creation_time(int folder, const char *name);

#endif
