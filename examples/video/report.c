#include "report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_buffer(FILE *to, const char *label, const zcb_buffer_info *info)
{
    fprintf(to, "%-11s %s, %s\n%-11s %s\n", label, info->method, zcb_verdict_name(info->verdict),
            "", info->reason);
}

static void print_figures(FILE *to, const pipeline_result *result, const zcb_counters *counters)
{
    double frames = (double)result->frames;
    fprintf(to, "copied      %" PRIu64 " bytes to the GPU, %" PRIu64 " bytes to the CPU\n",
            counters->bytes_to_gpu, counters->bytes_to_cpu);
    fprintf(to, "frames      %" PRIu64 " in %.3f s, %.1f frames a second\n", result->frames,
            result->seconds, frames / result->seconds);
    fprintf(to, "frame time  worst %.3f ms (frame %" PRIu64 "), mean %.3f ms\n",
            1e3 * result->worst_frame_seconds, result->worst_frame,
            1e3 * result->total_frame_seconds / frames);
}

bool report_print(const pipeline_parts *parts, const pipeline_result *result, failure *why)
{
    zcb_device_info device = ZCB_INIT(zcb_device_info);
    zcb_counters counters = ZCB_INIT(zcb_counters);
    if (zcb_device_get_info(parts->device, &device) != ZCB_OK ||
        zcb_device_get_counters(parts->device, &counters) != ZCB_OK)
        return fail(why, "%s", zcb_error());

    FILE *to = parts->sink->uses_stdout ? stderr : stdout;
    const video_format *format = &parts->source->format;
    fprintf(to, "device      %s, %s\n", device.id, device.name);
    fprintf(to, "video       %s, %" PRIu32 "x%" PRIu32 " %s, %s range\n", parts->source->name.text,
            format->width, format->height, format->pixels->name,
            format->limited_range ? "limited" : "full");
    print_buffer(to, "input", &result->input);
    print_buffer(to, "output", &result->output);
    print_figures(to, result, &counters);
    if (parts->chosen->check)
        fprintf(to, "check       %s: %" PRIu64 " of %" PRIu64 " frames match the CPU reference\n",
                result->wrong_frames ? "FAILED" : "passed", result->frames - result->wrong_frames,
                result->frames);
    return (fflush(to) == 0 && !ferror(to)) ||
           fail(why, "cannot write the report: %s", strerror(errno));
}
