#include "bench/trace_overhead/worker.h"

#include <string.h>
#include <unistd.h>

#include "bench/failure.h"
#include "bench/meters.h"
#include "bench/workloads.h"

enum {
    FRAME_LINES = 1080,
    TINY_LINES = 18,
    WARMING_FRAMES = 2,
};

static way *create_way(const bench_rig *rig, frame_loop loop)
{
    if (loop == LOOP_ZCBUF)
        return zcbuf_way_create((bench_methods){0});
    const recipe *copies = rig->driver->recipes;
    while (strcmp(copies->name, WAY_PAGEABLE) != 0)
        copies++;
    return hand_way_create(copies);
}

static bool run_loop(trial *contest, request asked, reply *answer)
{
    static series spans;
    spans.count = 0;
    trial_enter(contest, create_way(contest->rig, asked.loop), BENCH_HAND, "loop");
    for (unsigned frame = 0; frame < WARMING_FRAMES + asked.frames; frame++) {
        sample taken;
        if (!trial_measure(contest, 0, &taken))
            return false;
        if (frame >= WARMING_FRAMES)
            series_add(&spans, taken.span_us);
        if (asked.loop != LOOP_ZCBUF)
            answer->uploaded_bytes += contest->work->input.size;
    }
    answer->median_us = series_median(&spans);
    return resident_bytes(&answer->resident_bytes);
}

/* Each turn gets new buffers, or where one process's pages happen to lie would decide. */
static bool serve(bench_rig *rig, request asked, reply *answer)
{
    static bench_result result;
    result = (bench_result){0};
    job work;
    describe_gray_wide(rig, asked.loop == LOOP_TINY ? TINY_LINES : FRAME_LINES, &work);
    trial contest = {.rig = rig, .work = &work, .result = &result, .measure = measure_frame};
    bool served = trial_open(&contest) && run_loop(&contest, asked, answer);
    trial_close(&contest);
    return served && rig_empty_pool(rig);
}

bool serve_requests(const char *device_name, bool quick)
{
    /* Drivers may print. */
    int replies = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const bench_options options = {.quick = quick, .effort = 1};
    zcb_device *device = NULL;
    bench_rig *rig =
        zcbuf_ok(zcb_open(device_name, NULL, &device)) ? bench_open(device, &options) : NULL;
    bool is_well = rig != NULL;
    for (request asked; is_well && read(STDIN_FILENO, &asked, sizeof asked) == sizeof asked;) {
        reply answer = {0};
        is_well = serve(rig, asked, &answer) &&
                  (write(replies, &answer, sizeof answer) == sizeof answer || fail("cannot reply"));
    }
    bench_close(rig);
    zcb_close(device);
    close(replies);
    return is_well;
}
