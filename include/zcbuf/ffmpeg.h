/* Lets FFmpeg's software decoders decode into pooled buffers. docs/ffmpeg.md is the guide.
 *
 *     zcb_ffmpeg *frames;
 *     zcb_ffmpeg_create(device, NULL, 0, &frames);
 *     zcb_ffmpeg_attach(frames, decoder);
 *     avcodec_open2(decoder, codec, NULL);
 *     ...
 *     avcodec_receive_frame(decoder, frame);
 *     zcb_ffmpeg_picture picture;
 *     zcb_ffmpeg_publish(frames, frame, &picture);
 *     zcb_use pixels = ZCB_USE(picture.buffer, ZCB_READ);   (in C++, set the fields of a zcb_use)
 *
 * It is all in this header, for C and C++; link libavcodec and libavutil. As in FFmpeg, calls give
 * 0 or an AVERROR code, and av_log says why. They may be made from any thread, and wait for the
 * GPU only where they say so. Names that end in _, and the fields of struct zcb_ffmpeg, are private
 * and may change.
 */
#ifndef ZCBUF_FFMPEG_H
#define ZCBUF_FFMPEG_H

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <zcbuf/zcbuf.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <libavcodec/avcodec.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

#if LIBAVCODEC_VERSION_MAJOR < 59
#error "zcbuf/ffmpeg.h needs FFmpeg 5.0 or later"
#endif

/* Gives frames to any number of decoders, and knows them again. */
typedef struct zcb_ffmpeg zcb_ffmpeg;

/* Where a frame's pixels are. Valid for as long as the caller has a reference to the frame. */
typedef struct zcb_ffmpeg_picture {
    zcb_buffer *buffer; /* the frame's own: read it in brackets, and do not release it */
    size_t plane_count;
    zcb_plane planes[ZCB_MAX_PLANES]; /* data[] and linesize[], for the frame's width and height */
    bool copied; /* it was not decoded in place, so the CPU has just copied it */
} zcb_ffmpeg_picture;

enum {
    /* Saves a pass over each new frame. Pixels that a decoder leaves unwritten, as it may in a
     * damaged stream, then show what an earlier buffer of the device held. */
    ZCB_FFMPEG_NO_CLEARING = 1 << 0,
};

/* `hints` may be NULL. It gives gpu_use, gpu_passes, gpu_width, policy, method, flags and a
 * pitch_alignment that is a power of two. Keep the device open until zcb_ffmpeg_destroy. The result
 * is yours until then; the device stays yours, and the hints are copied. */
static inline int zcb_ffmpeg_create(zcb_device *device, const zcb_desc *hints, uint32_t flags,
                                    zcb_ffmpeg **frames);

/* Gives the object up; free its decoders first. Frames that are still referenced stay valid, and
 * the thread that drops one waits as in zcb_release. NULL is ignored. */
static inline void zcb_ffmpeg_destroy(zcb_ffmpeg *frames);

/* Sets a decoder's get_buffer2 and opaque, before avcodec_open2. Fails if either is in use. The
 * decoder stays yours, and no other thread may be using it. */
static inline int zcb_ffmpeg_attach(zcb_ffmpeg *frames, AVCodecContext *decoder);

/* For a get_buffer2 of your own to call. Audio, hardware frames and decoders without
 * AV_CODEC_CAP_DR1 are left to FFmpeg's allocator, with a warning for each cause. Waits as
 * zcb_alloc does. */
static inline int zcb_ffmpeg_get_buffer(zcb_ffmpeg *frames, AVCodecContext *decoder, AVFrame *frame,
                                        int flags);

/* Lets the GPU read a frame that a decoder has output, while the decoder and the caller go on
 * reading it. End the GPU's bracket before dropping the frame; its work need not have finished.
 *
 * A frame from elsewhere, or stored bottom-up, is changed to refer to a copy in a pooled buffer,
 * unless hints->policy is ZCB_MUST_SHARE. That waits as zcb_alloc does. The frame stays yours, and
 * is for one thread at a time. After a failure it is as it was. */
