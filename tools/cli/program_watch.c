#include "tools/cli/program_watch.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SIGNAL_STATUS_BASE = 128,
    /* For children that end with the program, as after Ctrl-C. A daemon costs this much. */
    GRACE_STEPS = 100,
    GRACE_STEP_NS = 10 * 1000 * 1000,
};

static sigset_t held_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGPIPE,
                                  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&held, numbers[i]);
    return held;
}

void watch_begin(launch *program)
{
    sigset_t held = held_signals();
    sigprocmask(SIG_BLOCK, &held, &program->signal_mask);
    /* If the caller ignores this signal, the system discards the program's status. */
    (void)signal(SIGCHLD, SIG_DFL);
    /* Orphans become our children, which is how to tell whether any are left. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void watch_release(const launch *program)
{
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    sigset_t held = held_signals();
    while (sigtimedwait(&held, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &program->signal_mask, NULL);
}

static bool is_to_be_passed_on(const siginfo_t *signal, pid_t child)
{
    if (signal->si_signo == SIGCHLD || signal->si_signo == SIGPIPE)
        return false;
    /* A key reaches the terminal's whole group, and many programs take a second as "give up". */
    bool from_key = signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
    return from_key ? getpgid(child) != getpgrp() : signal->si_pid != child;
}

static int wait_for(pid_t child)
{
    sigset_t held = held_signals();
    for (;;) {
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == child)
                return status;
        siginfo_t signal;
        if (sigwaitinfo(&held, &signal) > 0 && is_to_be_passed_on(&signal, child))
            kill(child, signal.si_signo);
    }
}

static bool children_remain(void)
{
    for (int step = 0; step < GRACE_STEPS; step++) {
        pid_t ended;
        while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        if (ended < 0)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = GRACE_STEP_NS}, NULL);
    }
    return true;
}

int watch_program(launch *program, char *const *command, char *const *environment)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &program->signal_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    /* Unlike execvp, this hands no file to a shell. */
    int error = posix_spawnp(&child, command[0], NULL, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    if (error)
        return error;

    int status = wait_for(child);
    program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    program->exit_status =
        program->signal ? SIGNAL_STATUS_BASE + program->signal : WEXITSTATUS(status);
    program->outlived = children_remain();
    return 0;
}
