/* What the GPU sees is, bit for bit, what the decoder makes with FFmpeg's own allocator. */
#include "fixture.h"

#include "tests/common/threads.h"

#define H264_CLIP(width, height, more)                                                             \
    ((recipe){"libx264", AV_PIX_FMT_YUV420P, width, height, 12,                                    \
              "preset=veryfast;x264-params=bframes=2:b-adapt=0:ref=3:scenecut=0" more})

static void check_has_p_and_b_frames(const reel *decoded)
{
    bool has_p = false;
    bool has_b = false;
    for (size_t i = 0; i < decoded->count; i++) {
        has_p |= decoded->frames[i]->pict_type == AV_PICTURE_TYPE_P;
        has_b |= decoded->frames[i]->pict_type == AV_PICTURE_TYPE_B;
    }
    CHECK(has_p && has_b);
}

TEST_EACH(p_and_b_frames)
{
    check_has_p_and_b_frames(check_decoding(clip_encode(MPEG4_CLIP), (trial){0}));
    check_has_p_and_b_frames(check_decoding(clip_encode(H264_CLIP(98, 50, "")), (trial){0}));
}

TEST_EACH(the_decoder_reads_references_that_the_gpu_has_yet_to_read)
{
    check_decoding(clip_encode(MPEG4_CLIP), (trial){.is_gpu_held = true});
}

TEST_EACH(frame_threads_and_slice_threads)
{
    require_thread_safe_driver();
    const clip *stream = clip_encode(H264_CLIP(98, 82, ":slices=3"));
    check_decoding(stream, (trial){.options = "threads=4;thread_type=frame"});
    check_decoding(stream, (trial){.options = "threads=3;thread_type=slice"});
}

TEST_EACH(a_decoder_that_paints_over_its_last_frame_gets_a_new_one)
{
    check_decoding(clip_encode((recipe){"qtrle", AV_PIX_FMT_RGB24, 60, 36, 6, NULL}),
                   (trial){.is_gpu_held = true});
}

TEST_ONCE(cropping_moves_the_planes)
{
    const clip *stream = clip_encode(H264_CLIP(192, 64, ":crop-rect=66,4,6,2"));
    const AVFrame *cropped =
        check_decoding(stream, (trial){.options = "flags=unaligned"})->frames[0];
    CHECK(cropped->width == 120 && cropped->height == 58);
    const AVFrame *whole =
        check_decoding(stream, (trial){.options = "apply_cropping=0"})->frames[0];
    CHECK(whole->width == 192 && whole->crop_left == 66);
    check_decoding(stream, (trial){0});
}

TEST_ONCE(the_size_and_the_format_change_in_mid_stream)
{
    require_thread_safe_driver();
    clip *stream = clip_encode(H264_CLIP(64, 48, ""));
    recipe deeper = H264_CLIP(178, 98, "");
    deeper.format = AV_PIX_FMT_YUV422P10;
    clip_append(stream, deeper);
    clip_append(stream, H264_CLIP(34, 18, ""));
    const reel *decoded = check_decoding(stream, (trial){.options = "threads=3"});
    CHECK(decoded->count == 36 && decoded->frames[12]->format == AV_PIX_FMT_YUV422P10);
    CHECK(decoded->frames[12]->width == 178 && decoded->frames[24]->width == 34);
}

TEST_ONCE(other_codecs_and_odd_formats)
{
    static const recipe recipes[] = {
        {"mpeg2video", AV_PIX_FMT_YUV422P, 98, 50, 6, "bf=2;flags=+ilme+ildct"},
        {"snow", AV_PIX_FMT_YUV410P, 96, 64, 4, NULL},
        {"ffv1", AV_PIX_FMT_YUVA420P, 33, 17, 3, NULL},
        {"ffv1", AV_PIX_FMT_GBRP12, 1, 1, 3, NULL},
        {"mjpeg", AV_PIX_FMT_YUVJ420P, 47, 31, 3, NULL},
        {"png", AV_PIX_FMT_PAL8, 37, 21, 3, NULL},
        {"png", AV_PIX_FMT_MONOBLACK, 43, 9, 3, NULL},
        {"png", AV_PIX_FMT_RGB48BE, 35, 7, 3, NULL},
        {"gif", AV_PIX_FMT_PAL8, 40, 24, 4, NULL},
        {"msvideo1", AV_PIX_FMT_RGB555, 40, 24, 4, NULL},
    };
    for (size_t i = 0; i < COUNT(recipes); i++)
        check_decoding(clip_encode(recipes[i]), (trial){.is_gpu_held = true});
}

TEST_ONCE(planes_are_aligned_and_padded_for_the_decoder_and_the_kernel)
{
    const clip *stream = clip_encode(MPEG4_CLIP);
    zcb_ffmpeg *frames = frames_with(ZCB_DESC(.pitch_alignment = 256), 0);
    const AVFrame *frame = decode_all(stream, frames, NULL)->frames[0];

    AVCodecContext *decoder = clip_open_decoder(stream, NULL, NULL);
    int width = frame->width;
    int height = frame->height;
    avcodec_align_dimensions(decoder, &width, &height);
    avcodec_free_context(&decoder);

    CHECK(frame->linesize[0] == 2 * frame->linesize[1]);
    for (int i = 0; i < 3; i++) {
        const uint8_t *end = i < 2 ? frame->data[i + 1] : frame->buf[0]->data + frame->buf[0]->size;
        CHECK((uintptr_t)frame->data[i] % 64 == 0 && frame->linesize[i] % 256 == 0);
        CHECK(end - frame->data[i] >=
              frame->linesize[i] * (i ? height / 2 : height) + AV_INPUT_BUFFER_PADDING_SIZE);
    }
}