static inline int zcb_ffmpeg_publish(zcb_ffmpeg *frames, AVFrame *frame,
                                     zcb_ffmpeg_picture *picture);

/* ---- The rest is private ------------------------------------------------------------------- */

enum {
    ZCB_FFMPEG_SIMD_BYTES_ = 64, /* the widest vectors of any CPU that FFmpeg knows */
    ZCB_FFMPEG_OVERRUN_ = 128,   /* SIMD code reads and writes past the end of a plane */
    ZCB_FFMPEG_MAX_ALIGNMENT_ = 4096,
};

/* What stands behind a frame's AVBuffer. */
typedef struct zcb_ffmpeg_slot_ {
    zcb_use cpu; /* open for the frame's whole life: a write, and once published a read */
    zcb_ffmpeg *owner;
    struct zcb_ffmpeg_slot_ *next;
} zcb_ffmpeg_slot_;

struct zcb_ffmpeg {
    zcb_device *device;
    zcb_desc desc;
    char *method;
    uint32_t flags;
    size_t alignment;

    pthread_mutex_t lock;
    zcb_ffmpeg_slot_ *slots;
    bool destroyed;    /* it goes with its last slot */
    uint32_t warnings; /* a bit for each that has been given */
};

static inline int zcb_ffmpeg_refuse_(const char *why)
{
    av_log(NULL, AV_LOG_ERROR, "zcbuf: %s\n", why);
    return AVERROR(EINVAL);
}

static inline int zcb_ffmpeg_check_(zcb_status status)
{
    if (status == ZCB_OK)
        return 0;
    av_log(NULL, AV_LOG_ERROR, "zcbuf: %s: %s\n", zcb_status_name(status), zcb_error());
    if (status == ZCB_ERR_NO_MEMORY)
        return AVERROR(ENOMEM);
    return status == ZCB_ERR_INVALID ? AVERROR(EINVAL) : AVERROR_EXTERNAL;
}

static inline void zcb_ffmpeg_unlock_(zcb_ffmpeg *frames)
{
    bool is_finished = frames->destroyed && !frames->slots;
    pthread_mutex_unlock(&frames->lock);
    if (!is_finished)
        return;
    pthread_mutex_destroy(&frames->lock);
    av_free(frames->method);
    av_free(frames);
}

static inline int zcb_ffmpeg_create(zcb_device *device, const zcb_desc *hints, uint32_t flags,
                                    zcb_ffmpeg **frames)
{
    if (frames)
        *frames = NULL;
    if (!device || !frames)
        return zcb_ffmpeg_refuse_("zcb_ffmpeg_create needs a device and a place for its result");
    if (flags & ~(uint32_t)ZCB_FFMPEG_NO_CLEARING)
        return zcb_ffmpeg_refuse_("zcb_ffmpeg_create was given an unknown flag");

    zcb_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.struct_size = sizeof desc;
    if (hints && hints->struct_size != sizeof desc)
        return zcb_ffmpeg_refuse_("set the hints up with ZCB_DESC or ZCB_INIT");
    if (hints)
        desc = *hints;
    if (desc.size || desc.planes[0].rows || desc.cpu_use != ZCB_CPU_ANY ||
        desc.flags & ZCB_CPU_AT_REST)
        return zcb_ffmpeg_refuse_("the decoder decides the size, the planes and the CPU's use, so "
                                  "leave those and ZCB_CPU_AT_REST out of the hints");
    /* zcb_alloc would refuse these too, but some decoders report that as a damaged stream. */
    if (desc.flags & ZCB_READ_ONLY || desc.on_release)
        return zcb_ffmpeg_refuse_("ZCB_READ_ONLY and on_release are for wrapped memory, so leave "
                                  "them out of the hints");
    size_t alignment = desc.pitch_alignment;
    if (alignment & (alignment - 1) || alignment > ZCB_FFMPEG_MAX_ALIGNMENT_)
        return zcb_ffmpeg_refuse_("pitch_alignment must be a power of two, up to 4096");

    zcb_ffmpeg *made = (zcb_ffmpeg *)av_mallocz(sizeof *made);
    char *method = av_strdup(desc.method);
    if (!made || (desc.method && !method) || pthread_mutex_init(&made->lock, NULL)) {
        av_free(method);
        av_free(made);
        return AVERROR(ENOMEM);
    }
    made->device = device;
    made->flags = flags;
    made->alignment = FFMAX(alignment, (size_t)ZCB_FFMPEG_SIMD_BYTES_);
    made->desc = desc;
    made->desc.method = made->method = method;
    made->desc.pitch_alignment = 0;
    made->desc.flow = ZCB_TO_GPU;
    made->desc.flags |= ZCB_CONCURRENT_READS;
    *frames = made;
    return 0;
}

