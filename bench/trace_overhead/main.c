/* What `zcbuf trace` costs. A traced worker and a plain one take short turns at the same frames. */
#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/failure.h"
#include "bench/meters.h"
#include "bench/statistics.h"
#include "bench/trace_overhead/worker.h"

#define SECONDS_PER_LOOP 2.0
#define KIB 1024.0

enum {
    PLAIN,
    TRACED,
    WORKERS
};

enum {
    FRAMES_PER_TURN = 12,
    TINY_FRAMES_PER_TURN = 200,
    LONG_RUN_FRAMES = 15000,
    QUICK_FRAMES = 3,
};

typedef struct worker {
    pid_t pid;
    int requests, replies;
    uint64_t uploaded_bytes;
} worker;

typedef struct session {
    const char *device;
    bool quick;
    worker workers[WORKERS];
    char report_path[32];
} session;

static bool start(worker *self, const char *const *arguments)
{
    int requests[2];
    int replies[2];
    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0)
        return fail("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, requests[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, replies[1], STDOUT_FILENO);
    int error =
        posix_spawn(&self->pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(requests[0]);
    close(replies[1]);
    self->requests = requests[1];
    self->replies = replies[0];
    return !error || fail("cannot run %s: %s", arguments[0], strerror(error));
}

static bool start_both(session *self)
{
    char program[PATH_MAX];
    char command[PATH_MAX + sizeof "zcbuf"];
    int report = memfd_create("report", 0);
    if (report < 0 || !realpath("/proc/self/exe", program))
        return fail("/proc and memfd_create are needed");
    snprintf(command, sizeof command, "%.*s/zcbuf", (int)(strrchr(program, '/') - program),
             program);
    snprintf(self->report_path, sizeof self->report_path, "/proc/self/fd/%d", report);
    const char *traced[] = {command, "trace",    "--json",     self->report_path,
                            program, "--worker", self->device, self->quick ? "--quick" : NULL,
                            NULL};
    const char *const *plain = traced + 4;
    return start(&self->workers[PLAIN], plain) && start(&self->workers[TRACED], traced);
}

static bool stop(const worker *self)
{
    int status = 0;
    return !self->pid || (close(self->requests) == 0 && waitpid(self->pid, &status, 0) > 0 &&
                          WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

static bool take_turns(session *self, request asked, size_t first, reply answers[WORKERS])
{
    if (self->quick)
        asked.frames = QUICK_FRAMES;
    for (size_t turn = 0; turn < WORKERS; turn++) {
        size_t index = (first + turn) % WORKERS;
        worker *each = &self->workers[index];
        if (write(each->requests, &asked, sizeof asked) != sizeof asked ||
            read(each->replies, &answers[index], sizeof *answers) != sizeof *answers)
            return fail("the %s worker has ended", index == PLAIN ? "plain" : "traced");
        each->uploaded_bytes += answers[index].uploaded_bytes;
    }
    return true;
}

static bool compare(session *self, frame_loop loop, const char *title, FILE *table)
{
    static series plain, traced, figure;
    plain.count = traced.count = figure.count = 0;
    request asked = {loop, loop == LOOP_TINY ? TINY_FRAMES_PER_TURN : FRAMES_PER_TURN};
    reply answers[WORKERS] = {0};
    /* The first turn compiles and proves. */
    if (!take_turns(self, asked, PLAIN, answers))
        return false;
    double end_us = wall_us() + (self->quick ? 0 : SECONDS_PER_LOOP * US_PER_SECOND);
    for (size_t round = 0; round < WORKERS || wall_us() < end_us; round++) {
        if (!take_turns(self, asked, round, answers))
            return false;
        double without = answers[PLAIN].median_us;
        double with = answers[TRACED].median_us;
        series_add(&plain, without);
        series_add(&traced, with);
        series_add(&figure,
                   loop == LOOP_TINY ? (with - without) / CALLS_PER_TINY_FRAME : with / without);
    }
    fprintf(table, "%-22s%9.1f %9.1f   %.3f +- %.3f %s\n", title, series_median(&plain),
            series_median(&traced), series_median(&figure), series_error(&figure),
            loop == LOOP_TINY ? "us a call (at most 10 on a GPU)" : "times (at most 1.05 on PoCL)");
    return true;
}

static double growth_kib(const reply *before, const reply *after)
{
    return ((double)after->resident_bytes - (double)before->resident_bytes) / KIB;
}

static bool watch_memory(session *self, FILE *table)
{
    request asked = {LOOP_TINY, self->quick ? QUICK_FRAMES : LONG_RUN_FRAMES};
    reply before[WORKERS] = {0};
    reply after[WORKERS] = {0};
    if (!take_turns(self, asked, PLAIN, before) || !take_turns(self, asked, PLAIN, after))
        return false;
    fprintf(table,
            "Over %u more calls, resident memory grew by %.0f KiB plain and %.0f KiB traced\n",
            asked.frames * CALLS_PER_TINY_FRAME, growth_kib(&before[PLAIN], &after[PLAIN]),
            growth_kib(&before[TRACED], &after[TRACED]));
    return true;
}

/* A tracer that saw nothing would look cheap. */
static bool saw_the_uploads(const session *self)
{
    json_t *report = json_load_file(self->report_path, 0, NULL);
    double seen =
        json_number_value(json_object_get(json_object_get(report, "totals"), "to_device_bytes"));
    json_decref(report);
    double sent = (double)self->workers[TRACED].uploaded_bytes;
    return seen >= sent || fail("the tracer saw only %.0f of %.0f bytes uploaded", seen, sent);
}

static bool measure(session *self)
{
    static const char *const titles[FRAME_LOOPS] = {[LOOP_ZCBUF] = "1080p gray, zcbuf",
                                                    [LOOP_COPIES] = "1080p gray, copies",
                                                    [LOOP_TINY] = "tiny frames, copies"};
    (void)signal(SIGPIPE, SIG_IGN);
    /* The figures are held back until the report has vouched for them. */
    char text[1024] = "";
    FILE *table = fmemopen(text, sizeof text, "w");
    if (!table)
        return fail("out of memory");
    fprintf(table, "%-22s%9s %9s   %s\n", "Median frame, us", "plain", "traced", "cost");
    bool is_well = start_both(self);
    for (frame_loop loop = 0; is_well && loop < FRAME_LOOPS; loop++)
        is_well = compare(self, loop, titles[loop], table);
    is_well = is_well && watch_memory(self, table);
    (void)fclose(table);
    for (size_t i = 0; i < WORKERS; i++)
        is_well = stop(&self->workers[i]) ? is_well : is_well && fail("a worker failed at its end");
    if (!is_well || !saw_the_uploads(self))
        return false;
    fputs(text, stdout);
    return true;
}

int main(int argc, char **argv)
{
    session self = {0};
    bool is_worker = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--worker") == 0) {
            is_worker = true;
        } else if (strcmp(argv[i], "--quick") == 0) {
            self.quick = true;
        } else if (argv[i][0] != '-' && !self.device) {
            self.device = argv[i];
        } else {
            fputs("usage: zcbuf-trace-overhead [--quick] [DEVICE]\n"
                  "--quick exercises everything and measures nothing.\n",
                  stderr);
            return 2;
        }
    }
    if (!self.device)
        self.device = "auto";
    if (is_worker ? serve_requests(self.device, self.quick) : measure(&self))
        return EXIT_SUCCESS;
    fprintf(stderr, "zcbuf-trace-overhead: %s\n", bench_error());
    return EXIT_FAILURE;
}
