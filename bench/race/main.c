/* zcbuf-race: BGR to gray on a GPU through zcbuf, against OpenCV's cvtColor on the CPU. */
#include <errno.h>
#include <string.h>

#include "bench/race/opencv.h"
#include "bench/race/verdict.h"
#include "tools/cli/bench_report.h"
#include "tools/cli/command.h"
#include "tools/cli/devices.h"

#define LEAST_EFFORT 0.01
#define MOST_EFFORT 100.0

static const char help[] =
    "usage: zcbuf-race [OPTION]...\n"
    "Converts BGR frames to gray on a GPU through zcbuf, and on the CPU with OpenCV's cvtColor.\n"
    "\n"
    "  --device D     an id from 'zcbuf devices', an API's name, or auto\n"
    "  --json         print JSON instead of the tables\n"
    "  --output FILE  write the JSON to FILE as well\n"
    "  --effort N     measure N times as long (0.01 to 100)\n"
    "  --quick        tiny frames and few of them: a check, not a measurement";

typedef struct session {
    const char *device;
    const char *output;
    bool json;
    bool help;
    bench_options options;

    json_t *document;
    bench_result results[RACE_SIZES];
} session;

static bool parse_arguments(session *self, int argc, char **argv)
{
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'},
        {"output", required_argument, NULL, 'o'},
        {"effort", required_argument, NULL, 'e'},
        {"json", no_argument, NULL, 'j'},
        {"quick", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    while (optind < argc) {
        const char *word = argv[optind];
        char *end = NULL;
        switch (getopt_long(argc, argv, "+:h", known, NULL)) {
        case 'd':
            self->device = optarg;
            break;
        case 'o':
            self->output = optarg;
            break;
        case 'e':
            self->options.effort = strtod(optarg, &end);
            if (!*end && self->options.effort >= LEAST_EFFORT &&
                self->options.effort <= MOST_EFFORT)
                break;
            complain("--effort takes a number from %g to %g, not '%s'", LEAST_EFFORT, MOST_EFFORT,
                     optarg);
            return false;
        case 'j':
            self->json = true;
            break;
        case 'q':
            self->options.quick = true;
            break;
        case 'h':
            self->help = true;
            break;
        case ':':
            complain("%s needs a value", word);
            return false;
        default:
            complain("unexpected argument '%s'", word);
            return false;
        }
    }
    return true;
}

/* With no document this only finds out, before the race, whether the file can be written. */
static int save(const char *path, const json_t *document)
{
    FILE *file = fopen(path, document ? "we" : "ae");
    bool saved = file && (!document || json_print(file, document));
    if (file && fclose(file) != 0)
        saved = false;
    return saved ? EXIT_SUCCESS : complain("cannot write '%s': %s", path, strerror(errno));
}

static int run_size(session *self, bench_rig *rig, const char *device, size_t index)
{
    bench_result *result = &self->results[index];
    if (!bench_run(rig, &race_sizes[index], result))
        return complain("%s did not run: %s", race_sizes[index].name, bench_error());
    if (!bench_json_add_result(self->document, device, result))
        return complain("out of memory");
    if (!self->json)
        print_bench_table(result);
    fflush(stdout);
    for (const bench_row *row = result->rows; row < result->rows + result->row_count; row++)
        if (row->outcome != BENCH_MEASURED)
            return complain("%s: %s %s: %s", result->workload, row->way,
                            row->outcome == BENCH_WRONG ? "differs from cvtColor" : "failed",
                            row->reason);
    return EXIT_SUCCESS;
}

static int run_sizes(session *self, zcb_device *device)
{
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    if (zcb_device_get_info(device, &info) != ZCB_OK)
        return complain("%s", zcb_error());
    unsigned threads = opencv_default_threads();
    json_t *opencv = json_pack("{s:s, s:i}", "version", opencv_version(), "threads", (int)threads);
    if (json_object_set_new(self->document, "opencv", opencv) != 0 ||
        !bench_json_add_device(self->document, &info))
        return complain("out of memory");
    if (!self->json) {
        print_device(&info);
        printf("against OpenCV %s with up to %u threads\n", opencv_version(), threads);
    }

    bench_rig *rig = bench_open(device, &self->options);
    int status = rig ? EXIT_SUCCESS : complain("%s", bench_error());
    for (size_t i = 0; status == EXIT_SUCCESS && i < RACE_SIZES; i++)
        status = run_size(self, rig, info.id, i);
    bench_close(rig);
    return status;
}

static int report(const session *self)
{
    if (json_object_set_new(self->document, "zcbuf_wins_from", verdict_json(self->results)) != 0)
        return complain("out of memory");
    if (!self->json) {
        print_verdict(self->results);
        if (self->options.quick)
            puts("This was a quick run, so its times mean nothing.");
    }
    if ((self->json && !json_print(stdout, self->document)) || fflush(stdout) != 0)
        return complain("cannot write the results: %s", strerror(errno));
    return self->output ? save(self->output, self->document) : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static session self = {.options.effort = 1};
    if (!parse_arguments(&self, argc, argv)) {
        fputs("Try 'zcbuf-race --help'.\n", stderr);
        return EXIT_USAGE;
    }
    if (self.help) {
        puts(help);
        return EXIT_SUCCESS;
    }
    if (self.output && save(self.output, NULL) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    zcb_device *device = NULL;
    if (zcb_open(self.device, NULL, &device) != ZCB_OK)
        return complain("%s", zcb_error());

    self.document = bench_json_create(self.options.quick);
    int status = self.document ? run_sizes(&self, device) : complain("out of memory");
    if (status == EXIT_SUCCESS)
        status = report(&self);
    json_decref(self.document);
    zcb_close(device);
    return status;
}
