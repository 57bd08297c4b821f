#include "stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zcbuf/fd.h>

#include "check.h"

#define ZCB(call) ((call) == ZCB_OK || fail(why, "%s", zcb_error()))

enum {
    MAX_GROUP = 256,
    MAX_DAMAGED_IN_A_ROW = 100
};

extern const kernel_source camera_kernels;

typedef struct slot {
    uint32_t index;
    int fds[MAX_PARTS];
    uint32_t fd_count;
    zcb_buffer *frame; /* the first part */
    zcb_use loan;      /* open while the camera has the frame */
    zcb_buffer *gray;
    uint8_t *expected; /* with --check */
} slot;

typedef struct stream {
    const options *chosen;
    const capture *camera;
    zcb_device *device;
    FILE *output;
    stream_result *result;
    size_t pixels;
    runner *gpu;
    void *queue;
    runner_kernel *kernel;
    slot slots[MAX_SLOTS];
} stream;

/* ---- The two ways to own the frames -------------------------------------------------------- */

static zcb_desc describe_part(const capture *camera, uint32_t part)
{
    return *ZCB_DESC(.size = camera->part_sizes[part], .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE,
                     .gpu_width = ZCB_NARROW);
}

static bool wrap_cameras_frame(stream *run, slot *it, failure *why)
{
    zcb_desc desc = describe_part(run->camera, 0);
    if (!capture_export(run->camera, it->index, &it->fds[0], why))
        return false;
    it->fd_count = 1;
    return ZCB(zcb_wrap_fd(run->device, ZCB_FD(it->fds[0]), &desc, &it->frame));
}

static bool allocate_our_frame(stream *run, slot *it, failure *why)
{
    for (uint32_t part = 0; part < run->camera->part_count; part++) {
        zcb_desc desc = describe_part(run->camera, part);
        zcb_buffer *buffer;
        if (!ZCB(zcb_alloc_fd(run->device, ZCB_HEAP(.name = run->chosen->heap), &desc, &buffer)))
            return false;
        bool exported = ZCB(zcb_export_fd(buffer, &it->fds[part]));
        /* The kernel has no use for chroma, whose descriptors alone keep its pages. */
        if (part == 0)
            it->frame = buffer;
        else
            zcb_release(buffer);
        if (!exported)
            return false;
        it->fd_count++;
    }
    return true;
}

/* ---- A frame's round ----------------------------------------------------------------------- */

/* The bracket waits until the GPU has finished with the slot's last frame. */
static bool lend_to_camera(stream *run, slot *it, failure *why)
{
    it->loan = ZCB_USE(it->frame, ZCB_OVERWRITE);
    return ZCB(zcb_outside_begin(&it->loan, ZCB_FOREVER)) &&
           capture_queue(run->camera, it->index, it->fds, why);
}

static bool take_from_camera(stream *run, captured_frame *frame, failure *why)
{
    for (int tries = 0; tries < MAX_DAMAGED_IN_A_ROW; tries++) {
        if (!capture_next(run->camera, frame, why))
            return false;
        slot *it = &run->slots[frame->slot];
        if (!frame->damaged)
            return (!it->expected ||
                    reference_gray(run->camera, frame, it->fds[0], it->expected, why)) &&
                   ZCB(zcb_outside_end(&it->loan, -1));
        run->result->damaged_frames++;
        if (!capture_queue(run->camera, it->index, it->fds, why))
            return false;
    }
    return fail(why, "%s gives only damaged frames", run->camera->name.text);
}

/* Does not wait for the kernel. */
static bool submit(stream *run, slot *it, uint32_t first, failure *why)
{
    const capture *camera = run->camera;
    unsigned group = runner_max_group(run->gpu, run->kernel);
    if (group > MAX_GROUP)
        group = MAX_GROUP;
    runner_grid grid = {.groups = {((unsigned)run->pixels + group - 1) / group},
                        .group_size = {group}};
    zcb_use uses[] = {ZCB_USE(it->frame, ZCB_READ), ZCB_USE(it->gray, ZCB_OVERWRITE)};
    runner_arg args[] = {RUNNER_BUFFER(uses[0]),      RUNNER_BUFFER(uses[1]),
                         RUNNER_VALUE(first),         RUNNER_VALUE(camera->luma->step),
                         RUNNER_VALUE(camera->pitch), RUNNER_VALUE(camera->width),
                         RUNNER_VALUE(camera->height)};

    if (!ZCB(runner_begin(run->gpu, run->queue, uses, 2)))
        return false;
    bool launched = runner_launch(run->gpu, run->queue, run->kernel, grid, args, 7) ||
                    fail(why, "%s", runner_error());
    return ZCB(runner_end(run->gpu, run->queue, uses, 2)) && launched;
}

