/* zcbuf tune. It gathers a device's results as JSON, and the table is a view of that. */
#include <zcbuf/tune.h>

#include "tools/cli/command.h"
#include "tools/cli/devices.h"
#include "tools/cli/text.h"

#define TYPICAL_BYTES ((size_t)1920 * 1080 * 4)

static const struct typical_use {
    const char *name;
    zcb_desc desc;
} typical_uses[] = {
    {"input", {.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE, .cpu_use = ZCB_CPU_FILLS}},
    {"output", {.flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE}},
    {"sparse", {.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_SPARSE}},
    {"reused", {.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_MANY, .gpu_passes = 16}},
    {"undescribed", {0}},
    {0},
};

static const struct column {
    const char *key;
    const char *heading;
    size_t offset;
} columns[] = {
    {"cpu_write_ns_per_byte", "CPU write", offsetof(zcb_costs, cpu_write_ns_per_byte)},
    {"cpu_read_ns_per_byte", "CPU read", offsetof(zcb_costs, cpu_read_ns_per_byte)},
    {"gpu_read_ns_per_byte", "GPU read", offsetof(zcb_costs, gpu_read_ns_per_byte)},
    {"gpu_write_ns_per_byte", "GPU write", offsetof(zcb_costs, gpu_write_ns_per_byte)},
    {"gpu_pass_ns_per_byte", "next pass", offsetof(zcb_costs, gpu_pass_ns_per_byte)},
    {"cold_ns_per_byte", "cold", offsetof(zcb_costs, cold_ns_per_byte)},
    {0},
};

/* These give NULL on failure, and json_pack passes that on. */

static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *costs_json(zcb_device *device, const char *method)
{
    zcb_costs costs = ZCB_INIT(zcb_costs);
    if (zcb_tuned_costs(device, method, &costs) != ZCB_OK)
        return json_null();
    json_t *object =
        json_pack("{s:f, s:f}", "fixed_us", costs.fixed_ns / 1000, "spread", costs.spread);
    for (const struct column *column = columns; column->key; column++) {
        const double *value = (const void *)((const char *)&costs + column->offset);
        json_object_set_new(object, column->key, json_real(*value));
    }
    return object;
}

static json_t *methods_json(zcb_device *device)
{
    json_t *methods = json_array();
    const char *name;
    for (size_t i = 0; (name = zcb_method_name(device, i)); i++) {
        zcb_method_info info = ZCB_INIT(zcb_method_info);
        zcb_prove(device, name, &info);
        methods =
            append(methods, json_pack("{s:s, s:s, s:o, s:o}", "name", name, "verdict",
                                      zcb_verdict_name(info.verdict), "reason",
                                      json_text(info.reason), "costs", costs_json(device, name)));
    }
    return methods;
}

static json_t *ranking_json(zcb_device *device, const struct typical_use *use)
{
    zcb_desc desc = use->desc;
    desc.struct_size = sizeof desc;
    desc.size = TYPICAL_BYTES;
    json_t *places = json_array();
    zcb_rank_info info = ZCB_INIT(zcb_rank_info);
    for (size_t i = 0; zcb_rank(device, &desc, i, &info) == ZCB_OK && info.usable; i++) {
        json_t *predicted =
            info.predicted_ns > 0 ? json_real(info.predicted_ns / 1000) : json_null();
        places =
            append(places, json_pack("{s:s, s:o, s:s, s:o}", "name", info.method, "predicted_us",
                                     predicted, "source", info.measured ? "timings" : "rules",
                                     "reason", json_text(info.reason)));
    }
    return json_pack("{s:s, s:I, s:o}", "use", use->name, "bytes", (json_int_t)desc.size, "methods",
                     places);
}

static json_t *results_json(zcb_device *device, const zcb_device_info *info, bool stored)
{
    zcb_profile_info profile = ZCB_INIT(zcb_profile_info);
    zcb_device_get_profile(device, &profile);
    json_t *rankings = json_array();
    for (const struct typical_use *use = typical_uses; use->name; use++)
        rankings = append(rankings, ranking_json(device, use));
    json_t *results = json_pack("{s:b, s:o, s:o, s:o}", "stored", stored, "profile",
                                json_text(profile.path[0] ? profile.path : NULL), "methods",
                                methods_json(device), "rankings", rankings);
    json_t *whole = device_json(info);
    bool built = json_object_update(whole, results) == 0;
    json_decref(results);
    if (built)
        return whole;
    json_decref(whole);
    return NULL;
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void print_costs(const json_t *methods)
{
    printf("\n  Microseconds: fixed for each frame, the rest for each MB\n  %-22s%8s", "", "fixed");
    for (const struct column *column = columns; column->key; column++)
        printf("%10s", column->heading);
    puts("  spread");
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *method = json_array_get(methods, i);
        const json_t *costs = json_object_get(method, "costs");
        printf("  %-22s", text_of(method, "name"));
        if (json_is_null(costs)) {
            printf("   not timed: %s\n", text_of(method, "verdict"));
            continue;
        }
        printf("%8.1f", number_of(costs, "fixed_us"));
        for (const struct column *column = columns; column->key; column++)
            printf("%10.1f", number_of(costs, column->key) * 1000);
        printf("%7.0f%%\n", number_of(costs, "spread") * 100);
    }
}

