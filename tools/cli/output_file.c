#include "tools/cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli/command.h"

typedef struct trial {
    struct stat facts;
    bool created;
} trial;

static bool fail(const output_file *file)
{
    complain("cannot write '%s': %s", file->path, strerror(errno));
    return false;
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static int standard_stream_at(const char *path)
{
    struct stat wanted;
    struct stat standard;
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
        if (stat(path, &wanted) == 0 && fstat(number, &standard) == 0 &&
            is_same_file(&wanted, &standard))
            return number;
    return -1;
}

static bool keep_open(output_file *file, int descriptor)
{
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    return file->stream || fail(file);
}

static bool try_file(output_file *file, trial *tried)
{
    if (!file->path)
        return true;
    /* Opening /dev/stdout anew would write over what the program has put there. */
    int standard = standard_stream_at(file->path);
    if (standard >= 0)
        return keep_open(file, fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));

    int descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, DEFFILEMODE);
    tried->created = descriptor >= 0;
    if (descriptor < 0 && errno == EEXIST)
        descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_CREAT, DEFFILEMODE);
    /* A pipe's reader would take a close for the end. */
    if (descriptor < 0 || fstat(descriptor, &tried->facts) != 0 || !S_ISREG(tried->facts.st_mode))
        return keep_open(file, descriptor);
    close(descriptor);
    return true;
}

bool outputs_check(output_file *first, output_file *second)
{
    trial one = {0};
    trial other = {0};
    bool usable = try_file(first, &one) && try_file(second, &other);
    if (usable && S_ISREG(one.facts.st_mode) && is_same_file(&one.facts, &other.facts)) {
        complain("'%s' and '%s' are the same file", first->path, second->path);
        usable = false;
    }
    if (one.created)
        unlink(first->path);
    if (other.created)
        unlink(second->path);
    return usable;
}

bool output_begin(output_file *file)
{
    if (!file->stream)
        file->stream = fopen(file->path, "we");
    return file->stream || fail(file);
}

bool output_end(output_file *file, bool written)
{
    written = written && !ferror(file->stream);
    written = fclose(file->stream) == 0 && written;
    file->stream = NULL;
    return written || fail(file);
}

void output_abandon(output_file *file)
{
    if (file->stream)
        (void)fclose(file->stream);
    file->stream = NULL;
}
