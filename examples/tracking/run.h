#ifndef TRACKING_RUN_H
#define TRACKING_RUN_H

#include "examples/video/sink.h"

/* Takes the video through all the ways, and prints the report. Exceptions end up in `why`. */
void run_tracking(const options *chosen, video_source *source, const video_sink *sink,
                  failure *why);

#endif
