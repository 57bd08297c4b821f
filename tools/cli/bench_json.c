#include "tools/cli/bench_report.h"
#include "tools/cli/devices.h"

/* Scripts take every way in "results" but zcbuf as hand-written, so other rows go elsewhere. */
static const char *const array_of_role[] = {
    [BENCH_ZCBUF] = "results",   [BENCH_HAND] = "results", [BENCH_FORCED] = "forced",
    [BENCH_LEARNED] = "learned", [BENCH_FLOOR] = "floors",
};

json_t *bench_json_create(bool quick)
{
    json_t *document = json_document();
    json_t *members = json_pack("{s:s, s:b, s:[], s:[], s:[], s:[], s:[], s:[], s:[], s:[]}",
                                "version", zcb_version(), "quick", quick, "devices", "results",
                                "forced", "learned", "floors", "figures", "skipped", "wrong");
    if (json_object_update(document, members) != 0) {
        json_decref(document);
        document = NULL;
    }
    json_decref(members);
    return document;
}

static bool append(json_t *document, const char *array, json_t *item)
{
    return json_array_append_new(json_object_get(document, array), item) == 0;
}

/* Takes the item, and gives it back with the member, or NULL. */
static json_t *with(json_t *item, const char *key, json_t *value)
{
    if (json_object_set_new(item, key, value) == 0)
        return item;
    json_decref(item);
    return NULL;
}

bool bench_json_add_device(json_t *document, const zcb_device_info *info)
{
    return append(document, "devices", device_json(info));
}

static json_t *problem(const char *device, const char *workload, const char *way,
                       const char *reason)
{
    return json_pack("{s:o, s:o, s:o, s:o}", "device", json_text(device), "workload",
                     json_text(workload), "way", json_text(way), "reason", json_text(reason));
}

bool bench_json_add_failure(json_t *document, const char *device, const char *workload,
                            const char *reason)
{
    return append(document, "skipped", problem(device, workload, NULL, reason));
}

static json_t *with_choice(json_t *item, const char *key, const bench_choice *choice)
{
    if (!choice->method)
        return item;
    return with(item, key,
                json_pack("{s:s, s:s, s:o}", "method", choice->method, "verdict",
                          zcb_verdict_name(choice->verdict), "reason", json_text(choice->reason)));
}

static json_t *row_json(const char *device, const bench_result *result, const bench_row *row)
{
    json_t *item = json_pack("{s:s, s:s, s:I, s:s}", "device", device, "workload", result->workload,
                             "bytes", (json_int_t)result->bytes, "way", row->way);
    item = with(item, "median_us", json_real(row->median_us));
    item = with(item, "error_us", json_real(row->error_us));
    item = with(item, "cycle_us", json_real(row->cycle_us));
    item = with(item, "cpu_us", json_real(row->cpu_us));
    item = with(item, "samples", json_integer((json_int_t)row->samples));
    item = with(item, "groups", json_integer(row->groups));
    item = with(item, "bands", json_integer(row->bands));
    item = with(item, "transfer_in_fill", json_boolean(row->transfer_in_fill));
    item = with_choice(item, "input", &row->input);
    item = with_choice(item, "output", &row->output);
    return with_choice(item, "temporary", &row->temporary);
}

static json_t *figure_json(const char *device, const char *workload, const bench_figure *figure)
{
    json_t *item = json_pack("{s:s, s:s, s:s, s:s, s:f}", "device", device, "workload", workload,
                             "name", figure->name, "label", figure->label, "value", figure->value);
    if (figure->bound == BENCH_NO_TARGET)
        return item;
    item = with(item, figure->bound == BENCH_AT_MOST ? "at_most" : "at_least",
                json_real(figure->limit));
    return with(item, "met", json_boolean(bench_target_met(figure)));
}

bool bench_json_add_result(json_t *document, const char *device, const bench_result *result)
{
    bool added = true;
    for (const bench_row *row = result->rows; row < result->rows + result->row_count; row++) {
        if (row->outcome == BENCH_MEASURED)
            added &= append(document, array_of_role[row->role], row_json(device, result, row));
        else
            added &= append(document, row->outcome == BENCH_WRONG ? "wrong" : "skipped",
                            problem(device, result->workload, row->way, row->reason));
    }
    for (size_t i = 0; i < result->figure_count; i++)
        added &=
            append(document, "figures", figure_json(device, result->workload, &result->figures[i]));
    return added;
}
