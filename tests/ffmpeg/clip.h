/* Short streams that the tests encode for themselves, and their decoders. */
#ifndef FFMPEG_CLIP_H
#define FFMPEG_CLIP_H

#include <zcbuf/ffmpeg.h>

#include "tests/common/harness.h"

#define AV_OK(call) check_av(call, #call, __FILE__, __LINE__)
void check_av(int result, const char *call, const char *file, int line);

/* Collects FFmpeg's log from now on, in place of printing it. */
void log_restart(void);
size_t log_count(const char *text);

enum {
    MAX_FRAMES = 48
};

typedef struct recipe {
    const char *encoder;
    enum AVPixelFormat format;
    int width;
    int height;
    int frames;
    const char *options; /* "key=value;key=value" */
} recipe;

typedef struct clip {
    AVCodecParameters *parameters; /* of the first part */
    AVPacket *packets[MAX_FRAMES];
    size_t count;
} clip;

/* A box that moves over a still background. It is freed after the test, which is skipped if FFmpeg
 * lacks the encoder. */
clip *clip_encode(recipe part);
void clip_append(clip *stream, recipe part);

/* With NULL for `frames` it has FFmpeg's allocator. Options are as in a recipe. */
AVCodecContext *clip_open_decoder(const clip *stream, zcb_ffmpeg *frames, const char *options);

/* Decodes the next frame, sending packets from *sent on. NULL at the end. */
AVFrame *clip_next_frame(const clip *stream, AVCodecContext *decoder, size_t *sent);

#endif
