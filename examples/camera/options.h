/* The command line. */
#ifndef CAMERA_OPTIONS_H
#define CAMERA_OPTIONS_H

#include "examples/video/failure.h"

#include <stdint.h>

/* Zero or NULL where the user did not say. */
typedef struct options {
    const char *camera;
    const char *device;
    const char *heap; /* with one, the camera fills our buffers */
    const char *format;
    const char *output;
    uint32_t width;
    uint32_t height;
    uint32_t pitch;
    uint32_t rate;
    uint32_t frames;
    bool check;
    bool help;
} options;

extern const char options_help[];

bool options_parse(int argc, char **argv, options *chosen, failure *why);

#endif
