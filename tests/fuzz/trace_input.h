/* A record takes megabytes and is nearly all zeros, so the trace target's input holds the start of
 * each table, and what the command adds to the records. */
#ifndef TESTS_FUZZ_TRACE_INPUT_H
#define TESTS_FUZZ_TRACE_INPUT_H

#include "tools/trace/record/layout.h"

enum {
    INPUT_SLOTS = 12,
    INPUT_NOTE_BYTES = 40,
    INPUT_DEVICE_BYTES = 24,
};

typedef struct trace_input {
    uint8_t header[offsetof(record_file, program)];
    record_slot slots[INPUT_SLOTS];
    record_event events[6];
    record_origin origins[6];
    record_module modules[4];
    char texts[256];
    char program[24];
    char environment[16];
    char notes[2][INPUT_NOTE_BYTES];
    char devices[2][INPUT_DEVICE_BYTES];

    uint8_t verdicts[INPUT_SLOTS][2]; /* at the site's alignment, and for whole pages */
    uint8_t sharing;                  /* for each device a bit "examined" and a bit "shares" */
    uint8_t has_twin;                 /* a second process leaves the same record */
    uint8_t missing_bytes;            /* at the file's end */
    uint8_t signal;
} trace_input;

#endif
