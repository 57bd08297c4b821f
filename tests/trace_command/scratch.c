#include "tests/trace_command/scratch.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 8
};

static char folder[PATH_MAX];

int enter_scratch(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/zcbuf-test.XXXXXX");
    if (!mkdtemp(folder) || chdir(folder) != 0 || mkdir("temporary", S_IRWXU) != 0)
        return -1;
    char temporary[PATH_MAX];
    return realpath("temporary", temporary) ? setenv("TMPDIR", temporary, 1) : -1;
}

int leave_scratch(void **state)
{
    (void)state;
    int left_behind = rmdir("temporary");
    return chdir("/") || SHELL("rm -rf \"$1\"", folder) || left_behind ? -1 : 0;
}

int shell(const char *script, const char *const *arguments)
{
    const char *all[MAX_ARGUMENTS + 1] = {"sh", "-c", script, "sh"};
    for (size_t i = 4; *arguments; i++) {
        assert_true(i < MAX_ARGUMENTS);
        all[i] = *arguments++;
    }
    pid_t child = 0;
    int how = 0;
    assert_int_equal(posix_spawnp(&child, "sh", NULL, NULL, (char *const *)all, environ), 0);
    assert_int_equal(waitpid(child, &how, 0), child);
    assert_true(WIFEXITED(how));
    return WEXITSTATUS(how);
}

const char *text_of(const char *path)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "re");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
    return text;
}

bool runtime_is(const char *name)
{
    const char *runtime = getenv("ZCBUF_TEST_RUNTIME");
    return runtime && strcmp(runtime, name) == 0;
}
