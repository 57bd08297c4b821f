#include "tools/arm_import/process.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static import_tally private_tally;
static import_tally *counts = &private_tally;

bool copies_are_allowed(void)
{
    const char *value = secure_getenv(ALLOW_COPY_VARIABLE);
    return value && strcmp(value, "1") == 0;
}

static void map_tally(void)
{
    const char *path = secure_getenv(TALLY_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    struct stat facts;
    if (fstat(file, &facts) == 0 && facts.st_size == sizeof *counts) {
        void *mapped = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (mapped != MAP_FAILED)
            counts = mapped;
    }
    close(file);
}

import_tally *tally(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, map_tally);
    return counts;
}

void say(const char *format, ...)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char last[1024];
    char line[sizeof last];
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Paths and drivers' names must not steer the terminal. */
    for (char *at = line; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';

    pthread_mutex_lock(&lock);
    if (strcmp(line, last) != 0)
        dprintf(STDERR_FILENO, "zcbuf run: %s\n", line);
    memcpy(last, line, sizeof last);
    pthread_mutex_unlock(&lock);
}
