/* The command line. */
#ifndef TRACKING_ARGUMENTS_H
#define TRACKING_ARGUMENTS_H

#include "examples/video/options.h"

extern const char arguments_help[];

/* Fills in those of the video program's options that apply here. False is a usage error. */
bool arguments_parse(int argc, char **argv, options *chosen, failure *why);

#endif
