#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli/bench_report.h"
#include "tools/cli/terminal.h"
#include "tools/cli/text.h"

enum {
    WAY_COLUMNS = 26,
    BAR_COLUMNS = 22
};

/* Bars end at this many times the best hand-written time, or the close ones would look alike. */
#define BAR_REACH 4.0

/* A median less certain than this cannot settle a target. */
#define NOISY_ERROR 0.05

static void print_microseconds(double value)
{
    printf(" %9.*f", value < 10 ? 3 : value < 1000 ? 1 : 0, value);
}

static void print_bar(double fraction)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    bool unicode = terminal_has_unicode();
    long length = lround(fmax(1, fmin(fraction, 1) * BAR_COLUMNS * 8));
    for (long i = 0; i < length / 8; i++)
        fputs(unicode ? "█" : "#", stdout);
    if (unicode)
        fputs(eighths[length % 8], stdout);
    else if (length % 8 >= 4 || length < 8)
        putchar('#');
    if (fraction > 1)
        putchar('>');
}

static style style_of(bench_role role)
{
    if (role == BENCH_ZCBUF)
        return STYLE_GREEN;
    if (role == BENCH_FORCED || role == BENCH_LEARNED)
        return STYLE_CYAN;
    return role == BENCH_FLOOR ? STYLE_DIM : STYLE_PLAIN;
}

static void print_row(const bench_row *row, int way_columns, double full_bar_us)
{
    const char *prefix = row->role == BENCH_FLOOR ? "floor: " : "";
    char grid[32];
    if (row->bands > 1)
        snprintf(grid, sizeof grid, "%u/%u", row->groups, row->bands);
    else
        snprintf(grid, sizeof grid, "%u", row->groups);

    terminal_style(stdout, style_of(row->role));
    printf("%c %s%-*s", row->transfer_in_fill ? '*' : ' ', prefix,
           way_columns - (int)strlen(prefix), row->way);
    print_microseconds(row->median_us);
    printf(" %5.1f%%", 100 * row->error_us / row->median_us);
    print_microseconds(row->cycle_us);
    print_microseconds(row->cpu_us);
    printf(" %7s  ", grid);
    print_bar(row->median_us / full_bar_us);
    terminal_style(stdout, STYLE_PLAIN);
    putchar('\n');
}

static int by_median(const void *a, const void *b)
{
    double left = (*(const bench_row *const *)a)->median_us;
    double right = (*(const bench_row *const *)b)->median_us;
    return (left > right) - (left < right);
}

static void print_measured_rows(const bench_result *result)
{
    const bench_row *sorted[BENCH_MAX_ROWS];
    size_t count = 0;
    int way_columns = WAY_COLUMNS;
    for (const bench_row *row = result->rows; row < result->rows + result->row_count; row++) {
        if (row->outcome == BENCH_MEASURED)
            sorted[count++] = row;
        if ((int)strlen(row->way) > way_columns)
            way_columns = (int)strlen(row->way);
    }
    if (!count)
        return;
    qsort(sorted, count, sizeof(const bench_row *), by_median);

    double full_bar_us = sorted[count - 1]->median_us;
    const bench_row *best = bench_rival(result, &(bench_row){.transfer_in_fill = false});
    if (best)
        full_bar_us = fmin(full_bar_us, best->median_us * BAR_REACH);
    terminal_style(stdout, STYLE_DIM);
    printf("  %-*s %9s %6s %9s %9s %7s", way_columns, "way", "median us", "+/-", "cycle us",
           "CPU us", "groups");
    terminal_style(stdout, STYLE_PLAIN);
    putchar('\n');
    bool marked = false;
    for (size_t i = 0; i < count; i++) {
        print_row(sorted[i], way_columns, full_bar_us);
        marked |= sorted[i]->transfer_in_fill;
    }
    if (marked)
        puts("* The input crosses the link as the CPU writes it, which only the cycle includes.");
}

static void print_problem(const bench_row *row)
{
    terminal_style(stdout, row->outcome == BENCH_WRONG ? STYLE_RED : STYLE_YELLOW);
    printf("  %s %s: ", row->way, row->outcome == BENCH_WRONG ? "is WRONG" : "was skipped");
    terminal_style(stdout, STYLE_PLAIN);
    text_print(stdout, row->reason);
    putchar('\n');
}

static void print_choice(const char *before, const bench_choice *choice)
{
    if (choice->method)
        printf("%s %s (%s)", before, choice->method, zcb_verdict_name(choice->verdict));
}

static void print_figure(const bench_figure *figure)
{
    int digits = strcmp(figure->unit, "x") == 0 ? 3 : strcmp(figure->unit, "%") == 0 ? 4 : 0;
    printf("  %s: %.*f%s", figure->label, digits, figure->value, figure->unit);
    if (figure->bound != BENCH_NO_TARGET) {
        bool met = bench_target_met(figure);
        printf("; target at %s %.7g%s: ", figure->bound == BENCH_AT_MOST ? "most" : "least",
               figure->limit, figure->unit);
        terminal_style(stdout, met ? STYLE_GREEN : STYLE_RED);
        fputs(met ? "met" : "MISSED", stdout);
        terminal_style(stdout, STYLE_PLAIN);
    }
    putchar('\n');
}

static bool is_noisy(const bench_row *row)
{
    return row && row->error_us > row->median_us * NOISY_ERROR;
}

void print_bench_table(const bench_result *result)
{
    putchar('\n');
    terminal_style(stdout, STYLE_BOLD);
    fputs(result->workload, stdout);
    terminal_style(stdout, STYLE_PLAIN);
    printf(": %s\n", result->title);
    print_measured_rows(result);
    for (size_t i = 0; i < result->row_count; i++)
        if (result->rows[i].outcome != BENCH_MEASURED)
            print_problem(&result->rows[i]);

    const bench_row *own = bench_fastest(result, BENCH_ZCBUF);
    if (own && own->input.method) {
        print_choice("  zcbuf's input:", &own->input);
        print_choice("; output:", &own->output);
        print_choice(";\n    temporaries:", &own->temporary);
        putchar('\n');
    }
    const bench_row *learned = bench_fastest(result, BENCH_LEARNED);
    if (learned) {
        print_choice("  after learning, input:", &learned->input);
        print_choice("; output:", &learned->output);
        putchar('\n');
    }
    for (size_t i = 0; i < result->figure_count; i++)
        print_figure(&result->figures[i]);
    if (own && (is_noisy(own) || is_noisy(bench_rival(result, own))))
        puts("  These medians are noisy: stop other programs, or raise --effort.");
}
