/* A file that is written after a long run: tried first, so that the run is not for nothing, but
 * left as it is until then. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    const char *path; /* NULL if it is not wanted */
    FILE *stream;
} output_file;

/* These have complained if they fail. */
bool outputs_check(output_file *first, output_file *second);
bool output_begin(output_file *file);
bool output_end(output_file *file, bool written);

/* For a file that is not to be written after all. */
void output_abandon(output_file *file);

#endif
