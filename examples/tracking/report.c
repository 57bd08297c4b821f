#include "report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BUDGET_MS 33

const char *const way_names[WAYS] = {"zcbuf", "blocking copies", "CPU"};

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

static void print_median_and_worst(FILE *stream, double *times, size_t count)
{
    qsort(times, count, sizeof *times, ascending);
    fprintf(stream, " %8.2f %8.2f", (times[(count - 1) / 2] + times[count / 2]) / 2,
            times[count - 1]);
}

static bool print_times(FILE *stream, const run_report *run, failure *why)
{
    if (run->frames <= WARM_UP_FRAMES)
        return true;
    const frame_times *timed = run->times + WARM_UP_FRAMES;
    size_t count = run->frames - WARM_UP_FRAMES;
    double *column = calloc(count, sizeof *column);
    if (!column)
        return fail(why, "out of memory");

    fprintf(stream, "\n%-16s %17s %17s\n", "", "analysis, ms", "whole frame, ms");
    fprintf(stream, "%-16s %8s %8s %8s %8s  over %d ms\n", "", "median", "worst", "median", "worst",
            BUDGET_MS);
    for (size_t way = 0; way < run->ways; way++) {
        fprintf(stream, "%-16s", way_names[way]);
        for (size_t i = 0; i < count; i++)
            column[i] = timed[i].analysis_ms[way];
        print_median_and_worst(stream, column, count);
        size_t late = 0;
        for (size_t i = 0; i < count; i++) {
            column[i] = timed[i].analysis_ms[way] + timed[i].rest_ms;
            late += column[i] > BUDGET_MS;
        }
        print_median_and_worst(stream, column, count);
        fprintf(stream, "  %zu of %zu\n", late, count);
    }
    free(column);

    double warm_up_ms = 0;
    for (const frame_times *frame = run->times; frame < timed; frame++)
        warm_up_ms += frame->analysis_ms[WAY_ZCBUF] + frame->analysis_ms[WAY_BLOCKING];
    fprintf(stream, "The first %d frames, which build the kernels, are left out: %.0f ms.\n\n",
            WARM_UP_FRAMES, warm_up_ms);
    return true;
}

static bool print_memory(FILE *stream, const run_report *run, failure *why)
{
    for (size_t i = 0; i < run->buffer_count; i++) {
        zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
        if (zcb_buffer_get_info(run->buffers[i].buffer, &info) != ZCB_OK)
            return fail(why, "%s", zcb_error());
        fprintf(stream, "%-11s %s by %s\n", run->buffers[i].name, zcb_verdict_name(info.verdict),
                info.method);
    }
    zcb_counters counted = ZCB_INIT(zcb_counters);
    if (zcb_device_get_counters(run->device, &counted) != ZCB_OK)
        return fail(why, "%s", zcb_error());
    fprintf(stream, "zcbuf copied %" PRIu64 " bytes to the GPU and %" PRIu64 " back\n",
            counted.bytes_to_gpu, counted.bytes_to_cpu);
    return true;
}

static void print_agreement(FILE *stream, const run_report *run)
{
    for (size_t way = 0; way < WAY_CPU; way++) {
        const agreement *total = &run->agreements[way];
        fprintf(stream,
                "%s: %" PRIu64 " of %" PRIu64 " points within %g pixels of the CPU's, scores "
                "within %.2g\n",
                way_names[way], total->points - total->strays, total->points, POINT_TOLERANCE,
                total->worst_score_error);
    }
    fprintf(stream, "check %s: %" PRIu64 " of %zu frames agree\n",
            run->frames_disagreeing ? "FAILED" : "passed", run->frames - run->frames_disagreeing,
            run->frames);
}

bool report_print(FILE *stream, const run_report *run, failure *why)
{
    zcb_device_info device = ZCB_INIT(zcb_device_info);
    if (zcb_device_get_info(run->device, &device) != ZCB_OK)
        return fail(why, "%s", zcb_error());
    fprintf(stream, "%zu frames of %ux%u on %s, %s\n", run->frames, run->format->width,
            run->format->height, device.id, device.name);
    fprintf(stream, "%" PRIu64 " points followed and %" PRIu64 " people seen, over all frames\n",
            run->points_followed, run->people_seen);
    if (!print_times(stream, run, why) || !print_memory(stream, run, why))
        return false;
    if (run->ways > WAY_CPU)
        print_agreement(stream, run);
    return fflush(stream) == 0 || fail(why, "cannot write the report: %s", strerror(errno));
}
