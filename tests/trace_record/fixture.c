#include "fixture.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char folder[4096];
trace_run run;

int set_up(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/zcbuf-record-XXXXXX", temporary ? temporary : "/tmp");
    unsetenv(TRACE_TIMELINE_VARIABLE);
    return mkdtemp(folder) ? setenv(TRACE_FOLDER_VARIABLE, folder, 1) : -1;
}

int tear_down(void **state)
{
    (void)state;
    trace_run_free(&run);
    return status_of(WORDS("rm", "-rf", "--", folder));
}

pid_t start(const char *const *command)
{
    pid_t child;
    int error = posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ);
    return error ? -1 : child;
}

int status_of(const char *const *command)
{
    int status;
    pid_t child = start(command);
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

void collect(void)
{
    trace_run_free(&run);
    assert_true(trace_collect(folder, &run));
}

void trace(const char *const *command)
{
    assert_int_equal(status_of(command), 0);
    collect();
}

const char *in_folder(const char *name)
{
    static char path[2 * sizeof folder];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

trace_tally total(void)
{
    trace_tally sum = {0};
    for (size_t i = 0; i < run.site_count; i++) {
        sum.count += run.sites[i].tally.count;
        sum.bytes += run.sites[i].tally.bytes;
    }
    return sum;
}

size_t gap_count(void)
{
    size_t count = 0;
    for (size_t i = 0; i < run.note_count; i++)
        count += run.notes[i].is_gap;
    return count;
}

bool has_note(bool is_gap, const char *words)
{
    for (size_t i = 0; i < run.note_count; i++)
        if (run.notes[i].is_gap == is_gap && strstr(run.notes[i].text, words))
            return true;
    return false;
}

bool ends_with(const char *text, const char *end)
{
    return text && strlen(text) >= strlen(end) &&
           strcmp(text + strlen(text) - strlen(end), end) == 0;
}

void assert_place(const trace_site *site, const char *file, const char *function)
{
    if (!ends_with(site->place.file, file))
        fail_msg("in %s, and not %s", site->place.file ? site->place.file : "no file", file);
    assert_int_equal(site->place.line, site->tally.bytes / site->tally.count);
    assert_non_null(site->place.function);
    assert_string_equal(site->place.function, function);
}