static bool deliver(stream *run, slot *it, failure *why)
{
    zcb_use gray = ZCB_USE(it->gray, ZCB_READ);
    if (!ZCB(zcb_cpu_begin(&gray)))
        return false;
    if (it->expected && memcmp(gray.data, it->expected, run->pixels) != 0)
        run->result->wrong_frames++;
    bool written =
        !run->output || fwrite(gray.data, run->pixels, 1, run->output) == 1 ||
        fail(why, "cannot write %s: %s", quote(run->chosen->output).text, strerror(errno));
    return ZCB(zcb_cpu_end(&gray)) && written;
}

/* The GPU works on one frame while the CPU takes the result of the one before. */
static bool stream_frames(stream *run, failure *why)
{
    stream_result *result = run->result;
    slot *previous = NULL;
    for (uint32_t number = 0; number < run->chosen->frames; number++) {
        captured_frame frame;
        if (!take_from_camera(run, &frame, why) ||
            !submit(run, &run->slots[frame.slot], frame.first, why))
            return false;
        if (previous && !(lend_to_camera(run, previous, why) && deliver(run, previous, why)))
            return false;
        previous = &run->slots[frame.slot];
        if (run->chosen->check && number <= run->camera->slot_count &&
            !count_descriptors(&result->early_descriptors, why))
            return false;
    }
    return (!previous || deliver(run, previous, why)) &&
           (!run->chosen->check || count_descriptors(&result->late_descriptors, why));
}

/* ---- Setting up ---------------------------------------------------------------------------- */

static bool open_slot(stream *run, slot *it, failure *why)
{
    if (run->chosen->check) {
        it->expected = malloc(run->pixels);
        if (!it->expected)
            return fail(why, "there is no memory for the check");
    }
    const zcb_desc *gray = ZCB_DESC(.size = run->pixels, .flow = ZCB_TO_CPU,
                                    .gpu_use = ZCB_USE_ONCE, .gpu_width = ZCB_NARROW);
    return (run->chosen->heap ? allocate_our_frame : wrap_cameras_frame)(run, it, why) &&
           ZCB(zcb_alloc(run->device, gray, &it->gray)) && lend_to_camera(run, it, why);
}

static void close_slot(slot *it)
{
    if (it->loan.token)
        zcb_outside_end(&it->loan, -1);
    zcb_release(it->frame);
    zcb_release(it->gray);
    for (uint32_t part = 0; part < it->fd_count; part++)
        close(it->fds[part]);
    free(it->expected);
}

static bool open_stream(stream *run, failure *why)
{
    for (uint32_t i = 0; i < run->camera->slot_count; i++) {
        run->slots[i].index = i;
        if (!open_slot(run, &run->slots[i], why))
            return false;
    }
    run->gpu = runner_open(run->device, &camera_kernels);
    run->kernel = run->gpu ? runner_find(run->gpu, "take_luma") : NULL;
    run->queue = run->kernel ? runner_queue_create(run->gpu) : NULL;
    if (!run->queue)
        return fail(why, "%s", runner_error());
    return capture_start(run->camera, why);
}

bool stream_run(const options *chosen, capture *camera, zcb_device *device, FILE *output,
                stream_result *result, failure *why)
{
    *result = (stream_result){.frame = ZCB_INIT(zcb_buffer_info)};
    stream run = {.chosen = chosen,
                  .camera = camera,
                  .device = device,
                  .output = output,
                  .result = result,
                  .pixels = (size_t)camera->width * camera->height};
    bool worked = open_stream(&run, why) && stream_frames(&run, why) &&
                  ZCB(zcb_buffer_get_info(run.slots[0].frame, &result->frame));

    /* The camera must stop writing before its loans end. */
    capture_close(camera);
    for (uint32_t i = 0; i < camera->slot_count; i++)
        close_slot(&run.slots[i]);
    if (run.queue)
        runner_finish(run.gpu, run.queue);
    runner_queue_destroy(run.gpu, run.queue);
    runner_close(run.gpu);
    return worked;
}
