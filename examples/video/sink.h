/* Where gray frames go, as Y4M. */
#ifndef VIDEO_SINK_H
#define VIDEO_SINK_H

#include "source.h"

typedef struct video_sink {
    quotation name;
    int fd;           /* -1 if the frames are dropped */
    bool must_empty;  /* a file that we opened */
    bool uses_stdout; /* under any name */
} video_sink;

/* path may be NULL or "-". An existing file keeps its contents until sink_start. Call sink_close
 * whether or not this works. */
bool sink_open(video_sink *sink, const char *path, const video_source *source, failure *why);
bool sink_close(video_sink *sink, failure *why);

/* Empties the file and writes the header. */
bool sink_start(const video_sink *sink, const video_format *format, failure *why);

bool sink_write(const video_sink *sink, const uint8_t *frame, size_t size, failure *why);

#endif
