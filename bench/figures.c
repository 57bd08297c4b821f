#include "bench/figures.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "bench/driver.h"

#define BEST_LIMIT 1.05
#define BEST_LIMIT_ON_CPU 1.15
#define FLOOR_LIMIT 1.10
#define FLOOR_WORKLOAD "gray-4k"
#define LINK_SHARE 0.95
#define LINK_WORKLOAD "sustained-4k"

static bool is_cuda_card(const bench_rig *rig)
{
    return strcmp(rig->info.api, "cuda") == 0 && rig->info.kind == ZCB_DEVICE_DISCRETE;
}

static bool has_huge_pages(const bench_rig *rig)
{
    (void)rig;
    return huge_pages_available();
}

/* How many times as fast as a way zcbuf should be. Elsewhere the ratio is shown with no target. */
static const struct speedup {
    const char *name;
    const char *workloads; /* the start of their names */
    const char *way;
    double at_least;
    bool (*holds_on)(const bench_rig *rig);
} speedups[] = {
    {"speedup_over_pinned", "gray-", WAY_PINNED, 1.2, is_cuda_card},
    {"speedup_over_pageable", "gray-", WAY_PAGEABLE, 5, is_cuda_card},
    {"speedup_over_pinned", "sparse", WAY_PINNED, 2.5, is_cuda_card},
    {"speedup_over_untouched", "buffer-cold", WAY_UNTOUCHED, 2, has_huge_pages},
};

void add_figure(bench_result *result, bench_figure figure, const char *label, ...)
{
    if (result->figure_count == BENCH_MAX_FIGURES)
        return;
    va_list arguments;
    va_start(arguments, label);
    vsnprintf(figure.label, sizeof figure.label, label, arguments);
    va_end(arguments);
    result->figures[result->figure_count++] = figure;
}

bool bench_target_met(const bench_figure *figure)
{
    return figure->bound == BENCH_AT_LEAST ? figure->value >= figure->limit
                                           : figure->value <= figure->limit;
}

const bench_row *find_row(const bench_result *result, const char *name)
{
    for (const bench_row *row = result->rows; row < result->rows + result->row_count; row++)
        if (row->outcome == BENCH_MEASURED && strcmp(row->way, name) == 0)
            return row;
    return NULL;
}

const bench_row *bench_fastest(const bench_result *result, bench_role role)
{
    const bench_row *best = NULL;
    for (const bench_row *row = result->rows; row < result->rows + result->row_count; row++)
        if (row->outcome == BENCH_MEASURED && row->role == role &&
            (!best || row->median_us < best->median_us))
            best = row;
    return best;
}

const bench_row *bench_rival(const bench_result *result, const bench_row *own)
{
    const bench_row *best = NULL;
    for (const bench_row *row = result->rows; row < result->rows + result->row_count; row++)
        if (row->outcome == BENCH_MEASURED && row->role == BENCH_HAND &&
            row->transfer_in_fill <= own->transfer_in_fill &&
            (!best || row->median_us < best->median_us))
            best = row;
    return best;
}

static bench_figure ratio(const char *name, const bench_row *over, const bench_row *under,
                          bench_bound bound, double limit)
{
    return (bench_figure){.name = name,
                          .value = over->median_us / under->median_us,
                          .unit = "x",
                          .bound = bound,
                          .limit = limit};
}

/* Only whole cycles compare a way that transfers in the fill with one that does not. */
static void add_cycle_ratio(bench_result *result, const bench_row *own)
{
    const bench_row *best = NULL;
    bool needed = own->transfer_in_fill;
    for (const bench_row *row = result->rows; row < result->rows + result->row_count; row++) {
        if (row->outcome != BENCH_MEASURED || row->role != BENCH_HAND)
            continue;
        needed |= row->transfer_in_fill;
        if (!best || row->cycle_us < best->cycle_us)
            best = row;
    }
    if (needed && best)
        add_figure(result,
                   (bench_figure){"cycle_over_best", .value = own->cycle_us / best->cycle_us,
                                  .unit = "x", .bound = BENCH_AT_MOST, .limit = BEST_LIMIT},
                   "cycle over the best hand-written one, marked ways included (%s)", best->way);
}

static void add_floor_ratio(const bench_rig *rig, bench_result *result, const bench_row *own)
{
    const bench_row *floor = bench_fastest(result, BENCH_FLOOR);
    bool bound = is_cuda_card(rig) && strcmp(result->workload, FLOOR_WORKLOAD) == 0;
    if (floor && strcmp(floor->way, WAY_LINK) == 0)
        add_figure(
            result,
            ratio("share_of_link", floor, own,
                  strcmp(result->workload, LINK_WORKLOAD) == 0 ? BENCH_AT_LEAST : BENCH_NO_TARGET,
                  LINK_SHARE),
            "rate over the link's %.1f GB/s", (double)result->bytes / floor->median_us / 1e3);
    else if (floor)
        add_figure(result,
                   ratio("time_over_floor", own, floor, bound ? BENCH_AT_MOST : BENCH_NO_TARGET,
                         FLOOR_LIMIT),
                   "time over the floor");
}

void add_ratios(const bench_rig *rig, bench_result *result)
{
    const bench_row *own = bench_fastest(result, BENCH_ZCBUF);
    if (!own)
        return;

    const bench_row *best = bench_rival(result, own);
    double limit = rig->info.kind == ZCB_DEVICE_CPU ? BEST_LIMIT_ON_CPU : BEST_LIMIT;
    if (best)
        add_figure(result, ratio("time_over_best", own, best, BENCH_AT_MOST, limit),
                   "time over the best hand-written way (%s%s%s)", best->way,
                   rig->wait_name ? ", with " : "", rig->wait_name ? rig->wait_name : "");
    add_cycle_ratio(result, own);

    const bench_row *learned = bench_fastest(result, BENCH_LEARNED);
    best = learned ? bench_rival(result, learned) : NULL;
    if (best)
        add_figure(
            result,
            ratio("learned_time_over_best", learned, best,
                  strcmp(rig->info.api, "cuda") == 0 ? BENCH_AT_MOST : BENCH_NO_TARGET, BEST_LIMIT),
            "the same with no description, after %d frames of learning", BENCH_LEARNING_FRAMES);

    if (own->transfer_in_fill)
        return;
    add_floor_ratio(rig, result, own);

    for (size_t i = 0; i < sizeof speedups / sizeof *speedups; i++) {
        const struct speedup *goal = &speedups[i];
        const bench_row *other = find_row(result, goal->way);
        if (other && strncmp(result->workload, goal->workloads, strlen(goal->workloads)) == 0)
            add_figure(result,
                       ratio(goal->name, other, own,
                             goal->holds_on(rig) ? BENCH_AT_LEAST : BENCH_NO_TARGET,
                             goal->at_least),
                       "speed over %s", goal->way);
    }
}
