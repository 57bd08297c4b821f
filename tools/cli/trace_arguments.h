/* The command line of `zcbuf trace`. */
#ifndef CLI_TRACE_ARGUMENTS_H
#define CLI_TRACE_ARGUMENTS_H

#include <stdint.h>

#include "tools/cli/output_file.h"

typedef struct trace_arguments {
    char **command; /* NULL if there is nothing to run */
    output_file json;
    output_file timeline;
    bool is_gate;
    uint64_t allowed_bytes;
    double proof_seconds;
} trace_arguments;

/* Gives an exit status, and has reported a mistake or shown the help. */
int trace_read_arguments(int argc, char **argv, trace_arguments *arguments);

#endif
