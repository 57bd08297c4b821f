/* zcbuf-video: finds the edges in a video on the GPU. pipeline.c and filter.c show zcbuf in use. */
#include <signal.h>
#include <stdio.h>

#include "report.h"

/* Makes a closed pipe or a file size limit an error from write(). Blocking the signals, unlike
 * ignoring them, holds even when a driver installs handlers. */
static void block_write_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void run_on_device(const options *chosen, video_source *source, const video_sink *sink,
                          failure *why)
{
    zcb_device *device;
    if (zcb_open(chosen->device, ZCB_OPTIONS(.policy = chosen->policy, .wait = chosen->wait),
                 &device) != ZCB_OK) {
        fail(why, "%s", zcb_error());
        return;
    }
    edge_filter filter;
    if (filter_open(&filter, device, &source->format, why)) {
        pipeline_parts parts = {chosen, device, source, &filter, sink};
        pipeline_result result;
        pipeline_run(&parts, &result, why);
        if (result.frames > 0 && result.input.method && result.output.method)
            report_print(&parts, &result, why);
    }
    filter_close(&filter);
    zcb_close(device);
}

static void run(const options *chosen, failure *why)
{
    video_source source;
    if (source_open(&source, chosen, why)) {
        video_sink sink;
        if (sink_open(&sink, chosen->output, &source, why))
            run_on_device(chosen, &source, &sink, why);
        sink_close(&sink, why);
    }
    source_close(&source);
}

int main(int argc, char **argv)
{
    options chosen;
    failure why = {""};
    if (!options_parse(argc, argv, &chosen, &why)) {
        fprintf(stderr, "zcbuf-video: %s\nTry zcbuf-video --help.\n", why.text);
        return 2;
    }
    if (chosen.help)
        return fputs(options_help, stdout) == EOF || fflush(stdout) != 0;

    block_write_signals();
    run(&chosen, &why);
    if (!why.text[0])
        return 0;
    fprintf(stderr, "zcbuf-video: %s\n", why.text);
    return 1;
}
