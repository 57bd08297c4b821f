#include <errno.h>
#include <string.h>

#include "tools/cli/bench_arguments.h"
#include "tools/cli/bench_report.h"
#include "tools/cli/command.h"
#include "tools/cli/progress.h"

typedef struct session {
    bench_arguments arguments;
    device_list listed;
    device_list chosen;
    bench_result result;
    progress progress;
    json_t *document;
    int workloads_begun; /* on this device */
    unsigned targets, targets_met;
    int status; /* EXIT_FAILURE once anything has gone wrong */
} session;

/* ---- Devices and methods ------------------------------------------------------------------- */

static void choose(session *self, const zcb_device_info *info)
{
    device_list *chosen = &self->chosen;
    for (size_t i = 0; i < chosen->count; i++)
        if (strcmp(chosen->all[i].id, info->id) == 0)
            return;
    if (chosen->count < MAX_DEVICES)
        chosen->all[chosen->count++] = *info;
}

static int choose_listed(session *self, bool only_gpus)
{
    int status = list_devices(&self->listed);
    for (size_t i = 0; status == EXIT_SUCCESS && i < self->listed.count; i++) {
        const zcb_device_info *info = &self->listed.all[i];
        if (!bench_knows_api(info->api))
            complain("note: %s is left out, as there are no benchmarks for its API", info->id);
        else if (!only_gpus || info->kind != ZCB_DEVICE_CPU)
            choose(self, info);
    }
    return status;
}

