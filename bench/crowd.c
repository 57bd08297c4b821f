/* Whether getting and releasing a buffer costs more when many others are live. A second device that
 * always has few takes turns with the first, so that the machine's changes of pace cancel out. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/failure.h"
#include "bench/figures.h"
#include "bench/meters.h"
#include "bench/statistics.h"
#include "bench/workloads.h"

#define FLAT_LIMIT 1.25

/* A driver that makes an object for each buffer may take very long over them. */
#define GATHERING_LIMIT_US (10 * US_PER_SECOND)

enum {
    FEW = 100,
    MANY = 100000,
    QUICK_MANY = 200,
    TURNS = 200,
    QUICK_TURNS = 3,
    PASSES = 5, /* over the few, to one reading of the clock */
    PROGRESS_BUFFERS = 1000,
};

typedef struct crowd {
    zcb_device *device;
    const zcb_desc *desc;
    zcb_buffer **buffers;
    size_t count;
} crowd;

static bool grow_to(crowd *live, size_t count)
{
    for (; live->count < count; live->count++)
        if (!zcbuf_ok(zcb_alloc(live->device, live->desc, &live->buffers[live->count])))
            return false;
    return true;
}

static void shrink_to(crowd *live, size_t count)
{
    while (live->count > count)
        zcb_release(live->buffers[--live->count]);
}

/* Stops early if time or memory runs out. */
static void gather(const bench_rig *rig, crowd *live, size_t wanted)
{
    /* Some methods take a page or two for each buffer, and Linux does not refuse them in time. */
    size_t affordable = (size_t)sysconf(_SC_PHYS_PAGES) / 8;
    double deadline = wall_us() + GATHERING_LIMIT_US * rig->options->effort;
    while (live->count < wanted && live->count < affordable &&
           (rig->options->quick || wall_us() < deadline) && grow_to(live, live->count + 1))
        if (live->count % PROGRESS_BUFFERS == 0)
            rig_progress(rig, "allocating", (double)live->count / (double)wanted);
}

/* As many buffers turn over in a crowd of any size, spread evenly through it. */
static bool time_pairs(crowd *live, double *pair_ns)
{
    double start = wall_us();
    for (size_t i = 0; i < (size_t)PASSES * FEW; i++) {
        zcb_buffer **buffer = &live->buffers[i % FEW * (live->count / FEW)];
        if (!zcbuf_ok(zcb_release(*buffer)) ||
            !zcbuf_ok(zcb_alloc(live->device, live->desc, buffer)))
            return false;
    }
    *pair_ns = (wall_us() - start) * 1000 / (PASSES * FEW);
    return true;
}

static bool compare(const bench_rig *rig, crowd *many, crowd *few, bench_figure figure,
                    const char *when, bench_result *result)
{
    series ratios = {0};
    series usual_ns = {0};
    for (unsigned turn = rig->options->quick ? QUICK_TURNS : TURNS; turn > 0; turn--) {
        double many_ns = 0;
        double few_ns = 0;
        if (!time_pairs(many, &many_ns) || !time_pairs(few, &few_ns))
            return false;
        series_add(&ratios, many_ns / few_ns);
        series_add(&usual_ns, few_ns);
    }
    figure.value = series_median(&ratios);
    add_figure(result, figure, "time among %zu%s, over %.0f ns among %d", many->count, when,
               series_median(&usual_ns), FEW);
    return true;
}

static bool compare_kind(bench_rig *rig, crowd *many, crowd *few, bench_result *result)
{
    if (!grow_to(few, FEW) || !grow_to(many, FEW))
        return false;
    size_t wanted = rig->options->quick ? QUICK_MANY : MANY;
    gather(rig, many, wanted);
    /* A smaller crowd cannot show that the target is met. */
    bench_figure figure = {.unit = "x",
                           .bound = many->count == wanted ? BENCH_AT_MOST : BENCH_NO_TARGET,
                           .limit = FLAT_LIMIT};
    if (many->desc->flags & ZCB_FIXED_ADDRESS) {
        figure.name = "fixed_many_over_few";
        return compare(rig, many, few, figure, " with fixed addresses", result);
    }
    figure.name = "many_over_few";
    if (!compare(rig, many, few, figure, " live buffers", result))
        return false;
    shrink_to(many, FEW);
    figure.name = "afterwards_over_few";
    return compare(rig, many, few, figure, " once the rest are released", result);
}

static bool run_kind(bench_rig *rig, zcb_device *second, const zcb_desc *desc, bench_result *result)
{
    zcb_buffer *few_buffers[FEW];
    crowd few = {second, desc, few_buffers, 0};
    crowd many = {rig->device, desc, calloc(MANY, sizeof(zcb_buffer *)), 0};
    if (!many.buffers)
        return fail("out of memory");
    bool ran = compare_kind(rig, &many, &few, result);
    shrink_to(&few, 0);
    shrink_to(&many, 0);
    free(many.buffers);
    return ran && rig_empty_pool(rig);
}

bool run_crowd(bench_rig *rig, const job *work, bench_result *result)
{
    snprintf(result->title, sizeof result->title,
             "get and release from the pool, among many live buffers and among few");
    zcb_desc fixed = work->input;
    fixed.flags |= ZCB_FIXED_ADDRESS;
    zcb_device *second = NULL;
    bool ran = zcbuf_ok(zcb_open(rig->info.id, NULL, &second)) &&
               run_kind(rig, second, &work->input, result) && run_kind(rig, second, &fixed, result);
    zcb_close(second);
    return ran;
}
