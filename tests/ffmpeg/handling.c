/* Lifetimes, fallbacks and bad input. */
#include "fixture.h"

#include "tests/common/model.h"

#define DENIED(cause, call)                                                                        \
    (log_restart(), CHECK((call) == AVERROR(EINVAL)), CHECK(log_count(cause) == 1))

TEST_EACH(frames_outlive_their_decoder_and_their_source)
{
    const clip *stream = clip_encode(MPEG4_CLIP);
    const reel *wanted = decode_all(stream, NULL, NULL);
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    const reel *decoded = decode_all(stream, frames, NULL);
    CHECK(counters_of(rig.device).live_buffers == decoded->count);

    zcb_ffmpeg_picture pictures[MAX_FRAMES];
    for (size_t i = 0; i < decoded->count; i++)
        AV_OK(zcb_ffmpeg_publish(frames, decoded->frames[i], &pictures[i]));
    keep(frames);
    zcb_ffmpeg_destroy(frames);
    for (size_t i = 0; i < decoded->count; i++) {
        zcb_buffer *output = output_for(wanted->frames[i]);
        send_through_gpu(&pictures[i], output);
        check_output(output, wanted->frames[i]);
    }
}

TEST_ONCE(a_frame_outlives_its_device)
{
    const clip *stream = clip_encode(MPEG4_CLIP);
    const AVFrame *wanted = decode_all(stream, NULL, NULL)->frames[1];
    zcb_device *device = another_device(NULL);
    zcb_ffmpeg *frames;
    AV_OK(zcb_ffmpeg_create(device, NULL, 0, &frames));
    const AVFrame *frame = decode_all(stream, frames, NULL)->frames[1];
    zcb_ffmpeg_destroy(frames);
    close_device(device);
    CHECK(memcmp(frame->data[0], wanted->data[0], (size_t)frame->width) == 0);
}

TEST_ONCE(a_second_pass_takes_all_its_frames_from_the_pool)
{
    const clip *stream = clip_encode((recipe){"mpeg4", AV_PIX_FMT_YUV420P, 480, 272, 12, "bf=2"});
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    uint64_t misses[3] = {counters_of(rig.device).pool_misses};
    for (size_t pass = 1; pass < COUNT(misses); pass++) {
        AVCodecContext *decoder = clip_open_decoder(stream, frames, NULL);
        size_t sent = 0;
        for (AVFrame *frame; (frame = clip_next_frame(stream, decoder, &sent));)
            av_frame_free(&frame);
        avcodec_free_context(&decoder);
        misses[pass] = counters_of(rig.device).pool_misses;
    }
    CHECK(misses[1] > misses[0] && misses[2] == misses[1]);
}

TEST_EACH(nobody_writes_to_a_published_frame)
{
    const clip *stream = clip_encode(MPEG4_CLIP);
    const AVFrame *wanted = decode_all(stream, NULL, NULL)->frames[0];
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    AVFrame *frame = decode_all(stream, frames, NULL)->frames[0];

    zcb_use early = ZCB_USE(zcb_find(rig.device, frame->data[0], NULL), ZCB_READ);
    EXPECT(ZCB_ERR_CONFLICT, gpu_begin(rig.queue, &early, 1));
    zcb_buffer *buffer = check_on_gpu(frames, frame, wanted).buffer;
    CHECK(check_on_gpu(frames, frame, wanted).buffer == buffer);
    zcb_use write = ZCB_USE(buffer, ZCB_WRITE);
    EXPECT(ZCB_ERR_CONFLICT, gpu_begin(rig.queue, &write, 1));
    CHECK(!av_frame_is_writable(frame));
}

/* The byte after a fresh frame's first row, which the caller then spoils. */
static uint8_t padding_of_new_frame(const clip *stream, uint32_t flags)
{
    AVCodecContext *decoder = clip_open_decoder(stream, frames_with(ZCB_DESC(), flags), NULL);
    size_t sent = 0;
    AVFrame *frame = clip_next_frame(stream, decoder, &sent);
    uint8_t *padding = &frame->data[0][frame->linesize[0] - 1];
    uint8_t found = *padding;
    *padding = 0xAB;
    av_frame_free(&frame);
    avcodec_free_context(&decoder);
    return found;
}

