#include "usage.h"

#include "harness.h"
#include "rig.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct watched_work {
    void (*work)(void *);
    void *argument;
    atomic_int listener; /* the descriptor that reports the calls, or -errno; 0 until known */
    atomic_bool counting;
} watched_work;

static void *run_watched(void *argument)
{
    watched_work *watched = argument;
    watched->work(watched->argument);

    struct sock_filter report_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    struct sock_fprog program = {1, &report_all};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    long listener =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    watched->listener = listener < 0 ? -errno : (int)listener;

    watched->counting = true;
    syscall(SYS_getppid); /* shows that the count works */
    watched->work(watched->argument);
    watched->counting = false;
    return NULL;
}

unsigned count_system_calls(void (*work)(void *), void *argument)
{
    watched_work watched = {.work = work, .argument = argument};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_watched, &watched) == 0);
    while (!watched.listener)
        sched_yield();
    if (watched.listener < 0) {
        pthread_join(thread, NULL);
        skip_because("seccomp cannot report system calls: %s", strerror(-watched.listener));
    }

    unsigned count = 0;
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        struct pollfd pending = {watched.listener, POLLIN, 0};
        struct seccomp_notif call = {0};
        if (poll(&pending, 1, 1) != 1 || !(pending.revents & POLLIN) ||
            ioctl(watched.listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        if (watched.counting && count++ > 0 && count < 8)
            printf("system call %d\n", call.data.nr);
        struct seccomp_notif_resp go_on = {.id = call.id,
                                           .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ioctl(watched.listener, SECCOMP_IOCTL_NOTIF_SEND, &go_on);
    }
    close(watched.listener);
    CHECK(count >= 1);
    return count - 1;
}

static struct rusage usage_of(int who)
{
    struct rusage usage;
    CHECK(getrusage(who, &usage) == 0);
    return usage;
}

long page_faults(void)
{
    struct rusage usage = usage_of(RUSAGE_THREAD);
    return usage.ru_minflt + usage.ru_majflt;
}

long times_slept(void)
{
    return usage_of(RUSAGE_THREAD).ru_nvcsw;
}

void require_usage_counts(void)
{
    /* No process gets this far without a fault and a sleep. */
    usleep(1);
    struct rusage usage = usage_of(RUSAGE_SELF);
    if (usage.ru_minflt == 0 || usage.ru_nvcsw == 0)
        skip_because("the kernel does not count page faults and sleeps");
}

__attribute__((no_sanitize("address", "thread"))) void touch_pages(void *data, size_t size)
{
    size_t page = page_size();
    for (size_t i = 0; i < size; i += page)
        ((volatile uint8_t *)data)[i] = 1;
}

size_t anonymous_bytes(void)
{
    static const char field[] = "RssAnon:";
    FILE *status = fopen("/proc/self/status", "re");
    CHECK(status);
    char line[256];
    size_t kilobytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, field, sizeof field - 1) == 0)
            kilobytes = strtoul(line + sizeof field - 1, NULL, 10);
    CHECK(fclose(status) == 0);
    if (kilobytes == 0)
        skip_because("the kernel does not count anonymous memory");
    return kilobytes * 1024;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizers' name, there if one is linked. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

size_t heap_bytes(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    skip_because("this C library does not say how much of the heap is in use");
#endif
}

/* Mesa opens these at any time, from a thread of its own. */
static bool is_in_shader_cache(DIR *folder, const char *descriptor)
{
    char path[PATH_MAX] = {0};
    return readlinkat(dirfd(folder), descriptor, path, sizeof path - 1) > 0 &&
           strstr(path, "/mesa_shader_cache");
}

size_t open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += !is_in_shader_cache(folder, entry->d_name);
    closedir(folder);
    return count;
}
