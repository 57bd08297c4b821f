/* zcbuf trace: runs a program with the tracer inside it, and reports. */
#include <limits.h>
#include <string.h>
#include <time.h>

#include "tools/cli/command.h"
#include "tools/cli/launch.h"
#include "tools/cli/prover.h"
#include "tools/cli/trace_arguments.h"
#include "tools/trace/report/report.h"

#define TRACER "libzcbuf-trace.so"
#define CUDA_INJECTION "CUDA_INJECTION64_PATH"

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* CUDA takes one library, and the user's choice stands. */
static const char *other_cuda_injection(void)
{
    const char *path = getenv(CUDA_INJECTION);
    return path && path[0] ? path : NULL;
}

static bool run_traced(launch *program, const trace_arguments *arguments, trace_run *run)
{
    char folder[sizeof TRACE_FOLDER_VARIABLE + PATH_MAX];
    char injection[sizeof CUDA_INJECTION + PATH_MAX];
    snprintf(folder, sizeof folder, TRACE_FOLDER_VARIABLE "=%s", program->folder);
    snprintf(injection, sizeof injection, CUDA_INJECTION "=%s", program->library);
    char *settings[5] = {folder, "ZE_ENABLE_TRACING_LAYER=1"};
    size_t count = 2;
    if (!other_cuda_injection())
        settings[count++] = injection;
    if (arguments->timeline.path)
        settings[count++] = TRACE_TIMELINE_VARIABLE "=1";

    uint64_t begin_ns = now_ns();
    bool ran = launch_run(program, arguments->command, settings);
    run->command = arguments->command;
    run->exit_status = program->exit_status;
    run->signal = program->signal;
    run->begin_ns = begin_ns;
    run->end_ns = now_ns();
    return ran;
}

static bool note_blind_spots(const launch *program, trace_run *run)
{
    if (program->out_of_reach &&
        !trace_add_note(run, true,
                        "%s %s, so the tracer cannot be preloaded into it. Trace a plain, "
                        "dynamically linked program.",
                        run->command[0], program->out_of_reach))
        return false;
    if (other_cuda_injection() &&
        !trace_add_note(run, true,
                        "CUDA cannot be traced while " CUDA_INJECTION " names another tool (%s). "
                        "Unset it.",
                        other_cuda_injection()))
        return false;
    /* One that is being traced has become a gap already. */
    return !program->outlived ||
           trace_add_note(
               run, false,
               "Another process outlived the program. Its later use of a GPU is not counted.");
}

static bool write_file(output_file *file, const trace_report *report,
                       bool (*write)(const trace_report *, FILE *))
{
    return !file->path || (output_begin(file) && output_end(file, write(report, file->stream)));
}

static int report_on(const trace_run *run, trace_arguments *arguments)
{
    trace_report *report = trace_report_create(run);
    if (!report)
        return complain("out of memory");
    bool passed = !arguments->is_gate || trace_report_gate(report, arguments->allowed_bytes);
    /* A reader that has left must not keep the other outputs from being written. */
    (void)signal(SIGPIPE, SIG_IGN);
    trace_report_print(report, stderr);
    bool has_json = write_file(&arguments->json, report, trace_report_write_json);
    bool has_timeline = write_file(&arguments->timeline, report, trace_report_write_timeline);
    trace_report_destroy(report);
    return passed && has_json && has_timeline ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int trace(trace_arguments *arguments)
{
    launch program;
    if (!launch_prepare(&program, TRACER))
        return EXIT_FAILURE;
    trace_run run = {0};
    bool ran = run_traced(&program, arguments, &run);
    bool gathered = ran && trace_collect(program.folder, &run) && note_blind_spots(&program, &run);
    launch_clean_up(&program);

    int status = EXIT_FAILURE;
    if (gathered && prove_run(&run, arguments->proof_seconds))
        status = report_on(&run, arguments);
    else if (ran)
        complain("out of memory");
    trace_run_free(&run);
    return program.exit_status ? program.exit_status : status;
}

int trace_command(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], PROVER_OPTION) == 0)
        return prove_in_child(argc - 2, argv + 2);
    trace_arguments arguments;
    int status = trace_read_arguments(argc, argv, &arguments);
    if (!arguments.command)
        return status;
    status = outputs_check(&arguments.json, &arguments.timeline) ? trace(&arguments) : EXIT_FAILURE;
    output_abandon(&arguments.json);
    output_abandon(&arguments.timeline);
    return status;
}
