#include "fixture.h"

#include "tests/common/gate.h"
#include "tests/common/model.h"
#include "tests/common/pattern.h"

static void destroy_frames(void *frames)
{
    zcb_ffmpeg_destroy(frames);
}

zcb_ffmpeg *frames_with(zcb_desc *hints, uint32_t flags)
{
    require_support(ZCB_CONCURRENT_READS, false);
    log_restart();
    zcb_ffmpeg *frames;
    AV_OK(zcb_ffmpeg_create(rig.device, configure(hints), flags, &frames));
    defer(destroy_frames, frames);
    return frames;
}

static void free_reel(void *thing)
{
    reel *decoded = thing;
    for (size_t i = 0; i < decoded->count; i++)
        av_frame_free(&decoded->frames[i]);
    av_free(decoded);
}

reel *decode_all(const clip *stream, zcb_ffmpeg *frames, const char *options)
{
    reel *decoded = av_mallocz(sizeof *decoded);
    CHECK(decoded);
    defer(free_reel, decoded);
    AVCodecContext *decoder = clip_open_decoder(stream, frames, options);
    size_t sent = 0;
    for (AVFrame *frame; (frame = clip_next_frame(stream, decoder, &sent));) {
        CHECK(decoded->count < MAX_FRAMES);
        decoded->frames[decoded->count++] = frame;
    }
    avcodec_free_context(&decoder);
    return decoded;
}

static int packed_size(const AVFrame *frame)
{
    int size = av_image_get_buffer_size(frame->format, frame->width, frame->height, 1);
    AV_OK(size);
    return size;
}

zcb_buffer *output_for(const AVFrame *frame)
{
    return ALLOC(.size = (size_t)packed_size(frame), .flow = ZCB_TO_CPU);
}

void send_through_gpu(const zcb_ffmpeg_picture *picture, zcb_buffer *output)
{
    runner_kernel *add_rows = runner_find(rig.runner, "add_rows");
    zcb_use uses[] = {ZCB_USE(picture->buffer, ZCB_READ), ZCB_USE(output, ZCB_OVERWRITE)};
    OK(gpu_begin(rig.queue, uses, 2));
    runner_grid grid = {{4}, {32}};
    uint32_t packed = 0;
    for (size_t i = 0; i < picture->plane_count; i++) {
        const zcb_plane *plane = &picture->planes[i];
        uint32_t offset = (uint32_t)plane->offset;
        uint32_t pitch = (uint32_t)plane->pitch;
        uint32_t row_bytes = (uint32_t)plane->row_bytes;
        uint32_t rows = (uint32_t)plane->rows;
        uint32_t amount = 1;
        CHECK(packed + plane->row_bytes * rows <= zcb_buffer_size(output));
        runner_arg args[] = {
            RUNNER_BUFFER(uses[0]),  RUNNER_BUFFER(uses[1]), RUNNER_VALUE(offset),
            RUNNER_VALUE(pitch),     RUNNER_VALUE(packed),   RUNNER_VALUE(row_bytes),
            RUNNER_VALUE(row_bytes), RUNNER_VALUE(rows),     RUNNER_VALUE(amount)};
        CHECK(runner_launch(rig.runner, rig.queue, add_rows, grid, args, COUNT(args)));
        packed += row_bytes * rows;
    }
    CHECK(packed == zcb_buffer_size(output));
    OK(gpu_end(rig.queue, uses, 2));
}

void check_output(zcb_buffer *output, const AVFrame *wanted)
{
    int size = packed_size(wanted);
    uint8_t *bytes = av_malloc((size_t)size);
    AV_OK(av_image_copy_to_buffer(bytes, size, (const uint8_t *const *)wanted->data,
                                  wanted->linesize, wanted->format, wanted->width, wanted->height,
                                  1));
    for (int i = 0; i < size; i++)
        bytes[i]++;
    zcb_use result = ZCB_USE(output, ZCB_READ);
    OK(zcb_cpu_begin(&result));
    check_bytes(result.data, bytes, (size_t)size, "the frame on the GPU", 0);
    OK(zcb_cpu_end(&result));
    av_free(bytes);
    release(output);
}

zcb_ffmpeg_picture check_on_gpu(zcb_ffmpeg *frames, AVFrame *frame, const AVFrame *wanted)
{
    zcb_ffmpeg_picture picture;
    AV_OK(zcb_ffmpeg_publish(frames, frame, &picture));
    zcb_buffer *output = output_for(wanted);
    send_through_gpu(&picture, output);
    check_output(output, wanted);
    return picture;
}

/* A driver may block to allocate while a queue is held, so this fills the pool. */
static void warm_pool(const clip *stream, zcb_ffmpeg *frames, const char *options)
{
    reel *warm = decode_all(stream, frames, options);
    keep(warm);
    free_reel(warm);
}

const reel *check_decoding(const clip *stream, trial how)
{
    if (how.is_gpu_held)
        require_gate();
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    const reel *wanted = decode_all(stream, NULL, how.options);
    CHECK(wanted->count > 1);
    zcb_buffer *outputs[MAX_FRAMES] = {0};
    for (size_t i = 0; i < wanted->count; i++)
        outputs[i] = output_for(wanted->frames[i]);
    if (how.is_gpu_held) {
        warm_pool(stream, frames, how.options);
        gate_close(rig.queue);
    }

    AVCodecContext *decoder = clip_open_decoder(stream, frames, how.options);
    size_t sent = 0;
    for (size_t i = 0; i < wanted->count; i++) {
        AVFrame *frame = clip_next_frame(stream, decoder, &sent);
        zcb_ffmpeg_picture picture;
        AV_OK(zcb_ffmpeg_publish(frames, frame, &picture));
        CHECK(picture.copied == how.is_copied);
        CHECK(configured.policy != ZCB_MUST_COPY || info_of(picture.buffer).verdict == ZCB_COPIED);
        send_through_gpu(&picture, outputs[i]);
        av_frame_free(&frame);
    }
    CHECK(!clip_next_frame(stream, decoder, &sent));
    avcodec_free_context(&decoder);
    CHECK(how.is_copied || log_count("zcbuf") == 0);

    gate_open();
    for (size_t i = 0; i < wanted->count; i++) {
        note("%s, frame %zu", avcodec_get_name(stream->parameters->codec_id), i);
        check_output(outputs[i], wanted->frames[i]);
    }
    return wanted;
}
