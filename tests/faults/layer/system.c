/* The library's calls to libc. Those that only give something back never fail. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "plan.h"

static atomic_long blocks, mapped_bytes, threads;

fault_holdings fault_held(void)
{
    return (fault_holdings){blocks, mapped_bytes, threads};
}

static bool refuse(const call_site *site, int error)
{
    bool fails = plan_fails(site);
    if (fails)
        errno = error;
    return fails;
}

#define HEAP_FAILS(name) refuse(SITE(name, CALL_HEAP, "no memory"), ENOMEM)
#define FAILS(name, error) refuse(SITE(name, CALL_SYSTEM, strerror(error)), error)

static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

static long whole_pages(size_t size)
{
    long page = sysconf(_SC_PAGESIZE);
    return ((long)size + page - 1) / page * page;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names */
#define WRAPPER(type, name, parameters)                                                            \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    type __wrap_##name parameters

/* One that gives -1 and sets errno. */
#define PLAIN(type, name, error, parameters, ...)                                                  \
    WRAPPER(type, name, parameters)                                                                \
    {                                                                                              \
        return FAILS(#name, error) ? -1 : __real_##name(__VA_ARGS__);                              \
    }

PLAIN(int, fstatfs, ENOMEM, (int fd, struct statfs *facts), fd, facts)
PLAIN(int, ftruncate, ENOSPC, (int fd, off_t size), fd, size)
PLAIN(int, madvise, ENOMEM, (void *start, size_t size, int advice), start, size, advice)
PLAIN(int, mincore, ENOMEM, (void *start, size_t size, unsigned char *found), start, size, found)
PLAIN(ssize_t, pread, ENOMEM, (int fd, void *to, size_t size, off_t at), fd, to, size, at)
PLAIN(ssize_t, read, EIO, (int fd, void *to, size_t size), fd, to, size)
PLAIN(int, sched_getaffinity, EINVAL, (pid_t id, size_t size, cpu_set_t *set), id, size, set)
PLAIN(int, ppoll, ENOMEM,
      (struct pollfd * fds, nfds_t count, const struct timespec *limit, const sigset_t *mask), fds,
      count, limit, mask)

/* For as long as this fails, nobody can tell whether a driver has closed what it was lent. */
WRAPPER(int, fstat, (int fd, struct stat *facts))
{
    call_site *site = SITE("fstat", CALL_SYSTEM, strerror(ENOMEM));
    site->never_lasts = true;
    return refuse(site, ENOMEM) ? -1 : __real_fstat(fd, facts);
}

WRAPPER(void *, malloc, (size_t size))
{
    return HEAP_FAILS("malloc") ? NULL : counted(__real_malloc(size));
}

WRAPPER(void *, calloc, (size_t count, size_t size))
{
    return HEAP_FAILS("calloc") ? NULL : counted(__real_calloc(count, size));
}

WRAPPER(void *, realloc, (void *old, size_t size))
{
    if (HEAP_FAILS("realloc"))
        return NULL;
    return old ? __real_realloc(old, size) : counted(__real_realloc(NULL, size));
}

WRAPPER(char *, strdup, (const char *text))
{
    return HEAP_FAILS("strdup") ? NULL : counted(__real_strdup(text));
}

WRAPPER(char *, realpath, (const char *path, char *to))
{
    if (HEAP_FAILS("realpath"))
        return NULL;
    return to ? __real_realpath(path, to) : counted(__real_realpath(path, NULL));
}

WRAPPER(int, scandir,
        (const char *folder, struct dirent ***entries, int (*keep)(const struct dirent *),
         int (*compare)(const struct dirent **, const struct dirent **)))
{
    int count = HEAP_FAILS("scandir") ? -1 : __real_scandir(folder, entries, keep, compare);
    blocks += count >= 0 && *entries ? count + 1 : 0;
    return count;
}

WRAPPER(void, free, (void *block))
{
    blocks -= block != NULL;
    __real_free(block);
}

WRAPPER(void *, mmap, (void *start, size_t size, int protection, int flags, int fd, off_t at))
{
    if (FAILS("mmap", ENOMEM))
        return MAP_FAILED;
    start = __real_mmap(start, size, protection, flags, fd, at);
    mapped_bytes += start == MAP_FAILED ? 0 : whole_pages(size);
    return start;
}

WRAPPER(int, munmap, (void *start, size_t size))
{
    mapped_bytes -= whole_pages(size);
    return __real_munmap(start, size);
}

WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *argument))
{
    if (plan_fails(SITE("pthread_create", CALL_SYSTEM, "threads")))
        return EAGAIN;
    int error = __real_pthread_create(thread, how, run, argument);
    threads += !error;
    return error;
}

WRAPPER(int, pthread_join, (pthread_t thread, void **result))
{
    threads--;
    return __real_pthread_join(thread, result);
}

WRAPPER(int, pthread_atfork, (void (*before)(void), void (*parent)(void), void (*child)(void)))
{
    return HEAP_FAILS("pthread_atfork") ? ENOMEM : __real_pthread_atfork(before, parent, child);
}

WRAPPER(FILE *, fopen, (const char *path, const char *how))
{
    return FAILS("fopen", EMFILE) ? NULL : __real_fopen(path, how);
}

/* Only a read that really fails sets the stream's flag. */
WRAPPER(char *, fgets, (char *to, int size, FILE *file))
{
    if (FAILS("fgets", EISDIR)) {
        int folder = openat(AT_FDCWD, "/", O_RDONLY | O_CLOEXEC);
        dup3(folder, fileno(file), O_CLOEXEC);
        close(folder);
        __fpurge(file);
    }
    return __real_fgets(to, size, file);
}

/* The library never has open create a file. */
WRAPPER(int, open, (const char *path, int flags, ...))
{
    return FAILS("open", EMFILE) ? -1 : __real_open(path, flags);
}

#define NEXT_WORD(list) va_arg(list, long)

WRAPPER(int, fcntl, (int fd, int command, ...))
{
    va_list rest;
    va_start(rest, command);
    long argument = NEXT_WORD(rest);
    va_end(rest);
    /* The others fail only for a descriptor that is not open, or not of the right kind. */
    bool can_fail = command == F_DUPFD_CLOEXEC || command == F_ADD_SEALS;
    return can_fail && FAILS("fcntl", EMFILE) ? -1 : __real_fcntl(fd, command, argument);
}

WRAPPER(int, ioctl, (int fd, unsigned long request, ...))
{
    va_list rest;
    va_start(rest, request);
    long argument = NEXT_WORD(rest);
    va_end(rest);
    return FAILS("ioctl", ENOMEM) ? -1 : __real_ioctl(fd, request, argument);
}

WRAPPER(long, syscall, (long number, ...))
{
    long words[5];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < 5; i++)
        words[i] = NEXT_WORD(rest);
    va_end(rest);
    if (number != SYS_futex && FAILS("syscall", EMFILE))
        return -1;
    return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], 0L);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