TEST_ONCE(a_new_frame_shows_nothing_of_an_earlier_buffer_unless_asked)
{
    const clip *stream = clip_encode((recipe){"pgm", AV_PIX_FMT_GRAY8, 500, 300, 1, NULL});
    padding_of_new_frame(stream, 0);
    CHECK(padding_of_new_frame(stream, ZCB_FFMPEG_NO_CLEARING) == 0xAB);
    CHECK(padding_of_new_frame(stream, 0) == 0);
}

TEST_ONCE(a_decoder_without_direct_rendering_is_copied_from)
{
    const clip *stream = clip_encode((recipe){"rawvideo", AV_PIX_FMT_NV12, 50, 22, 3, NULL});
    check_decoding(stream, (trial){.is_copied = true});
    CHECK(log_count("the CPU copies frames") == 1);

    /* This one never asks, but others of its kind do. */
    AVCodecContext *decoder = clip_open_decoder(stream, frames_with(ZCB_DESC(), 0), NULL);
    CHECK(!(decoder->codec->capabilities & AV_CODEC_CAP_DR1));
    AVFrame *frame = av_frame_alloc();
    frame->format = decoder->pix_fmt;
    frame->width = decoder->width;
    frame->height = decoder->height;
    AV_OK(decoder->get_buffer2(decoder, frame, 0));
    CHECK(frame->data[0] && !zcb_find(rig.device, frame->data[0], NULL));
    CHECK(log_count("AV_CODEC_CAP_DR1") == 1);
    av_frame_free(&frame);
    avcodec_free_context(&decoder);
}

static void turn_upside_down(AVFrame *frame)
{
    for (int i = 0; i < 3; i++) {
        frame->data[i] += (ptrdiff_t)frame->linesize[i] * ((frame->height >> (i > 0)) - 1);
        frame->linesize[i] = -frame->linesize[i];
    }
}

TEST_ONCE(a_bottom_up_frame_is_copied_and_keeps_its_properties)
{
    const clip *stream = clip_encode(MPEG4_CLIP);
    AVFrame *wanted = decode_all(stream, NULL, NULL)->frames[3];
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    AVFrame *frame = decode_all(stream, frames, NULL)->frames[3];
    turn_upside_down(wanted);
    turn_upside_down(frame);
    CHECK(check_on_gpu(frames, frame, wanted).copied);
    CHECK(frame->pts == 3 && frame->linesize[0] > 0);
    CHECK(!check_on_gpu(frames, frame, wanted).copied);
}

TEST_ONCE(must_share_refuses_to_copy_a_frame)
{
    AVFrame *frame = decode_all(clip_encode(MPEG4_CLIP), NULL, NULL)->frames[0];
    const uint8_t *pixels = frame->data[0];
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(.policy = ZCB_MUST_SHARE), 0);
    zcb_ffmpeg_picture picture;
    DENIED("ZCB_MUST_SHARE", zcb_ffmpeg_publish(frames, frame, &picture));
    CHECK(frame->data[0] == pixels && !picture.buffer);
}

TEST_ONCE(audio_keeps_the_default_allocator)
{
    static const int16_t samples[] = {1, -2, 300, -400};
    clip stream = {.parameters = avcodec_parameters_alloc(), .count = 2};
    stream.parameters->codec_type = AVMEDIA_TYPE_AUDIO;
    stream.parameters->codec_id = AV_CODEC_ID_PCM_S16LE;
    stream.packets[0] = stream.packets[1] = av_packet_alloc();
    AV_OK(av_new_packet(stream.packets[0], sizeof samples));
    memcpy(stream.packets[0]->data, samples, sizeof samples);

    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    const reel *decoded = decode_all(&stream, frames, "ar=8000;ch_layout=mono");
    CHECK(decoded->count == 2 && memcmp(decoded->frames[1]->data[0], samples, sizeof samples) == 0);
    CHECK(counters_of(rig.device).live_buffers == 0 && log_count("not video") == 1);
    zcb_ffmpeg_picture picture;
    DENIED("audio", zcb_ffmpeg_publish(frames, decoded->frames[0], &picture));
    av_packet_free(&stream.packets[0]);
    avcodec_parameters_free(&stream.parameters);
}

