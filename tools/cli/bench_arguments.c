#include "tools/cli/bench_arguments.h"

#include <string.h>

#include "tools/cli/command.h"

#define LEAST_EFFORT 0.01
#define MOST_EFFORT 100.0

void print_bench_help(void)
{
    puts("usage: zcbuf bench [OPTION]...\n"
         "\n"
         "Times zcbuf beside hand-written driver code, and checks every result.\n"
         "\n"
         "  --device D         an id from 'zcbuf devices', an API (cuda, opencl, vulkan),\n"
         "                     auto or all; by default ZCBUF_DEVICE, else every GPU, else\n"
         "                     the best device\n"
         "  --workload W       a group or a workload from the list below; by default all\n"
         "  --method IN[,OUT]  one more zcbuf row, with these methods for input and output,\n"
         "                     such as mirror,mapped; OUT defaults to IN, and auto lets it choose\n"
         "  --json             print JSON instead of the tables\n"
         "  --output FILE      write the JSON to FILE as well\n"
         "  --effort N         measure up to N times as long (0.01 to 100)\n"
         "  --quick            tiny inputs and few frames: a check, not a measurement\n"
         "\n"
         "--device, --workload and --method may be repeated.");
    const char *group = "";
    const bench_workload *workload;
    for (size_t i = 0; (workload = bench_workload_at(i)); i++) {
        if (strcmp(workload->group, group) != 0)
            printf("\n  %-10s", workload->group);
        group = workload->group;
        printf(" %s", workload->name);
    }
    putchar('\n');
}

static uint64_t workloads_called(const char *name)
{
    uint64_t found = 0;
    const bench_workload *workload;
    for (size_t i = 0; (workload = bench_workload_at(i)); i++)
        if (strcmp(name, "all") == 0 || strcmp(name, workload->name) == 0 ||
            strcmp(name, workload->group) == 0)
            found |= UINT64_C(1) << i;
    return found;
}

static int add_workload(bench_arguments *arguments, const char *name)
{
    uint64_t found = workloads_called(name);
    arguments->workloads |= found;
    return found ? EXIT_SUCCESS : usage_error("bench", "unknown workload '%s'", name);
}

static int add_device(bench_arguments *arguments, const char *name)
{
    if (arguments->device_count == MAX_DEVICES)
        return usage_error("bench", "--device may be given at most %d times", MAX_DEVICES);
    arguments->devices[arguments->device_count++] = name;
    return EXIT_SUCCESS;
}

static int add_methods(bench_options *options, char *pair)
{
    if (options->forced_count == BENCH_MAX_FORCED)
        return usage_error("bench", "--method may be given at most %d times", BENCH_MAX_FORCED);
    char *comma = strchr(pair, ',');
    const char *output = comma ? comma + 1 : pair;
    if (comma == pair || !*output || strchr(output, ','))
        return usage_error("bench", "--method takes IN or IN,OUT, not '%s'", pair);
    if (comma)
        *comma = '\0';
    options->forced[options->forced_count++] = (bench_methods){pair, output};
    return EXIT_SUCCESS;
}

static int set_effort(bench_options *options, const char *text)
{
    char *end = NULL;
    options->effort = strtod(text, &end);
    if (!*end && options->effort >= LEAST_EFFORT && options->effort <= MOST_EFFORT)
        return EXIT_SUCCESS;
    return usage_error("bench", "--effort takes a number from %g to %g, not '%s'", LEAST_EFFORT,
                       MOST_EFFORT, text);
}

static int apply(bench_arguments *arguments, int option)
{
    switch (option) {
    case 'd':
        return add_device(arguments, optarg);
    case 'w':
        return add_workload(arguments, optarg);
    case 'm':
        return add_methods(&arguments->options, optarg);
    case 'e':
        return set_effort(&arguments->options, optarg);
    case 'o':
        arguments->output = optarg;
        break;
    case 'j':
        arguments->json = true;
        break;
    case 'q':
        arguments->options.quick = true;
        break;
    case OPTION_HELP:
        arguments->help = true;
        break;
    default:
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}

int parse_bench_arguments(int argc, char **argv, bench_arguments *arguments)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"workload", required_argument, NULL, 'w'},
        {"method", required_argument, NULL, 'm'},
        {"effort", required_argument, NULL, 'e'},
        {"output", required_argument, NULL, 'o'},
        {"json", no_argument, NULL, 'j'},
        {"quick", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, OPTION_HELP},
        {0},
    };
    *arguments = (bench_arguments){.options.effort = 1};
    for (int option; (option = next_option(argc, argv, options)) != OPTIONS_END;) {
        int status = apply(arguments, option);
        if (status != EXIT_SUCCESS)
            return status;
    }
    if (!arguments->workloads)
        arguments->workloads = workloads_called("all");
    return EXIT_SUCCESS;
}