static inline void zcb_ffmpeg_destroy(zcb_ffmpeg *frames)
{
    if (!frames)
        return;
    pthread_mutex_lock(&frames->lock);
    frames->destroyed = true;
    zcb_ffmpeg_unlock_(frames);
}

/* Called on whichever thread drops the frame's last reference. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the callback's type is FFmpeg's */
static inline void zcb_ffmpeg_free_slot_(void *opaque, uint8_t *data)
{
    (void)data;
    zcb_ffmpeg_slot_ *slot = (zcb_ffmpeg_slot_ *)opaque;
    zcb_ffmpeg *frames = slot->owner;
    if (slot->cpu.token)
        zcb_ffmpeg_check_(zcb_cpu_end(&slot->cpu));
    zcb_ffmpeg_check_(zcb_release(slot->cpu.buffer));

    pthread_mutex_lock(&frames->lock);
    zcb_ffmpeg_slot_ **link = &frames->slots;
    while (*link != slot)
        link = &(*link)->next;
    *link = slot->next;
    zcb_ffmpeg_unlock_(frames);
    av_free(slot);
}

static inline int zcb_ffmpeg_take_(zcb_ffmpeg *frames, size_t size, AVBufferRef **taken)
{
    zcb_ffmpeg_slot_ *slot = (zcb_ffmpeg_slot_ *)av_mallocz(sizeof *slot);
    if (!slot)
        return AVERROR(ENOMEM);
    slot->owner = frames;
    slot->cpu.access = ZCB_OVERWRITE;
    pthread_mutex_lock(&frames->lock);
    slot->next = frames->slots;
    frames->slots = slot;
    pthread_mutex_unlock(&frames->lock);

    zcb_desc desc = frames->desc;
    desc.size = size;
    int result = zcb_ffmpeg_check_(zcb_alloc(frames->device, &desc, &slot->cpu.buffer));
    if (!result)
        result = zcb_ffmpeg_check_(zcb_cpu_begin(&slot->cpu));
    if (!result) {
        /* FFmpeg paints over a writable frame that nobody else refers to, but the GPU's queued
         * work holds no reference. It takes a new frame in place of a read-only one. */
        *taken = av_buffer_create((uint8_t *)slot->cpu.data, size, zcb_ffmpeg_free_slot_, slot,
                                  AV_BUFFER_FLAG_READONLY);
        result = *taken ? 0 : AVERROR(ENOMEM);
    }
    if (result)
        zcb_ffmpeg_free_slot_(slot, NULL);
    return result;
}

/* Widens the picture and not each line, since decoders rely on the ratios between the planes. */
static inline int zcb_ffmpeg_choose_pitches_(enum AVPixelFormat format, int width, size_t alignment,
                                             int pitches[4])
{
    for (int64_t unit = 1; FFALIGN(width, unit) <= INT_MAX; unit *= 2) {
        int result = av_image_fill_linesizes(pitches, format, (int)FFALIGN(width, unit));
        if (result < 0)
            return result;
        if ((size_t)(pitches[0] | pitches[1] | pitches[2] | pitches[3]) % alignment == 0)
            return 0;
    }
    return AVERROR(EINVAL);
}

