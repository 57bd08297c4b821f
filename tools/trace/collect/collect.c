#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/collect/lists.h"
#include "tools/trace/collect/reader.h"
#include "tools/trace/collect/sites.h"
#include "tools/trace/collect/symbols.h"
#include "tools/trace/collect/warnings.h"
#include "tools/trace/record/names.h"

typedef struct listed_file {
    uint64_t created_ns;
    char name[sizeof((struct dirent *)NULL)->d_name];
} listed_file;

static bool is_record(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, RECORD_SUFFIX) == 0;
}

static int compare_files(const void *left, const void *right)
{
    const listed_file *a = left;
    const listed_file *b = right;
    if (a->created_ns != b->created_ns)
        return a->created_ns < b->created_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* The oldest first. */
static bool list_files(DIR *folder, listed_file **files, size_t *count)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!is_record(entry->d_name))
            continue;
        if (!list_grow(files, *count, 1, sizeof **files))
            return false;
        listed_file *file = &(*files)[(*count)++];
        file->created_ns = reader_creation_time(dirfd(folder), entry->d_name);
        memcpy(file->name, entry->d_name, strlen(entry->d_name) + 1);
    }
    if (*count > 0)
        qsort(*files, *count, sizeof **files, compare_files);
    return true;
}

static bool copy_environment(trace_process *process, const record_file *file)
{
    const char *end = file->environment + file->counts.environment_bytes;
    size_t count = 0;
    for (const char *entry = file->environment; entry < end; entry += strlen(entry) + 1)
        count++;
    char **copy = process->environment = calloc(count + 1, sizeof *copy);
    for (const char *entry = file->environment; copy && entry < end; entry += strlen(entry) + 1)
        if (!copy_text(copy++, entry))
            return false;
    return copy != NULL;
}

static bool add_process(trace_run *run, const record_file *file)
{
    if (!list_grow(&run->processes, run->process_count, 1, sizeof *run->processes))
        return false;
    trace_process *process = &run->processes[run->process_count++];
    *process = (trace_process){.pid = file->pid};
    for (int api = 0; api < TRACE_APIS; api++)
        process->attached[api] = file->attached[api];
    return copy_text(&process->program, file->program) &&
           copy_text(&process->folder, file->folder) && copy_environment(process, file);
}

static bool add_file(trace_run *run, int folder, const char *name, record_file *file,
                     place_finder *finder)
{
    int pid_length = (int)strcspn(name, "-.");
    switch (reader_read(folder, name, file)) {
    case READING_UNFINISHED:
        return trace_add_note(run, true,
                              "Process %.*s could not keep its record, so its calls are not "
                              "counted. Make room in TMPDIR, or raise its limits on files.",
                              pid_length, name);
    case READING_DAMAGED:
        return trace_add_note(run, true,
                              "The record of process %.*s is damaged, so its calls are not "
                              "counted. The program may be writing outside its own memory.",
                              pid_length, name);
    case READING_STILL_WRITTEN:
        if (!trace_add_note(run, true,
                            "%s (process %d) was still running when the command ended, so its "
                            "later calls are not counted. Make the command wait for it.",
                            file_name_of(file->program), file->pid))
            return false;
        break;
    case READING_DONE:
        if (!warnings_add_ending(run, file))
            return false;
        break;
    }
    return add_process(run, file) && sites_add(run, file, finder) && warnings_add(run, file);
}

static bool note_left_out(trace_run *run, size_t left_out)
{
    bool has_most_sites = run->site_count >= TRACE_MOST_SITES;
    return trace_add_note(run, true,
                          "The run reached the limit of %d %s, so the calls of the last %zu "
                          "process%s are not counted. Trace a smaller part of it.",
                          has_most_sites ? TRACE_MOST_SITES : TRACE_MOST_RECORDS,
                          has_most_sites ? "call sites" : "processes", left_out,
                          left_out == 1 ? "" : "es");
}

bool trace_collect(const char *folder, trace_run *run)
{
    DIR *opened = opendir(folder);
    if (!opened)
        return trace_add_note(run, true,
                              "The records in %s cannot be read (%s). The program must leave that "
                              "folder alone.",
                              folder, strerror(errno));
    listed_file *files = NULL;
    size_t count = 0;
    place_finder finder = {0};
    record_file *file = malloc(RECORD_SIZE_WITH_EVENTS);
    bool ok = file && list_files(opened, &files, &count);
    size_t done = 0;
    for (; ok && done < count && done < TRACE_MOST_RECORDS && run->site_count < TRACE_MOST_SITES;
         done++)
        ok = add_file(run, dirfd(opened), files[done].name, file, &finder);
    if (ok && done < count)
        ok = note_left_out(run, count - done);
    if (ok && symbols_limitation && finder.count > 0)
        ok = trace_add_note(run, false, "%s", symbols_limitation);
    sites_order_events(run);

    places_close(&finder);
    free(file);
    free(files);
    closedir(opened);
    return ok;
}
