/* The command line. */
#ifndef VIDEO_OPTIONS_H
#define VIDEO_OPTIONS_H

#include <zcbuf/zcbuf.h>

#include "failure.h"
#include "format.h"

typedef enum range_choice {
    RANGE_AS_FOUND,
    RANGE_LIMITED,
    RANGE_FULL,
} range_choice;

typedef struct options {
    const char *input;  /* NULL for the generated scene */
    const char *output; /* NULL to write no video */
    const char *device;
    zcb_policy policy;
    zcb_wait_mode wait;
    const pixel_format *pixels; /* NULL for Y4M input */
    uint32_t width;
    uint32_t height;
    ratio rate; /* 0:0 unless given */
    range_choice range;
    uint32_t frames; /* 0 for all */
    bool scene;
    bool check;
    bool help;
} options;

extern const char options_help[];

/* False is a usage error. */
bool options_parse(int argc, char **argv, options *chosen, failure *why);

#endif