/* Sets buf[0], data and linesize, for a picture of the frame's format and at least this size. */
static inline int zcb_ffmpeg_fill_(zcb_ffmpeg *frames, AVFrame *frame, int width, int height,
                                   size_t alignment)
{
    enum AVPixelFormat format = (enum AVPixelFormat)frame->format;
    int pitches[4];
    size_t sizes[4];
    int result = zcb_ffmpeg_choose_pitches_(format, width, alignment, pitches);
    if (result >= 0) {
        ptrdiff_t wide_pitches[4] = {pitches[0], pitches[1], pitches[2], pitches[3]};
        result = av_image_fill_plane_sizes(sizes, format, height, wide_pitches);
    }
    if (result < 0)
        return zcb_ffmpeg_refuse_("the frame is too large, or its format is unknown");

    uint64_t offsets[4];
    uint64_t total = 0;
    for (int i = 0; i < 4; i++) {
        offsets[i] = total;
        if (sizes[i])
            total += FFALIGN((uint64_t)sizes[i] + ZCB_FFMPEG_OVERRUN_, (uint64_t)alignment);
    }
    if (total != (size_t)total)
        return zcb_ffmpeg_refuse_("the frame is too large");
    result = zcb_ffmpeg_take_(frames, (size_t)total, &frame->buf[0]);
    if (result)
        return result;

    for (int i = 0; i < 4; i++) {
        frame->data[i] = sizes[i] ? frame->buf[0]->data + offsets[i] : NULL;
        frame->linesize[i] = pitches[i];
    }
    frame->extended_data = frame->data;
    return 0;
}

static inline bool zcb_ffmpeg_is_in_memory_(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get((enum AVPixelFormat)frame->format);
    return frame->width > 0 && frame->height > 0 && format &&
           !(format->flags & AV_PIX_FMT_FLAG_HWACCEL);
}

typedef enum zcb_ffmpeg_fallback_ {
    ZCB_FFMPEG_NOT_VIDEO_,
    ZCB_FFMPEG_NO_DR1_,
    ZCB_FFMPEG_HARDWARE_,
    ZCB_FFMPEG_COPY_,
    ZCB_FFMPEG_NO_FALLBACK_,
} zcb_ffmpeg_fallback_;

static inline void zcb_ffmpeg_warn_once_(zcb_ffmpeg *frames, AVCodecContext *decoder,
                                         zcb_ffmpeg_fallback_ fallback)
{
    static const char *const texts[] = {
        "this is not video, so it keeps FFmpeg's allocator",
        "this decoder lacks AV_CODEC_CAP_DR1, so it keeps FFmpeg's allocator",
        "these are hardware frames, so they keep FFmpeg's allocator",
        "the CPU copies frames that were not decoded in place, top row first",
    };
    pthread_mutex_lock(&frames->lock);
    bool is_first = !(frames->warnings & 1U << fallback);
    frames->warnings |= 1U << fallback;
    pthread_mutex_unlock(&frames->lock);
    if (is_first)
        av_log(decoder, AV_LOG_WARNING, "zcbuf: %s\n", texts[fallback]);
}

static inline zcb_ffmpeg_fallback_ zcb_ffmpeg_fallback_for_(const AVCodecContext *decoder,
                                                            const AVFrame *frame)
{
    if (decoder->codec_type != AVMEDIA_TYPE_VIDEO)
        return ZCB_FFMPEG_NOT_VIDEO_;
    if (!(decoder->codec->capabilities & AV_CODEC_CAP_DR1))
        return ZCB_FFMPEG_NO_DR1_;
    if (decoder->hw_frames_ctx || !zcb_ffmpeg_is_in_memory_(frame))
        return ZCB_FFMPEG_HARDWARE_;
    return ZCB_FFMPEG_NO_FALLBACK_;
}

