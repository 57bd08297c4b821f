/* zcbuf-tracking: follows points and finds people in a video. ways.cpp shows zcbuf in use. */
#include <signal.h>
#include <stdio.h>

#include "arguments.h"
#include "findings.h"
#include "run.h"

/* Makes a closed pipe or a file size limit an error from write(). */
static void block_write_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

static bool holds_a_window(const video_format *format, failure *why)
{
    return (format->width >= WINDOW_WIDTH && format->height >= WINDOW_HEIGHT) ||
           fail(why, "the frames are %ux%u, and the people detector needs at least %dx%d",
                format->width, format->height, WINDOW_WIDTH, WINDOW_HEIGHT);
}

static void run(const options *chosen, failure *why)
{
    video_source source;
    if (source_open(&source, chosen, why) && holds_a_window(&source.format, why)) {
        video_sink sink;
        if (sink_open(&sink, chosen->output, &source, why))
            run_tracking(chosen, &source, &sink, why);
        sink_close(&sink, why);
    }
    source_close(&source);
}

int main(int argc, char **argv)
{
    options chosen;
    failure why = {""};
    if (!arguments_parse(argc, argv, &chosen, &why)) {
        fprintf(stderr, "zcbuf-tracking: %s\nTry zcbuf-tracking --help.\n", why.text);
        return 2;
    }
    if (chosen.help)
        return fputs(arguments_help, stdout) == EOF || fflush(stdout) != 0;

    block_write_signals();
    run(&chosen, &why);
    if (why.text[0])
        fprintf(stderr, "zcbuf-tracking: %s\n", why.text);
    return why.text[0] != '\0';
}
