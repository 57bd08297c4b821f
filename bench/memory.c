/* What zcbuf's buffers cost in RAM: waste on large ones, and growth over many small frames. */
#include <stdio.h>
#include <string.h>

#include "bench/failure.h"
#include "bench/figures.h"
#include "bench/meters.h"
#include "bench/workloads.h"

#define MIB ((size_t)1 << 20)
#define RESIDENT_LIMIT 1.05

/* Less than a leak of the smallest heap block in each frame would add. */
#define GROWTH_LIMIT ((double)MIB)

enum {
    FRAMES = 100000,
    QUICK_FRAMES = 50,
    PROGRESS_FRAMES = 1000
};

/* The second is the worst case for rounding up; the others are 4K frames of NV12 and BGR. */
static const size_t large_sizes[] = {8 * MIB, 8 * MIB + 1, 12441600, 24883200};

/* The larger of zcbuf's own count and the growth of the process. */
static bool measure_resident(bench_rig *rig, size_t size, size_t *resident)
{
    const zcb_desc desc = job_input(size, ZCB_USE_ONCE, ZCB_WIDE);
    size_t before = 0;
    size_t after = 0;
    zcb_use fill = ZCB_USE(NULL, ZCB_OVERWRITE);
    if (!rig_empty_pool(rig))
        return false;
    trim_heap();
    if (!resident_bytes(&before) || !zcbuf_ok(zcb_alloc(rig->device, &desc, &fill.buffer)))
        return false;

    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    bool measured = zcbuf_ok(zcb_cpu_begin(&fill));
    if (measured) {
        memset(fill.data, 1, size);
        measured = zcbuf_ok(zcb_cpu_end(&fill)) && resident_bytes(&after) &&
                   zcbuf_ok(zcb_buffer_get_info(fill.buffer, &info));
    }
    *resident = after > before + info.resident_bytes ? after - before : info.resident_bytes;
    return zcbuf_ok(zcb_release(fill.buffer)) && measured;
}

static bool add_waste(bench_rig *rig, bench_result *result)
{
    size_t resident = 0;
    /* The first buffer also brings in the proof, and the driver's own tables. */
    if (!measure_resident(rig, large_sizes[0], &resident))
        return false;
    size_t count = rig->options->quick ? 1 : sizeof large_sizes / sizeof *large_sizes;
    double worst = 0;
    size_t worst_size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!measure_resident(rig, large_sizes[i], &resident))
            return false;
        double ratio = (double)resident / (double)large_sizes[i];
        if (ratio > worst) {
            worst = ratio;
            worst_size = large_sizes[i];
        }
    }
    /* Memory in a card's BAR is no RAM, so there is nothing to hold to the limit. */
    if (worst == 0)
        return true;
    add_figure(result,
               (bench_figure){"resident_over_requested", .value = worst, .unit = "x",
                              .bound = BENCH_AT_MOST, .limit = RESIDENT_LIMIT},
               "resident over requested, at worst (%zu bytes)", worst_size);
    return true;
}

static bool frame_with_new_input(way *self, sample *taken)
{
    return self->steps->put_input(self) && self->steps->get_input(self) &&
           measure_frame(self, taken);
}

static bool run_small_frames(trial *contest, const char *stage, unsigned frames)
{
    for (unsigned frame = 0; frame < frames; frame++) {
        if (frame % PROGRESS_FRAMES == 0)
            rig_progress(contest->rig, stage, (double)frame / frames);
        sample taken;
        if (!trial_measure(contest, 0, &taken))
            return false;
    }
    return true;
}

static bool add_growth(trial *contest)
{
    unsigned frames = contest->rig->options->quick ? QUICK_FRAMES : FRAMES;
    size_t before = 0;
    size_t after = 0;
    if (!run_small_frames(contest, "settling", frames / 50) || !resident_bytes(&before))
        return false;
    long faults = process_page_faults();
    if (!run_small_frames(contest, "measuring", frames))
        return false;
    faults = process_page_faults() - faults;
    if (!resident_bytes(&after))
        return false;
    add_figure(contest->result,
               (bench_figure){"resident_growth", .value = (double)after - (double)before,
                              .unit = " bytes", .bound = BENCH_AT_MOST, .limit = GROWTH_LIMIT},
               "growth of the process over %u frames", frames);
    add_figure(contest->result, (bench_figure){"page_faults", .value = (double)faults, .unit = ""},
               "page faults in those frames");
    return true;
}

bool run_memory(bench_rig *rig, const job *work, bench_result *result)
{
    snprintf(result->title, sizeof result->title,
             "RAM taken by large buffers, and by small frames that each get a new input");
    trial contest = {.rig = rig, .work = work, .result = result, .measure = frame_with_new_input};
    bool ran = trial_open(&contest) && add_waste(rig, result);
    if (ran) {
        trial_enter(&contest, zcbuf_way_create((bench_methods){0}), BENCH_ZCBUF, "zcbuf");
        ran = add_growth(&contest);
    }
    trial_close(&contest);
    if (result->rows[0].outcome != BENCH_MEASURED)
        return true; /* the row says what went wrong */
    result->row_count = 0;
    return ran;
}
