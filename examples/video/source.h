/* Where frames come from: a Y4M or raw stream, or the generated scene. */
#ifndef VIDEO_SOURCE_H
#define VIDEO_SOURCE_H

#include "options.h"

typedef struct video_source {
    video_format format;
    quotation name;
    int fd;        /* -1 for the scene */
    int cancel_fd; /* turns readable on source_cancel */
    bool is_y4m;
    uint64_t frames_read;
} video_source;

/* Reads the header, if there is one. Call source_close whether or not this works. */
bool source_open(video_source *source, const options *chosen, failure *why);
void source_close(video_source *source);

/* Puts the next frame in `frame`. False with no message is the end of the video. */
bool source_read(video_source *source, uint8_t *frame, failure *why);

/* Makes a read that waits on a quiet pipe give up. May be called from any thread. */
void source_cancel(video_source *source);

#endif
