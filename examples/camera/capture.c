#include "capture.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    WANTED_SLOTS = 4,
    PATIENCE_SECONDS = 10
};

static const luma_layout layouts[] = {
    {"YUYV", 0, 2}, {"YVYU", 0, 2}, {"UYVY", 1, 2}, {"VYUY", 1, 2}, {"GREY", 0, 1},
    {"NV12", 0, 1}, {"NV21", 0, 1}, {"NV16", 0, 1}, {"YU12", 0, 1}, {"YV12", 0, 1},
    {"NM12", 0, 1}, {"NM21", 0, 1}, {"NM16", 0, 1}, {"YM12", 0, 1},
};

static uint32_t fourcc(const luma_layout *layout)
{
    return v4l2_fourcc(layout->code[0], layout->code[1], layout->code[2], layout->code[3]);
}

/* By its name, or if that is NULL by its number. */
static const luma_layout *find_layout(const char *name, uint32_t number)
{
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (name ? strcmp(layouts[i].code, name) == 0 : fourcc(&layouts[i]) == number)
            return &layouts[i];
    return NULL;
}

static bool ask(const capture *camera, unsigned long request, const char *request_name,
                void *argument, const char *trouble, failure *why)
{
    while (ioctl(camera->fd, request, argument) != 0)
        if (errno != EINTR)
            return fail(why, "%s %s (%s: %s)", camera->name.text,
                        errno == EBUSY ? "is in use" : trouble, request_name, strerror(errno));
    return true;
}

#define ASK(request, argument, trouble) ask(camera, request, #request, argument, trouble, why)

static bool is_multi_planar(const capture *camera)
{
    return camera->type == V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
}

static bool choose_api(capture *camera, failure *why)
{
    struct v4l2_capability found = {0};
    if (!ASK(VIDIOC_QUERYCAP, &found, "is not a V4L2 device"))
        return false;
    if (!(found.device_caps & V4L2_CAP_STREAMING) ||
        !(found.device_caps & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)))
        return fail(why, "%s does not capture video; try the camera's other nodes",
                    camera->name.text);
    camera->type = found.device_caps & V4L2_CAP_VIDEO_CAPTURE ? V4L2_BUF_TYPE_VIDEO_CAPTURE
                                                              : V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
    return true;
}

static bool set_format(capture *camera, const options *chosen, failure *why)
{
    struct v4l2_format format = {.type = camera->type};
    if (!ASK(VIDIOC_G_FMT, &format, "has no format"))
        return false;
    /* Both APIs' formats start with the width, the height and the code. */
    struct v4l2_pix_format *single = &format.fmt.pix;
    struct v4l2_pix_format_mplane *multi = &format.fmt.pix_mp;
    const luma_layout *luma = find_layout(chosen->format, single->pixelformat);
    if (!luma && chosen->format)
        return fail(why, "--format %s is not one whose luma can be read, such as YUYV or NV12",
                    quote(chosen->format).text);
    camera->luma = luma ? luma : &layouts[0];

    uint32_t width = chosen->width ? chosen->width : single->width;
    uint32_t height = chosen->height ? chosen->height : single->height;
    memset(&format.fmt, 0, sizeof format.fmt);
    single->width = width;
    single->height = height;
    single->pixelformat = fourcc(camera->luma);
    if (is_multi_planar(camera))
        multi->plane_fmt[0].bytesperline = chosen->pitch;
    else
        single->bytesperline = chosen->pitch;
    if (!ASK(VIDIOC_S_FMT, &format, "refuses the format"))
        return false;
    if (single->pixelformat != fourcc(camera->luma))
        return fail(why, "%s has no format %s; try another with --format", camera->name.text,
                    camera->luma->code);

    camera->width = single->width;
    camera->height = single->height;
    camera->pitch =
        is_multi_planar(camera) ? multi->plane_fmt[0].bytesperline : single->bytesperline;
    camera->part_count = is_multi_planar(camera) ? multi->num_planes : 1;
    for (uint32_t part = 0; part < camera->part_count; part++)
        camera->part_sizes[part] =
            is_multi_planar(camera) ? multi->plane_fmt[part].sizeimage : single->sizeimage;
    return true;
}

static bool set_rate(const capture *camera, uint32_t rate, failure *why)
{
    struct v4l2_streamparm timing = {.type = camera->type, .parm.capture.timeperframe = {1, rate}};
    return !rate || ASK(VIDIOC_S_PARM, &timing, "cannot change its rate");
}

