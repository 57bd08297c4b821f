#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/collect/lists.h"

bool list_grow(void *array, size_t count, size_t more, size_t item_size)
{
    if (more == 0)
        return true;
    size_t room = 1;
    while (room < count + more)
        room *= 2;
    void *items;
    memcpy(&items, array, sizeof items);
    /* Some allocators copy at every realloc, even to the same size. */
    if (malloc_usable_size(items) / item_size >= room)
        return true;
    items = reallocarray(items, room, item_size);
    if (items)
        memcpy(array, &items, sizeof items);
    return items != NULL;
}

bool copy_text(char **copy, const char *text)
{
    *copy = text ? strdup(text) : NULL;
    return *copy || !text;
}

bool trace_add_note(trace_run *run, bool is_gap, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;

    for (size_t i = 0; i < run->note_count; i++) {
        if (strcmp(run->notes[i].text, text) == 0) {
            run->notes[i].is_gap |= is_gap;
            free(text);
            return true;
        }
    }
    if (!list_grow(&run->notes, run->note_count, 1, sizeof *run->notes)) {
        free(text);
        return false;
    }
    run->notes[run->note_count++] = (trace_note){text, is_gap};
    return true;
}

void place_free(trace_place *place)
{
    free(place->function);
    free(place->file);
    free(place->module);
    free(place->through);
}

void trace_run_free(trace_run *run)
{
    for (size_t i = 0; i < run->process_count; i++) {
        trace_process *process = &run->processes[i];
        for (char **entry = process->environment; entry && *entry; entry++)
            free(*entry);
        free(process->environment);
        free(process->program);
        free(process->folder);
    }
    for (size_t i = 0; i < run->site_count; i++) {
        free(run->sites[i].function);
        place_free(&run->sites[i].place);
    }
    for (size_t i = 0; i < run->note_count; i++)
        free(run->notes[i].text);
    free(run->processes);
    free(run->devices);
    free(run->sites);
    free(run->events);
    free(run->notes);
    *run = (trace_run){0};
}
