#include "clip.h"

#include "tests/common/rig.h"

#include <stdio.h>

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static char log_text[8192];

void check_av(int result, const char *call, const char *file, int line)
{
    if (result < 0)
        fail_at(file, line, "%s gave %s; the log has:\n%s", call, av_err2str(result), log_text);
}

__attribute__((format(printf, 3, 0))) static void collect(void *context, int level,
                                                          const char *format, va_list arguments)
{
    (void)context;
    if (level > AV_LOG_WARNING)
        return;
    pthread_mutex_lock(&log_lock);
    size_t used = strlen(log_text);
    vsnprintf(log_text + used, sizeof log_text - used, format, arguments);
    pthread_mutex_unlock(&log_lock);
}

void log_restart(void)
{
    log_text[0] = '\0';
    av_log_set_callback(collect);
}

size_t log_count(const char *text)
{
    size_t count = 0;
    for (const char *at = log_text; (at = strstr(at, text)); at++)
        count++;
    return count;
}

static void paint_component(AVFrame *frame, const AVPixFmtDescriptor *format, int component,
                            int number)
{
    bool is_chroma = component == 1 || component == 2;
    int width = AV_CEIL_RSHIFT(frame->width, is_chroma ? format->log2_chroma_w : 0);
    int height = AV_CEIL_RSHIFT(frame->height, is_chroma ? format->log2_chroma_h : 0);
    int depth = format->comp[component].depth;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int along = x - 2 * number;
            bool in_box = along >= 0 && along < width / 3 && y > number && y < number + height / 2;
            int shade = (in_box ? 255 - 5 * along - 3 * y : x + 2 * y + 60 * component) & 255;
            uint16_t value = (uint16_t)(shade * 257 >> (16 - depth));
            av_write_image_line(&value, frame->data, frame->linesize, format, x, y, component, 1);
        }
    }
}

static AVFrame *paint(const recipe *part, int number)
{
    AVFrame *frame = av_frame_alloc();
    CHECK(frame);
    frame->format = part->format;
    frame->width = part->width;
    frame->height = part->height;
    frame->pts = number;
    AV_OK(av_frame_get_buffer(frame, 0));
    memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(part->format);
    for (int component = 0; component < format->nb_components; component++)
        paint_component(frame, format, component, number);
    for (int i = 0; format->flags & AV_PIX_FMT_FLAG_PAL && i < AVPALETTE_SIZE; i++)
        frame->data[1][i] = (uint8_t)(i % 4 == 3 ? 255 : i * 7 + i / 256 + number);
    return frame;
}

static void open_codec(AVCodecContext *context, const char *options)
{
    AVDictionary *parsed = NULL;
    AV_OK(av_dict_parse_string(&parsed, options, "=", ";", 0));
    AV_OK(avcodec_open2(context, NULL, &parsed));
    CHECK(av_dict_count(parsed) == 0);
    av_dict_free(&parsed);
}

static void drain_encoder(AVCodecContext *encoder, clip *stream)
{
    for (;;) {
        AVPacket *packet = av_packet_alloc();
        int result = avcodec_receive_packet(encoder, packet);
        if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) {
            av_packet_free(&packet);
            return;
        }
        AV_OK(result);
        CHECK(stream->count < MAX_FRAMES);
        stream->packets[stream->count++] = packet;
    }
}

void clip_append(clip *stream, recipe part)
{
    const AVCodec *codec = avcodec_find_encoder_by_name(part.encoder);
    if (!codec)
        skip_because("this FFmpeg has no %s encoder", part.encoder);
    log_restart();
    AVCodecContext *encoder = avcodec_alloc_context3(codec);
    CHECK(encoder);
    encoder->pix_fmt = part.format;
    encoder->width = part.width;
    encoder->height = part.height;
    encoder->time_base = (AVRational){1, 25};
    encoder->thread_count = 1;
    open_codec(encoder, part.options);
    if (!stream->count)
        AV_OK(avcodec_parameters_from_context(stream->parameters, encoder));

    for (int number = 0; number <= part.frames; number++) {
        AVFrame *frame = number < part.frames ? paint(&part, number) : NULL;
        AV_OK(avcodec_send_frame(encoder, frame));
        av_frame_free(&frame);
        drain_encoder(encoder, stream);
    }
    avcodec_free_context(&encoder);
}

static void free_clip(void *thing)
{
    clip *stream = thing;
    for (size_t i = 0; i < stream->count; i++)
        av_packet_free(&stream->packets[i]);
    avcodec_parameters_free(&stream->parameters);
    av_free(stream);
}

clip *clip_encode(recipe part)
{
    clip *stream = av_mallocz(sizeof *stream);
    CHECK(stream);
    stream->parameters = avcodec_parameters_alloc();
    defer(free_clip, stream);
    clip_append(stream, part);
    return stream;
}

AVCodecContext *clip_open_decoder(const clip *stream, zcb_ffmpeg *frames, const char *options)
{
    AVCodecContext *decoder =
        avcodec_alloc_context3(avcodec_find_decoder(stream->parameters->codec_id));
    CHECK(decoder);
    AV_OK(avcodec_parameters_to_context(decoder, stream->parameters));
    if (frames)
        AV_OK(zcb_ffmpeg_attach(frames, decoder));
    open_codec(decoder, options);
    return decoder;
}

AVFrame *clip_next_frame(const clip *stream, AVCodecContext *decoder, size_t *sent)
{
    AVFrame *frame = av_frame_alloc();
    int result;
    while ((result = avcodec_receive_frame(decoder, frame)) == AVERROR(EAGAIN))
        AV_OK(avcodec_send_packet(decoder,
                                  *sent < stream->count ? stream->packets[(*sent)++] : NULL));
    if (result == AVERROR_EOF)
        av_frame_free(&frame);
    else
        AV_OK(result);
    return frame;
}