static inline int zcb_ffmpeg_get_buffer(zcb_ffmpeg *frames, AVCodecContext *decoder, AVFrame *frame,
                                        int flags)
{
    if (!frames || !decoder || !decoder->codec || !frame)
        return zcb_ffmpeg_refuse_("zcb_ffmpeg_get_buffer needs frames, a decoder and a frame");
    zcb_ffmpeg_fallback_ fallback = zcb_ffmpeg_fallback_for_(decoder, frame);
    if (fallback != ZCB_FFMPEG_NO_FALLBACK_) {
        zcb_ffmpeg_warn_once_(frames, decoder, fallback);
        return avcodec_default_get_buffer2(decoder, frame, flags);
    }

    int width = frame->width;
    int height = frame->height;
    int line_alignments[AV_NUM_DATA_POINTERS] = {0};
    avcodec_align_dimensions2(decoder, &width, &height, line_alignments);
    size_t alignment = frames->alignment;
    for (int i = 0; i < 4; i++)
        alignment = FFMAX(alignment, (size_t)line_alignments[i]);

    int result = zcb_ffmpeg_fill_(frames, frame, width, height, alignment);
    if (!result && !(frames->flags & ZCB_FFMPEG_NO_CLEARING))
        memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    return result;
}

static inline int zcb_ffmpeg_get_buffer2_(AVCodecContext *decoder, AVFrame *frame, int flags)
{
    return zcb_ffmpeg_get_buffer((zcb_ffmpeg *)decoder->opaque, decoder, frame, flags);
}

