/* Scenes in which what counts is that nothing is lost. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent.h"
#include "subject.h"

static void idle(char **arguments)
{
    (void)arguments;
}

static void one_call(char **arguments)
{
    (void)arguments;
    errno = EDOM;
    agent_copy(7);
    trace_remark("%s", HOSTILE_TEXT);
    REQUIRE(errno == EDOM);
}

static void times(char **arguments)
{
    (void)arguments;
    trace_device device = {.name = "first\0left over"};
    REQUIRE(trace_add_device(&device) == 0);
    REQUIRE(trace_add_device(&(trace_device){.name = "first"}) == 0);
    trace_call call = {"clMap", trace_here(), AGENT_COPY, 10, 1000, 1100, 30, 60};
    call.kind.device = trace_add_device(&(trace_device){.name = "second"});
    trace_slot slot = trace_record(&call);
    call.kind.action = TRACE_WAIT;
    call.copy_ns = 0;
    trace_record(&call);
    call.begin_ns = 2000;
    call.end_ns = 2070;
    trace_record(&call);
    trace_add_time(slot, 5, 4);
    trace_device_span(slot, 10, 1500, 1600);
}

static void *copy_often(void *unused)
{
    for (int i = 0; i < CALLS_PER_THREAD; i++)
        agent_copy(3);
    return unused;
}

static void wait_for_success(pid_t child)
{
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void forks_among_threads(char **arguments)
{
    (void)arguments;
    trace_here(); /* a fork in the middle of its dlopen would be as unsafe as in any other */
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, copy_often, NULL) == 0);
    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(100);
            agent_copy(1000);
            _exit(0);
        }
        wait_for_success(child);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void fork_and_exec(char **arguments)
{
    (void)arguments;
    trace_call call = {"clCopy", trace_here(), AGENT_COPY, 1, 1, 2, 0, 0};
    call.kind.device = trace_add_device(&(trace_device){.name = "inherited"});
    trace_attach(TRACE_CUDA);
    trace_record(&call);
    pid_t child = fork();
    if (child == 0) {
        call.bytes = 100;
        trace_record(&call);
        execl("/proc/self/exe", "replacement", "one_call", (char *)NULL);
        _exit(1);
    }
    wait_for_success(child);
    if ((child = fork()) == 0)
        exit(0);
    wait_for_success(child);
    trace_record(&call);
}

static void die(char **arguments)
{
    int number = (int)strtol(arguments[0], NULL, 10);
    copy_often(NULL);
    REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void daemonise(char **arguments)
{
    REQUIRE(clearenv() == 0 && setenv("CHOSEN", "early", 1) == 0 && chdir("/usr") == 0);
    agent_copy(1);
    REQUIRE(clearenv() == 0 && chdir("/") == 0);

    /* The program's own files take the numbers of all that was open. */
    for (int descriptor = 3; descriptor < 64; descriptor++)
        close(descriptor);
    int file = open(arguments[0], O_RDWR | O_CREAT, 0600);
    REQUIRE(file == 3 && pwrite(file, "mine", 4, 0) == 4);
    for (int descriptor = 4; descriptor < 64; descriptor++)
        REQUIRE(dup(file) == descriptor);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, copy_often, NULL) == 0);
    pthread_join(thread, NULL);
    REQUIRE(lseek(file, 0, SEEK_CUR) == 0);
}

static long resident_pages(void)
{
    char text[128];
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    const char *space = strchr(text, ' ');
    REQUIRE(space);
    return strtol(space, NULL, 10);
}

static void long_run(char **arguments)
{
    (void)arguments;
    long halfway = 0;
    for (int i = 0; i < LONG_RUN_CALLS; i++) {
        agent_copy(i);
        if (i == LONG_RUN_CALLS / 2)
            halfway = resident_pages();
    }
    /* Eight bytes for each call would be twice as much. */
    REQUIRE((resident_pages() - halfway) * sysconf(_SC_PAGESIZE) < 2L * LONG_RUN_CALLS);
}

static void many_kinds(char **arguments)
{
    trace_kind kind = AGENT_COPY;
    kind.action = (uint8_t)strtol(arguments[0], NULL, 10);
    for (int i = 0; i < MANY_KINDS; i++) {
        kind.flags = (uint16_t)i;
        agent_call(kind, i);
    }
}

static void many_notes(char **arguments)
{
    (void)arguments;
    for (int i = 0; i < 1000; i++) {
        trace_device device = {0};
        snprintf(device.name, sizeof device.name, "%d", i);
        trace_kind kind = AGENT_COPY;
        kind.device = trace_add_device(&device);
        agent_call(kind, 1);
        trace_remark("Remark %d.", i / 2);
    }
    trace_gap("One too many.");
}

static void limited(char **arguments)
{
    __rlimit_resource_t resource = strcmp(arguments[0], "size") == 0 ? RLIMIT_FSIZE : RLIMIT_NOFILE;
    struct rlimit before;
    REQUIRE(getrlimit(resource, &before) == 0);
    REQUIRE(setrlimit(resource, &(struct rlimit){3, before.rlim_max}) == 0);
    one_call(NULL);
    REQUIRE(setrlimit(resource, &before) == 0);
}

static void stop(char **arguments)
{
    (void)arguments;
    agent_copy(7);
    REQUIRE(raise(SIGSTOP) == 0);
}

const scene count_scenes[] = {
    {"idle", idle},
    {"one_call", one_call},
    {"times", times},
    {"forks_among_threads", forks_among_threads},
    {"fork_and_exec", fork_and_exec},
    {"die", die},
    {"daemonise", daemonise},
    {"long_run", long_run},
    {"many_kinds", many_kinds},
    {"many_notes", many_notes},
    {"limited", limited},
    {"stop", stop},
    {NULL, NULL},
};