TEST_ONCE(a_refused_allocation_fails_the_decoder_and_says_why)
{
    const clip *stream = clip_encode((recipe){"pgm", AV_PIX_FMT_GRAY8, 500, 300, 1, NULL});
    zcb_ffmpeg *frames;
    AV_OK(zcb_ffmpeg_create(another_device(ZCB_OPTIONS(.max_bytes = 65536)), NULL, 0, &frames));
    AVCodecContext *decoder = clip_open_decoder(stream, frames, NULL);
    CHECK(avcodec_send_packet(decoder, stream->packets[0]) == AVERROR(ENOMEM));
    CHECK(log_count("ZCB_ERR_NO_MEMORY") == 1);
    avcodec_free_context(&decoder);
    zcb_ffmpeg_destroy(frames);
}

TEST_ONCE(dropping_a_frame_inside_a_bracket_is_reported_and_frees_nothing)
{
    const clip *stream = clip_encode(MPEG4_CLIP);
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    AVFrame *frame = decode_all(stream, frames, NULL)->frames[0];
    zcb_ffmpeg_picture picture;
    AV_OK(zcb_ffmpeg_publish(frames, frame, &picture));
    zcb_use pixels = ZCB_USE(picture.buffer, ZCB_READ);
    OK(gpu_begin(rig.queue, &pixels, 1));
    av_frame_unref(frame);
    CHECK(log_count("access open") == 1);
    OK(gpu_end(rig.queue, &pixels, 1));
    OK(zcb_release(picture.buffer));
}

TEST_ONCE(bad_hints_are_refused)
{
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    zcb_device *device = rig.device;
    DENIED("device", zcb_ffmpeg_create(NULL, NULL, 0, &frames));
    CHECK(!frames);
    DENIED("result", zcb_ffmpeg_create(device, NULL, 0, NULL));
    DENIED("flag", zcb_ffmpeg_create(device, NULL, 2, &frames));
    DENIED("ZCB_DESC", zcb_ffmpeg_create(device, &(zcb_desc){0}, 0, &frames));
    DENIED("size", zcb_ffmpeg_create(device, ZCB_DESC(.size = 64), 0, &frames));
    DENIED("use", zcb_ffmpeg_create(device, ZCB_DESC(.cpu_use = ZCB_CPU_FILLS), 0, &frames));
    DENIED("AT_REST", zcb_ffmpeg_create(device, ZCB_DESC(.flags = ZCB_CPU_AT_REST), 0, &frames));
    DENIED("wrapped", zcb_ffmpeg_create(device, ZCB_DESC(.flags = ZCB_READ_ONLY), 0, &frames));
    DENIED("wrapped", zcb_ffmpeg_create(device, ZCB_DESC(.on_release = free), 0, &frames));
    DENIED("power", zcb_ffmpeg_create(device, ZCB_DESC(.pitch_alignment = 96), 0, &frames));
    zcb_ffmpeg_destroy(NULL);
}

TEST_ONCE(bad_decoders_and_frames_are_refused)
{
    const clip *stream = clip_encode(MPEG4_CLIP);
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(), 0);
    AVCodecContext *decoder = avcodec_alloc_context3(NULL);
    decoder->opaque = &decoder;
    DENIED("in use", zcb_ffmpeg_attach(frames, decoder));
    CHECK(decoder->opaque == &decoder);
    avcodec_free_context(&decoder);
    decoder = clip_open_decoder(stream, NULL, NULL);
    DENIED("before avcodec_open2", zcb_ffmpeg_attach(frames, decoder));
    DENIED("needs", zcb_ffmpeg_attach(NULL, decoder));
    DENIED("needs", zcb_ffmpeg_get_buffer(frames, decoder, NULL, 0));

    AVFrame *frame = av_frame_alloc();
    zcb_ffmpeg_picture picture;
    DENIED("needs", zcb_ffmpeg_publish(frames, NULL, &picture));
    DENIED("empty", zcb_ffmpeg_publish(frames, frame, &picture));
    frame->width = frame->height = 16;
    frame->format = AV_PIX_FMT_VAAPI;
    DENIED("hardware", zcb_ffmpeg_publish(frames, frame, &picture));
    frame->format = AV_PIX_FMT_RGBA;
    DENIED("missing", zcb_ffmpeg_publish(frames, frame, &picture));
    frame->width = INT_MAX / 2;
    DENIED("too large", zcb_ffmpeg_publish(frames, frame, &picture));
    DENIED("too large", zcb_ffmpeg_get_buffer(frames, decoder, frame, 0));
    av_frame_free(&frame);
    avcodec_free_context(&decoder);
}