static inline int zcb_ffmpeg_attach(zcb_ffmpeg *frames, AVCodecContext *decoder)
{
    if (!frames || !decoder)
        return zcb_ffmpeg_refuse_("zcb_ffmpeg_attach needs a zcb_ffmpeg and a decoder");
    if (avcodec_is_open(decoder))
        return zcb_ffmpeg_refuse_("attach before avcodec_open2");
    if (decoder->opaque || decoder->get_buffer2 != avcodec_default_get_buffer2)
        return zcb_ffmpeg_refuse_("the decoder's opaque or get_buffer2 is in use; call "
                                  "zcb_ffmpeg_get_buffer from a get_buffer2 of your own");
    decoder->opaque = frames;
    decoder->get_buffer2 = zcb_ffmpeg_get_buffer2_;
#if LIBAVCODEC_VERSION_MAJOR < 60
    /* Without it, frame threads queue up for the caller's thread to allocate. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    decoder->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
    return 0;
}

/* Another allocator's opaque may be anything, so it is only compared. */
static inline zcb_ffmpeg_slot_ *zcb_ffmpeg_find_(zcb_ffmpeg *frames, const AVFrame *frame)
{
    const void *opaque = frame->buf[0] ? av_buffer_get_opaque(frame->buf[0]) : NULL;
    pthread_mutex_lock(&frames->lock);
    zcb_ffmpeg_slot_ *slot = frames->slots;
    while (slot && slot != opaque)
        slot = slot->next;
    pthread_mutex_unlock(&frames->lock);
    return slot;
}

/* The planes' sizes, with no place yet. A palette is a plane of one row. */
static inline int zcb_ffmpeg_measure_(const AVFrame *frame, zcb_ffmpeg_picture *picture)
{
    enum AVPixelFormat format = (enum AVPixelFormat)frame->format;
    const AVPixFmtDescriptor *traits = av_pix_fmt_desc_get(format);
    int row_bytes[4];
    if (av_image_fill_linesizes(row_bytes, format, frame->width) < 0)
        return zcb_ffmpeg_refuse_("the frame is too large");
    for (size_t i = 0; i < 4; i++) {
        bool is_palette = i == 1 && traits->flags & AV_PIX_FMT_FLAG_PAL;
        if (!row_bytes[i] && !is_palette)
            break;
        if (!frame->data[i] || (!is_palette && llabs(frame->linesize[i]) < row_bytes[i]))
            return zcb_ffmpeg_refuse_("a plane of the frame is missing, or narrower than it");
        int shift = i == 1 || i == 2 ? traits->log2_chroma_h : 0;
        zcb_plane *plane = &picture->planes[i];
        plane->row_bytes = (size_t)(is_palette ? AVPALETTE_SIZE : row_bytes[i]);
        plane->rows = is_palette ? 1 : (size_t)AV_CEIL_RSHIFT((int64_t)frame->height, shift);
        picture->plane_count = i + 1;
    }
    return 0;
}

/* False unless every plane lies in the slot, top row first. */
static inline bool zcb_ffmpeg_locate_(const zcb_ffmpeg_slot_ *slot, const AVFrame *frame,
                                      zcb_ffmpeg_picture *picture)
{
    size_t size = zcb_buffer_size(slot->cpu.buffer);
    for (size_t i = 0; i < picture->plane_count; i++) {
        zcb_plane *plane = &picture->planes[i];
        if (frame->linesize[i] < 0)
            return false;
        plane->pitch = FFMAX((size_t)frame->linesize[i], plane->row_bytes);
        plane->offset = (uintptr_t)frame->data[i] - (uintptr_t)slot->cpu.data;
        uint64_t extent = (uint64_t)(plane->rows - 1) * plane->pitch + plane->row_bytes;
        if (plane->offset > size || extent > size - plane->offset)
            return false;
    }
    return true;
}

/* Gives `frame` the pixels of `from`, and keeps its other properties. */
static inline void zcb_ffmpeg_replace_pixels_(AVFrame *frame, AVFrame *from)
{
    for (int i = 0; i < AV_NUM_DATA_POINTERS; i++) {
        av_buffer_unref(&frame->buf[i]);
        FFSWAP(AVBufferRef *, frame->buf[i], from->buf[i]);
        frame->data[i] = from->data[i];
        frame->linesize[i] = from->linesize[i];
    }
}

static inline int zcb_ffmpeg_publish_copy_(zcb_ffmpeg *frames, AVFrame *frame,
                                           zcb_ffmpeg_picture *picture)
{
    if (frames->desc.policy == ZCB_MUST_SHARE)
        return zcb_ffmpeg_refuse_("the frame was not decoded in place, and ZCB_MUST_SHARE forbids "
                                  "a copy");
    AVFrame *copy = av_frame_alloc();
    if (!copy)
        return AVERROR(ENOMEM);
    copy->format = frame->format;
    copy->width = frame->width;
    copy->height = frame->height;
    int result = zcb_ffmpeg_fill_(frames, copy, copy->width, copy->height, frames->alignment);
    if (!result)
        result = av_frame_copy(copy, frame);
    if (result >= 0) {
        zcb_ffmpeg_slot_ *slot = (zcb_ffmpeg_slot_ *)av_buffer_get_opaque(copy->buf[0]);
        zcb_ffmpeg_locate_(slot, copy, picture);
        picture->buffer = slot->cpu.buffer;
        picture->copied = true;
        result = zcb_ffmpeg_check_(zcb_cpu_keep_reading(&slot->cpu));
    }
    if (!result) {
        zcb_ffmpeg_replace_pixels_(frame, copy);
        zcb_ffmpeg_warn_once_(frames, NULL, ZCB_FFMPEG_COPY_);
    }
    av_frame_free(&copy);
    return result;
}

static inline int zcb_ffmpeg_publish(zcb_ffmpeg *frames, AVFrame *frame,
                                     zcb_ffmpeg_picture *picture)
{
    if (picture)
        memset(picture, 0, sizeof *picture);
    if (!frames || !frame || !picture)
        return zcb_ffmpeg_refuse_("zcb_ffmpeg_publish needs a zcb_ffmpeg, a frame and a picture");
    if (!zcb_ffmpeg_is_in_memory_(frame))
        return zcb_ffmpeg_refuse_("the frame is empty, audio or a hardware surface");

    zcb_ffmpeg_picture found = *picture;
    int result = zcb_ffmpeg_measure_(frame, &found);
    if (result)
        return result;
    zcb_ffmpeg_slot_ *slot = zcb_ffmpeg_find_(frames, frame);
    if (slot && zcb_ffmpeg_locate_(slot, frame, &found)) {
        found.buffer = slot->cpu.buffer;
        result = zcb_ffmpeg_check_(zcb_cpu_keep_reading(&slot->cpu));
    } else {
        result = zcb_ffmpeg_publish_copy_(frames, frame, &found);
    }
    if (!result)
        *picture = found;
    return result;
}

#ifdef __cplusplus
}
#endif

#endif