static bool request_slots(capture *camera, failure *why)
{
    struct v4l2_requestbuffers slots = {
        .count = WANTED_SLOTS, .type = camera->type, .memory = camera->memory};
    if (!ASK(VIDIOC_REQBUFS, &slots,
             camera->memory == V4L2_MEMORY_DMABUF ? "cannot fill our buffers; try without --heap"
                                                  : "gives no buffers of its own; try --heap"))
        return false;
    camera->slot_count = slots.count;
    return (slots.count >= 2 && slots.count <= MAX_SLOTS) ||
           fail(why, "%s gives %u buffers, not 2 to %d", camera->name.text, slots.count, MAX_SLOTS);
}

bool capture_open(capture *camera, const options *chosen, failure *why)
{
    *camera = (capture){.name = quote(chosen->camera),
                        .memory = chosen->heap ? V4L2_MEMORY_DMABUF : V4L2_MEMORY_MMAP};
    camera->fd = open(chosen->camera, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (camera->fd < 0)
        return fail(why, "cannot open %s: %s%s", camera->name.text, strerror(errno),
                    errno == EACCES ? "; cameras usually belong to the group `video`" : "");
    return choose_api(camera, why) && set_format(camera, chosen, why) &&
           set_rate(camera, chosen->rate, why) && request_slots(camera, why);
}

void capture_close(capture *camera)
{
    if (camera->fd >= 0)
        close(camera->fd);
    camera->fd = -1;
}

bool capture_export(const capture *camera, uint32_t slot, int *fd, failure *why)
{
    struct v4l2_exportbuffer exported = {
        .type = camera->type, .index = slot, .flags = O_RDWR | O_CLOEXEC};
    if (!ASK(VIDIOC_EXPBUF, &exported, "cannot export its buffers; try --heap"))
        return false;
    *fd = exported.fd;
    return true;
}

static struct v4l2_buffer describe_slot(const capture *camera, struct v4l2_plane *parts)
{
    struct v4l2_buffer slot = {.type = camera->type, .memory = camera->memory};
    if (is_multi_planar(camera)) {
        slot.m.planes = parts;
        slot.length = camera->part_count;
    }
    return slot;
}

bool capture_queue(const capture *camera, uint32_t slot, const int *part_fds, failure *why)
{
    struct v4l2_plane parts[MAX_PARTS] = {0};
    struct v4l2_buffer empty = describe_slot(camera, parts);
    empty.index = slot;
    if (camera->memory == V4L2_MEMORY_DMABUF) {
        for (uint32_t part = 0; part < camera->part_count; part++)
            parts[part].m.fd = part_fds[part];
        if (!is_multi_planar(camera))
            empty.m.fd = part_fds[0];
    }
    return ASK(VIDIOC_QBUF, &empty,
               camera->memory == V4L2_MEMORY_DMABUF
                   ? "refuses a buffer; it needs a dma-buf, and perhaps a contiguous one"
                   : "refuses a buffer");
}

bool capture_start(const capture *camera, failure *why)
{
    int type = (int)camera->type;
    return ASK(VIDIOC_STREAMON, &type, "does not start");
}

bool capture_next(const capture *camera, captured_frame *frame, failure *why)
{
    struct pollfd filled = {.fd = camera->fd, .events = POLLIN};
    int ready;
    do
        ready = poll(&filled, 1, 1000 * PATIENCE_SECONDS);
    while (ready < 0 && errno == EINTR);
    if (ready == 0)
        return fail(why, "%s gave no frame in %d s", camera->name.text, PATIENCE_SECONDS);

    struct v4l2_plane parts[MAX_PARTS] = {0};
    struct v4l2_buffer full = describe_slot(camera, parts);
    if (!ASK(VIDIOC_DQBUF, &full, "stopped giving frames"))
        return false;
    *frame = (captured_frame){.slot = full.index,
                              .first = parts[0].data_offset + camera->luma->first,
                              .damaged = full.flags & V4L2_BUF_FLAG_ERROR};
    uint64_t last = frame->first + (uint64_t)(camera->height - 1) * camera->pitch +
                    (uint64_t)(camera->width - 1) * camera->luma->step;
    return last < camera->part_sizes[0] ||
           fail(why, "%s gave a frame that does not fit in its buffer", camera->name.text);
}