static void print_ranking(const json_t *ranking)
{
    const json_t *places = json_object_get(ranking, "methods");
    printf("  %-13s%s", text_of(ranking, "use"), json_array_size(places) ? "" : "no method");
    for (size_t i = 0; i < json_array_size(places) && i < 3; i++) {
        const json_t *place = json_array_get(places, i);
        printf("%s%s", i ? ", " : "", text_of(place, "name"));
        if (number_of(place, "predicted_us") > 0)
            printf(" %.0f", number_of(place, "predicted_us"));
    }
    const json_t *best = json_array_get(places, 0);
    if (best) {
        printf("\n  %-13s", "");
        text_print(stdout, text_of(best, "reason"));
    }
    putchar('\n');
}

static void print_results(const zcb_device_info *info, const json_t *results)
{
    print_device(info);
    print_costs(json_object_get(results, "methods"));
    printf("\n  First choices for a frame of %.1f MB, with predicted microseconds; near ties go by "
           "the rules\n",
           (double)TYPICAL_BYTES / 1e6);
    const json_t *rankings = json_object_get(results, "rankings");
    for (size_t i = 0; i < json_array_size(rankings); i++)
        print_ranking(json_array_get(rankings, i));
    if (json_is_true(json_object_get(results, "stored"))) {
        fputs("\n  Stored in ", stdout);
        text_print(stdout, text_of(results, "profile"));
        putchar('\n');
    }
    putchar('\n');
}

/* Adds to `collected`, or prints if that is NULL. */
static int tune_device(const char *name, json_t *collected)
{
    zcb_device *device;
    int status = open_device("tune", name, &device);
    if (status != EXIT_SUCCESS)
        return status;
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    zcb_device_get_info(device, &info);
    zcb_status tuned = zcb_tune(device);
    if (tuned != ZCB_OK)
        status = complain("%s: %s", info.id, zcb_error());
    if (tuned == ZCB_OK || tuned == ZCB_ERR_STORAGE) {
        json_t *results = results_json(device, &info, tuned == ZCB_OK);
        if (!results || (collected && json_array_append(collected, results) != 0))
            status = complain("out of memory");
        else if (!collected)
            print_results(&info, results);
        json_decref(results);
    }
    zcb_close(device);
    return status;
}

/* One device's failure does not stop the others. */
static int tune_all(json_t *collected)
{
    device_list list;
    int status = list_devices(&list);
    for (size_t i = 0; i < list.count && status != EXIT_USAGE; i++) {
        int one = tune_device(list.all[i].id, collected);
        status = one == EXIT_SUCCESS ? status : one;
    }
    return status;
}

static int tune(const char *device, bool json)
{
    json_t *document = json_document();
    json_t *collected = json ? json_array() : NULL;
    int status;
    if (json && json_object_set_new(document, "devices", collected) != 0) {
        status = complain("out of memory");
    } else {
        status = device ? tune_device(device, collected) : tune_all(collected);
        if (json_array_size(collected) && !json_print(stdout, document))
            status = complain("cannot write the JSON document");
    }
    json_decref(document);
    return status;
}

int tune_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, OPTION_HELP},
        {0},
    };
    const char *device = NULL;
    bool json = false;
    for (int option; (option = next_option(argc, argv, options)) != OPTIONS_END;) {
        if (option == OPTION_BAD)
            return EXIT_USAGE;
        if (option == OPTION_HELP) {
            puts("usage: zcbuf tune [--device D] [--json]\n"
                 "\n"
                 "Times each method of every device, or of D, and stores the profile under\n"
                 "$XDG_CACHE_HOME/zcbuf or ~/.cache/zcbuf. Programs that use zcbuf then choose by\n"
                 "those timings. It takes a few seconds for each device; keep the machine idle.");
            return EXIT_SUCCESS;
        }
        json |= option == 'j';
        device = option == 'd' ? optarg : device;
    }
    return tune(device, json);
}
