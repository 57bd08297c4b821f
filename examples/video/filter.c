#include "filter.h"

/* The kernels' local memory is sized for this. */
#define MAX_GROUP 256

extern const kernel_source video_kernels;

/* Every kernel takes two buffers and two numbers, and a thread for each 16 pixels. */
static bool launch(edge_filter *filter, runner_kernel *kernel, const zcb_use *from,
                   const zcb_use *to, uint32_t first, uint32_t second)
{
    unsigned threads = (unsigned)(frame_pixels(&filter->format) + 15) / 16;
    unsigned size = runner_max_group(filter->gpu, kernel);
    if (size > MAX_GROUP)
        size = MAX_GROUP;
    runner_grid grid = {.groups = {(threads + size - 1) / size}, .group_size = {size}};
    runner_arg args[] = {RUNNER_BUFFER(*from), RUNNER_BUFFER(*to), RUNNER_VALUE(first),
                         RUNNER_VALUE(second)};
    return runner_launch(filter->gpu, filter->queue, kernel, grid, args, 4);
}

/* Brackets both kernels. The uses are those of the input, the gray image and the output, or else
 * one use that stands for all three. */
static bool run_kernels(edge_filter *filter, zcb_use *uses, size_t count, uint32_t height,
                        failure *why)
{
    const video_format *format = &filter->format;
    pixel_order order = format->pixels->order;
    uint32_t variant = order == PIXELS_LUMA ? format->limited_range : order == PIXELS_BGR;
    const zcb_use *gray = &uses[count / 2];

    if (runner_prepare(filter->gpu, filter->queue, uses, count) != ZCB_OK)
        return fail(why, "%s", zcb_error());
    bool launched =
        launch(filter, filter->to_gray, &uses[0], gray, format->width * height, variant) &&
        launch(filter, filter->sobel, gray, &uses[count - 1], format->width, height);
    if (!launched)
        fail(why, "%s", runner_error());
    if (runner_end(filter->gpu, filter->queue, uses, count) != ZCB_OK)
        return fail(why, "%s", zcb_error());
    return launched;
}

/* Some drivers compile a kernel at its first launch. A frame of no rows gets that over with. */
static bool warm_up(edge_filter *filter, failure *why)
{
    zcb_use untouched = ZCB_USE(filter->gray, ZCB_OVERWRITE);
    return run_kernels(filter, &untouched, 1, 0, why) &&
           (runner_finish(filter->gpu, filter->queue) || fail(why, "%s", runner_error()));
}

bool filter_open(edge_filter *filter, zcb_device *device, const video_format *format, failure *why)
{
    *filter = (edge_filter){.format = *format, .gpu = runner_open(device, &video_kernels)};
    if (!filter->gpu)
        return fail(why, "%s", runner_error());
    bool is_luma = format->pixels->order == PIXELS_LUMA;
    filter->to_gray = runner_find(filter->gpu, is_luma ? "luma_to_gray" : "colour_to_gray");
    filter->sobel = runner_find(filter->gpu, "sobel");
    filter->queue = runner_queue_create(filter->gpu);
    if (!filter->to_gray || !filter->sobel || !filter->queue)
        return fail(why, "%s", runner_error());

    /* The user's policy is about frames. These bytes never reach the CPU. */
    const zcb_desc *gray =
        ZCB_DESC(.size = frame_pixels(format), .flow = ZCB_GPU_ONLY, .gpu_use = ZCB_USE_MANY,
                 .gpu_passes = 10, .gpu_width = ZCB_NARROW, .policy = ZCB_FASTEST);
    if (zcb_alloc(device, gray, &filter->gray) != ZCB_OK)
        return fail(why, "%s", zcb_error());
    return warm_up(filter, why);
}

void filter_close(edge_filter *filter)
{
    if (filter->queue)
        runner_finish(filter->gpu, filter->queue);
    zcb_release(filter->gray);
    runner_queue_destroy(filter->gpu, filter->queue);
    runner_close(filter->gpu);
}

bool filter_submit(edge_filter *filter, const zcb_frame *frame, failure *why)
{
    /* The range leaves the chroma out, so a mirror does not copy it. */
    zcb_use uses[] = {ZCB_USE(frame->input, ZCB_READ, .size = first_plane_bytes(&filter->format)),
                      ZCB_USE(filter->gray, ZCB_OVERWRITE), ZCB_USE(frame->output, ZCB_OVERWRITE)};
    return run_kernels(filter, uses, 3, filter->format.height, why);
}
