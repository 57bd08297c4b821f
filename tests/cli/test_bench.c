/* Quick runs on whichever runtime is selected. The command itself checks each way's results. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/cli/invoke.h"

static void devices_are_listed(void **state)
{
    (void)state;
    const json_t *document = ZCBUF(0, "devices", "--json")->json;
    assert_true(number_at(document, "schema") == 1);
    const json_t *device = json_array_get(array_at(document, "devices"), 0);
    char id[32];
    snprintf(id, sizeof id, "%s:0", text_at(device, "api"));
    assert_string_equal(text_at(device, "id"), id);
    assert_string_not_equal(text_at(device, "name"), "");
    assert_contains(ZCBUF(0, "devices")->out, id);
}

static void assert_row(const json_t *document, const char *workload, const char *way)
{
    const json_t *row = find_item(document, "results", workload, "way", way);
    if (!row)
        fail_msg("%s has no row for %s", workload, way);
    assert_contains(text_at(row, "device"), ":");
    assert_true(number_at(row, "bytes") > 0);
    assert_true(number_at(row, "samples") > 0);
    assert_true(number_at(row, "median_us") > 0);
    assert_true(number_at(row, "cycle_us") >= number_at(row, "median_us"));
    assert_true(number_at(row, "cpu_us") >= 0);
    if (strcmp(way, "zcbuf") == 0)
        assert_contains(text_at(json_object_get(row, "input"), "method"), ".");
}

static void assert_close(double value, double expected)
{
    assert_true(value > expected * 0.9999 && value < expected * 1.0001);
}

static bool transfers_in_fill(const json_t *row)
{
    return json_is_true(json_object_get(row, "transfer_in_fill"));
}

/* The ratio must follow from the rows that a script sees. */
static void assert_ratio_to_best(const json_t *document, const char *workload)
{
    double own = 0;
    double best = 0;
    const json_t *rows = array_at(document, "results");
    bool any_will_do = transfers_in_fill(find_item(document, "results", workload, "way", "zcbuf"));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        double median = number_at(row, "median_us");
        if (strcmp(text_at(row, "workload"), workload) != 0)
            continue;
        if (strcmp(text_at(row, "way"), "zcbuf") == 0)
            own = median;
        else if ((any_will_do || !transfers_in_fill(row)) && (best == 0 || median < best))
            best = median;
    }
    const json_t *figure = find_item(document, "figures", workload, "name", "time_over_best");
    double ratio = number_at(figure, "value");
    assert_close(ratio, own / best);
    assert_int_equal(json_is_true(json_object_get(figure, "met")),
                     ratio <= number_at(figure, "at_most"));
}

/* A way that hides its transfer from the median is still a rival, by the whole cycle. */
static void assert_ratio_of_cycles(const json_t *document, const char *workload)
{
    double own = 0;
    double best = 0;
    bool any_hides = false;
    const json_t *rows = array_at(document, "results");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        double cycle = number_at(row, "cycle_us");
        if (strcmp(text_at(row, "workload"), workload) != 0)
            continue;
        bool hides = transfers_in_fill(row);
        any_hides |= hides;
        if (strcmp(text_at(row, "way"), "zcbuf") == 0) {
            own = cycle;
            continue;
        }
        assert_int_equal(hides, strncmp(text_at(row, "way"), "bar-in", strlen("bar-in")) == 0);
        if (best == 0 || cycle < best)
            best = cycle;
    }
    const json_t *figure = find_item(document, "figures", workload, "name", "cycle_over_best");
    assert_int_equal(figure != NULL, any_hides);
    double ratio = figure ? number_at(figure, "value") : own / best;
    assert_close(ratio, own / best);
}

static void assert_only_missing_copies_are_skipped(const json_t *document)
{
    const json_t *device = json_array_get(array_at(document, "devices"), 0);
    bool lacks_bulk = strcmp(text_at(device, "api"), "vulkan") == 0;
    const json_t *skipped = array_at(document, "skipped");
    assert_int_equal(json_array_size(skipped) > 0, lacks_bulk);
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        assert_contains(text_at(json_array_get(skipped, i), "reason"), "no bulk copies");
        assert_contains(text_at(json_array_get(skipped, i), "workload"), "load-");
    }
}

static void assert_learned_row(const json_t *document, const char *workload)
{
    assert_null(find_item(document, "results", workload, "way", "zcbuf:learn"));
    const json_t *row = find_item(document, "learned", workload, "way", "zcbuf:learn");
    const json_t *described = find_item(document, "results", workload, "way", "zcbuf");
    assert_non_null(row);
    assert_true(number_at(row, "groups") == number_at(described, "groups"));
    assert_contains(text_at(json_object_get(row, "input"), "reason"), "learn");
    assert_non_null(find_item(document, "figures", workload, "name", "learned_time_over_best"));
}

static void assert_crowd_figures(const json_t *document)
{
    static const char *const names[] = {"many_over_few", "afterwards_over_few",
                                        "fixed_many_over_few"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const json_t *figure = find_item(document, "figures", "buffer-crowd", "name", names[i]);
        assert_true(number_at(figure, "value") > 0);
        assert_true(number_at(figure, "at_most") > 1);
    }
}

