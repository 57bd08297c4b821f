#include "bench/race/verdict.h"

#include "bench/figures.h"

#define BEST_OF_CPU NULL

double race_speedup(const bench_result *result, const char *rival)
{
    const bench_row *own = bench_fastest(result, BENCH_ZCBUF);
    const bench_row *other = rival ? find_row(result, rival) : bench_fastest(result, BENCH_HAND);
    return own && other ? other->median_us / own->median_us : 0;
}

/* The smallest size from which zcbuf wins at every larger one too, or RACE_SIZES. */
static size_t wins_from(const bench_result *results, const char *rival)
{
    size_t first = RACE_SIZES;
    while (first > 0 && race_speedup(&results[first - 1], rival) > 1)
        first--;
    return first;
}

static void print_turning_point(const bench_result *results, const char *rival, const char *title)
{
    size_t first = wins_from(results, rival);
    printf("Against %s: ", title);
    if (first == 0)
        puts("zcbuf wins at every size.");
    else if (first == RACE_SIZES)
        puts("the CPU wins even at the largest size.");
    else
        printf("zcbuf wins from %s up; at %s the CPU wins.\n", results[first].workload,
               results[first - 1].workload);
}

void print_verdict(const bench_result results[RACE_SIZES])
{
    printf("\n%-6s %9s %16s %17s %20s\n", "size", "zcbuf us", "over one thread", "over all threads",
           "over the CPU's best");
    for (const bench_result *each = results; each < results + RACE_SIZES; each++)
        printf("%-6s %9.1f %15.2fx %16.2fx %19.2fx\n", each->workload,
               bench_fastest(each, BENCH_ZCBUF)->median_us, race_speedup(each, WAY_ONE_THREAD),
               race_speedup(each, WAY_ALL_THREADS), race_speedup(each, BEST_OF_CPU));
    putchar('\n');
    print_turning_point(results, WAY_ONE_THREAD, "one thread");
    print_turning_point(results, BEST_OF_CPU, "the CPU's best way");
}

static const char *winning_size(const bench_result *results, const char *rival)
{
    size_t first = wins_from(results, rival);
    return first < RACE_SIZES ? results[first].workload : NULL;
}

json_t *verdict_json(const bench_result results[RACE_SIZES])
{
    return json_pack("{s:s?, s:s?}", "one_thread", winning_size(results, WAY_ONE_THREAD),
                     "best_of_cpu", winning_size(results, BEST_OF_CPU));
}
