/* Prints the mean brightness of each frame of a video. An OpenCL kernel reads the frames where the
 * decoder wrote them. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <libavformat/avformat.h>
#include <stdio.h>
#include <zcbuf/ffmpeg.h>
#include <zcbuf/opencl.h>

#define FAIL(why) (fprintf(stderr, "%s\n", why), exit(1))
#define ZCB(call) ((call) == ZCB_OK ? (void)0 : FAIL(zcb_error()))
#define CL(call) ((call) == CL_SUCCESS ? (void)0 : FAIL(#call " failed"))

static const char *source =
    "kernel void sum_rows(global const uchar *frame, global uint *sums, uint4 luma)"
    "{"
    "    uint y = get_global_id(0), sum = 0;"
    "    for (uint x = 0; x < luma.z; x++) sum += frame[luma.x + y * luma.y + x];"
    "    sums[y] = sum;"
    "}";

static zcb_device *device;
static cl_command_queue queue;
static cl_kernel sum_rows;

static int av(int result)
{
    if (result < 0)
        FAIL(av_err2str(result));
    return result;
}

static double brightness(zcb_ffmpeg *frames, AVFrame *frame)
{
    zcb_ffmpeg_picture picture;
    av(zcb_ffmpeg_publish(frames, frame, &picture));
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    if (format->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) || format->comp[0].depth != 8 ||
        format->comp[0].step != 1)
        FAIL("this example takes video with a plane of 8-bit luma");

    const zcb_plane *luma = &picture.planes[0];
    cl_uint4 place = {{(cl_uint)luma->offset, (cl_uint)luma->pitch, (cl_uint)luma->row_bytes}};
    zcb_buffer *sums;
    ZCB(zcb_alloc(device, ZCB_DESC(.size = luma->rows * 4, .flow = ZCB_TO_CPU), &sums));

    zcb_use uses[] = {ZCB_USE(picture.buffer, ZCB_READ), ZCB_USE(sums, ZCB_OVERWRITE)};
    ZCB(zcb_opencl_begin(queue, uses, 2));
    ZCB(zcb_opencl_set_arg(sum_rows, 0, &uses[0]));
    ZCB(zcb_opencl_set_arg(sum_rows, 1, &uses[1]));
    CL(clSetKernelArg(sum_rows, 2, sizeof place, &place));
    CL(clEnqueueNDRangeKernel(queue, sum_rows, 1, NULL, &luma->rows, NULL, 0, NULL, NULL));
    ZCB(zcb_opencl_end(queue, uses, 2));

    double total = 0;
    zcb_use result = ZCB_USE(sums, ZCB_READ);
    ZCB(zcb_cpu_begin(&result));
    for (size_t y = 0; y < luma->rows; y++)
        total += ((const uint32_t *)result.data)[y];
    ZCB(zcb_cpu_end(&result));
    ZCB(zcb_release(sums));
    return total / frame->width / frame->height;
}

static void play(const char *path, zcb_ffmpeg *frames)
{
    AVFormatContext *file = NULL;
    const AVCodec *codec;
    av(avformat_open_input(&file, path, NULL, NULL));
    av(avformat_find_stream_info(file, NULL));
    int video = av(av_find_best_stream(file, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0));

    AVCodecContext *decoder = avcodec_alloc_context3(codec);
    AVPacket *packet = av_packet_alloc();
    AVFrame *frame = av_frame_alloc();
    if (!decoder || !packet || !frame)
        FAIL("out of memory");
    av(avcodec_parameters_to_context(decoder, file->streams[video]->codecpar));
    decoder->thread_count = 0;
    av(zcb_ffmpeg_attach(frames, decoder));
    av(avcodec_open2(decoder, codec, NULL));

    for (int got; (got = avcodec_receive_frame(decoder, frame)) != AVERROR_EOF;) {
        if (got != AVERROR(EAGAIN)) {
            av(got);
            printf("%.2f\n", brightness(frames, frame));
        } else if ((got = av_read_frame(file, packet)) == AVERROR_EOF) {
            av(avcodec_send_packet(decoder, NULL));
        } else {
            av(got);
            if (packet->stream_index == video)
                av(avcodec_send_packet(decoder, packet));
            av_packet_unref(packet);
        }
    }
    av_frame_free(&frame);
    av_packet_free(&packet);
    avcodec_free_context(&decoder);
    avformat_close_input(&file);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        FAIL("Usage: example-ffmpeg VIDEO");
    ZCB(zcb_open("opencl", NULL, &device));
    cl_context context = zcb_opencl_context(device);
    queue = clCreateCommandQueue(context, zcb_opencl_device_id(device), 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    sum_rows = clCreateKernel(program, "sum_rows", NULL);

    zcb_ffmpeg *frames;
    av(zcb_ffmpeg_create(device, ZCB_DESC(.gpu_use = ZCB_USE_ONCE, .gpu_width = ZCB_NARROW), 0,
                         &frames));
    play(argv[1], frames);
    zcb_ffmpeg_destroy(frames);

    clReleaseKernel(sum_rows);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    zcb_close(device);
}