static void assert_stream_figures(const json_t *document)
{
    const json_t *device = json_array_get(array_at(document, "devices"), 0);
    const json_t *ring = find_item(document, "results", "sustained-4k", "way", "zcbuf");
    const json_t *link = find_item(document, "floors", "sustained-4k", "way", "link");
    const json_t *share = find_item(document, "figures", "sustained-4k", "name", "share_of_link");
    assert_row(document, "sustained-4k", "zcbuf");
    assert_int_equal(share != NULL, strcmp(text_at(device, "kind"), "discrete") == 0);
    if (share)
        assert_close(number_at(share, "value"),
                     number_at(link, "median_us") / number_at(ring, "median_us"));

    const json_t *paced = find_item(document, "results", "paced-1080p", "way", "zcbuf");
    const json_t *cost = find_item(document, "figures", "paced-1080p", "name", "percent_of_core");
    assert_row(document, "paced-1080p", "zcbuf");
    assert_true(number_at(cost, "value") > 0);
    assert_close(number_at(cost, "value"), number_at(paced, "cpu_us") * 30 / 1e4);
}

static void every_way_of_every_workload_runs(void **state)
{
    (void)state;
    static const char *const frame_workloads[] = {
        "gray-720p", "gray-1080p", "gray-4k", "narrow-720p", "narrow-1080p",
        "narrow-4k", "sparse",     "matmul",  "passes",      "chain",
    };
    const size_t count = sizeof frame_workloads / sizeof *frame_workloads;
    const outcome *run = ZCBUF(0, "bench", "--quick", "--json");
    const json_t *document = run->json;
    assert_contains(run->err, "[1/");
    assert_true(number_at(document, "schema") == 1);
    assert_true(json_is_true(json_object_get(document, "quick")));
    assert_only_missing_copies_are_skipped(document);
    assert_int_equal(json_array_size(array_at(document, "wrong")), 0);
    assert_true(json_array_size(array_at(document, "floors")) >= count);
    for (size_t i = 0; i < count; i++) {
        assert_row(document, frame_workloads[i], "zcbuf");
        assert_row(document, frame_workloads[i], "pinned-copies");
        assert_row(document, frame_workloads[i], "pageable-copies");
        assert_ratio_to_best(document, frame_workloads[i]);
        assert_ratio_of_cycles(document, frame_workloads[i]);
        assert_learned_row(document, frame_workloads[i]);
    }
    assert_row(document, "buffer-cold", "zcbuf");
    assert_row(document, "buffer-cold", "driver-allocation");
    assert_ratio_to_best(document, "buffer-cold");
    assert_row(document, "buffer-warm", "zcbuf");
    assert_non_null(find_item(document, "figures", "buffer-warm", "name", "percent_of_cold"));
    assert_non_null(find_item(document, "figures", "buffer-memory", "name", "resident_growth"));
    const json_t *resident =
        find_item(document, "figures", "buffer-memory", "name", "resident_over_requested");
    if (resident || !transfers_in_fill(find_item(document, "results", "gray-4k", "way", "zcbuf")))
        assert_true(number_at(resident, "value") >= 1);
    assert_crowd_figures(document);
    assert_stream_figures(document);
}

static void forced_methods_stay_out_of_the_results(void **state)
{
    (void)state;
    const json_t *document = ZCBUF(0, "bench", "--quick", "--json", "--workload", "chain",
                                   "--method", "mirror", "--method", "auto,mirror")
                                 ->json;
    assert_int_equal(json_array_size(array_at(document, "forced")), 2);
    const json_t *row = find_item(document, "forced", "chain", "way", "zcbuf:mirror,mirror");
    assert_contains(text_at(json_object_get(row, "input"), "method"), ".mirror");
    assert_contains(text_at(json_object_get(row, "output"), "method"), ".mirror");
    assert_non_null(find_item(document, "forced", "chain", "way", "zcbuf:auto,mirror"));
    assert_null(find_item(document, "results", "chain", "way", "zcbuf:mirror,mirror"));
    assert_null(find_item(document, "results", "sparse", "way", "zcbuf"));
}

static void one_run_gives_a_table_and_a_file(void **state)
{
    (void)state;
    char path[] = "/tmp/zcbuf-bench-XXXXXX";
    int file = mkstemp(path);
    assert_true(file >= 0);
    close(file);
    const char *table = ZCBUF(0, "bench", "--quick", "--workload", "reuse", "--output", path)->out;
    json_t *document = json_load_file(path, 0, NULL);
    unlink(path);
    assert_contains(table, "\nmatmul: ");
    assert_contains(table, "\npasses: ");
    assert_contains(table, " zcbuf  ");
    assert_contains(table, "\n  floor: ");
    assert_null(strchr(table, '\033'));
    assert_row(document, "passes", "zcbuf");
    json_decref(document);
}

static void bad_choices_stop_the_run_before_it_starts(void **state)
{
    (void)state;
    char absent[32];
    snprintf(absent, sizeof absent, "%s:99", getenv("ZCBUF_DEVICE"));
    assert_contains(ZCBUF(1, "bench", "--device", absent)->err, absent);
    assert_contains(ZCBUF(2, "bench", "--method", "mirror,magic")->err, "'magic'");
    const outcome *run = ZCBUF(1, "bench", "--output", "/nonexistent/results.json");
    assert_contains(run->err, "cannot write '/nonexistent/results.json': No such file");
    assert_string_equal(run->out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_are_listed),
        cmocka_unit_test(every_way_of_every_workload_runs),
        cmocka_unit_test(forced_methods_stay_out_of_the_results),
        cmocka_unit_test(one_run_gives_a_table_and_a_file),
        cmocka_unit_test(bad_choices_stop_the_run_before_it_starts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
