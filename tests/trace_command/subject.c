/* A program to trace. Its arguments are steps, which it takes in turn. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/trace_command/subject.h"

void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "subject: %s failed\n", what);
    _exit(SUBJECT_FAILED);
}

static void end_with(size_t status)
{
    exit((int)status);
}

static void die_of(size_t number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    (void)signal((int)number, SIG_DFL);
    (void)raise((int)number);
}

/* From another process, as `kill` and `timeout` do. */
static void signal_the_command(int number)
{
    pid_t command = getppid();
    pid_t sender = fork();
    if (sender == 0)
        _exit(kill(command, number) != 0);
    require(waitpid(sender, NULL, 0) == sender, "waitpid");
}

static void await_signal(size_t number)
{
    (void)signal((int)number, SIG_DFL);
    signal_the_command((int)number);
    sleep(SUBJECT_PATIENCE_SECONDS);
}

/* Exits with their number. The command passes signals on in order, so SIGUSR1 comes last. */
static void count_interrupts(size_t unused)
{
    (void)unused;
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGUSR1);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    require(write(STDOUT_FILENO, "?", 1) == 1, "write");
    int count = 0;
    while (sigtimedwait(&awaited, NULL, &(struct timespec){SUBJECT_PATIENCE_SECONDS, 0}) == SIGINT)
        if (count++ == 0)
            signal_the_command(SIGUSR1);
    exit(count);
}

static int parents_cue = -1;

/* The steps that follow are a daemon's. The parent ends when that lingers. */
static void detach(size_t unused)
{
    (void)unused;
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    if (fork() == 0) {
        setsid();
        parents_cue = ends[1];
        return;
    }
    char byte;
    close(ends[1]);
    _exit(read(ends[0], &byte, 1) == 1 ? EXIT_SUCCESS : SUBJECT_FAILED);
}

/* Until the test closes its end of the socket with this number. */
static void linger(size_t socket)
{
    char byte = 0;
    require(write(parents_cue, &byte, 1) == 1, "write");
    _exit(read((int)socket, &byte, 1) != 0);
}

/* The child has the environment as the driver's loader has left it. */
static void write_in_child(size_t bytes)
{
    char step[32];
    snprintf(step, sizeof step, "write=%zu", bytes);
    char *command[] = {program_invocation_name, step, NULL};
    pid_t child;
    int status;
    require(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0 &&
                waitpid(child, &status, 0) == child && status == 0,
            "the child");
}

static const struct step {
    const char *name;
    void (*take)(size_t number);
} steps[] = {
    {"exit", end_with},
    {"die", die_of},
    {"await", await_signal},
    {"count-interrupts", count_interrupts},
    {"detach", detach},
    {"linger", linger},
    {"child-write", write_in_child},
    {"frames", run_frames},
#ifdef ZCB_HAVE_OPENCL
    {"write", write_buffer},
    {"map-host-ptr", map_host_pointer},
    {"import", import_pages},
    {"map-plain", map_plain_buffer},
#endif
    {0},
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *number = strchr(argv[i], '=');
        if (number)
            *number++ = '\0';
        const struct step *step = steps;
        while (step->name && strcmp(step->name, argv[i]) != 0)
            step++;
        require(step->name != NULL, argv[i]);
        if (step->take)
            step->take(number ? strtoul(number, NULL, 10) : 0);
    }
    return EXIT_SUCCESS;
}