static int choose_named(session *self, const char *name)
{
    if (strcmp(name, "all") == 0)
        return choose_listed(self, false);
    zcb_device *device = NULL;
    int status = open_device("bench", name, &device);
    if (status != EXIT_SUCCESS)
        return status;
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    if (zcb_device_get_info(device, &info) == ZCB_OK)
        choose(self, &info);
    else
        status = complain("%s", zcb_error());
    zcb_close(device);
    return status;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

static int choose_devices(session *self)
{
    const bench_arguments *arguments = &self->arguments;
    int status = EXIT_SUCCESS;
    if (!arguments->device_count && !is_set("ZCBUF_DEVICE"))
        status = choose_listed(self, true);
    for (size_t i = 0; status == EXIT_SUCCESS && i < arguments->device_count; i++)
        status = choose_named(self, arguments->devices[i]);
    return status != EXIT_SUCCESS || self->chosen.count ? status : choose_named(self, "auto");
}

/* The API's prefix may be left out. "auto" gives NULL. */
static bool find_method(zcb_device *device, const char *typed, const char **method)
{
    for (size_t i = 0; (*method = zcb_method_name(device, i)); i++) {
        const char *dot = strchr(*method, '.');
        if (strcmp(*method, typed) == 0 || (dot && strcmp(dot + 1, typed) == 0))
            return true;
    }
    return strcmp(typed, "auto") == 0;
}

static bool find_methods(zcb_device *device, bench_methods typed, bench_methods *found)
{
    return find_method(device, typed.input, &found->input) &&
           find_method(device, typed.output, &found->output);
}

/* A pair that belongs to another API is left out on a device, but some device must have it. */
static int check_methods(const session *self)
{
    const bench_options *options = &self->arguments.options;
    bool known[BENCH_MAX_FORCED] = {0};
    for (size_t d = 0; options->forced_count && d < self->chosen.count; d++) {
        zcb_device *device = NULL;
        int status = open_device("bench", self->chosen.all[d].id, &device);
        if (status != EXIT_SUCCESS)
            return status;
        for (size_t i = 0; i < options->forced_count; i++)
            known[i] |= find_methods(device, options->forced[i], &(bench_methods){0});
        zcb_close(device);
    }
    for (size_t i = 0; i < options->forced_count; i++)
        if (!known[i])
            return usage_error("bench", "no chosen device has both of the methods '%s' and '%s'",
                               options->forced[i].input, options->forced[i].output);
    return EXIT_SUCCESS;
}

/* ---- Running ------------------------------------------------------------------------------- */

static void recorded(session *self, bool added)
{
    if (!added)
        self->status = complain("out of memory for the JSON document");
}

static void report_failure(session *self, const char *device, const char *workload,
                           const char *reason)
{
    self->status = complain("%s%s%s did not run: %s", device, workload ? " " : "",
                            workload ? workload : "", reason);
    recorded(self, bench_json_add_failure(self->document, device, workload, reason));
}

static void report_result(session *self, const char *device)
{
    const bench_result *result = &self->result;
    recorded(self, bench_json_add_result(self->document, device, result));
    if (!self->arguments.json)
        print_bench_table(result);
    fflush(stdout);

    for (const bench_row *row = result->rows; row < result->rows + result->row_count; row++) {
        if (row->outcome == BENCH_WRONG)
            self->status = complain("%s %s: %s gave a wrong result: %s", device, result->workload,
                                    row->way, row->reason);
        else if (row->outcome == BENCH_SKIPPED && row->role == BENCH_ZCBUF)
            self->status =
                complain("%s %s: zcbuf failed: %s", device, result->workload, row->reason);
        else if (row->outcome == BENCH_SKIPPED && self->arguments.json)
            complain("%s %s: %s was skipped: %s", device, result->workload, row->way, row->reason);
    }
    for (size_t i = 0; i < result->figure_count; i++) {
        if (result->figures[i].bound != BENCH_NO_TARGET) {
            self->targets++;
            self->targets_met += bench_target_met(&result->figures[i]);
        }
    }
}

static void run_workloads(session *self, bench_rig *rig, const char *device, uint64_t wanted)
{
    const bench_workload *workload;
    for (size_t i = 0; (workload = bench_workload_at(i)); i++) {
        if (!(wanted >> i & 1))
            continue;
        self->workloads_begun++;
        const char *why_not = bench_inapplicable(rig, workload);
        if (why_not) {
            complain("note: %s %s was skipped: %s", device, workload->name, why_not);
            recorded(self, bench_json_add_failure(self->document, device, workload->name, why_not));
            continue;
        }
        progress_begin(&self->progress, "[%d/%d] %s %s", self->workloads_begun,
                       __builtin_popcountll(self->arguments.workloads), device, workload->name);
        bool ran = bench_run(rig, workload, &self->result);
        progress_end(&self->progress);
        if (ran)
            report_result(self, device);
        else
            report_failure(self, device, workload->name, bench_error());
    }
}

/* Runs the chosen workloads that wait in this mode. False if the device cannot run any. */
static bool run_in_mode(session *self, const char *id, zcb_wait_mode wait)
{
    uint64_t wanted = self->arguments.workloads;
    const bench_workload *workload;
    for (size_t i = 0; (workload = bench_workload_at(i)); i++)
        if (workload->wait != wait)
            wanted &= ~(UINT64_C(1) << i);
    if (!wanted)
        return true;
    zcb_device *device = NULL;
    if (zcb_open(id, ZCB_OPTIONS(.wait = wait), &device) != ZCB_OK) {
        report_failure(self, id, NULL, zcb_error());
        return false;
    }

    const bench_options *typed = &self->arguments.options;
    bench_options options = {.quick = typed->quick,
                             .effort = typed->effort,
                             .progress = progress_update,
                             .context = &self->progress};
    for (size_t i = 0; i < typed->forced_count; i++)
        if (find_methods(device, typed->forced[i], &options.forced[options.forced_count]))
            options.forced_count++;

    progress_begin(&self->progress, "%s: building the kernels", id);
    bench_rig *rig = bench_open(device, &options);
    progress_end(&self->progress);
    bool opened = rig != NULL;
    if (opened)
        run_workloads(self, rig, id, wanted);
    else
        report_failure(self, id, NULL, bench_error());
    bench_close(rig);
    zcb_close(device);
    return opened;
}

static void run_device(session *self, const zcb_device_info *info)
{
    recorded(self, bench_json_add_device(self->document, info));
    if (!self->arguments.json) {
        fputs(info == self->chosen.all ? "" : "\n", stdout);
        print_device(info);
        fflush(stdout);
    }
    self->workloads_begun = 0;
    if (run_in_mode(self, info->id, ZCB_WAIT_FAST))
        run_in_mode(self, info->id, ZCB_WAIT_SLEEP);
}

/* With no document this only finds out, before the long run, whether the file can be written. */
static int save(const char *path, const json_t *document)
{
    FILE *file = fopen(path, document ? "we" : "ae");
    bool saved = file && (!document || json_print(file, document));
    if (file && fclose(file) != 0)
        saved = false;
    return saved ? EXIT_SUCCESS : complain("cannot write '%s': %s", path, strerror(errno));
}

static int run_all(session *self)
{
    const bench_arguments *arguments = &self->arguments;
    if (is_set("ZCBUF_METHOD") || is_set("ZCBUF_POLICY"))
        complain("note: ZCBUF_METHOD or ZCBUF_POLICY is set, and overrides zcbuf's choices");
    self->document = bench_json_create(arguments->options.quick);
    if (!self->document)
        return complain("out of memory");
    for (size_t i = 0; i < self->chosen.count; i++)
        run_device(self, &self->chosen.all[i]);

    if (arguments->json && !json_print(stdout, self->document))
        self->status = complain("cannot write the JSON document");
    if (!arguments->json && arguments->options.quick)
        puts("\nThis was a quick run, so its times mean nothing.");
    else if (!arguments->json && self->targets)
        printf("\n%u of %u targets met.\n", self->targets_met, self->targets);
    if (arguments->output && save(arguments->output, self->document) != EXIT_SUCCESS)
        self->status = EXIT_FAILURE;
    json_decref(self->document);
    return self->status;
}

static int run_session(session *self)
{
    if (self->arguments.help) {
        print_bench_help();
        return EXIT_SUCCESS;
    }
    int status = choose_devices(self);
    if (status == EXIT_SUCCESS)
        status = check_methods(self);
    if (status == EXIT_SUCCESS && self->arguments.output)
        status = save(self->arguments.output, NULL);
    return status == EXIT_SUCCESS ? run_all(self) : status;
}

int bench_command(int argc, char **argv)
{
    session *self = calloc(1, sizeof *self);
    if (!self)
        return complain("out of memory");
    int status = parse_bench_arguments(argc, argv, &self->arguments);
    if (status == EXIT_SUCCESS)
        status = run_session(self);
    free(self);
    return status;
}
