#include "bench/meters.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "bench/failure.h"

static double read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec * US_PER_SECOND + (double)now.tv_nsec / 1e3;
}

double wall_us(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double cpu_us(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double thread_cpu_us(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void sleep_until_us(double wall)
{
    struct timespec until = {.tv_sec = (time_t)(wall / US_PER_SECOND)};
    until.tv_nsec = (long)((wall - (double)until.tv_sec * US_PER_SECOND) * 1e3);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

static long page_faults(int whose)
{
    struct rusage usage = {0};
    getrusage(whose, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

long process_page_faults(void)
{
    return page_faults(RUSAGE_SELF);
}

long thread_page_faults(void)
{
    return page_faults(RUSAGE_THREAD);
}

bool resident_bytes(size_t *bytes)
{
    /* Not through stdio, which would allocate while memory is being counted. */
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail("cannot open /proc/self/statm: %s", strerror(errno));
    char text[128] = "";
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    const char *second_field = length > 0 ? strchr(text, ' ') : NULL;
    if (!second_field)
        return fail("cannot read /proc/self/statm");
    *bytes = strtoul(second_field, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
    return true;
}
