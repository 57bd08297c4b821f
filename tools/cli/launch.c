#include "tools/cli/launch.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli/command.h"
#include "tools/cli/program_file.h"
#include "tools/cli/program_watch.h"

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    OPEN_FOLDERS = 8,
};

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

/* The file's own name stays, even if it is a link. */
static bool is_in(const char *place, const char *name, char found[PATH_MAX])
{
    char folder[PATH_MAX];
    return realpath(place, folder) && join(found, folder, name) && access(found, R_OK) == 0;
}

/* Relative to the command, so that an installation can be moved. */
static bool is_installed(const char *home, const char *name, char found[PATH_MAX])
{
    char place[PATH_MAX];
    return join(place, home, INSTALLED_LAYERS) && is_in(place, name, found);
}

static bool find_library(char found[PATH_MAX], const char *name)
{
    char home[PATH_MAX];
    if (!realpath("/proc/self/exe", home)) {
        complain("cannot find the command's own file: %s", strerror(errno));
        return false;
    }
    strrchr(home, '/')[1] = '\0';
    if (is_in(home, name, found) || is_installed(home, name, found))
        return true;
    complain("cannot find %s in %s or in %s%s", name, home, home, INSTALLED_LAYERS);
    return false;
}

/* The loaders split their lists at colons and spaces, expand $NAME, and know no quoting. */
static bool fits_in_a_list(const char *path)
{
    return !strpbrk(path, ": \t\n$");
}

static bool make_root(launch *program, bool for_a_link)
{
    char resolved[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    /* Absolute, since the program may change its folder. */
    parent = parent ? realpath(parent, resolved) : NULL;
    if (!parent || (for_a_link && !fits_in_a_list(parent)))
        parent = "/tmp";
    if (join(program->root, parent, "zcbuf-XXXXXX") && mkdtemp(program->root))
        return true;
    complain("cannot make a folder in %s: %s", parent, strerror(errno));
    program->root[0] = '\0';
    return false;
}

static bool link_library(launch *program, const char *name)
{
    char target[PATH_MAX];
    memcpy(target, program->library, sizeof target);
    return join(program->library, program->root, name) && symlink(target, program->library) == 0;
}

static bool make_folders(launch *program, const char *library_name)
{
    bool needs_link = !fits_in_a_list(program->library);
    if (!make_root(program, needs_link))
        return false;
    if (join(program->folder, program->root, "files") && mkdir(program->folder, S_IRWXU) == 0 &&
        (!needs_link || link_library(program, library_name)))
        return true;
    complain("cannot write in %s: %s", program->root, strerror(errno));
    return false;
}

bool launch_prepare(launch *program, const char *library_name)
{
    *program = (launch){.exit_status = EXIT_FAILURE};
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, library_name)) {
        complain("this command cannot run inside itself: LD_PRELOAD already has %s, and the outer "
                 "command follows child processes",
                 library_name);
        return false;
    }
    if (!find_library(program->library, library_name))
        return false;
    watch_begin(program);
    if (make_folders(program, library_name))
        return true;
    launch_clean_up(program);
    return false;
}

/* NAME=first:second, to be freed. Either part may be NULL. */
static char *list_setting(const char *name, const char *first, const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    char *setting = NULL;
    if (asprintf(&setting, "%s=%s%s%s", name, first, *first && *second ? ":" : "", second) < 0)
        return NULL;
    return setting;
}

static size_t count_of(char *const *list)
{
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

/* Adds the settings whose names are not there yet. */
static void add_new(char **environment, char *const *settings)
{
    for (; *settings; settings++) {
        size_t name_size = strcspn(*settings, "=") + 1;
        char **slot = environment;
        while (*slot && strncmp(*slot, *settings, name_size) != 0)
            slot++;
        if (!*slot)
            *slot = *settings;
    }
}

static int run_injected(launch *program, char *const *command, char *const *settings)
{
    /* The first preloaded library is nearest to the program, but the last layer. */
    char *lists[] = {
        list_setting("LD_PRELOAD", program->library, getenv("LD_PRELOAD")),
        list_setting("OPENCL_LAYERS", getenv("OPENCL_LAYERS"), program->library),
        /* AddressSanitizer gives up when it is not first, lest malloc be replaced. It is not. */
        list_setting("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS")),
        /* LeakSanitizer guesses the size of a thread-local block that comes with dlopen, as
         * libunwind's does, and can crash on it. AddressSanitizer reads this variable too. */
        list_setting("LSAN_OPTIONS", "intercept_tls_get_addr=0", getenv("LSAN_OPTIONS")),
        NULL,
    };
    size_t list_count = sizeof lists / sizeof *lists - 1;
    char **environment =
        calloc(list_count + count_of(settings) + count_of(environ) + 1, sizeof *environment);
    int error = ENOMEM;
    if (environment && count_of(lists) == list_count) {
        add_new(environment, lists);
        add_new(environment, settings);
        add_new(environment, environ);
        error = watch_program(program, command, environment);
    }
    free(environment);
    for (size_t i = 0; i < list_count; i++)
        free(lists[i]);
    return error;
}

bool launch_run(launch *program, char *const *command, char *const *settings)
{
    program->out_of_reach = preload_obstacle(command[0]);
    if (program->out_of_reach)
        complain("%s %s, so nothing can be preloaded into it", command[0], program->out_of_reach);
    int error = run_injected(program, command, settings);
    if (error) {
        complain("cannot run '%s': %s", command[0], strerror(error));
        program->exit_status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    return !error;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk)
{
    (void)facts, (void)type, (void)walk;
    (void)remove(path);
    return 0;
}

void launch_clean_up(launch *program)
{
    if (program->root[0]) {
        /* Under another name, a process that is still running can add nothing meanwhile. */
        char closed[PATH_MAX];
        if (join(closed, program->root, "closed"))
            (void)rename(program->folder, closed);
        nftw(program->root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    program->root[0] = '\0';
    watch_release(program);
}
