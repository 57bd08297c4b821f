#include "tools/cli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The child's end of the pipe: one JSON document a line. Drivers print to the other three. */
    CHANNEL = 3,
    LONGEST_MESSAGE = 1 << 18,
    POLL_MS = 10,
    SECONDS_TO_DIE = 10,
};

typedef struct watch {
    pid_t pid;
    int channel; /* -1 once the child has closed it */
    char *pending;
    size_t pending_size;
    double step_began;
    bool said_done;
    child_result result;
} watch;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    interrupted = number;
}

void child_take_interrupts(bool on)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (signal(numbers[i], on ? note_interrupt : SIG_DFL) == SIG_IGN)
            (void)signal(numbers[i], SIG_IGN);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static _Noreturn void become_child(char *const *arguments, char *const *environment, int channel,
                                   pid_t parent)
{
    /* A group of its own takes in the compilers that drivers start. Ctrl-C then reaches only the
     * parent, whose death is passed on. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    (void)signal(SIGTTOU, SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});

    int high = fcntl(channel, F_DUPFD_CLOEXEC, CHANNEL + 1);
    int flags = fcntl(STDERR_FILENO, F_GETFD);
    bool has_stderr = flags >= 0 && !(flags & FD_CLOEXEC);
    close(STDIN_FILENO);
    open("/dev/null", O_RDWR);
    dup2(has_stderr ? STDERR_FILENO : STDIN_FILENO, STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    dup2(high, CHANNEL);
    execve("/proc/self/exe", arguments, environment);
    dprintf(CHANNEL, "{\"errno\": %d}\n", errno);
    _exit(EXIT_FAILURE);
}

static void take_message(watch *child, const char *line, size_t size)
{
    json_t *message = json_loadb(line, size, 0, NULL);
    json_t *known = json_object_get(message, "known");
    const char *step = json_string_value(json_object_get(message, "step"));
    if (known) {
        json_decref(child->result.known);
        child->result.known = json_incref(known);
        snprintf(child->result.step, sizeof child->result.step, "%s", step ? step : "exiting");
        child->said_done = !step;
        child->step_began = seconds_now();
    } else if (json_object_get(message, "errno")) {
        child->result.end = CHILD_NOT_STARTED;
        child->result.detail = (int)json_integer_value(json_object_get(message, "errno"));
    }
    json_decref(message);
}

/* False if nothing came within the time. */
static bool receive(watch *child, int milliseconds)
{
    struct pollfd channel = {.fd = child->channel, .events = POLLIN};
    if (poll(&channel, 1, milliseconds) <= 0)
        return false;
    if (child->pending_size == LONGEST_MESSAGE)
        child->pending_size = 0;
    ssize_t got = read(child->channel, child->pending + child->pending_size,
                       LONGEST_MESSAGE - child->pending_size);
    if (got <= 0) {
        close(child->channel);
        child->channel = -1;
        return false;
    }
    child->pending_size += (size_t)got;
    for (char *end; (end = memchr(child->pending, '\n', child->pending_size));) {
        size_t size = (size_t)(end + 1 - child->pending);
        take_message(child, child->pending, size);
        child->pending_size -= size;
        memmove(child->pending, end + 1, child->pending_size);
    }
    return true;
}

/* Leaves the child unreaped, so that its number still names its group. The end of the pipe is no
 * sign: a process that the driver forked may hold it open. */
static bool has_ended(const watch *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static bool ends_within(watch *child, double limit_seconds, bool heeds_interrupts)
{
    child->step_began = seconds_now();
    while (!has_ended(child)) {
        if (heeds_interrupts && interrupted)
            return false;
        if (!receive(child, POLL_MS) && seconds_now() - child->step_began > limit_seconds)
            return false;
    }
    return true;
}

static void supervise(watch *child, double limit_seconds)
{
    bool in_time = ends_within(child, limit_seconds, true);
    kill(-child->pid, SIGKILL);
    if (!ends_within(child, SECONDS_TO_DIE, false)) {
        child->result.end = CHILD_STUCK;
        return;
    }
    int status = 0;
    waitpid(child->pid, &status, 0);
    while (receive(child, 0))
        continue;

    if (child->result.end == CHILD_NOT_STARTED)
        return;
    child->result.detail = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    if (!in_time)
        child->result.end = interrupted ? CHILD_INTERRUPTED : CHILD_TIMED_OUT;
    else if (WIFSIGNALED(status))
        child->result.end = CHILD_SIGNALLED;
    else if (child->result.detail || !child->said_done)
        child->result.end = CHILD_EXITED;
}

child_result child_run(char *const *arguments, double limit_seconds)
{
    return child_run_in(environ, NULL, arguments, limit_seconds);
}

child_result child_run_in(char *const *environment, const char *folder, char *const *arguments,
                          double limit_seconds)
{
    static char pending[LONGEST_MESSAGE];
    /* If the caller ignores this signal, the system discards the child's status. */
    (void)signal(SIGCHLD, SIG_DFL);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (child_result){.end = CHILD_NOT_STARTED, .detail = errno};
    pid_t parent = getpid();
    watch child = {
        .pid = fork(), .channel = ends[0], .pending = pending, .result.step = "starting"};
    if (child.pid == 0) {
        /* The folder matters only to relative paths, and the program may have removed it. */
        if (folder && chdir(folder) != 0)
            errno = 0;
        become_child(arguments, environment, ends[1], parent);
    }
    if (child.pid < 0)
        child.result = (child_result){.end = CHILD_NOT_STARTED, .detail = errno};
    close(ends[1]);
    if (child.pid > 0) {
        setpgid(child.pid, child.pid); /* in case the child has yet to */
        supervise(&child, limit_seconds);
    }
    if (child.channel >= 0)
        close(child.channel);
    return child.result;
}

void child_describe_fate(const child_result *child, double limit_seconds, char *text, size_t size)
{
    if (child->end == CHILD_NOT_STARTED)
        snprintf(text, size, "no child process could be started: %s", strerror(child->detail));
    else if (child->end == CHILD_SIGNALLED)
        snprintf(text, size, "the examination crashed with signal %d (%s) while %s", child->detail,
                 strsignal(child->detail), child->step);
    else if (child->end == CHILD_INTERRUPTED)
        snprintf(text, size, "the examination was interrupted while %s", child->step);
    else if (child->end == CHILD_EXITED)
        snprintf(text, size, "the examination was ended with status %d while %s", child->detail,
                 child->step);
    else
        snprintf(text, size, "the driver gave no answer for %g s while %s%s", limit_seconds,
                 child->step, child->end == CHILD_STUCK ? ", and is stuck in the kernel" : "");
}

bool child_attach(void)
{
    struct stat facts;
    return fstat(CHANNEL, &facts) == 0 && S_ISFIFO(facts.st_mode) &&
           fcntl(CHANNEL, F_SETFD, FD_CLOEXEC) == 0;
}

void child_begin_step(const char *step, json_t *known)
{
    json_t *message = json_pack("{s:o, s:O}", "step", json_text(step), "known", known);
    char *line = json_dumps(message, JSON_COMPACT);
    if (!line || dprintf(CHANNEL, "%s\n", line) < 0)
        _exit(EXIT_FAILURE);
    free(line);
    json_decref(message);
}
