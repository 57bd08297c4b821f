#include "tools/trace/report/context.h"

#include <stdlib.h>
#include <string.h>

typedef const trace_site *site_pointer;

static int compare_texts(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) : !other - !one;
}

/* A source line is one place, however often the compiler has repeated it. */
static int compare_places(const trace_place *one, const trace_place *other)
{
    int order = compare_texts(one->file, other->file);
    if (order)
        return order;
    if (one->file && one->line && other->line)
        return COMPARE(one->line, other->line);
    order = COMPARE(one->line, other->line);
    order = order ? order : COMPARE(one->offset, other->offset);
    return order ? order : compare_texts(one->module, other->module);
}

static int compare_calls(const void *left, const void *right)
{
    site_pointer one = *(const site_pointer *)left, other = *(const site_pointer *)right;
    int order = COMPARE(one->kind.action, other->kind.action);
    order = order ? order : compare_places(&one->place, &other->place);
    return order ? order : compare_texts(one->function, other->function);
}

static void number_calls(const trace_run *run, run_context *context, site_pointer *sorted)
{
    qsort(sorted, run->site_count, sizeof(site_pointer), compare_calls);
    for (size_t i = 0, call = 0; i < run->site_count; i++) {
        call += i && compare_calls(&sorted[i - 1], &sorted[i]);
        context->sites[sorted[i] - run->sites].call = call;
    }
}

static uint64_t memory_class(const trace_kind *kind)
{
    return (uint64_t)kind->device << 48 | (uint64_t)kind->memory << 32 |
           (uint64_t)kind->address_alignment << 16 | kind->size_alignment;
}

static int compare_memory(const void *left, const void *right)
{
    site_pointer one = *(const site_pointer *)left, other = *(const site_pointer *)right;
    int order = COMPARE(one->process, other->process);
    return order ? order : COMPARE(memory_class(&one->kind), memory_class(&other->kind));
}

static void link_alike(const trace_run *run, run_context *context, const site_pointer *alike,
                       size_t count)
{
    site_pointer imports[MOST_IMPORTS_NAMED] = {0};
    for (size_t i = 0; i < count; i++) {
        if (alike[i]->kind.action != TRACE_IMPORT || !site_succeeded(alike[i]))
            continue;
        size_t slot = 0;
        while (slot < MOST_IMPORTS_NAMED && imports[slot] &&
               compare_places(&imports[slot]->place, &alike[i]->place))
            slot++;
        if (slot == MOST_IMPORTS_NAMED || !alike[i]->place.file)
            return;
        imports[slot] = alike[i];
    }
    for (size_t i = 0; i < count; i++)
        memcpy(context->sites[alike[i] - run->sites].imports, imports, sizeof imports);
}

static void link_memory(const trace_run *run, run_context *context, site_pointer *sorted)
{
    qsort(sorted, run->site_count, sizeof(site_pointer), compare_memory);
    for (size_t start = 0, end = 0; start < run->site_count; start = end) {
        while (end < run->site_count && !compare_memory(&sorted[start], &sorted[end]))
            end++;
        link_alike(run, context, sorted + start, end - start);
    }
}

static void note_activity(process_activity *process, const trace_site *site)
{
    if (is_launch(site))
        tally_add(&process->kernels, &site->tally);
    if (is_blocking(&site->kind))
        process->blocking_calls = plus(process->blocking_calls, site->tally.count);
}

bool context_create(const trace_run *run, run_context *context)
{
    *context = (run_context){
        .sites = calloc(run->site_count + 1, sizeof *context->sites),
        .processes = calloc(run->process_count + 1, sizeof *context->processes),
    };
    site_pointer *sorted = calloc(run->site_count + 1, sizeof(site_pointer));
    bool ready = context->sites && context->processes && sorted;
    for (size_t i = 0; ready && i < run->site_count; i++) {
        sorted[i] = &run->sites[i];
        if (site_succeeded(sorted[i]))
            note_activity(&context->processes[sorted[i]->process], sorted[i]);
    }
    if (ready) {
        number_calls(run, context, sorted);
        link_memory(run, context, sorted);
    }
    free(sorted);
    return ready && context_find_loops(run, context);
}

void context_free(run_context *context)
{
    free(context->sites);
    free(context->processes);
    free(context->loops);
}
