/* zcbuf-camera: a V4L2 camera's frames go to a GPU kernel as dma-bufs. Start with stream.c. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "stream.h"

static void report_check(const options *chosen, const stream_result *result, failure *why)
{
    bool leaks = result->late_descriptors > result->early_descriptors;
    printf("check       %s: %u of %u frames match the CPU's; %u descriptors open, then %u\n",
           result->wrong_frames || leaks ? "FAILED" : "passed",
           chosen->frames - result->wrong_frames, chosen->frames, result->early_descriptors,
           result->late_descriptors);
    if (result->wrong_frames || leaks)
        fail(why, "the check failed");
}

static void report(const options *chosen, const capture *camera, zcb_device *device,
                   const stream_result *result, failure *why)
{
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    zcb_counters counters = ZCB_INIT(zcb_counters);
    if (zcb_device_get_info(device, &info) != ZCB_OK ||
        zcb_device_get_counters(device, &counters) != ZCB_OK) {
        fail(why, "%s", zcb_error());
        return;
    }
    printf("device      %s, %s\n", info.id, info.name);
    printf("camera      %s, %ux%u %s, pitch %u, %s-planar\n", camera->name.text, camera->width,
           camera->height, camera->luma->code, camera->pitch,
           V4L2_TYPE_IS_MULTIPLANAR(camera->type) ? "multi" : "single");
    printf("buffers     %u, %s\n", camera->slot_count,
           chosen->heap ? "ours, filled by the camera" : "exported by the camera");
    printf("method      %s, %s\n            %s\n", result->frame.method,
           zcb_verdict_name(result->frame.verdict), result->frame.reason);
    printf("frames      %u, and %u damaged ones left out\n", chosen->frames,
           result->damaged_frames);
    printf("imports     %" PRIu64 "\n", counters.imports);
    printf("copied      %" PRIu64 " bytes to the GPU, %" PRIu64 " bytes to the CPU\n",
           counters.bytes_to_gpu, counters.bytes_to_cpu);
    if (chosen->check)
        report_check(chosen, result, why);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(why, "cannot write the report: %s", strerror(errno));
}

static void run_on_device(const options *chosen, capture *camera, zcb_device *device, failure *why)
{
    FILE *output = chosen->output ? fopen(chosen->output, "wbe") : NULL;
    if (chosen->output && !output) {
        fail(why, "cannot open %s: %s", quote(chosen->output).text, strerror(errno));
        return;
    }
    stream_result result;
    bool worked = stream_run(chosen, camera, device, output, &result, why);
    if (output && fclose(output) != 0)
        worked = fail(why, "cannot write %s: %s", quote(chosen->output).text, strerror(errno));
    if (worked)
        report(chosen, camera, device, &result, why);
}

static void run(const options *chosen, failure *why)
{
    capture camera;
    zcb_device *device = NULL;
    if (capture_open(&camera, chosen, why)) {
        if (zcb_open(chosen->device, NULL, &device) == ZCB_OK)
            run_on_device(chosen, &camera, device, why);
        else
            fail(why, "%s", zcb_error());
    }
    capture_close(&camera);
    zcb_close(device);
}

int main(int argc, char **argv)
{
    options chosen;
    failure why = {""};
    if (!options_parse(argc, argv, &chosen, &why)) {
        fprintf(stderr, "zcbuf-camera: %s\nTry zcbuf-camera --help.\n", why.text);
        return 2;
    }
    if (chosen.help)
        return fputs(options_help, stdout) == EOF || fflush(stdout) != 0;

    run(&chosen, &why);
    if (!why.text[0])
        return 0;
    fprintf(stderr, "zcbuf-camera: %s\n", why.text);
    return 1;
}
