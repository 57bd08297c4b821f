#include "tests/cli/invoke.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 32,
    MAX_BUILT_FILES = 64,
};

const char *built(const char *name)
{
    static char paths[MAX_BUILT_FILES][PATH_MAX];
    char path[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", path));
    size_t folder_size = (size_t)(strrchr(path, '/') + 1 - path);
    snprintf(path + folder_size, sizeof path - folder_size, "%s", name);

    size_t i = 0;
    while (paths[i][0] && strcmp(paths[i], path) != 0)
        assert_true(++i < MAX_BUILT_FILES);
    return memcpy(paths[i], path, sizeof path);
}

static char *read_and_close(int file)
{
    off_t size = lseek(file, 0, SEEK_END);
    char *text = calloc((size_t)size + 1, 1);
    assert_non_null(text);
    assert_int_equal(pread(file, text, (size_t)size, 0), size);
    close(file);
    return text;
}

const outcome *invoke(int status, const char *const *arguments)
{
    static outcome last;
    free(last.out);
    free(last.err);
    json_decref(last.json);
    last = (outcome){0};

    char *argv[MAX_ARGUMENTS + 2] = {(char *)built("zcbuf")};
    for (size_t i = 0; arguments[i]; i++) {
        assert_true(i < MAX_ARGUMENTS);
        argv[i + 1] = (char *)arguments[i];
    }
    int out = memfd_create("out", MFD_CLOEXEC);
    int err = memfd_create("err", MFD_CLOEXEC);
    assert_true(out >= 0 && err >= 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    pid_t child = 0;
    assert_int_equal(posix_spawn(&child, argv[0], &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    int how = 0;
    assert_int_equal(waitpid(child, &how, 0), child);

    last.out = read_and_close(out);
    last.err = read_and_close(err);
    last.json = json_loads(last.out, 0, NULL);
    /* Passed on, since drivers that check the rules report there. */
    fputs(last.err, stderr);
    assert_true(WIFEXITED(how));
    assert_int_equal(WEXITSTATUS(how), status);
    return &last;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

static json_t *member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (!value)
        fail_msg("there is no \"%s\"", key);
    return value;
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(member(object, key));
    assert_non_null(text);
    return text;
}

double number_at(const json_t *object, const char *key)
{
    const json_t *value = member(object, key);
    assert_true(json_is_number(value));
    return json_number_value(value);
}

json_t *array_at(const json_t *object, const char *key)
{
    json_t *value = member(object, key);
    assert_true(json_is_array(value));
    return value;
}

json_t *find_item(const json_t *document, const char *array, const char *workload, const char *key,
                  const char *text)
{
    const json_t *items = array_at(document, array);
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        if (strcmp(text_at(item, "workload"), workload) == 0 &&
            strcmp(text_at(item, key), text) == 0)
            return item;
    }
    return NULL;
}
