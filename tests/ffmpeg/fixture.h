/* Takes decoded frames through a kernel, and compares them with those of FFmpeg's allocator. */
#ifndef FFMPEG_FIXTURE_H
#define FFMPEG_FIXTURE_H

#include "clip.h"

#include "tests/common/buffers.h"
#include "tests/common/rig.h"

/* Has I, P and B frames, and a size that is no multiple of a macroblock. */
#define MPEG4_CLIP ((recipe){"mpeg4", AV_PIX_FMT_YUV420P, 98, 50, 12, "bf=2;g=7"})

/* In the configuration under test. It is destroyed after the test, unless that calls keep(). */
zcb_ffmpeg *frames_with(zcb_desc *hints, uint32_t flags);

/* Frames that are freed after the test. */
typedef struct reel {
    AVFrame *frames[MAX_FRAMES];
    size_t count;
} reel;

/* Decodes the whole clip, and frees the decoder. */
reel *decode_all(const clip *stream, zcb_ffmpeg *frames, const char *options);

/* Room for what a kernel makes of a frame like this. */
zcb_buffer *output_for(const AVFrame *frame);

/* Queues a kernel that packs the planes into `output`, adding 1 to each byte. */
void send_through_gpu(const zcb_ffmpeg_picture *picture, zcb_buffer *output);

/* Waits for that kernel, and checks its work against the frame's bytes. Releases the output. */
void check_output(zcb_buffer *output, const AVFrame *wanted);

/* Publishes a frame, and does those three. */
zcb_ffmpeg_picture check_on_gpu(zcb_ffmpeg *frames, AVFrame *frame, const AVFrame *wanted);

typedef struct trial {
    const char *options; /* the decoder's */
    bool is_gpu_held;    /* no kernel runs until the decoder has finished and gone */
    bool is_copied;      /* the decoder is expected not to decode in place */
} trial;

/* Drops each frame as soon as its kernel is queued. Gives the frames of FFmpeg's allocator. */
const reel *check_decoding(const clip *stream, trial how);

#endif
